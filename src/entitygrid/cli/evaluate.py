"""`entitygrid evaluate`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from entitygrid.batch.writers import replacing, write_jsonl
from entitygrid.cli.options import FILE, corpus_options
from entitygrid.cli.run import check_output, complain, counting
from entitygrid.errors import UsageError
from entitygrid.evaluation.building import make_insertion, make_pairs, make_ratings
from entitygrid.evaluation.corpus import Corpus
from entitygrid.evaluation.exchange import export_records, read_scores
from entitygrid.evaluation.results import compare, score_task
from entitygrid.evaluation.tasks import Task
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline
from entitygrid.readers.inputs import sources_of
from entitygrid.readers.items import Reading
from entitygrid.views.plot import check_plot, plot_results
from entitygrid.views.table import printable, table_lines


@click.command()
@click.argument(
    "task_name",
    type=click.Choice(["discrimination", "insertion", "rating"], case_sensitive=False),
    metavar="{discrimination|insertion|rating}",
)
@corpus_options
@click.option(
    "--split", metavar="NAME", help="A split, or all.  [default: test, if the corpus has splits]"
)
@click.option(
    "-m",
    "--model",
    "specs",
    multiple=True,
    metavar="MODEL",
    help=f"A spec or a folder. Repeatable.  [default: {DEFAULT_MODEL}]",
)
@click.option(
    "--export", type=FILE, help="Write the documents that the task compares, as JSON Lines."
)
@click.option(
    "--scores",
    "score_files",
    multiple=True,
    metavar="PATH",
    help="Another tool's id and score for those documents. Repeatable.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("--plot", type=FILE, help="Draw the results in a .png, .svg or .pdf file.")
def evaluate(
    *,
    task_name: str,
    data: tuple[str, ...],
    pairs: str | None,
    permutations: int | None,
    seed: int,
    split: str | None,
    specs: tuple[str, ...],
    export: Path | None,
    score_files: tuple[str, ...],
    output_format: str,
    plot: Path | None,
    reading: Reading,
    pipeline: Pipeline,
) -> None:
    """Measure models on a task, with intervals and p-values against the first.

    discrimination ranks each text against its shuffles, insertion puts each sentence back in its
    place, and rating compares scores with people's ratings or judged pairs.
    """
    if task_name == "insertion" and pairs:
        raise UsageError("insertion makes its own candidates, and takes no --pairs")
    specs = specs or (() if export or score_files else (DEFAULT_MODEL,))
    models = {spec: load_model(spec) for spec in specs}
    if plot:
        check_plot(plot)
    for output in filter(None, (export, plot)):
        check_output(output, [*sources_of(data, reading), *score_files, pairs])

    corpus = Corpus.read(data, pairs, reading).split(split)
    needs = {model.needs for model in models.values()}
    if export or not models:
        needs |= {"grid", "words"}
    task: Task
    with counting("annotating"):
        if task_name == "insertion":
            task = make_insertion(corpus, pipeline, needs=needs)
        elif task_name == "rating" and not pairs:
            task = make_ratings(corpus, pipeline, needs=needs)
        else:
            task = make_pairs(corpus, pipeline, needs=needs, seed=seed, permutations=permutations)
    outside = {path: task.judge(read_scores(task, path)) for path in score_files}
    if export:
        with replacing(export) as out:
            write_jsonl(export_records(task), out)
    if not models and not outside:
        return

    outcomes = {}
    for label, model in models.items():
        with counting(label, len(task.documents)) as advance:
            scores, reason = score_task(task, model, advance)
        if reason:
            complain(f"{label} scored nothing, so every comparison is a tie: {reason}")
        outcomes[label] = task.judge(scores)
    rows = compare(outcomes | outside, seed)
    chosen = f"|split:{'+'.join(corpus.splits)}" if corpus.splits else ""
    chosen += f"|permutations:{permutations}" if permutations else ""
    for row in rows:
        source = (
            models[row["model"]].signature if row["model"] in models else f"scores:{row['model']}"
        )
        row["signature"] = f"{source}|task:{task_name}{chosen}|seed:{seed}|{pipeline.signature}"
    lines = [json.dumps(rows, indent=2)] if output_format == "json" else _table(rows, task.headline)
    sys.stdout.writelines(line + "\n" for line in lines)
    if plot:
        plot_results(rows, task.headline, f"{task_name.capitalize()}: {corpus.name}", plot)


def _table(rows: Sequence[dict[str, Any]], headline: str) -> Iterator[str]:
    figures = [name for name in rows[0] if name not in ("interval", "p_value", "signature")]
    decimals = 2 if "accuracy" in figures else 3

    cells = [
        [
            *(row[name] for name in figures),
            " to ".join(f"{bound:.{decimals}f}" for bound in row["interval"]),
            f"{row['p_value']:.4f}" if number else None,
        ]
        for number, row in enumerate(rows)
    ]
    yield from table_lines([*figures, f"95% interval of {headline}", "p"], cells, decimals)
    yield ""
    yield from (printable(row["signature"]) for row in rows)
