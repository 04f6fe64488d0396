"""A batch of documents as words, with garbled twins of some of their sentences."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from entitygrid.annotate.lexicon import UNKNOWN_WORD
from entitygrid.document import Integers
from entitygrid.models.flow_words import NAME, STEM, SUFFIX, SUFFIXES, WORD, Words
from entitygrid.training.damage import Source

MOST_SENTENCES = 40  # of one document, in one batch
_MOST_TOKENS = 120  # of one sentence
_GARBLED_SHARE = 0.2
_JUNK_DOCUMENTS = 0.2
_HEADED_DOCUMENTS, _HEADING_SHARE, _UNSTOPPED_SHARE = 0.25, 0.1, 0.1
_COMMON_WORDS = 300  # too plain to be a keyword, or to be out of place


class Text(NamedTuple):
    """A document's sentences, each a matrix of token features."""

    sentences: list[Integers]
    from_start: bool = True

    @staticmethod
    def of(words: Words, from_start: bool = True) -> "Text":
        """Cut a document's words into sentences."""
        sentences = np.split(words.features, words.sizes.cumsum()[:-1])
        return Text([sentence[:_MOST_TOKENS] for sentence in sentences], from_start)


def as_words(sentences: Sequence[Integers]) -> Words:
    """Lay sentences end to end."""
    return Words(np.concatenate(sentences), np.array([len(sentence) for sentence in sentences]))


def pool(texts: Sequence[Text], rng: random.Random) -> tuple[Words, list[Source]]:
    """The sentences of the texts and their twins, and which belong to which."""
    sentences: list[Integers] = []
    sources = []
    spare = np.concatenate([s for text in texts for s in text.sentences[:MOST_SENTENCES]])
    spare = spare[_content(spare)]
    for text in texts:
        start = rng.choice([0, rng.randint(0, max(0, len(text.sentences) - MOST_SENTENCES))])
        own = _with_headings(text.sentences[start : start + MOST_SENTENCES], rng)
        numbers = range(len(sentences), len(sentences) + len(own))
        sentences += own
        garbled = []
        # Short passages are often a document's first sentences, so those get more twins.
        weights = [3 if place < 5 else 1 for place in range(len(own))]
        for number in rng.choices(numbers, weights, k=1 + int(_GARBLED_SHARE * len(own))):
            twin = _garbled(own, number - numbers.start, spare, rng)
            if not np.array_equal(twin, sentences[number]):
                garbled.append((number, len(sentences)))
                sentences.append(twin)
        first = len(sentences)
        if rng.random() < _JUNK_DOCUMENTS:
            spoil = rng.choice([_stuffed, _stuffed, _menu, _scrambled, _nonsense])
            sentences += spoil(own[: rng.randint(2, 12)], rng)
        junk = range(first, len(sentences))
        sources.append(Source(numbers, text.from_start and not start, garbled, junk))
    return as_words(sentences), sources


def _content(sentence: Integers) -> Integers:
    common = (sentence[:, WORD] > 0) & (sentence[:, WORD] <= _COMMON_WORDS)
    return np.flatnonzero((sentence[:, NAME] > 0) & ~common)


def _with_headings(own: list[Integers], rng: random.Random) -> list[Integers]:
    """Give some texts headings, and sentences with no stop, or those would be learnt as faults."""
    if rng.random() > _HEADED_DOCUMENTS:
        return own
    dressed = []
    for place, sentence in enumerate(own):
        if rng.random() < _HEADING_SHARE:
            about = rng.choice(own[place : place + 4])
            end = rng.choice(_content(about).tolist() or [0]) + 1
            dressed.append(about[max(0, end - rng.randint(1, 4)) : end])
        dressed.append(sentence[:-1] if rng.random() < _UNSTOPPED_SHARE else sentence)
    return dressed


