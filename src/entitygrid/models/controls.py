"""Controls that know nothing of coherence, to set beside the models that claim to."""

from dataclasses import dataclass
from hashlib import sha256
from zlib import crc32

import numpy as np

from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score, between


@dataclass(frozen=True)
class Random(GridMeasure):
    """Noise from 0 to 1, fixed by the seed and the grid, and so the same in any batch."""

    name = "random"
    summary = "Control: seeded noise"
    needs_entities = False

    seed: int = between(0, 2**32 - 1, default=0)

    def measure(self, grid: Grid) -> Score:
        """Hash the grid's cells, whatever the order of its columns."""
        spelt = (name.encode("utf-8", "surrogatepass") for name in grid.entities)
        names = np.fromiter(map(crc32, spelt), np.int64, len(grid.entities))
        cells = np.sort(
            (grid.sentence.astype(np.int64) << 34) + (names[grid.entity] << 2) + grid.role
        )
        digest = sha256(f"{self.seed} {grid.n_sentences}".encode() + cells.astype("<i8").tobytes())
        return (int.from_bytes(digest.digest()[:8]) >> 11) / 2**53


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
