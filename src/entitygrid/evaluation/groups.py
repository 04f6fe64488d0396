"""Compare the scores of groups of documents, such as the outputs of several generators."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from entitygrid.errors import UsageError
from entitygrid.evaluation import statistics

SUMMARY_COLUMNS = (
    "measure",
    "documents",
    "undefined",
    "mean",
    "low",
    "high",
    "p_value",
    "paired_on",
)

_Scored = list[tuple[str | None, float]]  # each document's `group` and score


def summarise(
    rows: Iterable[Mapping[str, Any]], by: str, labels: Sequence[str], seed: int = 0
) -> Iterator[dict[str, Any]]:
    """For each model and value of `by`: the mean, its interval, and a p-value against the first.

    Where two values have documents of the same `group`s, such as summaries of the same articles,
    the test is paired on those groups.
    """
    scores: dict[str, dict[str | None, _Scored]] = {label: defaultdict(list) for label in labels}
    sizes: dict[str | None, int] = defaultdict(int)
    for row in rows:
        value, group = (None if row[name] is None else str(row[name]) for name in (by, "group"))
        sizes[value] += 1
        for label in labels:
            if row[label] is not None:
                scores[label][value].append((group, row[label]))
    if set(sizes) == {None}:
        raise UsageError(f"no document has a field {by!r} to compare by")
    for label in labels:
        for value, size in sizes.items():
            first, own = scores[label][next(iter(sizes))], scores[label][value]
            figures = (
                label,
                len(own),
                size - len(own),
                *_describe(own, seed),
                *_test(first, own, seed),
            )
            yield {by: value} | dict(zip(SUMMARY_COLUMNS, figures, strict=True))


def _describe(scored: _Scored, seed: int) -> tuple[float | None, ...]:
    values = np.array([[score] for _, score in scored])
    if len(values) < 2:
        return (float(values.mean()) if scored else None, None, None)
    return (float(values.mean()), *statistics.bootstrap_interval(values, statistics.mean, seed))


def _test(first: _Scored, second: _Scored, seed: int) -> tuple[float | None, int | None]:
    if not first or not second or first is second:
        return None, None
    sides = [_group_means(first), _group_means(second)]
    shared = sorted(sides[0].keys() & sides[1].keys())
    # A few shared groups among many unshared ones would throw most of the evidence away.
    if len(shared) >= 2 and 2 * len(shared) >= max(map(len, sides)):
        left, right = (np.array([[side[group]] for group in shared]) for side in sides)
        return statistics.paired_p_value(left, right, statistics.mean, seed), len(shared)
    left, right = (np.array([score for _, score in side]) for side in (first, second))
    return statistics.unpaired_p_value(left, right, seed), None


def _group_means(scored: _Scored) -> dict[str, float]:
    members = defaultdict(list)
    for group, score in scored:
        if group is not None:
            members[group].append(score)
    return {group: sum(scores) / len(scores) for group, scores in members.items()}
