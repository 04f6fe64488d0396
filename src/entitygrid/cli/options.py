"""The options that every command that reads text shares."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from entitygrid.annotate.annotators import BUILT_IN
from entitygrid.annotate.entities import PRONOUN_MODES
from entitygrid.errors import UsageError
from entitygrid.readers.inputs import INPUT_FORMATS

Command = Callable[..., Any]

_FORMAT_OF_SUFFIX = {
    ".txt": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".grid": "brown",
}


def reading_options(output_formats: Sequence[str]) -> Callable[[Command], Command]:
    """Add INPUT..., the options that say how to read it, and those that say where results go."""
    options = [
        click.argument("inputs", metavar="INPUT...", nargs=-1, required=True),
        click.option(
            "--format",
            "output_format",
            type=click.Choice(output_formats, case_sensitive=False),
            help="How to write results.  [default: by the name of -o, or table]",
        ),
        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
            callback=lambda _context, _option, path: None if path == Path("-") else path,
            help="Write to this file, which is replaced once the results are whole.",
        ),
        click.option(
            "--input-format",
            type=click.Choice(INPUT_FORMATS, case_sensitive=False),
            help="What the inputs hold.  [default: by each file's name, or text]",
        ),
        click.option(
            "--annotator",
            default=BUILT_IN,
            metavar="NAME",
            help="builtin (English), spacy:NAME or tagger:FOLDER.  [default: builtin]",
        ),
        click.option(
            "--pronouns",
            type=click.Choice(PRONOUN_MODES, case_sensitive=False),
            default="drop",
            show_default=True,
            help="Give a pronoun no column, its own, or its antecedent's.",
        ),
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="The most cores to use.  [default: all, for large inputs]",
        ),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def choose_format(named: str | None, output: Path | None, choices: Sequence[str]) -> str:
    """The format that was named, or else the one that the output's name implies."""
    if named or output is None:
        return named or "table"
    implied = _FORMAT_OF_SUFFIX.get(output.suffix.lower())
    if implied is None or implied not in choices:
        raise UsageError(
            f"cannot tell a format from the name {output.name!r}; add --format {'|'.join(choices)}"
        )
    return implied
