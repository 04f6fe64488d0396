"""How `flow` reads words. It is blind to case, spacing and typography."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np

from entitygrid.annotate.lexicon import UNKNOWN_WORD, vocabulary_key
from entitygrid.annotate.plurals import singular
from entitygrid.annotate.tokeniser import Tokeniser
from entitygrid.document import Integers
from entitygrid.models.echoes import Mentions

SUFFIXES = 1024
TOKEN_PLACES = 12  # the distances from a sentence's start that are told apart
WORD, SUFFIX, NAME, STEM = range(4)  # a token's features; the last two are 0 if it is not tracked
KEYS = ("stem", "name", "pair", "triple")

_STEM_LETTERS = 5
_KEY_MASK = 2**31 - 1
_UNTRACKED = frozenset(
    """a an the of in to for on with at by from as into and or but that which is are was were be
    been being am has have had do does did not n't 's 're 've 'll 'd 'm will would can could there
    than so if also about up out""".split()
)
_PRONOUN_FAMILIES = {
    word: family.split()[0]
    for family in (
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
        "i me my mine myself",
        "we our ours ourselves",
        "you your yours yourself",
    )
    for word in family.split()
}


@dataclass(frozen=True)
class Words:
    """The tokens of some sentences, end to end, with a row of features for each."""

    features: Integers
    sizes: Integers

    @property
    def sentence(self) -> Integers:
        """Each token's sentence."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @property
    def tracked(self) -> Integers:
        """The tokens whose recurrence says something: content words, numbers and pronouns."""
        return np.flatnonzero(self.features[:, NAME])

    def network_input(self) -> dict[str, Integers]:
        """What the sentence encoder reads."""
        sentence = self.sentence
        place = np.arange(len(sentence)) - (self.sizes.cumsum() - self.sizes)[sentence]
        return {
            "words": self.features[:, WORD].astype(np.int64),
            "suffixes": self.features[:, SUFFIX].astype(np.int64),
            "places": np.minimum(place, TOKEN_PLACES - 1),
            "sentence": sentence,
            "tracked": self.tracked,
            "sizes": self.sizes.astype(np.int64),
        }

    def mentions(self) -> Mentions:
        """The tracked tokens under each of `KEYS`. Pairs and triples reveal copied phrases."""
        tracked = self.tracked
        sentence, name = self.sentence[tracked], self.features[tracked, NAME].astype(np.int64)
        keys = np.stack([self.features[tracked, STEM], name, name, name])
        inside = sentence[1:] == sentence[:-1]
        for row in (2, 3):
            keys[row, 1:] = (keys[row - 1, :-1] * inside * 1_000_003 + name[1:]) & _KEY_MASK
        return Mentions(np.bincount(sentence, minlength=len(self.sizes)), keys.astype(np.int32))


class WordReader:
    """Turns sentences into `Words`."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        numbers = dict(zip(vocabulary, range(1, len(vocabulary) + 1), strict=True))
        self._tokenise = Tokeniser(partial(_describe, numbers))

    def __call__(self, sentences: Sequence[str]) -> Words:
        """Read each sentence without sight of any other."""
        tokens = self._tokenise(sentences)
        return Words(tokens.features, np.bincount(tokens.sentence, minlength=len(sentences)))


def _describe(vocabulary: dict[str, int], token: str) -> tuple[tuple[int, ...], tuple[()]]:
    key, lower = vocabulary_key(token), token.lower()
    features = (vocabulary.get(key, UNKNOWN_WORD), _hash(key[-3:]) % SUFFIXES)
    if lower in _UNTRACKED or not lower[0].isalnum():
        return (*features, 0, 0), ()
    name = _PRONOUN_FAMILIES.get(lower) or singular(lower, vocabulary)
    return (*features, _hash(name), _hash(name[:_STEM_LETTERS])), ()


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass")) % _KEY_MASK + 1
