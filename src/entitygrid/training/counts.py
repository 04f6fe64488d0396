"""Patch counts for a whole set of pairs, as sparse matrices."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from entitygrid.document import Integers
from entitygrid.evaluation.tasks import Pairs
from entitygrid.grid import Grid
from entitygrid.models.base import too_little
from entitygrid.models.patches import Patches
from entitygrid.models.trained import grids_and_orders


def candidate_grids(pairs: Pairs) -> Iterator[tuple[Grid, Integers]]:
    """Every candidate, in blocks of orders of one grid."""
    for number, analysis in enumerate(pairs.analyses):
        yield from grids_and_orders(analysis, pairs.sequences(number))


def count_matrix(patches: Patches) -> sparse.csr_array:
    """How often each order (row) holds each of `patches.keys` (column)."""
    n_orders, runs_per_order = patches.runs.shape
    in_run = sparse.csr_array((patches.times.astype(np.float32), (patches.run, patches.patch)))
    order = np.arange(n_orders).repeat(runs_per_order)
    return (
        sparse.csr_array((np.ones(len(order), np.float32), (order, patches.runs.ravel()))) @ in_run
    )


def candidate_counts(
    pairs: Pairs, find: Callable[[Grid, Integers], Patches]
) -> tuple[Integers, sparse.csr_array]:
    """The distinct patches of all candidates, and each candidate's counts of them."""
    keys, blocks = [], []
    for grid, orders in candidate_grids(pairs):
        patches = None if too_little(grid) else find(grid, orders)
        keys.append(patches.keys if patches else np.zeros(0, np.int64))
        blocks.append(count_matrix(patches) if patches else sparse.csr_array((len(orders), 0)))
    distinct = np.unique(np.concatenate(keys))
    widened = [
        sparse.csr_array(
            (block.data, distinct.searchsorted(own)[block.indices], block.indptr),
            shape=(block.shape[0], len(distinct)),
            dtype=np.float32,
        )
        for own, block in zip(keys, blocks, strict=True)
    ]
    return distinct, sparse.vstack(widened, format="csr")
