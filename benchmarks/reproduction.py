"""What the scripts that reproduce published tables share."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from entitygrid.batch.workers import available_cores
from entitygrid.evaluation.building import make_pairs
from entitygrid.evaluation.corpus import Corpus
from entitygrid.evaluation.results import score_task
from entitygrid.evaluation.statistics import bootstrap_interval, paired_p_value
from entitygrid.evaluation.tasks import Outcome, Task
from entitygrid.models.base import Model
from entitygrid.models.specs import load_model, parse_spec
from entitygrid.models.trained import TrainedModel
from entitygrid.models.weights import Weights
from entitygrid.pipeline import Pipeline
from entitygrid.training.job import Job
from entitygrid.training.saving import save_model
from entitygrid.training.trainers import train_model
from entitygrid.views.table import table_lines

CONTROLS = ("random", "length")
SEEDED = ("grid-cnn", "sentence-window")  # the models whose training is random


def read_arguments(description: str) -> argparse.Namespace:
    """The options of every script."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--split", default="test")
    parser.add_argument("--jobs", type=int, default=available_cores())
    parser.add_argument(
        "--work", type=Path, default=Path("build/models"), help="keeps trained models for a rerun"
    )
    return parser.parse_args()


@cache
def read_corpus(data: Path, pairs: Path | None = None) -> Corpus:
    """A corpus, read once in each process."""
    return Corpus.read([str(data)], pairs and str(pairs))


def trained(
    spec: str, corpus: Corpus, seed: int, folder: Path, start_from: Weights | None = None
) -> Model[Any]:
    """The model, trained on the corpus unless it needs no training or `folder` already has it."""
    recipe = parse_spec(spec)
    if not isinstance(recipe, TrainedModel):
        return recipe
    saved = folder / f"{spec}-{seed}"
    if not saved.exists():
        train, dev = (
            make_pairs(split, Pipeline(), needs=[recipe.needs], seed=seed)
            for split in corpus.train_and_dev(seed)
        )
        save_model(train_model(recipe, Job(train, dev, seed, start_from=start_from)), saved)
    return load_model(saved)


def outcome_of(task: Task, model: Model[Any]) -> Outcome:
    """The model's figures on the task."""
    return task.judge(score_task(task, model)[0])


def run_all(
    run: Callable[[str, int], Any], specs: Iterable[str], arguments: argparse.Namespace
) -> dict[str, list[Any]]:
    """`run(spec, seed)` for each spec, over every seed where its training is random."""
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        futures = {
            spec: [
                pool.submit(run, spec, seed)
                for seed in range(arguments.seeds if spec.startswith(SEEDED) else 1)
            ]
            for spec in specs
        }
        return {spec: [future.result() for future in runs] for spec, runs in futures.items()}


def mean_and_spread(runs: Sequence[Outcome], figure: str) -> str:
    """A figure's mean over seeds, with its standard deviation."""
    values = [run.figures[figure] for run in runs]
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def interval(runs: Sequence[Outcome]) -> str:
    """The 95% interval, by document, of the mean over seeds."""
    rows = np.mean([run.rows for run in runs], axis=0)
    return "{:.1f} to {:.1f}".format(*bootstrap_interval(rows, runs[0].statistic, seed=0))


def p_value(runs: Sequence[Outcome], others: Sequence[Outcome]) -> str:
    """The significance of the difference between two means over seeds."""
    first, second = (np.mean([run.rows for run in side], axis=0) for side in (runs, others))
    return f"{paired_p_value(first, second, runs[0].statistic, seed=0):.4f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table under its title."""
    print(title, *table_lines(header, rows, decimals=2), "", sep="\n", flush=True)
