"""`entitygrid explain`."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import replacing, write_jsonl
from entitygrid.cli.options import (
    choose_format,
    model_option,
    names_a_folder,
    output_file,
    streaming_options,
)
from entitygrid.cli.run import Run, complain
from entitygrid.errors import UsageError
from entitygrid.explain.explanation import Explanation, explain_documents
from entitygrid.explain.strengths import check_order_sensitive
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline
from entitygrid.readers.items import Reading
from entitygrid.views.report import page
from entitygrid.views.terminal import explanation_lines

_UNSAFE_IN_A_NAME = re.compile(r"[^\w .,()'-]+")
_LONGEST_NAME = 60  # characters, of up to four bytes each
_FORMATS = ("text", "jsonl", "html")


@click.command()
@model_option
@streaming_options(_FORMATS, folder="A FOLDER/ gets a page for each document.")
def explain(
    *,
    inputs: tuple[str, ...],
    spec: str,
    output_format: str | None,
    output: str | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Show how strongly each sentence follows on, and why the weak ones do not.

    INPUT is a file, a folder, a glob, or - for standard input. -o report.html makes a page.
    """
    model, to_folder = load_model(spec), names_a_folder(output)
    file = None if to_folder else output_file(output)
    output_format = choose_format(output_format or "html" * to_folder, file, _FORMATS)
    if to_folder and output_format != "html":
        raise UsageError("-o FOLDER/ gets a page for each document; it takes no other --format")
    check_order_sensitive(model)
    work = partial(explain_documents, pipeline, model)
    run = Run(inputs, reading, file)
    with run.writing() as out:
        explanations = run.results(work, workers)
        if output and to_folder:
            _write_pages(explanations, Path(output), run)
        elif output_format == "jsonl":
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


def _write_pages(explanations: Iterable[Explanation], folder: Path, run: Run) -> None:
    """Name each page after its document, and never after an input or another page."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = {str(Path(s).resolve()).casefold() for s in run.sources if isinstance(s, str)}
    tries, written = Counter[str](), 0
    for explanation in explanations:
        name = _UNSAFE_IN_A_NAME.sub("_", Path(explanation.id).name)[-_LONGEST_NAME:].strip(". ")
        while True:
            tries[name] += 1
            path = folder / f"{name} report{f' {tries[name]}' * (tries[name] > 1)}.html".lstrip()
            if (key := str(path.resolve()).casefold()) not in taken:
                break
        taken.add(key)
        with replacing(path) as out:
            out.writelines(page([explanation]))
        written += 1
    complain(f"{written:,} reports are in {folder}")
