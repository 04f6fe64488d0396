"""The features of a grid's entities, as the trained models read them."""

from collections.abc import Sequence

import numpy as np

from entitygrid.document import FEATURE_VALUES, Integers
from entitygrid.grid import Grid


def sentences_holding(grid: Grid) -> Integers:
    """For each entity, the number of sentences that hold it."""
    return np.bincount(grid.entity, minlength=len(grid.entities))


def feature_of(grid: Grid, name: str) -> Integers:
    """An entity feature. A grid that has lost its mentions counts sentences for salience."""
    values = grid.features[name] if name in grid.features else sentences_holding(grid)
    return np.clip(values, 0, FEATURE_VALUES[name] - 1)


def pack_features(grid: Grid, names: Sequence[str]) -> Integers:
    """One class per entity, which stands for all the named features."""
    classes = np.zeros(len(grid.entities), np.int64)
    for name in reversed(names):
        classes = classes * FEATURE_VALUES[name] + feature_of(grid, name)
    return classes


def unpack_features(classes: Integers, names: Sequence[str]) -> list[Integers]:
    """The values of each feature in classes from `pack_features`."""
    values = []
    for name in names:
        classes, value = np.divmod(classes, FEATURE_VALUES[name])
        values.append(value)
    return values
