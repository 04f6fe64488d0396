"""`entitygrid score --by`: which documents belong together, and what a reader should be told."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from entitygrid.cli.run import Run, complain
from entitygrid.evaluation.groups import Scored, summarise
from entitygrid.models.base import Model
from entitygrid.pipeline import Pipeline, Row
from entitygrid.readers.items import Item, with_fields

# What --by can name besides a field, and how each follows from a document's file.
_PLACES = {"file": str, "folder": lambda source: os.path.dirname(source) or "."}


def items_to_compare(run: Run, by: str) -> Iterator[Item]:
    """What the inputs hold, with a `file` or `folder` field if they are compared by that."""
    for source in run.sources:
        items = run.items([source])
        if by in _PLACES and isinstance(source, str):
            items = map(partial(with_fields, fields={by: _PLACES[by](source)}), items)
        yield from items


def compared(
    rows: Iterable[Row],
    by: str,
    group_column: str,
    models: Mapping[str, Model[Any]],
    pipeline: Pipeline,
) -> list[Row]:
    """A row for each model and value of `by`. Anything that weakens the test is said aloud."""

    def scored(row: Row) -> Scored:
        value, group = None if row[by] is None else str(row[by]), row[group_column]
        if group is None:  # what is left of a default id is a file's name, or a line's number
            group = row["id"].removeprefix(value if by in _PLACES else "")
        return Scored(value, str(group), row)

    summary = list(summarise(map(scored, rows), by, models, pipeline))
    firsts: dict[str, Row] = {}
    cautions = []
    for row in summary:
        first = firsts.setdefault(row["measure"], row)
        if row["p_value"] is not None and row["paired_on"] is None:
            cautions.append(
                "a test is unpaired, since too few documents share a group or id with the first "
                f"{by}'s; if a field says which belong together, name it with --group-column"
            )
        if row["undefined"] != first["undefined"]:
            cautions.append(
                "the means leave out unequal numbers of undefined scores, so they may cover "
                "different texts; a paired difference covers the same ones"
            )
    for caution in dict.fromkeys(cautions):
        complain(caution)
    return summary
