"""The built-in English annotator: a small network that reads one sentence at a time."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from entitygrid.annotate.lexicon import NETWORK_FILE, NO_ENTITY, PLURAL_ENTITY, read_for_tagger
from entitygrid.annotate.sentences import split_sentences
from entitygrid.annotate.tokeniser import Tokeniser, Tokens
from entitygrid.annotate.tokens import JOINERS
from entitygrid.annotate.weather import FILLERS, WEATHER_VERBS
from entitygrid.arrays import ranges, slices_within
from entitygrid.document import MENTION_FIELDS, Annotation, Integers, Kind, Role, Sentence
from entitygrid.runtime import open_network
from entitygrid.vocabulary import SHIPPED_TAGGER, load_vocabulary

# The network's word classes as (kind, plural). Class 0 is any word that is not a mention.
WORD_CLASSES = (
    (0, False),
    (Kind.NOUN, False),
    (Kind.NOUN, True),
    (Kind.PROPER, False),
    (Kind.PROPER, True),
    (Kind.PRONOUN, False),
)
_KIND, _PLURAL = np.array(WORD_CLASSES, dtype=np.int8).T

_LONGEST_WINDOW = 256  # tokens; a longer "sentence" is read in pieces, to bound memory
_TOKENS_PER_RUN = 1024  # keeps the network's activations in the processor's cache
_CHARACTERS_PER_PASS = 1_000_000


class Tagger:
    """Finds sentences, then nouns and pronouns with their roles and entity types."""

    english = True

    def __init__(self, folder: Path = SHIPPED_TAGGER) -> None:
        vocabulary = load_vocabulary(folder)
        self._tokenise = Tokeniser(partial(read_for_tagger, vocabulary))
        self._joiners = [vocabulary.get(mark, -1) for mark in JOINERS]
        self._it = vocabulary.get("it", -1)
        self._network = open_network(folder / NETWORK_FILE)

    def split(self, text: str) -> list[Sentence]:
        """Find the sentences of a text."""
        return split_sentences(text)

    def annotate(self, texts: Sequence[tuple[str, Sequence[Sentence]]]) -> list[Annotation]:
        """Annotate texts whose sentences are known."""
        sentences = [text[span.start : span.end] for text, spans in texts for span in spans]
        starts = np.array([span.start for _, spans in texts for span in spans], dtype=np.int32)
        lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
        passes = slices_within(lengths, _CHARACTERS_PER_PASS)
        tables = [self._find_mentions(sentences[part], part.start) for part in passes]
        table = (
            tables[0]
            if len(tables) == 1
            else np.concatenate([np.empty(0, MENTION_FIELDS), *tables])
        )

        sentence = table["sentence"]
        table["start"] += starts[sentence]
        table["end"] += starts[sentence]
        first_sentences = np.cumsum([0] + [len(spans) for _, spans in texts])
        bounds = sentence.searchsorted(first_sentences)
        sentence -= first_sentences[:-1].repeat(np.diff(bounds))
        return [
            Annotation(text, spans, table[first:last])
            for (text, spans), (first, last) in zip(texts, pairwise(bounds.tolist()), strict=True)
        ]

    def _find_mentions(self, sentences: list[str], first_number: int) -> np.ndarray:
        tokens = self._tokenise(sentences)
        features = np.ascontiguousarray(tokens.features[:, :-1])  # or each `take` copies it whole
        labels = self._label(features, np.bincount(tokens.sentence))
        for token in np.flatnonzero(features[:, 0] == self._it).tolist():
            if _weather_follows(tokens, token):  # too rare in the training text to be learnt
                labels[token, 0] = 0
        as_entity = tokens.features[:, -1]
        found = np.flatnonzero((labels[:, 0] > 0) & (as_entity != NO_ENTITY))
        word_class, role, entity_type = labels[found].T
        kind = _KIND[word_class]
        plural = _PLURAL[word_class] | ((kind == Kind.NOUN) & (as_entity[found] == PLURAL_ENTITY))
        table = np.zeros(len(found), MENTION_FIELDS)
        names = map(tokens.names.__getitem__, (2 * tokens.form[found] + plural).tolist())
        table["name"] = np.fromiter(names, object, len(found))
        table["sentence"] = tokens.sentence[found] + first_number
        table["start"] = tokens.start[found]
        table["end"] = tokens.end[found]
        table["role"] = role + Role.X
        table["kind"] = kind
        table["plural"] = plural
        table["entity_type"] = entity_type
        table["chain"] = -1
        before = np.roll(found, 1)
        joiner = np.isin(tokens.features[found - 1, 0], self._joiners)
        near = (found - before == 1) | ((found - before == 2) & joiner)
        table["follows_mention"] = near & (tokens.sentence[found] == tokens.sentence[before])
        return table

    def _label(self, features: Integers, sentence_lengths: Integers) -> Integers:
        """Each token's word class, role and entity type."""
        starts, lengths = _windows(sentence_lengths)
        labels = np.empty((len(features), 3), np.int8)
        # Sentences of like length share a run. Each has its own row and its own length, so
        # neither its neighbours nor the padding can reach it.
        by_length = lengths.argsort(kind="stable")
        starts, lengths = starts[by_length], lengths[by_length].astype(np.int32)
        for run in slices_within(lengths, _TOKENS_PER_RUN):
            steps = np.arange(lengths[run.stop - 1])[:, None]
            positions, real = starts[run] + steps, steps < lengths[run]
            inputs = {"features": features.take(positions, 0, mode="clip"), "lengths": lengths[run]}
            (output,) = self._network.run(None, inputs)
            labels[positions[real]] = output.reshape(-1, 3).compress(real.ravel(), 0)
        return labels


def _weather_follows(tokens: Tokens, subject: int) -> bool:
    """Whether the next verb in the sentence is one such as "rains"."""
    for token in range(subject + 1, len(tokens.form)):
        word = tokens.names[2 * tokens.form[token]]
        if tokens.sentence[token] != tokens.sentence[subject]:
            break
        if word not in FILLERS:
            return word in WEATHER_VERBS
    return False


def _windows(lengths: Integers) -> tuple[Integers, Integers]:
    """The first token and the length of each piece that the network reads."""
    ends = lengths.cumsum()
    pieces = -(-lengths // _LONGEST_WINDOW)
    starts = (ends - lengths).repeat(pieces) + _LONGEST_WINDOW * ranges(0 * pieces, pieces)
    return starts, np.minimum(ends.repeat(pieces) - starts, _LONGEST_WINDOW)
