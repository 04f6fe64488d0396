"""`entitygrid score`."""

from functools import partial
from pathlib import Path

import click

from entitygrid.annotate.entities import Pronouns
from entitygrid.batch.writers import write_csv, write_jsonl
from entitygrid.cli.options import choose_format, reading_options
from entitygrid.cli.run import Run, complain
from entitygrid.document import field_of
from entitygrid.errors import UsageError
from entitygrid.evaluation.groups import SUMMARY_COLUMNS, summarise
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline, score_columns
from entitygrid.views.table import table_lines

_FORMATS = ("table", "jsonl", "csv")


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
@reading_options(_FORMATS)
def score(
    *,
    inputs: tuple[str, ...],
    specs: tuple[str, ...],
    keep: tuple[str, ...],
    by: str | None,
    output_format: str | None,
    output: Path | None,
    input_format: str | None,
    annotator: str,
    pronouns: Pronouns,
    jobs: int | None,
) -> None:
    """Score each document; higher is more coherent.

    INPUT is a file, a folder, a glob, or - for standard input. A score that is undefined is
    null, with the reason in the note column.
    """
    models = {spec: load_model(spec) for spec in specs}
    if by and (keep or by in SUMMARY_COLUMNS):
        raise UsageError(f"cannot compare by {by!r}" + " and --keep columns too" * bool(keep))
    columns = score_columns(models, [by, "group"] if by else keep)
    output_format = choose_format(output_format, output, _FORMATS)
    work = partial(Pipeline(annotator, pronouns).score, models=models, columns=columns)
    run = Run(inputs, input_format, output)
    with run.writing() as out:
        rows = run.results(work, jobs)
        if by:
            rows, columns = summarise(rows, by, list(models)), [by, *SUMMARY_COLUMNS]
        if output_format == "jsonl":
            write_jsonl(rows, out)
        elif output_format == "csv":
            write_csv(rows, columns, out)
        else:
            cells = ([row[c] or "" if c == "note" else row[c] for c in columns] for row in rows)
            out.writelines(line + "\n" for line in table_lines(columns, cells))
        for name in keep:
            if name != "id" and field_of(dict.fromkeys(run.fields_seen, True), name) is None:
                complain(f"no document has a field {name!r} to keep")
