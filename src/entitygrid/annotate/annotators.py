"""Choose an annotator by name, and run documents of any form through it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from entitygrid.annotate.dependencies import annotate_parse
from entitygrid.annotate.lexicon import NETWORK_FILE
from entitygrid.annotate.sentences import split_sentences
from entitygrid.annotate.spacy_parser import SpacyAnnotator
from entitygrid.annotate.tagger import Tagger
from entitygrid.document import Annotation, Document, Sentence
from entitygrid.errors import UsageError
from entitygrid.vocabulary import VOCABULARY_FILE

BUILT_IN = "builtin"


class Annotator(Protocol):
    """A front end for text. It annotates each sentence without sight of any other."""

    @property
    def english(self) -> bool:
        """Whether it is for English."""

    def split(self, text: str) -> list[Sentence]:
        """Find the sentences of a text."""

    def annotate(self, texts: Sequence[tuple[str, Sequence[Sentence]]]) -> list[Annotation]:
        """Annotate texts whose sentences are known."""


@cache
def load_annotator(name: str) -> Annotator:
    """The annotator called `builtin`, `spacy:NAME` or `tagger:FOLDER`, loaded once per process."""
    if name == BUILT_IN:
        return Tagger()
    family, _, argument = name.partition(":")
    if family == "spacy" and argument:
        return SpacyAnnotator(argument)
    if family == "tagger" and argument:
        if not all((Path(argument) / file).is_file() for file in (NETWORK_FILE, VOCABULARY_FILE)):
            raise UsageError(f"{argument!r} does not hold {NETWORK_FILE} and {VOCABULARY_FILE}")
        return Tagger(Path(argument))
    raise UsageError(f"unknown annotator {name!r}; choose {BUILT_IN}, spacy:NAME or tagger:FOLDER")


def annotate_documents(
    documents: Sequence[Document], annotator_name: str, found: Sequence[Annotation] | None = None
) -> list[Annotation]:
    """Annotate documents, whose sentences may have been `found`. A parse needs no annotator."""
    found = [find_sentences(d, annotator_name) for d in documents] if found is None else found
    unparsed = [
        (a.text, a.sentences) for d, a in zip(documents, found, strict=True) if d.parse is None
    ]
    tagged = iter(load_annotator(annotator_name).annotate(unparsed) if unparsed else ())
    return [
        next(tagged) if d.parse is None else annotate_parse(a.text, a.sentences, d.parse)
        for d, a in zip(documents, found, strict=True)
    ]


def knows_only_english(annotator_name: str) -> bool:
    """Whether the annotator would misread any other language."""
    return annotator_name == BUILT_IN or load_annotator(annotator_name).english


def find_sentences(document: Document, annotator_name: str) -> Annotation:
    """The document's sentences, with no mentions."""
    return Annotation.from_mentions(*_segment(document, annotator_name), [])


def _segment(document: Document, annotator_name: str) -> tuple[str, Sequence[Sentence]]:
    text = document.text or ""
    if document.sentences is not None:
        return text, document.sentences
    # The built-in splitter needs no network, so the tagger is left unloaded.
    split = split_sentences if annotator_name == BUILT_IN else load_annotator(annotator_name).split
    sentences = split(text)
    if not document.title:
        return text, sentences
    title, shift = Sentence(0, len(document.title), True, True), len(document.title) + 2
    body = [span._replace(start=span.start + shift, end=span.end + shift) for span in sentences]
    return f"{document.title}\n\n{text}", [title, *body]
