"""`entitygrid score`."""

from functools import partial
from pathlib import Path

import click

from entitygrid.annotate.entities import Pronouns
from entitygrid.batch.writers import write_csv, write_jsonl
from entitygrid.cli.options import choose_format, reading_options
from entitygrid.cli.run import Run, complain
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
@reading_options(_FORMATS)
def score(
    *,
    inputs: tuple[str, ...],
    specs: tuple[str, ...],
    keep: tuple[str, ...],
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
    columns = score_columns(models, keep)
    output_format = choose_format(output_format, output, _FORMATS)
    work = partial(Pipeline(annotator, pronouns).score, models=models, columns=columns)
    run = Run(inputs, input_format, output)
    with run.writing() as out:
        rows = run.results(work, jobs)
        if output_format == "jsonl":
            write_jsonl(rows, out)
        elif output_format == "csv":
            write_csv(rows, columns, out)
        else:
            cells = (list((row | {"note": row["note"] or ""}).values()) for row in rows)
            out.writelines(line + "\n" for line in table_lines(columns, cells))
        for name in keep:
            if name != "id" and name not in run.fields_seen:
                complain(f"no document has a field {name!r} to keep")
