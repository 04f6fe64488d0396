"""Array idioms that several layers share."""

from collections.abc import Iterator

import numpy as np

from entitygrid.document import Integers


def ranges(starts: Integers, counts: Integers) -> Integers:
    """Concatenate `range(start, start + count)` for each start and count."""
    ends = counts.cumsum()
    total = int(ends[-1]) if len(ends) else 0
    indices: Integers = (starts - ends + counts).repeat(counts) + np.arange(total)
    return indices


def bounds_of(sizes: Integers) -> Integers:
    """Where each of some runs starts when they lie end to end, then where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.intp)
    sizes.cumsum(out=bounds[1:])
    return bounds


def rows_of_runs(bounds: Integers, runs: Integers) -> tuple[Integers, Integers]:
    """The rows of the numbered runs in turn, and for each row its run's place in `runs`."""
    starts = bounds[runs]
    sizes = bounds[1:][runs] - starts
    return ranges(starts, sizes), np.arange(len(runs)).repeat(sizes)


def slices_within(costs: Integers, budget: int) -> Iterator[slice]:
    """Cut `costs` into runs that sum to at most `budget`; a dearer item stands alone."""
    spent = costs.cumsum()
    start = 0
    while start < len(costs):
        allowed = spent[start] - costs[start] + budget
        stop = max(start + 1, int(spent.searchsorted(allowed, side="right")))
        yield slice(start, stop)
        start = stop


def distinct_rows(rows: Integers, base: int) -> tuple[Integers, Integers]:
    """The distinct rows of a matrix of values below `base`, and each row's place among them.

    It is `np.unique(rows, axis=0)` on whole-number keys, which is some twenty times faster.
    """
    keys, bound = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        if bound * base >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            bound = len(distinct)
        keys, bound = keys * base + column, bound * base
    distinct, places = np.unique(keys, return_inverse=True)
    example = np.empty(len(distinct), np.intp)
    example[places] = np.arange(len(rows))
    return rows[example], places
