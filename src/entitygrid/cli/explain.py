"""`entitygrid explain`."""

import os
import shutil
from functools import partial
from pathlib import Path

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import write_jsonl
from entitygrid.cli.options import choose_format, model_option, streaming_options
from entitygrid.cli.run import Run
from entitygrid.explain.explanation import explain_documents
from entitygrid.explain.strengths import check_order_sensitive
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline
from entitygrid.readers.items import Reading
from entitygrid.views.report import page
from entitygrid.views.terminal import explanation_lines

_FORMATS = ("text", "jsonl", "html")


@click.command()
@model_option
@streaming_options(_FORMATS)
def explain(
    *,
    inputs: tuple[str, ...],
    spec: str,
    output_format: str | None,
    output: Path | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Show how strongly each sentence follows on, and why the weak ones do not.

    INPUT is a file, a folder, a glob, or - for standard input. -o report.html makes a page.
    """
    model, output_format = load_model(spec), choose_format(output_format, output, _FORMATS)
    check_order_sensitive(model)
    work = partial(explain_documents, pipeline, model)
    run = Run(inputs, reading, output)
    with run.writing() as out:
        explanations = run.results(work, workers)
        if output_format == "jsonl":
            write_jsonl((explanation.to_record() for explanation in explanations), out)
        elif output_format == "html":
            out.writelines(page(explanations))
        else:
            width = min(shutil.get_terminal_size((100, 0)).columns, 120)
            colour = out.isatty() and not os.environ.get("NO_COLOR")
            for number, explanation in enumerate(explanations):
                out.write("\n" * bool(number))
                out.writelines(
                    line + "\n" for line in explanation_lines(explanation, width, colour)
                )
