"""Choose an annotator by name, and run documents of any form through it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from entitygrid.annotate.dependencies import annotate_parse
from entitygrid.annotate.lexicon import NETWORK_FILE, VOCABULARY_FILE
from entitygrid.annotate.spacy_parser import SpacyAnnotator
from entitygrid.annotate.tagger import Tagger
from entitygrid.document import Annotation, Document, Sentence
from entitygrid.errors import UsageError

BUILT_IN = "builtin"


class Annotator(Protocol):
    """A front end for text. It annotates each sentence without sight of any other."""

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


def annotate_documents(documents: Sequence[Document], annotator_name: str) -> list[Annotation]:
    """Annotate documents that have text. One that came with a parse needs no annotator."""
    unparsed = [document for document in documents if document.parse is None]
    tagged: Iterator[Annotation] = iter(())
    if unparsed:
        annotator = load_annotator(annotator_name)
        tagged = iter(annotator.annotate([_segment(document, annotator) for document in unparsed]))
    return [
        next(tagged)
        if document.parse is None
        else annotate_parse(document.text or "", document.sentences or (), document.parse)
        for document in documents
    ]


def _segment(document: Document, annotator: Annotator) -> tuple[str, Sequence[Sentence]]:
    text = document.text or ""
    if document.sentences is not None:
        return text, document.sentences
    sentences = annotator.split(text)
    if not document.title:
        return text, sentences
    title, shift = Sentence(0, len(document.title), True, True), len(document.title) + 2
    body = [span._replace(start=span.start + shift, end=span.end + shift) for span in sentences]
    return f"{document.title}\n\n{text}", [title, *body]
