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


def slices_within(costs: Integers, budget: int) -> Iterator[slice]:
    """Cut `costs` into runs that sum to at most `budget`; a dearer item stands alone."""
    spent = costs.cumsum()
    start = 0
    while start < len(costs):
        allowed = spent[start] - costs[start] + budget
        stop = max(start + 1, int(spent.searchsorted(allowed, side="right")))
        yield slice(start, stop)
        start = stop
