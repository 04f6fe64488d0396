"""Compare the scores of groups of documents, such as the outputs of several generators."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from entitygrid.errors import UsageError
from entitygrid.evaluation import statistics
from entitygrid.models.base import Model
from entitygrid.pipeline import Pipeline, Row

SUMMARY_COLUMNS = (
    *("measure", "documents", "undefined", "mean", "low", "high"),
    *("difference", "p_value", "paired_on", "signature"),
)
_SEED = 0

_Sample = list[tuple[str, float]]  # each document's group and score


class Scored(NamedTuple):
    """A document's scores, what it is compared by, and the group that it is paired within."""

    value: str | None
    group: str
    scores: Mapping[str, Any]


def summarise(
    documents: Iterable[Scored], by: str, models: Mapping[str, Model[Any]], pipeline: Pipeline
) -> Iterator[Row]:
    """For each model and value of `by`: the mean, its interval, and a test against the first.

    Where two values have documents of the same groups, such as summaries of the same articles,
    the test is paired on those groups, and the difference covers them alone.
    """
    samples: dict[str, dict[str | None, _Sample]] = {label: defaultdict(list) for label in models}
    sizes = Counter[str | None]()
    for value, group, scores in documents:
        sizes[value] += 1
        for label in models:
            if scores[label] is not None:
                samples[label][value].append((group, scores[label]))
    if set(sizes) == {None}:
        raise UsageError(
            f"no document has a field {by!r} to compare by; to compare the inputs themselves, "
            "use --by file or --by folder"
        )
    for label, model in models.items():
        signature = f"{model.signature}|seed:{_SEED}|{pipeline.signature}"
        for value, size in sizes.items():
            first, own = samples[label][next(iter(sizes))], samples[label][value]
            figures = (label, len(own), size - len(own), *_describe(own), *_test(first, own))
            yield {by: value} | dict(zip(SUMMARY_COLUMNS, (*figures, signature), strict=True))


def _describe(sample: _Sample) -> tuple[float | None, ...]:
    values = np.array([[score] for _, score in sample])
    if len(values) < 2:
        return (float(values.mean()) if sample else None, None, None)
    return (float(values.mean()), *statistics.bootstrap_interval(values, statistics.mean, _SEED))


def _test(first: _Sample, second: _Sample) -> tuple[float | None, float | None, int | None]:
    """How far the second lies above the first, the p-value, and the number of pairs."""
    if not first or not second or first is second:
        return None, None, None
    sides = [_group_means(first), _group_means(second)]
    shared = sorted(sides[0].keys() & sides[1].keys())
    # A few shared groups among many unshared ones would throw most of the evidence away.
    if len(shared) >= 2 and 2 * len(shared) >= max(map(len, sides)):
        left, right = (np.array([[side[group]] for group in shared]) for side in sides)
        p_value, pairs = statistics.paired_p_value(left, right, statistics.mean, _SEED), len(shared)
    else:
        left, right = (np.array([score for _, score in side]) for side in (first, second))
        p_value, pairs = statistics.unpaired_p_value(left, right, _SEED), None
    return float(right.mean() - left.mean()), p_value, pairs


def _group_means(sample: _Sample) -> dict[str, float]:
    members = defaultdict(list)
    for group, score in sample:
        members[group].append(score)
    return {group: sum(scores) / len(scores) for group, scores in members.items()}
