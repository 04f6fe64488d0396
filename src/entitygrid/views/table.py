"""Aligned text tables that can be printed while their rows still arrive."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

_ROWS_THAT_SET_WIDTHS = 200
_WIDEST_PADDING = 80
_NULL = "-"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Escape control characters, so that text cannot steer a terminal or break a line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_prose(text: str) -> str:
    """Escape control characters, but keep line breaks, tabs and every sort of space."""
    return _CONTROL.sub(
        lambda control: printable(control[0]), text.replace("\r\n", "\n").replace("\r", "\n")
    )


def table_lines(
    header: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 4
) -> Iterator[str]:
    """Yield the lines of a table. Numbers are set to the right."""
    rows = iter(rows)
    head = list(islice(rows, _ROWS_THAT_SET_WIDTHS))
    columns = list(zip(header, *head, strict=True))
    widths = [
        min(_WIDEST_PADDING, max(_width(_cell(value, decimals)) for value in column))
        for column in columns
    ]
    numeric = [not any(isinstance(value, str) for value in column[1:]) for column in columns]
    for row in chain([header], head, rows):
        cells = []
        for value, width, right in zip(row, widths, numeric, strict=True):
            cell = _cell(value, decimals)
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if right else cell + padding)
        yield "  ".join(cells).rstrip()


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return _NULL
    return f"{value:.{decimals}f}" if isinstance(value, float) else printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )
