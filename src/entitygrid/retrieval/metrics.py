"""MRR, P@10 and MAP as trec_eval computes them, and ERR@20.

They are array code because tuning evaluates each query hundreds of times. A test holds them to
ir_measures.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.errors import InputError
from entitygrid.retrieval.trec_files import Qrels, Ranking

METRICS = ("MRR", "P@10", "MAP", "ERR@20")
FOLDS = 5
_TOP_GRADE = 4


def judged_queries(queries: Sequence[str], qrels: Qrels) -> list[str]:
    """The queries that have a relevant document, in an order that no file's order affects."""
    judged = sorted(query for query in queries if max(qrels.get(query, {}).values(), default=0) > 0)
    if len(judged) < 2:
        raise InputError(
            f"tuning needs two queries with relevant documents, and {len(judged)} have any"
        )
    return judged


def grades_of(ids: Sequence[str], judgments: Mapping[str, int]) -> Integers:
    """Each document's grade, where unjudged and negative ones are 0."""
    return np.array([max(0, judgments.get(name, 0)) for name in ids], np.int64)


def measure(grades: Integers, judgments: Mapping[str, int]) -> Floats:
    """`METRICS` along a new last axis, for rankings of grades along the last axis of `grades`."""
    relevant, rank = grades > 0, np.arange(1, grades.shape[-1] + 1)
    satisfied = (2.0 ** np.minimum(grades[..., :20], _TOP_GRADE) - 1) / 2**_TOP_GRADE
    still_looking = np.cumprod(1 - satisfied, axis=-1) / (1 - satisfied)
    n_relevant = sum(grade > 0 for grade in judgments.values())
    figures = [
        (relevant / rank).max(axis=-1, initial=0),
        relevant[..., :10].sum(axis=-1) / 10,
        (relevant * relevant.cumsum(axis=-1) / rank).sum(axis=-1) / n_relevant,
        (satisfied * still_looking / rank[:20]).sum(axis=-1),
    ]
    return np.stack(figures, axis=-1)


def measure_run(run: Mapping[str, Ranking], qrels: Qrels, queries: Sequence[str]) -> Floats:
    """A row of `METRICS` for each query. Like trec_eval, it breaks ties by falling id."""
    rows = []
    for query in queries:
        ranked = sorted(zip(run[query].scores.tolist(), run[query].ids, strict=True), reverse=True)
        rows.append(measure(grades_of([name for _, name in ranked], qrels[query]), qrels[query]))
    return np.array(rows)


def cross_validate(table: Floats, seed: int = 0) -> tuple[Integers, int]:
    """From a figure per query and setting: each query's setting, chosen without its fold.

    The best setting over all queries comes second. A tie goes to the earlier setting.
    """
    fold = np.random.default_rng(seed).permutation(len(table)) % FOLDS
    best = [table[fold != number].mean(axis=0).round(12).argmax() for number in range(FOLDS)]
    return np.array(best)[fold], int(table.mean(axis=0).round(12).argmax())
