"""The generative entity grid of Elsner & Charniak (2011)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from entitygrid.document import FEATURE_VALUES, Floats, Integers
from entitygrid.grid import Grid
from entitygrid.models.entity_features import pack_features, sentences_holding, unpack_features
from entitygrid.models.patches import ABSENT, SYMBOLS, Patches, Tiling, count_patches, spell_patches
from entitygrid.models.trained import TrainedGridModel

ROLES = 4
_SALIENCES = 4
CONTEXTS = SYMBOLS * SYMBOLS * _SALIENCES
_TILING = Tiling(width=3, before=2)


@dataclass(frozen=True)
class GenerativeGrid(TrainedGridModel):
    """Σ log P(role | the previous two roles, salience) over all cells. Higher is more coherent.

    Salience is the number of sentences that hold the entity, up to 4. P is add-one smoothed or,
    with `extended`, a softmax regression that also sees the entity features that training had.
    """

    name = "generative-grid"
    summary = "Log-probability of each role given the two before it"

    extended: bool = False

    @property
    def entity_features(self) -> Sequence[str]:
        """Whichever features the training corpus had."""
        return self.weights.array("features").tolist() if self.weights and self.extended else ()

    def score_orders(self, grid: Grid, orders: Integers) -> Floats:
        """The log-probability of the grid."""
        features = self.entity_features
        patches = role_patches(grid, orders, features)
        roles, active = describe_patches(patches.keys, features, self.extended)
        logits = self.learnt.array("logits", (n_indicators(features, self.extended), ROLES))
        scores = logits[active].sum(axis=1)
        log_probabilities = scores[np.arange(len(roles)), roles] - np.logaddexp.reduce(
            scores, axis=1
        )
        return patches.totals(log_probabilities)


def role_patches(grid: Grid, orders: Integers, features: Sequence[str]) -> Patches:
    """Every cell with the two above it, classed by its entity's salience and features."""
    salience = np.clip(sentences_holding(grid), 1, _SALIENCES) - 1
    return count_patches(
        grid, pack_features(grid, features) * _SALIENCES + salience, orders, _TILING
    )


def describe_patches(
    keys: Integers, features: Sequence[str], extended: bool
) -> tuple[Integers, Integers]:
    """Each patch's last role, and the indicators that are on in its context."""
    classes, symbols = spell_patches(keys, _TILING.width)
    packed, salience = np.divmod(classes, _SALIENCES)
    earlier, previous, last = symbols.T
    context = (earlier * SYMBOLS + previous) * _SALIENCES + salience
    groups = [context]
    if extended:
        groups += [earlier, previous, salience]
        groups += [value * CONTEXTS + context for value in unpack_features(packed, features)]
    sizes = _group_sizes(features, extended)
    return last - ABSENT, np.stack(groups, axis=1) + np.cumsum(sizes) - sizes


def n_indicators(features: Sequence[str], extended: bool) -> int:
    """How many indicators `describe_patches` numbers."""
    return sum(_group_sizes(features, extended))


def _group_sizes(features: Sequence[str], extended: bool) -> list[int]:
    if not extended:
        return [CONTEXTS]
    return [
        CONTEXTS,
        SYMBOLS,
        SYMBOLS,
        _SALIENCES,
        *(CONTEXTS * FEATURE_VALUES[f] for f in features),
    ]
