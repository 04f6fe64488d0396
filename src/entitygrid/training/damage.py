"""Damaged versions of good passages, with a label for each sentence's link.

A passage is a list of sentence numbers, which count through a whole batch of documents.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

SOUND, BROKEN, UNKNOWN = 1.0, 0.0, -1.0
_SHORT_PASSAGES = 8  # for each document
_SENTENCES_PER_FAULT = 7


class Version(NamedTuple):
    """A sequence of sentences, and how each is linked. The first one's link is to nothing."""

    order: list[int]
    labels: list[float]


class Source(NamedTuple):
    """A document's sentences, whether it begins as written, and garbled twins of some sentences."""

    sentences: range
    from_start: bool = True
    garbled: Sequence[tuple[int, int]] = ()
    junk: range = range(0)  # its first sentences, all turned to spam or nonsense


Damage = Callable[[list[int], Source], Version]


class Damager:
    """Makes (better, worse) versions of the documents of one batch."""

    def __init__(self, sources: Sequence[Source], rng: random.Random, *, order_only: bool) -> None:
        self._sources, self._rng = sources, rng
        self._openings = {source.sentences[0] for source in sources if source.from_start}
        self._faults: dict[Damage, float] = {self._move: 3, self._swap: 1.5}
        self._wrecks: dict[Damage, float] = {self._shuffle: 6}
        if not order_only:  # a grid shows too little of direction to gain from reversals
            self._faults |= {
                self._reverse: 2.5,
                self._intrude: 9,
                self._repeat: 1,
                self._drop: 1.5,
                self._garble: 5,
            }
            self._wrecks |= {
                self._backwards: 3.5,
                self._splice: 3,
                self._interleave: 0.8,
                self._salad: 1.3,
                self._loop: 0.3,
                self._extract: 2,
            }

    def versions(self, source: Source) -> Iterator[tuple[Version, list[Version]]]:
        """Passages of one document as written, each with versions that are worse."""
        whole = list(source.sentences)
        faults = 1 + len(whole) // _SENTENCES_PER_FAULT
        wrecked = self._apply(self._wrecks, whole, source)
        worse = [wrecked, self._faulty(whole, source, self._rng.randint(1, faults))]
        yield self._as_written(whole), [version for version in worse if version.order != whole]
        if source.junk:
            yield (
                self._as_written(whole[: len(source.junk)]),
                [Version(list(source.junk), [BROKEN] * len(source.junk))],
            )
        for _ in range(_SHORT_PASSAGES):
            length = min(self._rng.randint(2, 10), len(whole))
            start = self._rng.choice([0, self._rng.randint(0, len(whole) - length)])
            passage = whole[start : start + length]
            damaged = self._apply(self._rng.choice([self._faults, self._wrecks]), passage, source)
            if damaged.order != passage:
                yield self._as_written(passage), [damaged]

    def _apply(self, kinds: dict[Damage, float], passage: list[int], source: Source) -> Version:
        return self._rng.choices(list(kinds), list(kinds.values()))[0](passage, source)

    def _faulty(self, passage: list[int], source: Source, faults: int) -> Version:
        """One fault in each of several stretches."""
        whole = Version([], [])
        for number in range(faults):
            part = passage[number * len(passage) // faults : (number + 1) * len(passage) // faults]
            order, labels = self._apply(self._faults, part, source)
            if whole.order and labels[0] == UNKNOWN and order[0] == whole.order[-1] + 1:
                labels[0] = SOUND
            whole.order.extend(order)
            whole.labels.extend(labels)
        return whole

    def _as_written(self, passage: list[int]) -> Version:
        return self._labelled(passage, passage)

    def _labelled(self, order: list[int], passage: list[int], stray: int | None = None) -> Version:
        """A link is sound if it is the author's. A stray sentence is blamed, not its successor."""
        labels, before = [], None
        for position, sentence in enumerate(order):
            if position == stray:
                labels.append(BROKEN)
                continue
            if before is not None:
                labels.append(SOUND if sentence == before + 1 else BROKEN)
            elif sentence != passage[0]:
                labels.append(BROKEN)
            else:  # an excerpt's first sentence may or may not stand alone
                labels.append(SOUND if sentence in self._openings else UNKNOWN)
            before = sentence
        return Version(order, labels)

    def _stranger(self, source: Source, length: int) -> list[int]:
        """Up to `length` consecutive sentences of another document."""
        others = [other for other in self._sources if other is not source] or [source]
        sentences = self._rng.choice(others).sentences
        last = max(0, len(sentences) - length)
        start = 0 if self._rng.random() < 0.2 else self._rng.randint(0, last)
        return list(sentences[start : start + length])

    def _shuffle(self, passage: list[int], _source: Source) -> Version:
        return self._labelled(self._rng.sample(passage, len(passage)), passage)

    def _backwards(self, passage: list[int], _source: Source) -> Version:
        """Every sentence keeps its neighbours, so only cues of direction can tell."""
        return self._labelled(passage[::-1], passage)

    def _reverse(self, passage: list[int], _source: Source) -> Version:
        start = self._rng.randrange(len(passage) - 1)
        stop = start + self._rng.randint(2, 4)
        return self._labelled(passage[:start] + passage[start:stop][::-1] + passage[stop:], passage)

    def _move(self, passage: list[int], source: Source) -> Version:
        order = passage.copy()
        taken, put = self._rng.sample(range(len(order)), 2)
        order.insert(put, order.pop(taken))
        return self._labelled(order, passage, put)

    def _swap(self, passage: list[int], _source: Source) -> Version:
        """Two neighbouring stretches change places."""
        first, second, end = sorted(self._rng.sample(range(len(passage) + 1), 3))
        order = passage[:first] + passage[second:end] + passage[first:second] + passage[end:]
        return self._labelled(order, passage)

    def _insert(self, passage: list[int], place: int, sentence: int) -> Version:
        return self._labelled([*passage[:place], sentence, *passage[place:]], passage, place)

    def _intrude(self, passage: list[int], source: Source) -> Version:
        (stranger,) = self._stranger(source, 1)
        if self._rng.random() < 0.3:  # in the place of a sentence
            place, version = self._rng.randrange(len(passage)), self._as_written(passage.copy())
            version.order[place], version.labels[place] = stranger, BROKEN
            return version
        return self._insert(passage, self._rng.randint(1, len(passage)), stranger)

    def _repeat(self, passage: list[int], _source: Source) -> Version:
        place = self._rng.randint(1, len(passage))
        return self._insert(passage, place, self._rng.choice(passage[:place]))

    def _drop(self, passage: list[int], source: Source) -> Version:
        """Sentences go missing, which leaves pronouns and connectives dangling."""
        if len(passage) < 3:
            return self._move(passage, source)
        count = self._rng.randint(1, min(4, len(passage) - 2))
        start = self._rng.choice([0, self._rng.randrange(len(passage) - count)])
        return self._labelled(passage[:start] + passage[start + count :], passage)

    def _garble(self, passage: list[int], source: Source) -> Version:
        twins = [pair for pair in source.garbled if passage[0] <= pair[0] <= passage[-1]]
        if not twins:
            return self._intrude(passage, source)
        version = self._as_written(passage.copy())
        for sentence, twin in self._rng.choices(twins, k=self._rng.randint(1, 3)):
            version.order[sentence - passage[0]] = twin
            version.labels[sentence - passage[0]] = BROKEN
        return version

    def _splice(self, passage: list[int], source: Source) -> Version:
        kept = self._rng.randrange(1, len(passage))
        order = passage[:kept] + self._stranger(source, len(passage) - kept)
        version = self._labelled(order, passage)
        version.labels[kept] = BROKEN
        return version

    def _interleave(self, passage: list[int], source: Source) -> Version:
        other = self._stranger(source, (len(passage) + 1) // 2)
        return self._labelled(
            [s for pair in zip(passage, other, strict=False) for s in pair], passage
        )

    def _salad(self, passage: list[int], source: Source) -> Version:
        rest = [self._stranger(source, 1)[0] for _ in passage[1:]]
        return self._labelled([passage[0], *rest], passage)

    def _loop(self, passage: list[int], _source: Source) -> Version:
        """The text gets stuck, and says the same few sentences again and again."""
        stuck = self._rng.choice([1, self._rng.randrange(1, len(passage))])
        cycle = passage[max(0, stuck - self._rng.randint(1, 3)) : stuck]
        rest = (cycle * len(passage))[: len(passage) - stuck]
        labels = self._as_written(passage[:stuck]).labels + [BROKEN] * len(rest)
        return Version(passage[:stuck] + rest, labels)

    def _extract(self, passage: list[int], source: Source) -> Version:
        """Sentences from all over the document, in their order, as in a poor summary."""
        count = min(len(passage), (len(source.sentences) + 3) // 2, len(source.sentences))
        return self._labelled(sorted(self._rng.sample(source.sentences, count)), passage)
