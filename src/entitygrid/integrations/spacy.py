"""A spaCy component: `nlp.add_pipe("entitygrid")`, then `doc._.coherence`."""

from collections.abc import Iterable, Iterator
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc

from entitygrid.annotate.spacy_parser import doc_words
from entitygrid.api import grid, score_rows
from entitygrid.document import Document, Sentence
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline


class Coherence:
    """Sets `doc._.coherence` and `doc._.coherence_note`, from the Doc's own sentences and parse.

    `doc._.entity_grid` is worked out on request, so that a Doc can still be serialised.
    """

    def __init__(self, model: str, pronouns: str) -> None:
        self._model = load_model(model)
        self._pronouns = Pipeline(pronouns=pronouns).pronouns  # type: ignore[arg-type]
        Doc.set_extension("coherence", default=None, force=True)
        Doc.set_extension("coherence_note", default=None, force=True)
        Doc.set_extension("entity_grid", getter=self._grid, force=True)

    def __call__(self, doc: Doc) -> Doc:
        """Score one Doc."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Score a stream of Docs in batches, as `nlp.pipe` asks."""
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            rows = score_rows(
                map(_document, batch), {"score": self._model}, pronouns=self._pronouns
            )
            for doc, row in zip(batch, rows, strict=True):
                doc._.coherence, doc._.coherence_note = row["score"], row["note"]
                yield doc

    def _grid(self, doc: Doc) -> object:
        return grid(_document(doc), pronouns=self._pronouns)


@Language.factory("entitygrid", default_config={"model": DEFAULT_MODEL, "pronouns": "drop"})
def make_component(nlp: Language, name: str, model: str, pronouns: str) -> Coherence:
    """The factory that the package registers with spaCy."""
    return Coherence(model, pronouns)


def _document(doc: Doc) -> Document:
    """Without a parse, the built-in annotator takes over."""
    text = doc.text
    if not doc.has_annotation("DEP"):
        return Document("doc", text)
    spans = [span for span in doc.sents if span.text.strip()]
    sentences = [Sentence(span.start_char, span.end_char) for span in spans]
    parse = [doc_words(span, range(len(text)), first_index=-span.start) for span in spans]
    return Document("doc", text, sentences, parse=parse)
