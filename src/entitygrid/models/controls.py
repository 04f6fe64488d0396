"""Controls that know nothing of coherence, to set beside the models that claim to."""

import random
from dataclasses import dataclass

from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score


@dataclass(frozen=True)
class Random(GridMeasure):
    """Noise from 0 to 1, fixed by the seed and the grid, and so the same in any batch."""

    name = "random"
    summary = "Control: seeded noise"
    needs_entities = False

    seed: int = 0

    def measure(self, grid: Grid) -> Score:
        """Draw from a generator seeded with the grid's cells, whatever the order of its columns."""
        names = map(grid.entities.__getitem__, grid.entity.tolist())
        cells = sorted(zip(grid.sentence.tolist(), names, grid.role.tolist(), strict=True))
        return random.Random(ascii((self.seed, grid.n_sentences, cells))).random()


@dataclass(frozen=True)
class Length(GridMeasure):
    """The number of sentences."""

    name = "length"
    summary = "Control: the number of sentences"
    needs_entities = False

    @property
    def order_blind(self) -> bool:
        """Counting ignores order."""
        return True

    def measure(self, grid: Grid) -> Score:
        """Count the sentences."""
        return float(grid.n_sentences)
