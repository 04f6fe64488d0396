"""Why a link is weak, in words, from the grid and the model."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from entitygrid.annotate.entities import Analysis
from entitygrid.arrays import bounds_of
from entitygrid.document import Integers, Kind
from entitygrid.evaluation.statistics import beats
from entitygrid.explain.strengths import scores_of
from entitygrid.models.base import Model

_RECENT = 3  # sentences whose entities a reader still has in mind
_LONG_ABSENCE = 5
_REPEAT_REACH, _REPEAT_OVERLAP, _FEWEST_WORDS_REPEATED = 40, 0.8, 4
_PLACES_TRIED, _CONTEXT = 4, 3
_WORD = re.compile(r"\w+")
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_PLURAL_OF_PRONOUN = dict.fromkeys("he him his she her it its".split(), False) | dict.fromkeys(
    "they them their".split(), True
)
_CONNECTIVE = re.compile(
    r"\W*(however|therefore|thus|hence|consequently|nevertheless|instead|moreover|furthermore|"
    r"similarly|likewise|as a result|for example|for instance|in contrast|on the other hand)\b",
    re.IGNORECASE,
)


class Reasons:
    """Finds the reasons for one document's weak links."""

    def __init__(self, analysis: Analysis, model: Model[Any], prepared: Any) -> None:
        self._model, self._prepared, self._grid = model, prepared, analysis.grid
        self._analysis, self._annotation = analysis, analysis.words
        self._texts = self._annotation.sentence_texts if self._annotation else None
        self._words_seen: dict[int, set[str]] = {}

    def of(self, place: int) -> list[str]:
        """The reasons for the sentence at `place`, which is not the first. There is always one."""
        if repeated := self._repeated(place):
            return [repeated]
        found = [
            *self._entities(place),
            *self._pronoun(place),
            *self._connective(place),
            *(() if self._model.slow else self._better_place(place)),
        ]
        return found or [f"its wording does not follow on from sentence {place}"]

    def _held(self, start: int, stop: int) -> list[int]:
        first, last = self._grid.sentence.searchsorted([start, stop])
        return list(self._grid.entity[first:last].tolist())

    @cached_property
    def _by_entity(self) -> tuple[Integers, Integers]:
        counts = np.bincount(self._grid.entity, minlength=len(self._grid.entities))
        return self._grid.sentence[self._grid.entity.argsort(kind="stable")], bounds_of(counts)

    def _column(self, entity: int) -> Integers:
        """The sentences that hold an entity."""
        sentences, bounds = self._by_entity
        return sentences[bounds[entity] : bounds[entity + 1]]

    def _words(self, place: int) -> set[str]:
        if self._texts and place not in self._words_seen:
            self._words_seen[place] = set(_WORD.findall(self._texts[place].lower()))
        return self._words_seen.get(place, set())

    def _repeated(self, place: int) -> str | None:
        own = self._words(place)
        for earlier in range(max(0, place - _REPEAT_REACH), place):
            other = self._words(earlier)
            alike = len(own & other) >= max(_FEWEST_WORDS_REPEATED, _REPEAT_OVERLAP * len(own))
            if alike or (own and own == other):
                return f"repeats sentence {earlier + 1}"
        return None

    def _entities(self, place: int) -> Iterator[str]:
        own, names = self._held(place, place + 1), self._grid.entities
        if not own or {*own} & {*self._held(place - _RECENT, place)}:
            return
        returns = [
            (place - int(column[column < place][-1]) - 1, entity)
            for entity in own
            if (column := self._column(entity))[0] < place
        ]
        carried_on = sorted({*own} & {*self._held(place + 1, place + 1 + _RECENT)})
        if returns and min(returns)[0] >= _LONG_ABSENCE:
            gap, entity = min(returns)
            spelt = _NUMBERS[gap] if gap < len(_NUMBERS) else gap
            yield f'returns to "{names[entity]}" after {spelt} sentences'
        elif carried_on and not returns:
            topic = names[carried_on[0]]
            yield f'turns to "{topic}", and shares no entity with the sentences before it'
        else:
            side = "around" if not carried_on and place + 1 < self._grid.n_sentences else None
            yield f"shares no entity with the sentences {side or 'just before'} it"

    def _pronoun(self, place: int) -> Iterator[str]:
        if self._annotation is None:
            return
        table = self._annotation.table
        first, own, last = self._analysis.mention_bounds[[max(0, place - 2), place, place + 1]]
        for row in range(own, last):
            plural, before = _PLURAL_OF_PRONOUN.get(table["name"][row]), table[first:row]
            nouns = before[before["kind"] != Kind.PRONOUN]
            chained = any(_PLURAL_OF_PRONOUN.get(name) == plural for name in before["name"])
            # Two singular nouns may be joined, and then be "they".
            possible = (nouns["plural"] == plural).any() or (plural and len(nouns) > 3)
            if plural is not None and not chained and not possible:
                yield f'"{table["name"][row]}" has no antecedent nearby'
                return

    def _connective(self, place: int) -> Iterator[str]:
        if self._texts and (opening := _CONNECTIVE.match(self._texts[place])):
            yield f'"{opening[1].lower()}" may not follow from sentence {place}'

    def _better_place(self, place: int) -> Iterator[str]:
        """Try it after the sentences with its rarest entities, rescoring only near them."""
        n, shared = self._grid.n_sentences, np.zeros(self._grid.n_sentences)
        for entity in self._held(place, place + 1):
            column = self._column(entity)
            shared[column] += 1 / len(column)
        shared[[place - 1, place]] = 0
        sharing = np.flatnonzero(shared)
        targets = sharing[np.argsort(-shared[sharing], kind="stable")[:_PLACES_TRIED]].tolist()
        sequences: list[list[int]] = []
        for target in targets:
            near = {s + step for s in (place, target) for step in range(-_CONTEXT, _CONTEXT + 1)}
            written = sorted(s for s in near if 0 <= s < n)
            moved = [s for s in written if s != place]
            moved.insert(moved.index(target) + 1, place)
            sequences += (written, moved)
        before, after = scores_of(self._model, self._prepared, sequences).reshape(-1, 2).T
        gains = np.where(beats(after, before), after - before, 0)
        if gains.any():
            yield f"fits better after sentence {targets[gains.argmax()] + 1}"
