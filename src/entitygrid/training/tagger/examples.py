"""Turn parsed sentences into the tagger's tokens and labels."""

import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin

from entitygrid.annotate.dependencies import find_mentions
from entitygrid.annotate.lexicon import NO_ENTITY, read_for_tagger, shape
from entitygrid.annotate.spacy_parser import doc_words
from entitygrid.annotate.tagger import WORD_CLASSES
from entitygrid.annotate.tokeniser import Tokeniser
from entitygrid.annotate.tokens import plain_spelling
from entitygrid.document import Document, Integers, Role, Word

UNLABELLED = -100
MOST_SYNTAX_LABELS = 56
_LONGEST_EXAMPLE = 80
_HEADING_SHARE = 0.04
_UNSTOPPED_SHARE = 0.05
_RECASINGS = ((str.lower, 0.10), (str.upper, 0.02), (str.capitalize, 0.02))


class Parsed(NamedTuple):
    """A sentence, with offsets that count from its own start."""

    text: str
    words: Sequence[Word]


class Examples(NamedTuple):
    """Sentences end to end. `shapes` has each token's shape as written and under each recasing.

    A token's `labels` are its word class, role, entity type, tag, relation and head.
    """

    lengths: Integers
    features: Integers
    shapes: Integers
    labels: Integers


CASING_SHARES = (1 - sum(share for _, share in _RECASINGS), *(share for _, share in _RECASINGS))


def teacher_sentences(shard: Path) -> Iterator[Parsed]:
    """The sentences of a shard. The corpus has no headings or lists, so some are made from them."""
    rng = random.Random(shard.name)
    for doc in DocBin().from_disk(shard).get_docs(spacy.blank("en").vocab):
        if rng.random() < _HEADING_SHARE and (heading := _noun_phrase(doc, rng)):
            yield _parsed(heading)
        unstopped = rng.random() < _UNSTOPPED_SHARE and doc[-1].text == "." and len(doc) > 1
        yield _parsed(doc[:-1].as_doc() if unstopped else doc)


def gold_sentences(documents: Iterable[Document]) -> Iterator[Parsed]:
    """The sentences of CoNLL-U documents."""
    for document in documents:
        for span, words in zip(document.sentences or (), document.parse or (), strict=True):
            moved = [w._replace(start=w.start - span.start, end=w.end - span.start) for w in words]
            yield Parsed((document.text or "")[span.start : span.end], moved)


def _parsed(doc: Doc) -> Parsed:
    return Parsed(doc.text, doc_words(doc, range(len(doc.text))))


def _noun_phrase(doc: Doc, rng: random.Random) -> Doc | None:
    heads = [token for token in doc if token.pos_ in ("NOUN", "PROPN") and token.dep_ != "compound"]
    if not heads:
        return None
    head = rng.choice(heads)
    first = head.left_edge.i + (head.left_edge.lower_ in ("the", "a", "an") and rng.random() < 0.7)
    if first > head.i or head.right_edge.i - first > 10:
        return None
    phrase = doc[first : head.right_edge.i + 1].as_doc()
    phrase[head.i - first].dep_ = "ROOT"
    return phrase


class Labeller:
    """Carries a parse's labels over to our own tokens."""

    def __init__(self, vocabulary: dict[str, int]) -> None:
        self._tokenise = Tokeniser(partial(read_for_tagger, vocabulary))
        self._tags: dict[str, int] = {}
        self._relations: dict[str, int] = {}

    def __call__(self, sentences: Sequence[Parsed], *, gold: bool) -> Examples:
        """Label the sentences. Gold entity types and trees follow other schemes: they go unused."""
        tokens = self._tokenise([sentence.text for sentence in sentences])
        lengths = np.bincount(tokens.sentence, minlength=len(sentences))
        spans = list(zip(tokens.start.tolist(), tokens.end.tolist(), strict=True))
        labels, forms, first = [], [], 0
        for sentence, length in zip(sentences, lengths.tolist(), strict=True):
            own = spans[first : first + length]
            labels += self._label(sentence.words, [start for start, _ in own], gold)
            forms += [sentence.text[start:end] for start, end in own]
            first += length
        table = np.array(labels, np.int16)
        table[tokens.features[:, -1] == NO_ENTITY, :3] = (0, UNLABELLED, UNLABELLED)
        if gold:
            table[:, 2:] = UNLABELLED
        shapes = {form: _shapes(plain_spelling(form)) for form in set(forms)}
        recased = np.array([shapes[form] for form in forms], np.int8)
        usable = lengths <= _LONGEST_EXAMPLE
        kept = usable.repeat(lengths)
        return Examples(lengths[usable], tokens.features[kept, :-1], recased[kept], table[kept])

    def _label(self, words: Sequence[Word], starts: list[int], gold: bool) -> list[tuple[int, ...]]:
        mentions = dict(find_mentions(words))
        word_starts = [word.start for word in words]
        # A token takes its labels from the last word that starts within it: "co-" "author".
        ends = [*starts[1:], word_starts[-1] + 1]
        rows: list[tuple[int, ...]] = []
        for position, end in enumerate(ends[: len(starts)]):
            index = max(0, bisect_right(word_starts, max(end - 1, starts[position])) - 1)
            word, mention = words[index], mentions.get(index)
            grid_labels = (0, UNLABELLED, UNLABELLED)
            if mention:
                word_class = WORD_CLASSES.index((mention.kind, mention.plural))
                grid_labels = (word_class, mention.role - Role.X, mention.entity_type)
            head = position if word.head < 0 else bisect_right(starts, words[word.head].start) - 1
            tag = UNLABELLED if gold else _number(self._tags, word.tag)
            relation = UNLABELLED if gold else _number(self._relations, word.relation)
            rows.append((*grid_labels, tag, relation, max(0, head)))
        return rows


def concatenate(parts: Sequence[Examples]) -> Examples:
    """Join sets of examples."""
    return Examples(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _shapes(form: str) -> list[int]:
    return [shape(form)] + [shape(recase(form)) for recase, _ in _RECASINGS]


def _number(numbers: dict[str, int], label: str) -> int:
    return min(numbers.setdefault(label, len(numbers)), MOST_SYNTAX_LABELS - 1)
