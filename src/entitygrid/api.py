"""The Python interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from entitygrid.annotate.annotators import BUILT_IN
from entitygrid.annotate.entities import Pronouns
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.grid import Grid
from entitygrid.models.base import Model
from entitygrid.models.specs import DEFAULT_MODEL, load_model
from entitygrid.pipeline import Pipeline, Row, in_batches, score_columns
from entitygrid.readers.inputs import read_inputs
from entitygrid.readers.items import Reading
from entitygrid.readers.records import read_record
from entitygrid.views.grid import DocumentGrid, document_grids

# Explaining and reordering are imported when they are called, which spares every other start.
if TYPE_CHECKING:
    from entitygrid.explain.reordering import Reordering
    from entitygrid.views.explanation import Report

# A text, a record shaped like a line of JSON Lines, a grid, or a document from `read`.
One: TypeAlias = str | Mapping[str, Any] | Grid | Document
Spec: TypeAlias = str | Model[Any]


@overload
def score(  # type: ignore[overload-overlap]
    texts: One, model: Spec = ..., *, annotator: str = ..., pronouns: Pronouns = ...
) -> float | None: ...
@overload
def score(
    texts: Iterable[One], model: Spec = ..., *, annotator: str = ..., pronouns: Pronouns = ...
) -> list[float | None]: ...
def score(
    texts: One | Iterable[One],
    model: Spec = DEFAULT_MODEL,
    *,
    annotator: str = BUILT_IN,
    pronouns: Pronouns = "drop",
) -> float | list[float | None] | None:
    """How coherent a text is, or each of several; higher is more coherent.

    A list is several documents: pass ready-split sentences as `{"sentences": [...]}`. An
    undefined score is None, and `score_rows` says why. A pandas or Polars Series gives a Series.
    """
    label = str(load_model(model))
    rows = score_rows(texts, {label: model}, annotator=annotator, pronouns=pronouns)
    scores: list[float | None] = [row[label] for row in rows]
    library = type(texts).__module__.partition(".")[0]
    if library in ("pandas", "polars") and type(texts).__name__ == "Series":
        return _as_series(texts, library, label, scores)  # type: ignore[no-any-return]
    return scores[0] if _is_one(texts) else scores


def score_rows(
    texts: One | Iterable[One],
    models: Spec | Iterable[Spec] | Mapping[str, Spec] = DEFAULT_MODEL,
    *,
    keep: Iterable[str] = (),
    annotator: str = BUILT_IN,
    pronouns: Pronouns = "drop",
) -> Iterator[Row]:
    """Stream the command line's rows: `id`, `n_sentences`, each model's score, `note` and `keep`.

    Each text is annotated once, however many models there are. A mapping names their columns.
    """
    if not isinstance(models, Mapping):
        models = {
            str(spec): spec for spec in ([models] if isinstance(models, str | Model) else models)
        }
    loaded = {label: load_model(spec) for label, spec in models.items()}
    columns = score_columns(loaded, [keep] if isinstance(keep, str) else keep)
    pipeline = Pipeline(annotator, pronouns)
    return (
        row
        for batch in in_batches(as_documents(texts))
        for row in pipeline.score(batch, loaded, columns)
    )


@overload
def grid(  # type: ignore[overload-overlap]
    texts: One, *, annotator: str = ..., pronouns: Pronouns = ...
) -> DocumentGrid: ...
@overload
def grid(
    texts: Iterable[One], *, annotator: str = ..., pronouns: Pronouns = ...
) -> list[DocumentGrid]: ...
def grid(
    texts: One | Iterable[One], *, annotator: str = BUILT_IN, pronouns: Pronouns = "drop"
) -> DocumentGrid | list[DocumentGrid]:
    """The entity grid of a text, or of each of several."""
    pipeline = Pipeline(annotator, pronouns)
    grids = [
        found
        for batch in in_batches(as_documents(texts))
        for found in document_grids(pipeline, batch)
    ]
    return grids[0] if _is_one(texts) else grids


@overload
def explain(  # type: ignore[overload-overlap]
    texts: One, model: Spec = ..., *, annotator: str = ..., pronouns: Pronouns = ...
) -> Report: ...
@overload
def explain(
    texts: Iterable[One], model: Spec = ..., *, annotator: str = ..., pronouns: Pronouns = ...
) -> list[Report]: ...
def explain(
    texts: One | Iterable[One],
    model: Spec = DEFAULT_MODEL,
    *,
    annotator: str = BUILT_IN,
    pronouns: Pronouns = "drop",
) -> Report | list[Report]:
    """The strength of each sentence's link, and the weakest links with their reasons."""
    from entitygrid.explain.explanation import explain_documents
    from entitygrid.views.explanation import Report

    pipeline, loaded = Pipeline(annotator, pronouns), load_model(model)
    reports = [
        Report.of(explanation)
        for batch in in_batches(as_documents(texts))
        for explanation in explain_documents(pipeline, loaded, batch)
    ]
    return reports[0] if _is_one(texts) else reports


