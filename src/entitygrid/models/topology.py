"""The shape of the graph of linked sentences, after Petersen et al. (2015).

The graph has an unweighted edge from each sentence to every later one that shares an entity with
it. Edges only run forward, which gives PageRank and betweenness exact one-pass solutions.
"""

from dataclasses import dataclass

import numpy as np

from entitygrid.arrays import slices_within
from entitygrid.grid import Grid
from entitygrid.models.base import GridMeasure, Score, Undefined
from entitygrid.models.links import MOST_SENTENCES_IN_A_GRAPH, adjacency

_DAMPING = 0.85
_EDGES_PER_BLOCK = 20_000


@dataclass(frozen=True)
class _GraphMeasure(GridMeasure):
    @property
    def most_sentences(self) -> int:
        return MOST_SENTENCES_IN_A_GRAPH


@dataclass(frozen=True)
class PageRank(_GraphMeasure):
    """The median PageRank of the sentences, with damping 0.85. Higher is more coherent."""

    name = "pagerank"
    summary = "Median PageRank of the sentence graph"

    def measure(self, grid: Grid) -> Score:
        """Random jumps and dead ends feed every sentence alike, so they only set the scale."""
        edges = adjacency(grid)
        rank = np.ones(grid.n_sentences)
        for sentence, degree in enumerate(edges.sum(axis=1).tolist()):
            if degree:
                rank += edges[sentence] * (_DAMPING * rank[sentence] / degree)
        return float(np.median(rank) / rank.sum())


@dataclass(frozen=True)
class Betweenness(_GraphMeasure):
    """The mean normalised betweenness of the sentences. Higher is more coherent."""

    name = "betweenness"
    summary = "Mean betweenness in the sentence graph"

    def measure(self, grid: Grid) -> Score:
        """Every shortest path of d edges passes d - 1 sentences, so only distances are needed."""
        n = grid.n_sentences
        if n < 3:
            return Undefined("no sentence can lie between two others")
        edges = adjacency(grid)
        distance = np.full((n, n), n, np.int16)  # n means no path
        for sentence in np.flatnonzero(edges.any(axis=1))[::-1].tolist():
            onward = distance[edges[sentence], sentence:].min(axis=0)
            distance[sentence, sentence:] = np.where(
                edges[sentence, sentence:], 1, onward + (onward < n)
            )
        return int((distance[distance < n] - 1).sum()) / (n * (n - 1) * (n - 2))


@dataclass(frozen=True)
class Clustering(_GraphMeasure):
    """The mean local clustering coefficient, with edges undirected. Higher is more coherent."""

    name = "clustering"
    summary = "Mean clustering coefficient of the sentence graph"

    @property
    def order_blind(self) -> bool:
        """An undirected graph keeps no order."""
        return True

    def measure(self, grid: Grid) -> Score:
        """Count each edge's triangles as the bits that its ends' neighbour sets share."""
        n, edges = grid.n_sentences, adjacency(grid)
        neighbours = np.zeros((n, -(-n // 64) * 64), bool)
        neighbours[:, :n] = edges | edges.T
        degree = neighbours.sum(axis=1)
        bits = np.packbits(neighbours, axis=1).view(np.uint64)
        twice_triangles = np.zeros(n)
        for rows in slices_within(degree, _EDGES_PER_BLOCK):
            earlier, later = edges[rows].nonzero()
            earlier += rows.start
            common = np.bitwise_count(bits[earlier] & bits[later]).sum(axis=1)
            twice_triangles += np.bincount(earlier, common, n) + np.bincount(later, common, n)
        return float((twice_triangles / np.maximum(degree * (degree - 1), 1)).mean())
