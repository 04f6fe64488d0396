"""The one path from documents to results, for every interface."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from entitygrid.annotate.annotators import BUILT_IN, annotate_documents, load_annotator
from entitygrid.annotate.entities import PRONOUN_MODES, Analysis, Pronouns
from entitygrid.document import Document, field_of
from entitygrid.errors import UsageError
from entitygrid.models.base import Model, Score, Undefined
from entitygrid.version import VERSION

Row = dict[str, Any]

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

    def analyse(self, documents: Sequence[Document], *, words: bool = False) -> list[Analysis]:
        """Annotate a batch. A document that has a grid is annotated only if `words` are needed."""
        wanted = [d.grid is None or (words and d.text is not None) for d in documents]
        chosen = [document for document, want in zip(documents, wanted, strict=True) if want]
        annotations = iter(annotate_documents(chosen, self.annotator))
        return [
            Analysis(next(annotations) if want else None, document.grid, self.pronouns)
            for document, want in zip(documents, wanted, strict=True)
        ]

    def score(
        self,
        documents: Sequence[Document],
        models: Mapping[str, Model[Any]],
        columns: Sequence[str],
    ) -> list[Row]:
        """A row per document, with the columns that `score_columns` gave."""
        analyses = self.analyse(documents, words=any(m.needs == "words" for m in models.values()))
        by_model = {label: _score_as_written(model, analyses) for label, model in models.items()}
        rows = []
        for number, (document, analysis) in enumerate(zip(documents, analyses, strict=True)):
            scores = {label: column[number] for label, column in by_model.items()}
            row: Row = {
                "id": document.id,
                "n_sentences": analysis.grid.n_sentences,
                "note": _note(scores),
            }
            row |= {label: None if isinstance(s, Undefined) else s for label, s in scores.items()}
            rows.append(
                {
                    name: row[name] if name in row else field_of(document.fields, name)
                    for name in columns
                }
            )
        return rows


def score_columns(labels: Iterable[str], keep: Iterable[str]) -> list[str]:
    """`id`, `n_sentences`, each model, `note`, then the kept fields, which may not clash."""
    own = ["id", "n_sentences", *labels, "note"]
    kept = [name for name in dict.fromkeys(keep) if name != "id"]
    if clashes := [name for name in kept if name in own]:
        raise UsageError(f"cannot keep {clashes[0]!r}: the results have a column of that name")
    return own + kept


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group a stream of documents into batches of bounded size."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += document.size
        if size >= _BATCH_CHARACTERS or len(batch) == _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _score_as_written(model: Model[Any], analyses: Sequence[Analysis]) -> list[Score]:
    return [
        model.score(prepared, [range(analysis.grid.n_sentences)])[0]
        for analysis, prepared in zip(analyses, model.prepare(analyses), strict=True)
    ]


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
