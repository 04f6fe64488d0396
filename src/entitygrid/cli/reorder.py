"""`entitygrid reorder`."""

from functools import partial
from pathlib import Path

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import write_jsonl
from entitygrid.cli.options import choose_format, model_option, streaming_options
from entitygrid.cli.run import Run, complain
from entitygrid.explain.reordering import Reordering, reorder_documents
from entitygrid.explain.strengths import check_order_sensitive
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline
from entitygrid.readers.items import Reading
from entitygrid.views.table import printable_prose

_FORMATS = ("text", "jsonl")


@click.command()
@model_option
@streaming_options(_FORMATS)
def reorder(
    *,
    inputs: tuple[str, ...],
    spec: str,
    output_format: str | None,
    output: Path | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Print each text with its sentences in the best order found.

    Headings stay in place. The scores before and after go to standard error.
    """
    model, output_format = load_model(spec), choose_format(output_format, output, _FORMATS)
    check_order_sensitive(model)
    work = partial(reorder_documents, pipeline, model)
    run = Run(inputs, reading, output)
    with run.writing() as out:
        results = run.results(work, workers)
        if output_format == "jsonl":
            write_jsonl((result.to_record() for result in results), out)
            return
        for number, result in enumerate(results):
            text = str(result) if output else printable_prose(str(result))
            out.write("\n" * bool(number) + text.rstrip() + "\n")
            out.flush()
            complain(f"{result.id}: {_outcome(result)}")


def _outcome(result: Reordering) -> str:
    if result.score_before is None:
        return f"left as it is: {result.note}"
    if result.score_after == result.score_before:
        return f"{result.score_before:.3f}, and no better order was found"
    return f"{result.score_before:.3f} before, {result.score_after:.3f} after"
