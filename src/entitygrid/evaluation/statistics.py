"""Rank correlations, intervals and significance. Everything resamples whole documents."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from entitygrid.document import Floats

# Maps rows of shape (..., documents, columns) to one figure for each leading index.
Statistic = Callable[[Floats], Floats]

ROUNDS = 10_000
_TIE = 1e-6
_VALUES_PER_BLOCK = 2_000_000


def ties(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Whether scores are within a relative 1e-6 of each other, or either is undefined (NaN)."""
    return np.asarray(~(np.abs(first - second) > _TIE * np.maximum(np.abs(first), np.abs(second))))


def beats(scores: Floats, others: Floats) -> NDArray[np.bool_]:
    """Where a score is the higher by more than rounding. An undefined one beats nothing."""
    return ~ties(scores, others) & (scores > others)


def settle_ties(scores: Floats) -> Floats:
    """Make tying scores equal, so that rounding cannot rank them."""
    order = scores.argsort()
    ordered = scores[order]
    starts = np.concatenate([[True], ~ties(ordered[1:], ordered[:-1])])
    settled = np.empty_like(scores)
    settled[order] = ordered[starts][starts.cumsum() - 1]
    return settled


def ratio(rows: Floats) -> Floats:
    """The sum of the first column over the sum of the second."""
    return np.asarray(rows[..., 0].sum(axis=-1) / rows[..., 1].sum(axis=-1))


def mean(rows: Floats) -> Floats:
    """The mean of the first column."""
    return np.asarray(rows[..., 0].mean(axis=-1))


def ranks(values: Floats) -> Floats:
    """Ranks from 0 along the last axis; equal values share their mean rank."""
    order = values.argsort(axis=-1)
    ordered = np.take_along_axis(values, order, -1)
    place = np.arange(values.shape[-1])
    opens = np.diff(ordered, axis=-1, prepend=-np.inf) != 0
    closes = np.roll(opens, -1, axis=-1)
    first = np.maximum.accumulate(np.where(opens, place, 0), axis=-1)
    last = np.minimum.accumulate(np.where(closes, place, place[-1])[..., ::-1], axis=-1)[..., ::-1]
    ranked = np.empty(values.shape)
    np.put_along_axis(ranked, order, (first + last) / 2, -1)
    return ranked


def spearman(rows: Floats) -> Floats:
    """Spearman's ρ between the two columns; 0 where one is constant."""
    x, y = (ranks(rows[..., column]) - (rows.shape[-2] - 1) / 2 for column in (0, 1))
    scale = np.sqrt(np.square(x).sum(axis=-1) * np.square(y).sum(axis=-1))
    return np.asarray((x * y).sum(axis=-1) / np.where(scale > 0, scale, 1))


def kendall(rows: Floats) -> float:
    """Kendall's τ-b between the two columns; 0 where one is constant."""
    agreement, untied = 0.0, np.zeros(2)
    for number, row in enumerate(rows):
        signs = np.sign(rows[:number] - row)
        agreement += (signs[:, 0] * signs[:, 1]).sum()
        untied += np.abs(signs).sum(axis=0)
    return float(agreement / np.sqrt(untied.prod())) if untied.all() else 0.0


def bootstrap_interval(rows: Floats, statistic: Statistic, seed: int) -> tuple[float, float]:
    """The 95% percentile interval of the statistic."""
    rng, n = np.random.default_rng(seed), len(rows)
    draws = [
        statistic(rows.take(rng.integers(n, size=(size, n)), axis=0)) for size in _blocks(rows)
    ]
    low, high = np.percentile(np.concatenate(draws), (2.5, 97.5))
    return float(low), float(high)


def paired_p_value(first: Floats, second: Floats, statistic: Statistic, seed: int) -> float:
    """Two-sided approximate randomisation: each document's two rows are swapped at random."""
    rng = np.random.default_rng(seed)
    differences = []
    for size in _blocks(first):
        swap = rng.integers(2, size=(size, len(first), 1), dtype=bool)
        differences.append(
            statistic(np.where(swap, second, first)) - statistic(np.where(swap, first, second))
        )
    return _share_as_large(differences, statistic(first) - statistic(second))


def unpaired_p_value(first: Floats, second: Floats, seed: int) -> float:
    """Two-sided permutation test for the difference between two samples' means."""
    rng, pooled = np.random.default_rng(seed), np.concatenate([first, second])
    differences = []
    for size in _blocks(pooled):
        dealt = rng.permuted(np.tile(pooled, (size, 1)), axis=1)
        differences.append(
            dealt[:, : len(first)].mean(axis=1) - dealt[:, len(first) :].mean(axis=1)
        )
    return _share_as_large(differences, first.mean() - second.mean())


def _share_as_large(differences: Sequence[Floats], observed: Floats) -> float:
    # Equal differences count, so that a model compared with itself gets 1.
    as_large = np.abs(np.concatenate(differences)) >= np.abs(observed) * (1 - 1e-9)
    return (int(as_large.sum()) + 1) / (ROUNDS + 1)


def _blocks(rows: Floats) -> Iterator[int]:
    size = max(1, _VALUES_PER_BLOCK // rows.size)
    return (min(size, ROUNDS - done) for done in range(0, ROUNDS, size))
