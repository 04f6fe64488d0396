"""`entitygrid score`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TextIO

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import write_csv, write_jsonl
from entitygrid.cli.options import choose_format, output_file, streaming_options
from entitygrid.cli.run import Run, complain
from entitygrid.document import field_of
from entitygrid.errors import InputError, UsageError, missing_extra
from entitygrid.evaluation.groups import SUMMARY_COLUMNS, summarise
from entitygrid.models.base import Model
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline, Row, score_columns
from entitygrid.readers.items import Reading
from entitygrid.views.table import table_lines

_FORMATS = ("table", "jsonl", "csv", "parquet")
_TOO_LOW = 3  # the exit status


@click.command()
@click.option(
    "-m",
    "--model",
    "specs",
    multiple=True,
    default=[DEFAULT_MODEL],
    show_default=True,
    metavar="MODEL",
    help="A spec such as 'entropy(order=1)'; see `entitygrid models`. Repeat it for more columns.",
)
@click.option(
    "--keep", multiple=True, metavar="COLUMN", help="Copy this field of each record. Repeatable."
)
@click.option(
    "--by",
    metavar="COLUMN",
    help="Compare the values of this field, such as system, in place of listing documents.",
)
@click.option(
    "--fail-under",
    type=float,
    metavar="X",
    help=f"Exit with status {_TOO_LOW} if the first model scores any document under X.",
)
@streaming_options(_FORMATS, folder=True)
def score(
    *,
    inputs: tuple[str, ...],
    specs: tuple[str, ...],
    keep: tuple[str, ...],
    by: str | None,
    fail_under: float | None,
    output_format: str | None,
    output: str | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Score each document; higher is more coherent.

    INPUT is a file, a folder, a glob, a URL, or - for standard input. A score that is undefined
    is null, with the reason in the note column.
    """
    models = {spec: load_model(spec) for spec in specs}
    if by and (keep or by in SUMMARY_COLUMNS):
        raise UsageError(f"cannot compare by {by!r}" + " and --keep columns too" * bool(keep))
    columns = score_columns(models, [by, "group"] if by else keep)
    to_folder = bool(output and output.endswith(("/", "\\")))
    file = None if to_folder else output_file(output)
    output_format = choose_format(output_format or "parquet" * to_folder, file, _FORMATS)
    _check_parquet(output_format, output, to_folder, by, fail_under)
    run = Run(inputs, reading, file)
    if output and to_folder:
        _run_job(run, output, (pipeline, models, columns, reading), workers)
        return

    too_low: list[str] = []
    with run.writing() as out:
        rows = run.results(partial(pipeline.score, models=models, columns=columns), workers)
        if fail_under is not None:
            rows = _noting_low(rows, specs[0], fail_under, too_low)
        if by:
            rows, columns = summarise(rows, by, list(models)), [by, *SUMMARY_COLUMNS]
        _write(rows, columns, output_format, out)
        for name in keep:
            if name != "id" and field_of(dict.fromkeys(run.fields_seen, True), name) is None:
                complain(f"no document has a field {name!r} to keep")
    if too_low:
        sys.exit(_TOO_LOW)


def _check_parquet(
    output_format: str, output: str | None, to_folder: bool, by: str | None, least: float | None
) -> None:
    if to_folder and (output_format != "parquet" or by or least is not None):
        raise UsageError("-o FOLDER/ holds Parquet parts; it takes no --by or --fail-under")
    if output_format == "parquet":
        if by or (output is None and sys.stdout.isatty()):
            raise UsageError("Parquet is for a row per document, written to a file with -o")
        if not (find_spec("pyarrow") and find_spec("fsspec")):
            raise missing_extra("writing Parquet", "formats")


def _noting_low(rows: Iterable[Row], label: str, least: float, found: list[str]) -> Iterator[Row]:
    for row in rows:
        if row[label] is not None and row[label] < least:
            found.append(row["id"])
            complain(f"{row['id']}: {label} is {row[label]:.4f}, under {least}")
        yield row


def _write(rows: Iterable[Row], columns: Sequence[str], output_format: str, out: TextIO) -> None:
    if output_format == "jsonl":
        write_jsonl(rows, out)
    elif output_format == "csv":
        write_csv(rows, columns, out)
    elif output_format == "parquet":
        from entitygrid.batch.parquet import write_parquet

        write_parquet(rows, columns, out.buffer)
    else:
        cells = ([row[c] or "" if c == "note" else row[c] for c in columns] for row in rows)
        out.writelines(line + "\n" for line in table_lines(columns, cells))


def _run_job(
    run: Run,
    folder: str,
    settings: tuple[Pipeline, dict[str, Model[Any]], list[str], Reading],
    workers: Workers,
) -> None:
    from entitygrid.batch.job import Job, Part, absolute

    job, sources, total = Job(absolute(folder), *settings), [], 0
    for source in run.sources:
        if isinstance(source, InputError):
            run.fail(source)
        elif not Path(source).absolute().is_relative_to(Path(folder).absolute()):
            sources.append(absolute(source))

    def on_part(part: Part) -> None:
        nonlocal total
        total += part.documents
        advance(part.documents)
        for fault in part.faults:
            run.fail(fault)

    if sources:
        with run.progress() as advance:
            try:
                job.run(sources, workers, on_part)
            except UsageError:
                raise
            except BaseException:
                complain(f"the job has stopped; the same command resumes it from {folder}")
                raise
        complain(f"{total:,} documents are in {folder}")
    sys.exit(int(run.failed))
