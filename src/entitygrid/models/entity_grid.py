"""The entity grid of Barzilay & Lapata (2008)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.grid import Grid
from entitygrid.models.entity_features import feature_of, sentences_holding
from entitygrid.models.patches import ABSENT, Patches, Tiling, count_patches, spell_patches
from entitygrid.models.trained import TrainedGridModel

_ROLES = 4


@dataclass(frozen=True)
class EntityGrid(TrainedGridModel):
    """A linear ranking SVM on the share of each role transition. Higher is more coherent.

    Transitions run from 2 sentences up to `length`. Entities with `salience` or more mentions
    have their own shares, apart from the rest; `salience=1` puts all entities together.
    """

    name = "entity-grid"
    summary = "Shares of role transitions, weighed by a ranking SVM"

    length: Literal[2, 3, 4] = 3
    salience: Literal[1, 2, 3, 4] = 2

    @property
    def n_transitions(self) -> int:
        """The length of the feature vector."""
        return sum(2 * _ROLES**length for length in range(2, self.length + 1))

    def transitions(
        self, grid: Grid, orders: Integers
    ) -> Iterator[tuple[Patches, Integers, Floats]]:
        """For each length: the patches, the feature that each adds to, and how much it adds."""
        salient = (feature_of(grid, "salience") >= self.salience).astype(np.int64)
        n_entities = np.bincount(salient[sentences_holding(grid) > 0], minlength=2)
        first = 0
        for length in range(2, min(self.length, grid.n_sentences) + 1):
            patches = count_patches(grid, salient, orders, Tiling(length))
            group, symbols = spell_patches(patches.keys, length)
            feature = (
                first + group * _ROLES**length + (symbols - ABSENT) @ _ROLES ** np.arange(length)
            )
            yield patches, feature, 1 / (n_entities[group] * (grid.n_sentences - length + 1))
            first += 2 * _ROLES**length

    def score_orders(self, grid: Grid, orders: Integers) -> Floats:
        """The weighted sum of the shares."""
        weights = self.learnt.array("transitions", (self.n_transitions,))
        scores = np.zeros(len(orders))
        for patches, feature, share in self.transitions(grid, orders):
            scores += patches.totals(weights[feature] * share)
        return scores
