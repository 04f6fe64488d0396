"""Topic flow, after Petersen et al. (2015)."""

from dataclasses import dataclass

import numpy as np

from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score
from entitygrid.models.links import MOST_SENTENCES_IN_A_GRAPH, Links, links


@dataclass(frozen=True)
class TopicFlow(GridMeasure):
    """The mean strength of links between sentences. Higher is more coherent.

    Two sentences that share an entity count 1 / (the entities in either), or with `weighted` the
    entities in both. With `adjacent` the mean is over the n - 1 pairs of neighbours, linked or
    not; otherwise it is over all linked pairs, and 0 if there are none.
    """

    name = "topic-flow"
    summary = "Mean overlap of entities between sentences"

    adjacent: bool = True
    weighted: bool = False

    @property
    def order_blind(self) -> bool:
        """Only being neighbours depends on order."""
        return not self.adjacent

    @property
    def most_sentences(self) -> int | None:
        """Neighbours alone take linear time."""
        return None if self.adjacent else MOST_SENTENCES_IN_A_GRAPH

    def measure(self, grid: Grid) -> Score:
        """The mean over pairs."""
        sizes, total, n_links = grid.sentence_sizes, 0.0, 0
        for earlier, later, shared in [_neighbour_links(grid)] if self.adjacent else links(grid):
            strengths = shared if self.weighted else 1 / (sizes[earlier] + sizes[later] - shared)
            total += float(strengths.sum())
            n_links += len(shared)
        return total / (grid.n_sentences - 1 if self.adjacent else max(n_links, 1))


def _neighbour_links(grid: Grid) -> Links:
    cells = grid.sentence * len(grid.entities) + grid.entity
    below = cells + len(grid.entities)
    continues = cells.take(cells.searchsorted(below), mode="clip") == below
    earlier, shared = np.unique(grid.sentence[continues], return_counts=True)
    return Links(earlier, earlier + 1, shared)
