"""`entitygrid filter`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import write_jsonl
from entitygrid.cli.options import choose_format, model_option, streaming_options
from entitygrid.cli.run import Run, complain
from entitygrid.document import Document
from entitygrid.models.base import Model
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline, Row
from entitygrid.readers.items import Reading
from entitygrid.readers.records import as_record

_FORMATS = ("jsonl",)
_KEPT, _TOO_LOW, _TOO_SHORT, _UNSCORED = "kept", "too low", "too short", "without a score"


@click.command()
@model_option
@click.option("--min-score", type=float, required=True, metavar="X", help="The least that is kept.")
@click.option(
    "--min-sentences",
    type=click.IntRange(min=2),
    default=2,
    show_default=True,
    metavar="N",
    help="Drop shorter documents, whatever their score.",
)
@streaming_options(_FORMATS)
def filter(
    *,
    inputs: tuple[str, ...],
    spec: str,
    min_score: float,
    min_sentences: int,
    output_format: str | None,
    output: Path | None,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Write the documents that score high enough, as JSON Lines with their own fields.

    A document with no score, such as one in another language, is dropped. The counts go to
    standard error.
    """
    choose_format(output_format, output, _FORMATS)
    work = partial(_sift, pipeline, load_model(spec), min_score, min_sentences)
    run, counts = Run(inputs, reading, output), Counter[str]()
    with run.writing() as out:
        write_jsonl(_kept(run.results(work, workers), counts), out)
        out.flush()
        dropped = (f"{counts[why]:,} {why}" for why in (_TOO_LOW, _TOO_SHORT, _UNSCORED))
        complain(f"kept {counts[_KEPT]:,} of {counts.total():,}; dropped {', '.join(dropped)}")


def _sift(
    pipeline: Pipeline, model: Model[Any], least: float, fewest: int, documents: list[Document]
) -> list[Row | str]:
    """Each document's record, or why it is dropped."""

    def outcome(document: Document, row: Row) -> Row | str:
        if row["n_sentences"] < fewest:
            return _TOO_SHORT
        if row["score"] is None:
            return _UNSCORED
        return as_record(document) if row["score"] >= least else _TOO_LOW

    rows = pipeline.score(documents, {"score": model}, ["n_sentences", "score"])
    return list(map(outcome, documents, rows))


def _kept(outcomes: Iterable[Row | str], counts: Counter[str]) -> Iterator[Row]:
    for outcome in outcomes:
        counts[outcome if isinstance(outcome, str) else _KEPT] += 1
        if not isinstance(outcome, str):
            yield outcome