def reorder(
    sentences: One | Iterable[str],
    model: Spec = DEFAULT_MODEL,
    *,
    annotator: str = BUILT_IN,
    pronouns: Pronouns = "drop",
) -> Reordering:
    """The best order found for a list of sentences, or for those of one text."""
    from entitygrid.explain.reordering import reorder_documents

    one = sentences if _is_one(sentences) else {"sentences": list(sentences)}  # type: ignore[arg-type]
    documents = list(as_documents(one))
    return reorder_documents(Pipeline(annotator, pronouns), load_model(model), documents)[0]


def compare(
    systems: Mapping[str, Iterable[One]],
    model: Spec = DEFAULT_MODEL,
    *,
    annotator: str = BUILT_IN,
    pronouns: Pronouns = "drop",
) -> list[Row]:
    """The rows of `score --by system`, for each system's texts or each column of a DataFrame.

    Texts are paired by position, so every system needs as many; a missing one is None.
    """
    from entitygrid.evaluation.groups import Scored, summarise

    names = getattr(systems, "columns", systems if isinstance(systems, Mapping) else None)
    if names is None:
        raise TypeError("expected each system's texts by its name, in a dict or a DataFrame")
    models, pipeline = {str(model): load_model(model)}, Pipeline(annotator, pronouns)
    rows = {
        str(name): list(score_rows(systems[name], models, annotator=annotator, pronouns=pronouns))
        for name in names
    }
    if len(set(map(len, rows.values()))) > 1:
        counts = ", ".join(f"{name} has {len(own)}" for name, own in rows.items())
        raise UsageError(f"texts are paired by position, but {counts}")
    scored = (Scored(name, str(n), row) for name in rows for n, row in enumerate(rows[name]))
    return list(summarise(scored, "system", models, pipeline))


def read(
    *inputs: str | os.PathLike[str],
    input_format: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Iterator[Document]:
    """Stream the documents of files, folders and globs. One that cannot be read raises."""
    reading = Reading(input_format, text_column, id_column)
    for item in read_inputs((os.fspath(path) for path in inputs), reading):
        if isinstance(item, InputError):
            raise item
        yield item


def _as_series(texts: Any, library: str, label: str, scores: list[float | None]) -> Any:
    if library == "pandas":  # the index keeps each score with its row
        return type(texts)(scores, texts.index, dtype=float, name=label)
    return type(texts)(label, scores, dtype=float)


def _is_one(texts: object) -> bool:
    return isinstance(texts, str | bytes | Mapping | Grid | Document) or not isinstance(
        texts, Iterable
    )


def as_documents(texts: Any) -> Iterator[Document]:
    """One document for each text, record or grid. A missing value is an empty text."""
    if hasattr(texts, "columns") and not isinstance(texts, Grid):  # it would yield its headings
        raise TypeError("expected texts, not a table; pass the column that holds them")
    for number, item in enumerate([texts] if _is_one(texts) else texts):
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str):
            yield Document(str(number), item)
        elif isinstance(item, Mapping):
            yield read_record(item, str(number))
        elif isinstance(item, Grid):
            yield Document(str(number), grid=item)
        elif item is None or str(item) in ("nan", "<NA>"):
            yield Document(str(number))
        else:
            hint = "; read files with entitygrid.read" if isinstance(item, os.PathLike) else ""
            raise TypeError(f"expected a text, a record or a grid, not {type(item).__name__}{hint}")
