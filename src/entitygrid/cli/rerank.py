"""`entitygrid rerank`."""

import json
from collections.abc import Iterator
from functools import partial
from math import nan
from pathlib import Path

import click

from entitygrid.batch.workers import Workers
from entitygrid.cli.options import FILE, pipeline_options, reading_options, worker_options
from entitygrid.cli.run import Run, check_output, complain
from entitygrid.errors import InputError, UsageError
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline, Row, score_columns
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.sources import find_sources
from entitygrid.retrieval import reranking
from entitygrid.retrieval.metrics import METRICS, judged_queries
from entitygrid.retrieval.stored import read_stored
from entitygrid.retrieval.trec_files import read_qrels, read_run, write_run
from entitygrid.views.table import table_lines


@click.command()
@click.option("--run", "run_path", required=True, metavar="RUN", help="The TREC run to rerank.")
@click.option("--corpus", multiple=True, metavar="PATH", help="The documents. Repeatable.")
@click.option("--scores", metavar="PATH", help="A file or folder that `score` wrote.")
@click.option(
    "-m",
    "--model",
    "specs",
    multiple=True,
    metavar="MODEL",
    help=f"A spec, or a column of --scores. Repeatable.  [default: {DEFAULT_MODEL}, or all]",
)
@click.option(
    "--alpha", type=click.FloatRange(0, 1), metavar="A", help="The retrieval score's weight."
)
@click.option(
    "--qrels", metavar="PATH", help="Choose alpha by cross-validation, and print metrics."
)
@click.option(
    "--metric",
    type=click.Choice(METRICS, case_sensitive=False),
    default="MAP",
    show_default=True,
    help="What alpha is chosen by.",
)
@click.option("--depth", type=click.IntRange(min=1), default=reranking.DEPTH, show_default=True)
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@click.option(
    "-o", "--output", type=FILE, required=True, metavar="RUN", help="For the first model's run."
)
@reading_options
@pipeline_options
@worker_options
def rerank(
    *,
    run_path: str,
    corpus: tuple[str, ...],
    scores: str | None,
    specs: tuple[str, ...],
    alpha: float | None,
    qrels: str | None,
    metric: str,
    depth: int,
    output_format: str,
    output: Path,
    reading: Reading,
    pipeline: Pipeline,
    workers: Workers,
) -> None:
    """Rerank the top of each query's results by alpha * retrieval + (1 - alpha) * coherence."""
    if bool(corpus) == bool(scores):
        raise UsageError("give either --corpus or --scores")
    if (alpha is None) == (qrels is None) or alpha != alpha:
        raise UsageError("give either --alpha, or --qrels to choose it by")
    if alpha is not None and len(specs) > 1:
        raise UsageError("--alpha writes one model's run; compare several with --qrels")
    models = {} if scores else {spec: load_model(spec) for spec in specs or [DEFAULT_MODEL]}
    check_output(output, [run_path, qrels, *find_sources([scores] if scores else [])])
    ranked, judgments, run = (
        read_run(run_path),
        qrels and read_qrels(qrels),
        Run(corpus, reading, output),
    )
    if judgments:
        judged_queries(list(ranked), judgments)  # refused before the long work, if at all
    wanted = {name for ranking in ranked.values() for name in ranking.ids[:depth]}

    with run.writing() as out:
        if scores:
            labels, rows = read_stored(scores, specs, wanted)
        else:
            work = partial(pipeline.score, models=models, columns=score_columns(models, []))
            labels, rows = list(models), list(run.results(work, workers, _each_once(run, wanted)))
        _report_gaps(rows, labels, wanted)
        coherence: dict[str, reranking.Coherence] = {
            label: {row["id"]: nan if row[label] is None else row[label] for row in rows}
            for label in labels
        }
        alphas = dict.fromkeys(ranked, alpha or 0.0)
        if judgments:
            lengths = ([row[column] for row in rows] for column in ("id", "n_sentences"))
            if any(row["n_sentences"] >= 0 for row in rows):
                coherence[reranking.LENGTH_PRIOR] = reranking.length_prior(*lengths)
            tuned = {
                label: reranking.tune(ranked, values, judgments, metric, depth)
                for label, values in coherence.items()
            }
            alphas, table = tuned[labels[0]].alphas, reranking.comparison(ranked, judgments, tuned)
            lines = table_lines(list(table[0]), (list(row.values()) for row in table))
            click.echo(json.dumps(table, indent=2) if output_format == "json" else "\n".join(lines))
        write_run(reranking.rerank(ranked, coherence[labels[0]], alphas, depth), "entitygrid", out)


def _each_once(run: Run, wanted: set[str]) -> Iterator[Item]:
    """The run's documents. No other page's text is even extracted."""
    unseen = set(wanted)
    for item in run.items():
        if isinstance(item, InputError):
            yield item
        elif item.id in unseen:
            unseen.remove(item.id)
            yield item
            if not unseen:
                return


def _report_gaps(rows: list[Row], labels: list[str], wanted: set[str]) -> None:
    missing = wanted - {row["id"] for row in rows}
    if missing == wanted:
        raise InputError(
            f"none of the run's documents was found; it has ids such as {min(wanted)!r}"
        )
    if missing:
        complain(
            f"{len(missing):,} of the run's {len(wanted):,} documents were not found, such as "
            f"{min(missing)!r}; each takes its query's median coherence"
        )
    for label in labels:
        if undefined := sum(row[label] is None or row[label] != row[label] for row in rows):
            complain(f"{label} is undefined for {undefined:,} documents, which take the median")
