"""The entity grid, stored as its filled cells: grids are about 4% full."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from entitygrid.arrays import bounds_of, rows_of_runs
from entitygrid.document import Integers, Role
from entitygrid.errors import InputError

SYMBOLS = "-XOS"  # indexed by `Role`, with 0 for an absent entity
MOST_DENSE_CELLS = 50_000_000  # entities by sentences, when empty cells are written out too
_ROLE_OF_BYTE = bytes.maketrans(SYMBOLS.encode(), bytes(range(len(SYMBOLS))))
_SYMBOL_OF_ROLE = bytes.maketrans(bytes(range(len(SYMBOLS))), SYMBOLS.encode())
_WITHOUT_SYMBOLS = str.maketrans("", "", SYMBOLS + SYMBOLS.lower())


@dataclass(frozen=True, eq=False)
class Grid:
    """Which entity has which role in which sentence.

    Cell `k` says that `entities[entity[k]]` has the role `role[k]` in sentence `sentence[k]`.
    Cells are sorted by sentence, then entity. Each of `features` has a value per entity.
    """

    entities: Sequence[str]
    n_sentences: int
    sentence: Integers
    entity: Integers
    role: Integers
    features: Mapping[str, Integers] = field(default_factory=dict)

    @staticmethod
    def from_columns(
        entities: Sequence[str],
        columns: Sequence[str],
        n_sentences: int | None = None,
        features: Mapping[str, Integers] | None = None,
    ) -> Grid:
        """Build a grid from a string per entity, with one of `SOX-` for each sentence."""
        if len(entities) != len(columns):
            raise InputError(f"the grid has {len(columns)} columns for {len(entities)} entities")
        if n_sentences is None:
            n_sentences = len(columns[0]) if columns else 0
        for name, column in zip(entities, columns, strict=True):
            Grid.check_column(name, column, n_sentences)
        cells = "".join(columns).upper().encode().translate(_ROLE_OF_BYTE)
        dense = np.frombuffer(cells, np.int8).reshape(len(columns), n_sentences).T
        sentence, entity = dense.nonzero()
        return Grid(
            list(entities), n_sentences, sentence, entity, dense[sentence, entity], features or {}
        )

    @staticmethod
    def check_column(name: str, column: str, n_sentences: int) -> None:
        """Refuse a column that has a stray symbol or the wrong length."""
        if strays := column.translate(_WITHOUT_SYMBOLS):
            raise InputError(f"{name!r} has the role {strays[0]!r}; the roles are S, O, X and -")
        if len(column) != n_sentences:
            raise InputError(f"ragged grid: {name!r} has {len(column)} roles, not {n_sentences}")

    @property
    def columns(self) -> list[str]:
        """A string per entity, with one of `SOX-` for each sentence."""
        if len(self.entities) * self.n_sentences > MOST_DENSE_CELLS:
            raise InputError(
                f"the full grid is over the limit of {MOST_DENSE_CELLS:,} cells; "
                "list its filled cells with --format csv, or to_cells()"
            )
        cells = np.zeros((len(self.entities), self.n_sentences), np.uint8)
        cells[self.entity, self.sentence] = self.role
        return [column.tobytes().translate(_SYMBOL_OF_ROLE).decode() for column in cells]

    def to_record(self) -> dict[str, Any]:
        """The grid as the fields of a JSON Lines record."""
        return {
            "n_sentences": self.n_sentences,
            "entities": list(self.entities),
            "grid": self.columns,
            "entity_features": {name: values.tolist() for name, values in self.features.items()},
        }

    def __getitem__(self, entity: str) -> str:
        """One entity's column, such as `"S-O"`."""
        if entity not in self.entities:
            raise KeyError(entity)
        column = ["-"] * self.n_sentences
        for cell in np.flatnonzero(self.entity == self.entities.index(entity)):
            column[self.sentence[cell]] = Role(self.role[cell]).name
        return "".join(column)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entities)

    @property
    def sentence_sizes(self) -> Integers:
        """How many entities each sentence holds."""
        return np.bincount(self.sentence, minlength=self.n_sentences)

    @cached_property
    def _sentence_bounds(self) -> Integers:
        return bounds_of(self.sentence_sizes)

    def take(self, sequence: Integers) -> Grid:
        """The grid of these sentences in this order; any may be left out or repeated."""
        check_sequence(sequence, self.n_sentences)
        cells, sentence = rows_of_runs(self._sentence_bounds, sequence)
        return Grid(
            self.entities,
            len(sequence),
            sentence,
            self.entity[cells],
            self.role[cells],
            self.features,
        )


def check_sequence(sequence: Integers, n_sentences: int) -> None:
    """Refuse sentence numbers that lie outside the document."""
    if sequence.size and not 0 <= sequence.min() <= sequence.max() < n_sentences:
        raise IndexError(f"a sequence may only hold sentence numbers from 0 to {n_sentences - 1}")
