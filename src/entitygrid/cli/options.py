"""The options that several commands share."""

import os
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


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


annotation_options = _all_of(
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
)
corpus_options = _all_of(
    click.option(
        "--data",
        multiple=True,
        required=True,
        metavar="PATH",
        help="A corpus file, a folder of texts or a glob. Repeatable.",
    ),
    click.option(
        "--pairs",
        metavar="PATH",
        help="A file of better and worse ids, to use in place of shuffles.",
    ),
    click.option(
        "--permutations",
        type=click.IntRange(1, 1000),
        metavar="N",
        help="Shuffles for each document.  [default: its own, or 20]",
    ),
    click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        default=0,
        metavar="N",
        help="Fixes everything random.  [default: 0]",
    ),
)


def _output_path(
    _context: click.Context, _option: click.Parameter, name: str | None
) -> Path | None:
    if name and name.endswith(("/", os.sep)):
        raise UsageError(f"-o takes a file, not the folder {name}")
    return None if name in (None, "-") else Path(str(name))


def reading_options(output_formats: Sequence[str]) -> Callable[[Command], Command]:
    """Add INPUT..., the options that say how to read it, and those that say where results go."""
    return _all_of(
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
            type=click.Path(dir_okay=False, allow_dash=True),
            callback=_output_path,
            help="Write to this file, which is replaced once the results are whole.",
        ),
        annotation_options,
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="The most cores to use.  [default: all, for large inputs]",
        ),
    )


def choose_format(named: str | None, output: Path | None, choices: Sequence[str]) -> str:
    """The format that was named, or else the one that the output's name implies."""
    if named or output is None:
        return named or "table"
    implied = _FORMAT_OF_SUFFIX.get(Path(output.name.lower().removesuffix(".gz")).suffix)
    if implied is None or implied not in choices:
        raise UsageError(
            f"cannot tell a format from the name {output.name!r}; add --format {'|'.join(choices)}"
        )
    return implied
