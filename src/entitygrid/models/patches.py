"""Count the patches of a grid: short stretches of one entity's column.

The transition, generative and convolutional models all score a grid as a sum over its patches.
Few patches are distinct, and most are empty, so the work follows the filled cells alone. Orders
that put the same sentences side by side share that work too.
"""

from typing import NamedTuple

import numpy as np

from entitygrid.arrays import distinct_rows, ranges
from entitygrid.document import Floats, Integers
from entitygrid.grid import Grid

PADDING, ABSENT = 0, 1  # a role is `ABSENT + role`
SYMBOLS = 5


class Tiling(NamedTuple):
    """Where patches lie: the first starts `before` sentences ahead of the text."""

    width: int
    before: int = 0
    after: int = 0
    stride: int = 1

    def tile(self, orders: Integers, n_sentences: int) -> tuple[Integers, Integers]:
        """The distinct runs of sentences that patches cover, and the runs of each order.

        In a run, `n_sentences` stands for padding.
        """
        length = orders.shape[1]
        count = max(0, -(-(self.before + length + self.after - self.width) // self.stride) + 1)
        padded = np.full(
            (len(orders), length + self.before + self.width + self.stride), n_sentences
        )
        padded[:, self.before : self.before + length] = orders
        windows = np.lib.stride_tricks.sliding_window_view(padded, self.width, axis=1)
        every_run = windows[:, :: self.stride][:, :count].reshape(-1, self.width)
        runs, places = distinct_rows(every_run, n_sentences + 1)
        return runs, places.reshape(len(orders), count)


class Patches(NamedTuple):
    """Run `run[i]` holds `times[i]` copies of `keys[patch[i]]`. `runs` has a row per order."""

    keys: Integers
    runs: Integers
    run: Integers
    patch: Integers
    times: Integers

    def totals(self, values: Floats) -> Floats:
        """For each order, the sum of its patches' values, in float64."""
        of_run = np.bincount(self.run, self.times * values[self.patch].astype(float))
        return np.asarray(of_run[self.runs].sum(axis=1), float)


def count_patches(grid: Grid, classes: Integers, orders: Integers, tiling: Tiling) -> Patches:
    """Count patches under each order. Entities of different `classes` make different patches."""
    runs, runs_of_order = tiling.tile(orders, grid.n_sentences)
    powers = SYMBOLS ** np.arange(tiling.width)
    empty_key = (runs < grid.n_sentences) @ powers

    # Sorting brings an entity's cells in a run together; the low bits carry offset and role.
    sizes = np.append(grid.sentence_sizes, 0)
    n_cells, n_entities = sizes[runs].ravel(), len(grid.entities)
    cells = ranges((sizes.cumsum() - sizes)[runs].ravel(), n_cells)
    slots = (np.arange(len(runs))[:, None] * n_entities << 7) + (np.arange(tiling.width) << 2)
    packed = slots.ravel().repeat(n_cells) + ((grid.entity << 7) + grid.role)[cells]
    packed.sort()
    owner = packed >> 7
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    run, entity = np.divmod(owner[firsts], n_entities)
    filled = np.add.reduceat((powers[:, None] * np.arange(4)).ravel()[packed & 127], firsts)

    present = np.bincount(grid.entity, minlength=n_entities) > 0
    kinds, kind = np.unique(classes, return_inverse=True)
    n_filled = np.bincount(run * len(kinds) + kind[entity], minlength=len(runs) * len(kinds))
    n_empty = np.bincount(kind[present], minlength=len(kinds)) - n_filled.reshape(-1, len(kinds))
    empty_run, empty_kind = n_empty.nonzero()

    run = np.concatenate([run, empty_run])
    keys = (
        np.concatenate([classes[entity], kinds[empty_kind]]) * SYMBOLS**tiling.width
        + empty_key[run]
    )
    keys[: len(filled)] += filled
    keys, patch = np.unique(keys, return_inverse=True)
    count = np.concatenate([np.ones_like(entity), n_empty[empty_run, empty_kind]])
    return Patches(keys, runs_of_order, run, patch, count)


def spell_patches(keys: Integers, width: int) -> tuple[Integers, Integers]:
    """Each patch's class, and its symbols from top to bottom."""
    return keys // SYMBOLS**width, keys[:, None] // SYMBOLS ** np.arange(width) % SYMBOLS
