"""Entity distance, after Petersen et al. (2015)."""

from dataclasses import dataclass

import numpy as np

from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score, Undefined


@dataclass(frozen=True)
class EntityDistance(GridMeasure):
    """n / Σ over entities of (last sentence - first sentence). Higher is more coherent."""

    name = "entity-distance"
    summary = "How close together each entity's mentions stay"

    def measure(self, grid: Grid) -> Score:
        """The number of sentences over the total span of the entities."""
        first = np.full(len(grid.entities), grid.n_sentences)
        last = np.zeros_like(first)
        np.minimum.at(first, grid.entity, grid.sentence)
        np.maximum.at(last, grid.entity, grid.sentence)
        span = int(np.maximum(last - first, 0).sum())  # an entity that never appears spans nothing
        return grid.n_sentences / span if span else Undefined("no entity is in two sentences")
