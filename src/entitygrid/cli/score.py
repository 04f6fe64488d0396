"""`entitygrid score`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import click

from entitygrid.batch.workers import Workers
from entitygrid.cli.comparison import compared, items_to_compare
from entitygrid.cli.options import choose_format, names_a_folder, output_file, streaming_options
from entitygrid.cli.rows import FORMATS, check_writable, write_rows
from entitygrid.cli.run import Run, complain
from entitygrid.errors import UsageError
from entitygrid.evaluation.groups import SUMMARY_COLUMNS
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline, Row, score_columns
from entitygrid.readers.items import Reading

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
    help="Compare the values of a field such as system, or each file or folder.",
)
@click.option(
    "--group-column",
    default="group",
    metavar="NAME",
    help="With --by, the field that pairs documents.  [default: group, or else the id]",
)
@click.option(
    "--fail-under",
    type=float,
    metavar="X",
    help=f"Exit with status {_TOO_LOW} if the first model scores any document under X, "
    "and every input was read.",
)
@streaming_options(FORMATS, folder="A FOLDER/ gets Parquet parts, and a stopped job resumes.")
def score(
    *,
    inputs: tuple[str, ...],
    specs: tuple[str, ...],
    keep: tuple[str, ...],
    by: str | None,
    group_column: str,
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
    columns = score_columns(models, [by, group_column] if by else keep)
    to_folder = names_a_folder(output)
    file = None if to_folder else output_file(output)
    output_format = choose_format(output_format or "parquet" * to_folder, file, FORMATS)
    if to_folder and (output_format != "parquet" or by or fail_under is not None):
        raise UsageError("-o FOLDER/ holds Parquet parts; it takes no --by or --fail-under")
    if output_format == "parquet" and by:
        raise UsageError("Parquet is for a row per document, so it takes no --by")
    check_writable(output_format, output is not None)
    run = Run(inputs, reading, file)
    if output and to_folder:
        from entitygrid.batch.job import Job, absolute
        from entitygrid.cli.job import run_job

        job = Job(absolute(output), pipeline, models, columns, reading)
        _name_unfilled(keep, run_job(run, job, output, workers))
        sys.exit(int(run.failed))

    too_low, filled = list[str](), set[str]()
    with run.writing() as out:
        work = partial(pipeline.score, models=models, columns=columns)
        rows = run.results(work, workers, items_to_compare(run, by) if by else None)
        if fail_under is not None:
            rows = _noting_low(rows, specs[0], fail_under, too_low)
        if by:
            summary = compared(rows, by, group_column, models, pipeline)
            write_rows(summary, [by, *SUMMARY_COLUMNS], output_format, out)
        else:
            write_rows(_noting_filled(rows, keep, filled), columns, output_format, out)
            _name_unfilled(keep, filled)
    if too_low:
        sys.exit(_TOO_LOW)


def _noting_filled(rows: Iterable[Row], keep: Sequence[str], filled: set[str]) -> Iterator[Row]:
    for row in rows:
        filled.update(name for name in keep if row[name] is not None)
        yield row


def _name_unfilled(keep: Sequence[str], filled: set[str]) -> None:
    for name in keep:
        if name not in filled:
            complain(f"no document has a field {name!r} to keep, or it is null in all")


def _noting_low(rows: Iterable[Row], label: str, least: float, found: list[str]) -> Iterator[Row]:
    for row in rows:
        if row[label] is not None and row[label] < least:
            found.append(row["id"])
            complain(f"{row['id']}: {label} is {row[label]:.4f}, under {least}")
        yield row
