"""`entitygrid grid`."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import write_csv, write_jsonl
from entitygrid.cli.options import choose_format, streaming_options
from entitygrid.cli.run import Run
from entitygrid.errors import InputError
from entitygrid.pipeline import Pipeline
from entitygrid.readers.brown import ID_LINE
from entitygrid.readers.items import Reading
from entitygrid.views.grid import CELL_COLUMNS, DocumentGrid, document_grids
from entitygrid.views.table import printable

_FORMATS = ("table", "jsonl", "csv", "brown")


@click.command()
@streaming_options(_FORMATS)
def grid(
    *,
    inputs: tuple[str, ...],
    output_format: str | None,
    output: Path | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Show each document's entity grid.

    An entity is the subject (S), the object (O) or something else (X) in a sentence, or absent
    from it (-). INPUT is a file, a folder, a glob, or - for standard input.
    """
    output_format = choose_format(output_format, output, _FORMATS)
    work = partial(document_grids, pipeline)
    run = Run(inputs, reading, output)
    with run.writing() as out:
        grids = _annotated(run.results(work, workers), run)
        if output_format == "csv":
            write_csv(chain.from_iterable(map(DocumentGrid.to_cells, grids)), CELL_COLUMNS, out)
        else:
            _write_whole_grids(grids, output_format, out, run)


def _annotated(grids: Iterator[DocumentGrid], run: Run) -> Iterator[DocumentGrid]:
    for found in grids:
        if found.note:
            run.fail(f"{found.id}: {found.note}")
        else:
            yield found


def _write_whole_grids(
    grids: Iterator[DocumentGrid], output_format: str, out: TextIO, run: Run
) -> None:
    head = list(islice(grids, 2))
    for number, found in enumerate(chain(head, grids)):
        name = printable(found.id)
        try:
            if output_format == "jsonl":
                write_jsonl([found.to_record()], out)
            elif output_format == "brown":
                out.write(f"{ID_LINE}{name}\n" * (len(head) > 1) + found.to_brown())
            else:
                out.write("\n" * (number > 0) + f"{name}\n{found}\n")
        except InputError as error:
            run.fail(f"{found.id}: {error}")
