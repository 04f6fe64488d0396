"""A document's grid in the forms that people and other tools read."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from entitygrid.document import Annotation, Document, Mention, Role
from entitygrid.errors import UsageError
from entitygrid.grid import Grid
from entitygrid.pipeline import Pipeline
from entitygrid.views.table import printable, table_lines

CELL_COLUMNS = ("id", "sentence", "entity", "role")
_NOTEBOOK_ENTITIES, _NOTEBOOK_SENTENCES = 200, 100
_SHADES = {"S": 0.45, "O": 0.28, "X": 0.12}


@dataclass(frozen=True, eq=False, repr=False)
class DocumentGrid(Grid):
    """A grid with the document that it came from. It prints as a table, a row per entity."""

    id: str = ""
    annotation: Annotation | None = None
    note: str | None = None  # why the text was not annotated

    @property
    def sentences(self) -> list[str] | None:
        """The text of each sentence, unless the grid came without a text that matches it."""
        if self.annotation is None or len(self.annotation.sentences) != self.n_sentences:
            return None
        return self.annotation.sentence_texts

    @property
    def mentions(self) -> list[Mention]:
        """Every noun and pronoun, with its offsets in the text."""
        return self.annotation.mentions if self.annotation else []

    def to_record(self) -> dict[str, Any]:
        """The grid as a JSON Lines record, which scores as the document does."""
        return {"id": self.id, "sentences": self.sentences} | super().to_record()

    def to_cells(self) -> Iterator[dict[str, Any]]:
        """A row of `CELL_COLUMNS` for each filled cell; sentences count from 1."""
        cells = zip(self.sentence.tolist(), self.entity.tolist(), self.role.tolist(), strict=True)
        for sentence, entity, role in cells:
            values = (self.id, sentence + 1, self.entities[entity], Role(role).name)
            yield dict(zip(CELL_COLUMNS, values, strict=True))

    def to_brown(self) -> str:
        """The grid in the Brown toolkit's format."""
        names = [printable("_".join(name.upper().split())) or "_" for name in self.entities]
        rows = zip(names, self.columns, strict=True)
        return "".join(f"{name:>20} {' '.join(column)}\n" for name, column in rows)

    def to_pandas(self) -> Any:
        """A DataFrame of `SOX-`, with a row per sentence and a column per entity."""
        try:
            import pandas as pd
        except ImportError:
            raise UsageError("to_pandas needs pandas: pip install pandas") from None
        cells = np.array([list(column) for column in self.columns]).reshape(
            len(self.entities), self.n_sentences
        )
        sentences = pd.RangeIndex(self.n_sentences, name="sentence")
        return pd.DataFrame(cells.T, sentences, pd.Index(self.entities, name="entity"))

    def _rows_by_first_mention(self) -> list[tuple[str, str]]:
        rows = zip(self.entities, self.columns, strict=True)
        return sorted(rows, key=lambda row: -len(row[1].lstrip("-")))

    def __repr__(self) -> str:
        if self.note:
            return f"no grid: {self.note}"
        if not self.entities:
            return f"no entities in {self.n_sentences} sentence{'s' * (self.n_sentences != 1)}"
        width = len(str(self.n_sentences))
        numbers = " ".join(str(number).ljust(width) for number in range(1, self.n_sentences + 1))
        longest = max(map(len, self.entities))
        rows = [
            (name.ljust(longest), (" " * width).join(column))
            for name, column in self._rows_by_first_mention()
        ]
        return "\n".join(table_lines(("entity", numbers), rows))

    def _repr_html_(self) -> str:
        shown = self._rows_by_first_mention()[:_NOTEBOOK_ENTITIES]
        texts = (self.sentences or [""] * self.n_sentences)[:_NOTEBOOK_SENTENCES]
        header = "".join(
            f'<th scope="col" title="{html.escape(text)}">{number}</th>'
            for number, text in enumerate(texts, 1)
        )
        body = "".join(_html_row(name, column[: len(texts)]) for name, column in shown)
        caption = (
            f"{len(shown)} of {len(self.entities)} entities, "
            f"{len(texts)} of {self.n_sentences} sentences"
        )
        return f"<table><caption>{caption}</caption><tr><td></td>{header}</tr>{body}</table>"


def document_grids(pipeline: Pipeline, documents: Sequence[Document]) -> list[DocumentGrid]:
    """The grid of each document in a batch."""
    analyses = pipeline.analyse(documents, ["words"])
    return [
        DocumentGrid(
            **{part.name: getattr(analysis.grid, part.name) for part in fields(Grid)},
            id=document.id,
            annotation=analysis.annotation,
            note=analysis.refusal if analysis.given_grid is None else None,
        )
        for document, analysis in zip(documents, analyses, strict=True)
    ]


def _html_row(name: str, column: str) -> str:
    return f'<tr><th scope="row">{html.escape(name)}</th>{"".join(map(_html_cell, column))}</tr>'


def _html_cell(role: str) -> str:
    if role == "-":
        return "<td></td>"
    return f'<td style="text-align:center;background:rgba(60,130,220,{_SHADES[role]})">{role}</td>'
