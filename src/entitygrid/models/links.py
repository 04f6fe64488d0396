"""Which sentences share an entity: the graph that several measures are built on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entitygrid.arrays import ranges, slices_within
from entitygrid.document import Integers
from entitygrid.grid import Grid

# A text with one lasting topic links every pair of sentences, so whatever looks at each link is
# quadratic or worse.
MOST_SENTENCES_IN_A_GRAPH = 5000
_PAIRS_PER_BLOCK = 1_000_000


class Links(NamedTuple):
    """Linked sentences, `earlier < later`, with the number of entities that they share."""

    earlier: Integers
    later: Integers
    shared: Integers


def cell_pairs(sentence: Integers, entity: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Yield every (earlier, later) pair of cells of one entity, for cells sorted by sentence.

    Pairs come in blocks, to bound memory. All pairs from one sentence are in the same block.
    """
    by_entity = entity.argsort(kind="stable")
    place = np.empty_like(by_entity)
    place[by_entity] = np.arange(len(entity))
    n_later = np.bincount(entity).cumsum()[entity] - place - 1
    blocks = [slice(0, len(entity))]
    if n_later.sum() > _PAIRS_PER_BLOCK:
        runs = slices_within(np.bincount(sentence, n_later).astype(np.intp), _PAIRS_PER_BLOCK)
        blocks = [slice(*sentence.searchsorted((run.start, run.stop))) for run in runs]
    for cells in blocks:
        earlier = np.arange(cells.start, cells.stop).repeat(n_later[cells])
        yield earlier, by_entity[ranges(place[cells] + 1, n_later[cells])]


def links(grid: Grid) -> Iterator[Links]:
    """Yield every linked pair of sentences once, in blocks."""
    for earlier, later in cell_pairs(grid.sentence, grid.entity):
        pairs = grid.sentence[earlier] * grid.n_sentences + grid.sentence[later]
        distinct, shared = np.unique(pairs, return_counts=True)
        yield Links(distinct // grid.n_sentences, distinct % grid.n_sentences, shared)


def adjacency(grid: Grid) -> NDArray[np.bool_]:
    """The matrix with an edge from each sentence to every later one that it is linked to."""
    edges = np.zeros((grid.n_sentences, grid.n_sentences), bool)
    for earlier, later in cell_pairs(grid.sentence, grid.entity):
        edges[grid.sentence[earlier], grid.sentence[later]] = True
    return edges
