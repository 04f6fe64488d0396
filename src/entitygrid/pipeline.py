"""The one path from documents to results, for every interface."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from entitygrid.annotate.annotators import (
    BUILT_IN,
    annotate_documents,
    find_sentences,
    knows_only_english,
    load_annotator,
)
from entitygrid.annotate.entities import PRONOUN_MODES, Analysis, Needs, Pronouns
from entitygrid.annotate.language import foreign_language
from entitygrid.document import Document
from entitygrid.errors import UsageError
from entitygrid.models.base import Model, Score, Undefined
from entitygrid.version import VERSION

Row = dict[str, Any]
Sized = TypeVar("Sized")

LONGEST_SENTENCE = 100_000  # characters
_OTHER_LANGUAGES = "use --annotator spacy:NAME with a pipeline for it, and -m entity-graph"

# Enough text for the tagger to find sentences of like length, and little enough to stream.
_BATCH_CHARACTERS = 400_000
_BATCH_DOCUMENTS = 500


@dataclass(frozen=True)
class Pipeline:
    """How documents become grids."""

    annotator: str = BUILT_IN
    pronouns: Pronouns = "drop"

    def __post_init__(self) -> None:
        if self.pronouns not in PRONOUN_MODES:
            raise UsageError(
                f"pronouns must be one of {', '.join(PRONOUN_MODES)}, not {self.pronouns!r}"
            )
        if self.annotator != BUILT_IN:
            load_annotator(self.annotator)  # a wrong name is refused before any work starts

    @property
    def signature(self) -> str:
        """How grids are extracted, and by which release."""
        return f"annotator:{self.annotator}|pronouns:{self.pronouns}|entitygrid:{VERSION}"

    def analyse(self, documents: Sequence[Document], needs: Collection[Needs]) -> list[Analysis]:
        """Annotate a batch as far as `needs` asks: sentences alone are found without tagging."""
        analyses = [self._find_sentences(document, needs) for document in documents]
        chosen = {
            number: analysis.annotation
            for number, analysis in enumerate(analyses)
            if analysis.annotation and not analysis.refusal
            if "words" in needs or ("grid" in needs and analysis.given_grid is None)
        }
        found = annotate_documents(
            [documents[n] for n in chosen], self.annotator, [*chosen.values()]
        )
        for number, annotation in zip(chosen, found, strict=True):
            analyses[number] = replace(analyses[number], annotation=annotation)
        return analyses

    def _find_sentences(self, document: Document, needs: Collection[Needs]) -> Analysis:
        if document.grid is not None and (document.text is None or set(needs) <= {"grid"}):
            return Analysis(None, document.grid, self.pronouns)
        words, refusal = find_sentences(document, self.annotator), None
        language = foreign_language(words.text)
        if language and document.parse is None and knows_only_english(self.annotator):
            refusal = f"the text seems to be in {language}; {_OTHER_LANGUAGES}"
        elif len(words.text) > LONGEST_SENTENCE and any(
            sentence.end - sentence.start > LONGEST_SENTENCE for sentence in words.sentences
        ):
            refusal = f"a sentence is over the limit of {LONGEST_SENTENCE:,} characters"
        return Analysis(words, document.grid, self.pronouns, language, refusal)

    def each_prepared(
        self, documents: Sequence[Document], model: Model[Any], needs: Collection[Needs]
    ) -> Iterator[tuple[str, Analysis, Any]]:
        """Each document's id, its analysis, and what the model has prepared from it."""
        analyses = self.analyse(documents, {model.needs, *needs})
        ids = (document.id for document in documents)
        return zip(ids, analyses, prepare_each(model, analyses), strict=True)

    def score(
        self,
        documents: Sequence[Document],
        models: Mapping[str, Model[Any]],
        columns: Sequence[str],
    ) -> list[Row]:
        """A row per document, with the columns that `score_columns` gave."""
        analyses = self.analyse(documents, {model.needs for model in models.values()})
        by_model = {label: score_as_written(model, analyses) for label, model in models.items()}
        rows = []
        for number, (document, analysis) in enumerate(zip(documents, analyses, strict=True)):
            scores = {label: column[number] for label, column in by_model.items()}
            row: Row = {
                "id": document.id,
                "n_sentences": analysis.n_sentences,
                "note": _note(scores),
            }
            row |= {label: None if isinstance(s, Undefined) else s for label, s in scores.items()}
            rows.append(
                {name: row[name] if name in row else document.kept(name) for name in columns}
            )
        return rows


def score_columns(labels: Iterable[str], keep: Iterable[str]) -> list[str]:
    """`id`, `n_sentences`, each model, `note`, then the kept fields, which may not clash."""
    own = ["id", "n_sentences", *labels, "note"]
    kept = [name for name in dict.fromkeys(keep) if name != "id"]
    if clashes := [name for name in kept if name in own]:
        raise UsageError(f"cannot keep {clashes[0]!r}: the results have a column of that name")
    return own + kept


def in_batches(
    items: Iterable[Sized], characters: int = _BATCH_CHARACTERS, most: int = _BATCH_DOCUMENTS
) -> Iterator[list[Sized]]:
    """Group a stream of documents, or of anything else that a reader yields, by their size."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += getattr(item, "size", 0)
        if size >= characters or len(batch) == most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def prepare_each(model: Model[Any], analyses: Sequence[Analysis]) -> Iterator[Any]:
    """What the model prepares from each document, or `Undefined` for one that it must not read."""
    reasons = [_refusal(model, analysis) for analysis in analyses]
    prepared = iter(model.prepare([a for a, why in zip(analyses, reasons, strict=True) if not why]))
    return (Undefined(reason) if reason else next(prepared) for reason in reasons)


def score_prepared(
    model: Model[Any], prepared: Any, sequences: Iterable[Sequence[int]]
) -> list[Score]:
    """Score sequences of something from `prepare_each`."""
    if isinstance(prepared, Undefined):
        return [prepared for _ in sequences]
    return model.score(prepared, sequences)


def score_as_written(model: Model[Any], analyses: Sequence[Analysis]) -> list[Score]:
    """Each document's score."""
    return [
        score_prepared(model, prepared, [range(analysis.n_sentences)])[0]
        for analysis, prepared in zip(analyses, prepare_each(model, analyses), strict=True)
    ]


def _refusal(model: Model[Any], analysis: Analysis) -> str | None:
    if model.needs == "grid" and analysis.given_grid is not None:
        return None
    if analysis.language and model.english_only and not analysis.refusal:
        cause = f"the text seems to be in {analysis.language}, and {model.name} knows only English"
        return f"{cause}; use a grid model such as -m entity-graph"
    return analysis.refusal


def _note(scores: Mapping[str, Score]) -> str | None:
    """Why scores are missing; a reason names its models unless it holds for them all."""
    labels: dict[str, list[str]] = {}
    for label, score in scores.items():
        if isinstance(score, Undefined):
            labels.setdefault(score.reason, []).append(label)
    notes = [
        reason if len(named) == len(scores) else f"{', '.join(named)}: {reason}"
        for reason, named in labels.items()
    ]
    return "; ".join(notes) or None