def _garbled(own: Sequence[Integers], place: int, spare: Integers, rng: random.Random) -> Integers:
    """A faulty stand-in for one sentence, of a kind that text generators produce."""
    sentence, nearby = own[place], own[max(0, place - 3) : place + 4]
    kind = rng.choice(["fused", "patchwork", "restated", "restated", "mixed up", "foreign words"])
    if kind == "fused":
        first, second = rng.sample([sentence, rng.choice(nearby)], 2)
        cuts = [rng.randint(len(s) // 4, 3 * len(s) // 4) for s in (first, second)]
        return np.concatenate([first[: cuts[0]], second[cuts[1] :]])
    if kind == "patchwork":
        scraps = [_scrap(rng.choice(nearby), rng) for _ in range(rng.randint(1, 3))]
        return np.concatenate([rng.choice(nearby)[: rng.randint(2, 6)], *scraps, sentence[-1:]])
    if kind == "restated" and place:
        return _reworded(rng.choice(own[max(0, place - 4) : place]), sentence, rng)
    donors = spare if kind == "foreign words" else np.concatenate([s[_content(s)] for s in nearby])
    twin, content = sentence.copy(), _content(sentence).tolist()
    for token in rng.sample(content, (len(content) + 2) // 3) if len(donors) else ():
        twin[token] = donors[rng.randrange(len(donors))]
    return twin


def _scrap(sentence: Integers, rng: random.Random) -> Integers:
    start = rng.randint(0, max(0, len(sentence) - 4))
    return sentence[start : min(start + rng.randint(2, 6), len(sentence) - 1)]


def _reworded(said: Integers, other: Integers, rng: random.Random) -> Integers:
    """What was said before, with parts left out and scraps of another sentence put in."""
    cuts = sorted(rng.randint(0, len(said)) for _ in range(2 + len(said) // 5))
    parts = [
        part if rng.random() < 0.55 else _scrap(other, rng)[: rng.choice([0, 6])]
        for part in np.split(said[:-1], cuts)
    ]
    return np.concatenate([*parts, said[-1:]])


def _stuffed(sentences: Sequence[Integers], rng: random.Random) -> list[Integers]:
    """Put one short phrase in the place of many content words, as search spam does."""
    donor = rng.choice(sentences)
    if not len(_content(donor)):
        return []
    end = rng.choice(_content(donor).tolist()) + 1
    phrase, share = donor[max(0, end - rng.randint(1, 3)) : end], rng.uniform(0.2, 0.5)
    stuffed = []
    for sentence in sentences:
        chosen = {token for token in _content(sentence).tolist() if rng.random() < share}
        parts = [phrase if t in chosen else sentence[t : t + 1] for t in range(len(sentence))]
        stuffed.append(np.concatenate([sentence[:0], *parts]))
    return stuffed


def _menu(sentences: Sequence[Integers], rng: random.Random) -> list[Integers]:
    """A few content words from each sentence, like the menus and tag lists of a web page."""
    keeps_stop = rng.random() < 0.3
    return [
        np.concatenate([s[_content(s)][: rng.randint(1, 6)], s[-1:][: int(keeps_stop)]])
        for s in sentences
    ]


def _scrambled(sentences: Sequence[Integers], rng: random.Random) -> list[Integers]:
    """The same words, and so the same chains, in no order."""
    return [
        np.concatenate([s[rng.sample(range(len(s) - 1), len(s) - 1)], s[-1:]]) if len(s) else s
        for s in sentences
    ]


def _nonsense(sentences: Sequence[Integers], rng: random.Random) -> list[Integers]:
    """Nearly every word is one that nobody knows."""
    spoilt, recur = [sentence.copy() for sentence in sentences], rng.random() < 0.5
    for sentence in spoilt:
        for token in sentence[:-1]:
            if rng.random() < 0.9:
                token[WORD], token[SUFFIX] = UNKNOWN_WORD, rng.randrange(SUFFIXES)
                if not (recur and token[NAME]):
                    token[NAME] = token[STEM] = rng.randrange(1, 2**31)
    return spoilt
