"""Entity entropy, after Petersen et al. (2015)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from entitygrid.document import Integers
from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score, Undefined


@dataclass(frozen=True)
class Entropy(GridMeasure):
    """1 / H, where H is the entropy of an entity given the `order` entities before it.

    Entities are listed sentence by sentence, and within one by the code points of their
    case-folded names. H = -Σ p(g) log2 p(last of g | the rest of g) over the list's
    (order + 1)-grams. Higher is more coherent.
    """

    name = "entropy"
    summary = "How predictable the next entity is"

    order: Literal[0, 1, 2] = 0

    @property
    def order_blind(self) -> bool:
        """Order 0 only counts entities."""
        return self.order == 0

    def measure(self, grid: Grid) -> Score:
        """The reciprocal of the conditional entropy, in bits."""
        listed = _in_reading_order(grid) if self.order else grid.entity
        n_grams = len(listed) - self.order
        if n_grams < 1:
            return Undefined(f"fewer than {self.order + 1} entity mentions")
        context = np.zeros(n_grams, np.int64)
        for offset in range(self.order):
            context = context * len(grid.entities) + listed[offset : offset + n_grams]
        context = np.unique(context, return_inverse=True)[1]
        grams, counts = np.unique(
            context * len(grid.entities) + listed[self.order :], return_counts=True
        )
        context_counts = np.bincount(context)[grams // len(grid.entities)]
        entropy = float((counts * np.log2(context_counts / counts)).sum()) / n_grams
        return 1 / entropy if entropy else Undefined("the entropy is zero")


def _in_reading_order(grid: Grid) -> Integers:
    names = [name.casefold() for name in grid.entities]
    rank = np.argsort(sorted(range(len(names)), key=names.__getitem__))
    return grid.entity[np.lexsort((rank[grid.entity], grid.sentence))]
