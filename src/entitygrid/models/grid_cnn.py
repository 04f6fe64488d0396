"""The convolutional entity grid of Nguyen & Joty (2017)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from entitygrid.arrays import distinct_rows
from entitygrid.document import FEATURE_VALUES, Floats, Integers, Role
from entitygrid.errors import UsageError
from entitygrid.grid import Grid
from entitygrid.models.base import between
from entitygrid.models.entity_features import pack_features, unpack_features
from entitygrid.models.patches import (
    ABSENT,
    PADDING,
    SYMBOLS,
    Patches,
    Tiling,
    count_patches,
    spell_patches,
)
from entitygrid.models.trained import TrainedGridModel

_PAPERS_FEATURES = "entity_type+proper+salience"
_PATCHES_PER_RUN = 2000


class NetworkInput(NamedTuple):
    """Patches as the network reads them, with everything that repeats given once."""

    symbols: Integers  # the embedding rows that add up to each symbol
    windows: Integers  # the symbols in each window
    pools: Integers  # the windows in each patch


@dataclass(frozen=True)
class GridCNN(TrainedGridModel):
    """Embed each cell, convolve down each column, max-pool and add up. Higher is more coherent.

    `extended` attaches entity features to the roles. The defaults are the paper's Table 2.
    Unlike its equation 4, pools stay within a column and all share one output vector, so the
    score ignores the order of columns and no document is cut short.
    """

    name = "grid-cnn"
    summary = "A convolutional network over each entity's roles"

    extended: bool = False
    features: str = field(default="", metadata={"form": "NAME+NAME"})
    # With `pool`, it keeps a patch to 19 roles, which fit a 64-bit key beside an entity's class.
    window: int = between(1, 10, default=0)
    pool: int = between(1, 10, default=6)
    filters: int = between(1, 2000, default=150)
    embedding: int = between(1, 2000, default=100)
    dropout: float = between(0, 0.95, default=0.5)
    batch: int = between(1, 100_000, default=0)

    def __post_init__(self) -> None:
        named = self.features or (_PAPERS_FEATURES if self.extended else "none")
        features = sorted({name.strip() for name in named.split("+")} - {"none"})
        if unknown := [name for name in features if name not in FEATURE_VALUES]:
            raise UsageError(
                f"unknown feature {unknown[0]!r}; choose from {', '.join(FEATURE_VALUES)}"
            )
        settled = {
            "extended": bool(features),
            "features": "+".join(features) or "none",
            "window": self.window or (5 if features else 6),
            "batch": self.batch or (32 if features else 128),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @property
    def entity_features(self) -> Sequence[str]:
        """The features named in the spec."""
        return self.features.split("+") if self.extended else ()

    @property
    def n_embeddings(self) -> int:
        """A row for each symbol, then one for each feature's every value in every role."""
        return SYMBOLS + len(Role) * sum(FEATURE_VALUES[name] for name in self.entity_features)

    @property
    def tiling(self) -> Tiling:
        """A patch is all that one pool of a wide convolution sees."""
        margin = self.window - 1
        return Tiling(self.window + self.pool - 1, margin, margin, stride=self.pool)

    def patches(self, grid: Grid, orders: Integers) -> Patches:
        """The grid's patches under each order."""
        return count_patches(grid, pack_features(grid, self.entity_features), orders, self.tiling)

    def network_input(self, keys: Integers) -> NetworkInput:
        """Spell patches out for the network."""
        classes, symbols = spell_patches(keys, self.tiling.width)
        # Features attach to roles alone: a gap looks the same in every column.
        marked = np.where(symbols > ABSENT, classes[:, None] * SYMBOLS + symbols, symbols)
        distinct, numbered = np.unique(marked, return_inverse=True)
        every = np.lib.stride_tricks.sliding_window_view(
            numbered.reshape(marked.shape), self.window, 1
        )
        windows, pools = distinct_rows(every.reshape(-1, self.window), len(distinct))

        classes, symbol = np.divmod(distinct, SYMBOLS)
        rows, first = [symbol], SYMBOLS
        values = unpack_features(classes, self.entity_features)
        for name, value in zip(self.entity_features, values, strict=True):
            row = first + value * len(Role) + symbol - ABSENT - Role.X
            rows.append(np.where(symbol > ABSENT, row, PADDING))
            first += len(Role) * FEATURE_VALUES[name]
        return NetworkInput(np.stack(rows, axis=1), windows, pools.reshape(-1, self.pool))

    def score_orders(self, grid: Grid, orders: Integers) -> Floats:
        """The sum of the network's output over all patches."""
        patches = self.patches(grid, orders)
        parts = np.array_split(patches.keys, -(-len(patches.keys) // _PATCHES_PER_RUN))
        values = [
            self.learnt.run("network", **self.network_input(part)._asdict()) for part in parts
        ]
        return patches.totals(np.concatenate(values))
