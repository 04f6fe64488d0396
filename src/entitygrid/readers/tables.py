"""Tables: find the header, whatever lies above it or separates it, and name each row's cells."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import Any, TypeAlias

from entitygrid.errors import InputError
from entitygrid.fields import column_key, field_of
from entitygrid.readers.encoding import LONGEST_LINE, check_line, read_lines
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.json_files import json_records
from entitygrid.readers.records import NumberedRecord, records_as_documents
from entitygrid.readers.sources import opened, suffix_of

# A row's number, with its cells or its fault.
NumberedRow: TypeAlias = tuple[int, Sequence[Any] | InputError]

HEADER_ROWS = 50  # the header is looked for in this many
_DELIMITERS = ",\t;|"
_FURNITURE = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|mean):?|[(\[].*[)\]]|-|```", re.I)
_DECIMAL_COMMA = re.compile(r"-?\d+,(?:\d{1,2}|\d{4,})")  # "1,234" could be either


def read_csv(lines: Iterable[str], name: str, reading: Reading) -> Iterator[Item]:
    """Yield a document or an error for each row that is not empty."""
    return table_documents(csv_records(lines, columns_needed(reading)), name, reading)


def table_documents(
    records: Iterable[NumberedRecord], name: str, reading: Reading
) -> Iterator[Item]:
    """The rows as documents. One without a text stays, unless it holds totals or units."""

    def is_furniture(row: dict[str, Any]) -> bool:
        text, cells = field_of(row, reading.text_column or "text"), _filled([*row.values()])
        return not _filled([text]) and bool(cells and _FURNITURE.fullmatch(str(cells[0]).strip()))

    kept = (r for r in records if isinstance(r[1], InputError) or not is_furniture(r[1]))
    return records_as_documents(kept, name, reading)


def columns_needed(reading: Reading) -> list[str]:
    """The columns that a table of documents must have."""
    return [reading.text_column or "text", *filter(None, [reading.id_column])]


def csv_records(lines: Iterable[str], required: Sequence[str]) -> Iterator[NumberedRecord]:
    """The rows under the first line that names the required columns."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = iter(lines)
    head = list(islice(lines, HEADER_ROWS))
    readings = {d: [_cells(line, d) for line in head] for d in _DELIMITERS}
    found = [
        (len(rows[place]) == 1, place, -len(rows[place]), number, delimiter)
        for number, (delimiter, rows) in enumerate(readings.items())
        if (place := find_header(rows, required)) is not None
    ]
    if not found:
        raise no_header(list(chain.from_iterable(zip(*readings.values(), strict=True))), required)
    _, place, _, _, delimiter = min(found)
    header = readings[delimiter][place]
    body = _csv_rows(chain(head[place + 1 :], lines), delimiter, place + 1, len(header) > 1)
    if len(header) == 1:  # nothing needs separating, so people leave commas unquoted
        body = (
            (n, row if isinstance(row, InputError) else [delimiter.join(row)]) for n, row in body
        )
    return named_rows(header, body)


def find_header(rows: Sequence[Sequence[Any]], required: Sequence[str]) -> int | None:
    """The first row that names the required columns. A lone cell may be a title: it comes last."""
    wanted = set(map(column_key, required))
    places = [n for n, row in enumerate(rows) if wanted <= set(map(column_key, row))]
    return min(places, key=lambda n: len(_filled(rows[n])) == 1, default=None)


def no_header(rows: Sequence[Sequence[Any]], required: Sequence[str]) -> InputError:
    """The error for a table that lacks a column, with the columns that it seems to have."""
    filled = [cells for row in rows if (cells := _filled(row))]
    likeliest = next((cells for cells in filled if len(cells) > 1), filled[0] if filled else [])
    found = ", ".join(f"{str(cell).strip():.40}" for cell in likeliest[:20]) or "none"
    return InputError(
        f"no column is called {' and '.join(map(repr, required))}; the columns are: {found}"
        + ". Name the right one with --text-column" * (list(required) == ["text"])
    )


def named_rows(header: Sequence[Any], rows: Iterable[NumberedRow]) -> Iterator[NumberedRecord]:
    """Each row that is not empty, with its cells by name."""
    names = [str(cell).strip().lstrip("\ufeff") for cell in header]
    keys = [column_key(name) for name in names]
    if repeated := [key for key in ("text", "id") if keys.count(key) > 1]:
        raise InputError(f"more than one column is called {repeated[0]!r}")
    for number, cells in rows:
        if isinstance(cells, InputError):
            yield number, cells
        elif _filled(cells[len(names) :]):
            yield number, InputError("more cells than columns; a text with a comma needs quotes")
        elif _filled(cells) and list(map(column_key, cells[: len(keys)])) != keys:
            padded = chain(cells, [None] * len(names))
            yield number, {name: cell for name, cell in zip(names, padded, strict=False) if name}


def read_rows(path: str, required: Sequence[str]) -> list[tuple[str, dict[str, Any]]]:
    """The rows of a JSON Lines, CSV or TSV file, with plain keys and the place of each."""
    with opened(path) as stream:
        lines = read_lines(stream)
        tabular = suffix_of(path) in (".csv", ".tsv")
        records = list(csv_records(lines, required) if tabular else json_records(lines))
    rows = []
    for number, record in records:
        if isinstance(record, InputError):
            raise InputError(f"{path}:{number}: {record}")
        plain = {column_key(k): v.strip() if isinstance(v, str) else v for k, v in record.items()}
        if missing := [name for name in required if column_key(name) not in plain]:
            raise InputError(f"{path}:{number}: the row has no {missing[0]!r}")
        rows.append((f"{path}:{number}", plain))
    return rows


def read_number(value: object, what: str) -> float:
    """A cell as a number, or NaN if it is empty."""
    text = str(value).strip().lower().replace("−", "-")
    if text in ("", "null", "none", "na", "n/a"):
        return math.nan
    with suppress(ValueError):
        number = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
        if not math.isinf(number):
            return number
    raise InputError(f"{what} must be a number such as 3.5, not {value!r:.40}")


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell is not None and str(cell).strip()]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _csv_rows(
    lines: Iterator[str], delimiter: str, skipped: int, trim: bool
) -> Iterator[NumberedRow]:
    """The rows, numbered as a spreadsheet shows them: a cell may hold many lines."""
    taken, numbers = list[str](), count(skipped + 1)

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=trim, strict=True)
    for number in numbers:
        row = None
        taken.clear()
        try:
            row = next(reader, None)
            if row is None:
                return
            check_line("".join(taken))
            yield number, row
        except InputError as error:
            yield number, error
        except csv.Error as error:
            # A quotation may open a typed text, and a tab is never part of one.
            if delimiter == "\t" or (len(taken) == 1 and "expected after" in str(error)):
                for line, own in zip(taken, chain([number], numbers), strict=False):
                    yield own, line.rstrip("\r\n").split(delimiter)
            else:
                last = skipped + reader.line_num
                yield number, InputError(f"a quote is left open, which spoils lines up to {last}")
