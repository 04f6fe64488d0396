"""The front end that annotates with any spaCy pipeline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from entitygrid.annotate.dependencies import SUBJECT_LABELS, annotate_parse
from entitygrid.annotate.layout import LIST_MARKER, split_blocks
from entitygrid.annotate.sentences import split_sentences
from entitygrid.document import Annotation, EntityType, Sentence, Word
from entitygrid.errors import UsageError, missing_extra

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_ENTITY_TYPES = {
    label: entity_type
    for entity_type, labels in {
        EntityType.PERSON: "PERSON PER",
        EntityType.LOCATION: "GPE LOC FAC",
        EntityType.ORGANISATION: "ORG",
        EntityType.PERCENT: "PERCENT",
        EntityType.TIME: "TIME",
        EntityType.DATE: "DATE",
        EntityType.MONEY: "MONEY",
    }.items()
    for label in labels.split()
}
_CHARACTER_OR_SPACES = re.compile(r"\S|\s+")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_BATCH_SENTENCES = 256
_LONGEST_PARSE = 50_000  # characters; spaCy's parser takes about 1 GB per 100,000


class SpacyAnnotator:
    """Annotates each sentence alone with a spaCy pipeline that has a parser."""

    def __init__(self, name: str) -> None:
        try:
            import spacy
        except ImportError:
            raise missing_extra(f"spacy:{name}", "spacy") from None
        try:
            self._nlp = spacy.load(name)
        except OSError:
            raise UsageError(
                f"no spaCy pipeline {name!r} is installed; get one with python -m spacy download"
            ) from None
        labels = {label for labels in self._nlp.pipe_labels.values() for label in labels}
        if labels.isdisjoint(SUBJECT_LABELS):
            raise UsageError(
                f"the spaCy pipeline {name!r} has no dependency parser to find roles with"
            )

    @property
    def english(self) -> bool:
        """Whether it is for English."""
        return self._nlp.lang == "en"

    def split(self, text: str) -> list[Sentence]:
        """Find sentences: by our rules in English, and by the pipeline's parser otherwise."""
        if self.english:
            return split_sentences(text)
        sentences = []
        for block in split_blocks(text):
            for start, end in _pieces(text, block.body, block.end):
                doc, offsets = self._make_doc(text, start, end)
                spans = list(self._nlp(doc).sents)
                for span in spans:
                    opens = start == block.body and span.start == 0
                    sentences.append(
                        Sentence(
                            block.start if opens else offsets[span.start_char],
                            offsets[span.end_char - 1] + 1,
                            block.heading and len(spans) == 1,
                            opens,
                        )
                    )
        return sentences

    def annotate(self, texts: Sequence[tuple[str, Sequence[Sentence]]]) -> list[Annotation]:
        """Annotate texts whose sentences are known."""
        return [annotate_parse(text, spans, self._parse(text, spans)) for text, spans in texts]

    def _parse(self, text: str, sentences: Sequence[Sentence]) -> list[list[Word]]:
        parse: list[list[Word]] = [[] for _ in sentences]
        inputs = []
        for number, sentence in enumerate(sentences):
            marker = LIST_MARKER.match(text, sentence.start, sentence.end)
            for start, end in _pieces(
                text, marker.end() if marker else sentence.start, sentence.end
            ):
                doc, offsets = self._make_doc(text, start, end)
                for token in islice(doc, 1, None):
                    token.is_sent_start = False
                inputs.append((doc, (number, offsets)))
        parsed = self._nlp.pipe(inputs, as_tuples=True, batch_size=_BATCH_SENTENCES)
        for doc, (number, offsets) in parsed:
            parse[number] += doc_words(doc, offsets, first_index=len(parse[number]))
        return parse

    def _make_doc(self, text: str, start: int, end: int) -> tuple[Doc, list[int]]:
        """Tokenise a span with plain spaces and quotes; give each character's place in `text`."""
        offsets = [match.start() for match in _CHARACTER_OR_SPACES.finditer(text, start, end)]
        plain = re.sub(r"\s+", " ", text[start:end])
        if self.english:
            plain = plain.translate(_PLAIN_QUOTES)
        return self._nlp.make_doc(plain), offsets


def doc_words(doc: Doc | Span, offsets: Sequence[int], first_index: int = 0) -> list[Word]:
    """The words of a parsed `Doc` whose characters lie at `offsets` in the original text."""
    return [
        Word(
            token.text,
            "" if token.lang_ == "en" else token.lemma_,  # English is named as the tagger names it
            token.pos_,
            token.tag_,
            str(token.morph),
            -1 if token.head.i == token.i else first_index + token.head.i,
            token.dep_,
            offsets[token.idx],
            offsets[token.idx + len(token) - 1] + 1,
            _ENTITY_TYPES.get(token.ent_type_, EntityType.NONE),
        )
        for token in doc
    ]


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Cut a span at spaces into pieces that spaCy can hold in memory."""
    pattern = re.compile(
        rf"\S(?:.{{0,{_LONGEST_PARSE}}}(?<=\S)(?!\S)|.{{{_LONGEST_PARSE}}})", re.DOTALL
    )
    return [match.span() for match in pattern.finditer(text, start, end)]
