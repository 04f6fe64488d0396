"""`flow-grid`: the link model for a grid without its words."""

from dataclasses import dataclass

import numpy as np

from entitygrid.document import FEATURE_VALUES, Floats, Integers
from entitygrid.grid import Grid
from entitygrid.models.echoes import Layout, Mentions, judge_input
from entitygrid.models.entity_features import feature_of, sentences_holding
from entitygrid.models.linking import link_logits, typical_link
from entitygrid.models.trained import TrainedGridModel
from entitygrid.models.words import UNKNOWN, stored_vocabulary

# A grid need not have these: 0 stands for a feature that is missing.
GIVEN_FEATURES = ("entity_type", "proper", "plural", "heads_phrase", "modifiers")
MOST_SALIENCE = 8  # sentences that hold the entity
# The number of values in each column of `cell_features`, after the entity's name.
CELL_VALUES = (4, MOST_SALIENCE + 1, *(FEATURE_VALUES[name] + 1 for name in GIVEN_FEATURES))


@dataclass(frozen=True)
class FlowGrid(TrainedGridModel):
    """`flow`'s score from the grid alone. Higher is more coherent.

    Each filled cell is embedded with its role, its entity's name and features, the cell before it
    in its column and the gaps to its neighbours there. Sums over sentences become links.
    Those have seen only faults of order, so `explain` derives its own by rescoring.
    """

    name = "flow-grid"
    summary = "From 0 to 1, as flow, but from the grid alone"

    def score_orders(self, grid: Grid, orders: Integers) -> Floats:
        """Each order's typical link."""
        cells = cell_features(grid, stored_vocabulary(self.learnt))
        referring, referred = self.learnt.outputs("encoder", cells=cells)
        mentions = cell_mentions(grid)

        def judge(layout: Layout) -> Floats:
            inputs = judge_input(mentions, layout)
            return np.asarray(
                self.learnt.run("judge", referring=referring, referred=referred, **inputs)
            )

        return typical_link(link_logits(judge, orders))


def cell_features(grid: Grid, vocabulary: dict[str, int]) -> Integers:
    """A row for each filled cell: its entity's name, its role, and its entity's features."""
    count = len(grid.entities)
    names = np.array([vocabulary.get(name.lower(), UNKNOWN) for name in grid.entities], np.int64)
    salience = np.minimum(sentences_holding(grid), MOST_SALIENCE)
    given = [
        feature_of(grid, name) + 1 if name in grid.features else np.zeros(count, np.int64)
        for name in GIVEN_FEATURES
    ]
    by_entity = [values[grid.entity] for values in (salience, *given)]
    return np.column_stack([names[grid.entity], grid.role, *by_entity]).astype(np.int64)


def cell_mentions(grid: Grid) -> Mentions:
    """The cells, which are the same by their entity, and by their entity and role."""
    return Mentions(grid.sentence_sizes, np.stack([grid.entity, 4 * grid.entity + grid.role]))
