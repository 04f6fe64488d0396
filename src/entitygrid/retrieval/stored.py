"""Read back the scores that `score` wrote, for the documents of a run."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from entitygrid.errors import InputError, UsageError
from entitygrid.fields import column_key, field_of, has_field
from entitygrid.readers.encoding import read_lines
from entitygrid.readers.inputs import reader_module
from entitygrid.readers.json_files import json_records
from entitygrid.readers.records import NumberedRecord
from entitygrid.readers.sources import find_sources, opened, suffix_of
from entitygrid.readers.tables import csv_records, read_number


def read_stored(
    path: str, labels: Sequence[str], wanted: Collection[str]
) -> tuple[list[str], list[dict[str, Any]]]:
    """The models' columns, which are all that were stored unless named, and the wanted rows."""
    rows, columns = [], list(labels)
    for place, record in _records(path):
        columns = columns or _score_columns(list(record))
        if missing := [c for c in ("id", *columns) if not has_field(record, c)]:
            raise UsageError(f"{place}: no column {missing[0]!r}; it has {', '.join(record)}")
        name = str(field_of(record, "id")).strip()
        # CSV has a mark before an id that a spreadsheet would take for a formula.
        if (name := name if name in wanted else name.removeprefix("'")) in wanted:
            figures = {
                c: read_number(field_of(record, c), f"{place}: {c}")
                for c in (*columns, "n_sentences")
            }
            rows.append({"id": name} | figures)
    return columns, rows


def _score_columns(names: list[str]) -> list[str]:
    keys = list(map(column_key, names))
    if "score" in keys and "note" not in keys:  # another tool's file
        return ["score"]
    own = names[: keys.index("note")] if "note" in keys else names
    return [name for name in own if column_key(name) not in ("id", "nsentences")] or ["score"]


def _records(path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for source in find_sources([path]):
        if isinstance(source, InputError):
            raise source
        if source.endswith("_job.json"):
            continue
        for number, record in _records_of_file(source):
            if isinstance(record, InputError):
                raise InputError(f"{source}:{number}: {record}")
            yield f"{source}:{number}", record


def _records_of_file(source: str) -> Iterator[NumberedRecord]:
    with opened(source) as stream:
        if suffix_of(source) == ".parquet":
            parquet = reader_module("parquet")
            yield from parquet.records(parquet.open_table(stream))
        elif suffix_of(source) in (".csv", ".tsv"):
            yield from csv_records(read_lines(stream), ["id"])
        else:
            yield from json_records(read_lines(stream))
