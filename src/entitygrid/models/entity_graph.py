"""The entity graph of Guinaudeau & Strube (2013)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score
from entitygrid.models.links import MOST_SENTENCES_IN_A_GRAPH, cell_pairs, links

_PAIRS_PER_SENTENCE = 4  # past this many pairs, an entity is cheaper to sum by Fourier transform
_FEWEST_SENTENCES_TO_TRANSFORM = 256


@dataclass(frozen=True)
class EntityGraph(GridMeasure):
    """The sum of the edges between sentences that share an entity, over the number of sentences.

    An edge weighs 1 (`unweighted`), the number of shared entities (`weighted`), or the sum over
    them of the product of their two roles, with S 3, O 2 and X 1 (`syntactic`). With `distance`
    it is divided by how far apart the sentences are. Higher is more coherent.
    """

    name = "entity-graph"
    summary = "Weight of the links between sentences that share entities"

    projection: Literal["unweighted", "weighted", "syntactic"] = "syntactic"
    distance: bool = True

    @property
    def order_blind(self) -> bool:
        """Only distance depends on order."""
        return not self.distance

    @property
    def most_sentences(self) -> int | None:
        """The other projections add up entity by entity, and need not visit each link."""
        return MOST_SENTENCES_IN_A_GRAPH if self.projection == "unweighted" else None

    def measure(self, grid: Grid) -> Score:
        """The mean weight of a sentence's outgoing edges."""
        if self.projection == "unweighted":
            gaps = (block.later - block.earlier for block in links(grid))
            total = sum((1 / gap).sum() if self.distance else len(gap) for gap in gaps)
            return float(total) / grid.n_sentences
        weight = (
            grid.role.astype(float) if self.projection == "syntactic" else np.ones(len(grid.role))
        )
        if self.distance:
            return _sum_over_distance(grid, weight) / grid.n_sentences
        # Twice the sum of products over pairs is the square of the sum less the sum of squares.
        twice_total = np.square(np.bincount(grid.entity, weight)).sum() - np.square(weight).sum()
        return float(twice_total) / 2 / grid.n_sentences


def _sum_over_distance(grid: Grid, weight: Floats) -> float:
    sentence, entity, total = grid.sentence, grid.entity, 0.0
    if grid.n_sentences >= _FEWEST_SENTENCES_TO_TRANSFORM:
        frequent = np.square(np.bincount(entity)) / 2 > _PAIRS_PER_SENTENCE * grid.n_sentences
        total = _sum_by_autocorrelation(grid, weight, np.flatnonzero(frequent))
        rest = ~frequent[entity]
        sentence, entity, weight = sentence[rest], entity[rest], weight[rest]
    for earlier, later in cell_pairs(sentence, entity):
        total += (weight[earlier] * weight[later] / (sentence[later] - sentence[earlier])).sum()
    return float(total)


def _sum_by_autocorrelation(grid: Grid, weight: Floats, entities: Integers) -> float:
    """A column's products at each distance are its autocorrelation: n log n work, not n²."""
    n = grid.n_sentences
    size = 1 << (2 * n - 1).bit_length()
    power = np.zeros(size // 2 + 1)
    for entity in entities:
        cells = grid.entity == entity
        column = np.bincount(grid.sentence[cells], weight[cells])
        power += np.square(np.abs(np.fft.rfft(column, size)))
    products = np.fft.irfft(power, size)[1:n].round()  # whole numbers, so rounding makes them exact
    return float((products / np.arange(1, n)).sum())
