"""Rerank by α·RSV + (1 − α)·COH, after Petersen et al. 2015, with both scaled per query."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.evaluation import statistics
from entitygrid.retrieval.metrics import (
    METRICS,
    cross_validate,
    grades_of,
    judged_queries,
    measure,
    measure_run,
)
from entitygrid.retrieval.trec_files import Qrels, Ranking, Run

DEPTH = 1000
ALPHAS = np.linspace(1, 0, 21)  # from 1, so that a tie in tuning leaves the run alone
BASELINE, LENGTH_PRIOR = "baseline", "length prior"

Coherence = Mapping[str, float]  # by document; one that is missing or NaN is undefined


class Tuned(NamedTuple):
    """Each query's α, and a row of `METRICS` for each judged query under it."""

    alphas: dict[str, float]
    figures: Floats


def mixed_orders(retrieval: Floats, coherence: Floats, alphas: Floats, depth: int) -> Integers:
    """For each α, the new order of a ranking. Beyond `depth`, and in a tie, the old one holds."""
    top = coherence[:depth]
    known = ~np.isnan(top)
    filled = np.where(known, top, np.median(top[known]) if known.any() else 0)
    alpha = alphas[:, None]
    mixed = alpha * _scaled(retrieval[:depth]) + (1 - alpha) * _scaled(filled)
    rest = np.tile(np.arange(len(top), len(retrieval)), (len(alphas), 1))
    # Rounded, so that the scale of the retrieval scores cannot turn a tie into an order.
    return np.hstack([np.argsort(-mixed.round(10), axis=1, kind="stable"), rest])


def rerank(run: Run, coherence: Coherence, alphas: Mapping[str, float], depth: int = DEPTH) -> Run:
    """Each query's documents in their new order, with scores that count down to 1."""
    reranked = {}
    for query, ranking in run.items():
        (order,) = _orders(ranking, coherence, np.array([alphas[query]]), depth)
        reranked[query] = Ranking([ranking.ids[n] for n in order], np.arange(len(order), 0, -1.0))
    return reranked


def tune(run: Run, coherence: Coherence, qrels: Qrels, metric: str, depth: int = DEPTH) -> Tuned:
    """Choose α by cross-validation. A query without judgments takes the best over all others."""
    judged, tables = judged_queries(list(run), qrels), []
    for query in judged:
        grades = grades_of(run[query].ids, qrels[query])
        tables.append(measure(grades[_orders(run[query], coherence, ALPHAS, depth)], qrels[query]))
    table = np.array(tables)
    by_fold, overall = cross_validate(table[:, :, METRICS.index(metric)])
    chosen = dict.fromkeys(run, overall) | dict(zip(judged, by_fold.tolist(), strict=True))
    alphas = {query: round(float(ALPHAS[choice]), 2) for query, choice in chosen.items()}
    return Tuned(alphas, table[np.arange(len(judged)), by_fold])


def comparison(run: Run, qrels: Qrels, tuned: Mapping[str, Tuned]) -> list[dict[str, Any]]:
    """A row for the baseline and each reranking: its α, its metrics, and their p-values."""
    # As alpha 1 writes it, or the order of ties alone could pass for a gain.
    baseline = measure_run(
        rerank(run, {}, dict.fromkeys(run, 1.0)), qrels, judged_queries(list(run), qrels)
    )
    rows: list[dict[str, Any]] = []
    for label, (alphas, figures) in {BASELINE: Tuned({"": 1.0}, baseline), **tuned}.items():
        row: dict[str, Any] = {"model": label, "alpha": float(np.median(list(alphas.values())))}
        for column, metric in enumerate(METRICS):
            own, theirs = figures[:, [column]], baseline[:, [column]]
            row[metric] = float(own.mean())
            row[f"p {metric}"] = (
                None
                if label == BASELINE
                else statistics.paired_p_value(theirs, own, statistics.mean, 0)
            )
        rows.append(row)
    return rows


def length_prior(ids: Sequence[str], n_sentences: Sequence[float]) -> Coherence:
    """The control that any gain should be compared with: the logarithm of the length."""
    return dict(zip(ids, np.log1p(np.array(n_sentences, float)).tolist(), strict=True))


def _orders(ranking: Ranking, coherence: Coherence, alphas: Floats, depth: int) -> Integers:
    values = np.array([coherence.get(name, np.nan) for name in ranking.ids], float)
    return mixed_orders(ranking.scores, values, alphas, depth)


def _scaled(values: Floats) -> Floats:
    spread = np.ptp(values) if len(values) else 0
    return np.asarray((values - values.min()) / spread if spread else np.zeros(len(values)))
