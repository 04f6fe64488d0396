"""The options that several commands share. Those that belong together arrive as one object."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from entitygrid.annotate.annotators import BUILT_IN
from entitygrid.annotate.entities import PRONOUN_MODES
from entitygrid.batch.workers import Workers
from entitygrid.compression import packing_named
from entitygrid.errors import UsageError
from entitygrid.models.specs import DEFAULT_MODEL
from entitygrid.pipeline import Pipeline
from entitygrid.readers.inputs import INPUT_FORMATS
from entitygrid.readers.items import Reading
from entitygrid.readers.sources import suffix_of

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
_FORMAT_OF_SUFFIX = {
    ".html": "html",
    ".htm": "html",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".grid": "brown",
    ".parquet": "parquet",
    ".xlsx": "excel",
}


def _all_of(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _as_one(name: str, kind: Any, *options: Decorator) -> Decorator:
    """Add options that are the fields of the dataclass `kind`, and pass it as `name`."""

    def bundle(command: Command) -> Command:
        @wraps(command)
        def call(**given: Any) -> Any:
            bundled = kind(**{part.name: given.pop(part.name) for part in fields(kind)})
            return command(**given, **{name: bundled})

        return call

    return _all_of(*options, bundle)


def _one_text_column(_context: Any, _option: Any, names: tuple[str, ...]) -> str | None:
    if len(set(names)) > 1:
        raise UsageError("--text-column takes one column; entitygrid.compare in Python takes many")
    return names[0] if names else None


model_option = click.option(
    "-m",
    "--model",
    "spec",
    default=DEFAULT_MODEL,
    show_default=True,
    metavar="MODEL",
    help="A spec or a folder; see `entitygrid models`.",
)
pipeline_options = _as_one(
    "pipeline",
    Pipeline,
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
reading_options = _as_one(
    "reading",
    Reading,
    click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        metavar="FORMAT",
        help=f"One of {', '.join(INPUT_FORMATS)}.  [default: by each file's name]",
    ),
    click.option(
        "--text-column",
        metavar="NAME",
        multiple=True,
        callback=_one_text_column,
        help="The field with the text.  [default: text]",
    ),
    click.option("--id-column", metavar="NAME", help="The field with the id.  [default: id]"),
)
worker_options = _as_one(
    "workers",
    Workers,
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="The most cores to use.  [default: all, for large inputs]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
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
    reading_options,
    pipeline_options,
)


def names_a_folder(name: str | None) -> bool:
    """Whether -o ends in a slash."""
    return bool(name and name.endswith(("/", "\\")))


def output_file(name: str | None) -> Path | None:
    """The file that -o names, or None for standard output."""
    if name and (names_a_folder(name) or Path(name).is_dir()):
        raise UsageError(f"-o takes a file, not the folder {name}")
    return None if name in (None, "-") else Path(str(name))


def streaming_options(output_formats: Sequence[str], folder: str = "") -> Decorator:
    """Add INPUT..., how to read and work on it, and where results go: a file, or a folder.

    `folder` says what a folder gets, for a command that takes one.
    """
    return _all_of(
        click.argument("inputs", metavar="INPUT...", nargs=-1, required=True),
        click.option(
            "--format",
            "output_format",
            type=click.Choice(output_formats, case_sensitive=False),
            help=f"How to write results.  [default: by the name of -o, or {output_formats[0]}]",
        ),
        click.option(
            "-o",
            "--output",
            metavar="FILE" + "|FOLDER/" * bool(folder),
            callback=None if folder else lambda _context, _option, name: output_file(name),
            help=f"Write to this file, which is replaced once the results are whole. {folder}",
        ),
        reading_options,
        pipeline_options,
        worker_options,
    )


def choose_format(named: str | None, output: Path | None, choices: Sequence[str]) -> str:
    """The format that was named, or else the one that the output's name implies."""
    suffix = suffix_of(output.name) if output else ""
    if suffix == ".xlsx" and ((named or "excel") != "excel" or "excel" not in choices):
        raise UsageError("a .xlsx file can only hold the workbook that `entitygrid score` writes")
    if suffix == ".xlsx" and output and packing_named(output.name):
        raise UsageError("a workbook is packed already; end its name with .xlsx")
    if named or output is None:
        return named or choices[0]
    implied = choices[0] if suffix in (".txt", ".md") else _FORMAT_OF_SUFFIX.get(suffix)
    if implied is None or implied not in choices:
        raise UsageError(
            f"cannot tell a format from the name {output.name!r}; add --format {'|'.join(choices)}"
        )
    return implied
