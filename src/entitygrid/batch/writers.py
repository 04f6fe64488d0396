"""Rows as JSON Lines or CSV, and files that appear whole or not at all."""

import csv
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from entitygrid.compression import packing_named

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*\Z))")  # a signed number is safe


def write_jsonl(rows: Iterable[Mapping[str, Any]], out: TextIO) -> None:
    """Write a JSON object per row, at full precision."""
    for row in rows:
        line = json.dumps(row, ensure_ascii=False, default=str)
        # JSON leaves line separators and terminal controls above ASCII raw, unless told otherwise.
        out.write((line if line.isprintable() else json.dumps(row, default=str)) + "\n")


def write_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], out: TextIO) -> None:
    """Write a header and the rows, at full precision. A null is an empty cell."""
    writer = csv.writer(out)
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row[column]) for column in columns] for row in rows)


def as_text(value: object) -> str:
    """A kept field for a format whose cells hold only valid text."""
    text = json.dumps(value, default=str) if isinstance(value, list | dict) else str(value)
    return text.encode(errors="backslashreplace").decode()


def _csv_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and _FORMULA.match(value):
        return "'" + value  # or a spreadsheet would run it
    return value


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Open a file that takes the place of `path` once all of it is written."""
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with _open(path) as out:
            yield out
        return
    path = path.resolve()
    unfinished = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        with _open(unfinished) as out:
            if path.exists():
                shutil.copymode(path, unfinished)
            yield out
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _open(path: Path) -> TextIO:
    packing = packing_named(path.name)
    opener: Any = packing.open if packing else open
    file: TextIO = opener(path, "wt", encoding="utf-8", errors="backslashreplace", newline="")
    return file
