"""Mentions to entities and a grid: written once, for every front end."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from entitygrid.annotate.pronouns import find_antecedents, modifies_next
from entitygrid.arrays import bounds_of, rows_of_runs
from entitygrid.document import Annotation, EntityType, Integers, Kind, Role
from entitygrid.grid import Grid, check_sequence

Pronouns = Literal["drop", "keep", "resolve"]
# What a model reads: a grid, words that the tagger has marked, or only the sentences' text.
Needs = Literal["grid", "words", "sentences"]
PRONOUN_MODES: tuple[Pronouns, ...] = get_args(Pronouns)


@dataclass(frozen=True, eq=False)
class Analysis:
    """What a model gets of a document: its annotation, the grid that it came with, or both."""

    annotation: Annotation | None = None
    given_grid: Grid | None = None
    pronouns: Pronouns = "drop"
    language: str | None = None  # of the words, if it is not English
    refusal: str | None = None  # why the words were not annotated

    @cached_property
    def grid(self) -> Grid:
        """The grid of the sentences as written."""
        if self.given_grid is not None:
            return self.given_grid
        assert self.annotation is not None
        return self._build(self.annotation.table, len(self.annotation.sentences))

    @property
    def n_sentences(self) -> int:
        """How many sentences the document has."""
        if self.given_grid is not None:
            return self.given_grid.n_sentences
        return len(self.annotation.sentences) if self.annotation else 0

    @property
    def words(self) -> Annotation | None:
        """The annotation, unless a given grid has another number of sentences."""
        matches = self.annotation and len(self.annotation.sentences) == self.n_sentences
        return self.annotation if matches else None

    @property
    def depends_on_order(self) -> bool:
        """Whether moving sentences can change which entities they hold."""
        return self.pronouns == "resolve" and self.given_grid is None

    @cached_property
    def mention_bounds(self) -> Integers:
        """Where each sentence's mentions start in the annotation's table, then its length."""
        assert self.annotation is not None
        sentence = self.annotation.table["sentence"]
        return bounds_of(np.bincount(sentence, minlength=len(self.annotation.sentences)))

    def grid_in(self, sequence: Sequence[int] | Integers) -> Grid:
        """The grid that these sentences would have if they were written in this order."""
        n = self.grid.n_sentences
        if isinstance(sequence, range) and sequence == range(n):
            return self.grid
        order = np.asarray(sequence, dtype=np.intp)
        if self.annotation is None or self.given_grid is not None:
            return self.grid.take(order)
        if not self.depends_on_order and len(order) == n == len(set(order.tolist())):
            return self.grid.take(order)
        # Antecedents found in the written order would give that order away, and features such as
        # salience change when sentences are left out.
        check_sequence(order, n)
        rows, sentence = rows_of_runs(self.mention_bounds, order)
        mentions = self.annotation.table[rows]
        mentions["sentence"] = sentence
        return self._build(mentions, len(order))

    def _build(self, mentions: NDArray[np.void], n_sentences: int) -> Grid:
        names = mentions["name"]
        counted = (mentions["kind"] != Kind.PRONOUN) | (self.pronouns == "keep")
        if self.pronouns == "resolve":
            assert self.annotation is not None
            antecedents = find_antecedents(mentions, self.annotation.has_chains)
            resolved = antecedents >= 0
            names, counted = np.where(resolved, names[antecedents], names), counted | resolved
        return _tabulate(names[counted].tolist(), mentions, np.flatnonzero(counted), n_sentences)


def _tabulate(
    names: list[str], mentions: NDArray[np.void], rows: Integers, n_sentences: int
) -> Grid:
    # In order of name, since the order of first mention would give away the order of sentences.
    entities = sorted(set(names))
    count = len(entities)
    numbers = dict(zip(entities, range(count), strict=True))
    entity = np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))

    # After sorting, the highest role is the last of its cell.
    roles, sentence = Role.S + 1, mentions["sentence"][rows].astype(np.intp)
    keys = (sentence * count + entity) * roles + mentions["role"][rows]
    keys.sort()
    cells, role = np.divmod(keys, roles)
    last = np.ones(len(keys), bool)
    last[:-1] = cells[1:] != cells[:-1]
    cell_sentence, cell_entity = np.divmod(cells[last], max(count, 1))

    features = _Features(mentions, rows, entity, count)
    return Grid(entities, n_sentences, cell_sentence, cell_entity, role[last], features)


class _Features(Mapping[str, Integers]):
    """The entities' features, worked out when first read, since most models never do."""

    def __init__(
        self, mentions: NDArray[np.void], rows: Integers, entity: Integers, count: int
    ) -> None:
        self._mentions, self._rows, self._entity, self._count = mentions, rows, entity, count

    def __getitem__(self, name: str) -> Integers:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Integers]]]:
        return dict, (self._values,)

    @cached_property
    def _values(self) -> dict[str, Integers]:
        mentions, rows, entity, count = self._mentions, self._rows, self._entity, self._count
        types = len(EntityType)
        votes = np.bincount(entity * types + mentions["entity_type"][rows], minlength=count * types)
        votes = votes.reshape(count, types)
        votes[:, EntityType.NONE] = 0
        proper, plural, heads_phrase, modifiers = np.zeros((4, count), np.int8)
        modifies = modifies_next(mentions)
        heads_phrase[entity[~modifies[rows]]] = 1
        # The last mention modifies nothing, so looking back from the first may wrap round to it.
        modified = modifies[rows - 1]
        modifiers[entity[modified]] = 1
        modifiers[entity[modified][modifies[rows[modified] - 2]]] = 2
        proper[entity[mentions["kind"][rows] == Kind.PROPER]] = 1
        plural[entity[mentions["plural"][rows]]] = 1
        return {
            "entity_type": votes.argmax(axis=1),
            "proper": proper,
            "plural": plural,
            "modifiers": modifiers,
            "heads_phrase": heads_phrase,
            "salience": np.minimum(np.bincount(entity, minlength=count), 4),
        }
