"""Small tables that go with a corpus, such as judged pairs or another tool's scores."""

import csv
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from entitygrid.errors import InputError
from entitygrid.readers.encoding import read_lines
from entitygrid.readers.inputs import opened
from entitygrid.readers.records import parse_line

_DELIMITERS = ",\t;"


def read_rows(path: str, required: Sequence[str]) -> list[tuple[str, dict[str, Any]]]:
    """The rows of a JSON Lines, CSV or TSV file, with lower-case keys and the place of each."""
    with opened(path) as stream:
        lines = list(read_lines(stream))
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    rows = []
    for number, row in (
        _csv_rows(lines, required, path) if suffix in (".csv", ".tsv") else _json_rows(lines, path)
    ):
        plain = {str(key).strip().lower(): value for key, value in row.items()}
        if missing := [name for name in required if name not in plain]:
            raise InputError(f"{path}:{number}: the row has no {missing[0]!r}")
        rows.append((f"{path}:{number}", plain))
    return rows


def _json_rows(lines: list[str], path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, parse_line(line)
            except InputError as error:
                raise InputError(f"{path}:{number}: {error}") from None


def _csv_rows(
    lines: list[str], required: Sequence[str], path: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The header is the first line that names the required columns, whatever separates them."""
    for skipped, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            header = next(csv.reader([line], delimiter=delimiter), [])
            if {name.strip().lower() for name in header}.issuperset(required):
                reader = csv.reader(lines[skipped + 1 :], delimiter=delimiter)
                for cells in filter(lambda cells: "".join(cells).strip(), reader):
                    if "".join(cells[len(header) :]).strip():
                        raise InputError(
                            f"{path}:{skipped + 1 + reader.line_num}: more cells than columns"
                        )
                    yield (
                        skipped + 1 + reader.line_num,
                        dict(zip(header, map(str.strip, cells), strict=False)),
                    )
                return
    raise InputError(f"{path}: no line names the columns {' and '.join(required)}")


def read_number(value: object, what: str) -> float:
    """A cell as a number, or NaN if it is empty."""
    if value is None or str(value).strip().lower() in ("", "null", "none", "na"):
        return math.nan
    with suppress(ValueError):
        if not math.isinf(number := float(str(value))):
            return number
    raise InputError(f"{what} must be a number such as 3.5, not {value!r:.40}")
