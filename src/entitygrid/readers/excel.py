"""Spreadsheets: a document for each row of each sheet that has a text column."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from python_calamine import CalamineWorkbook, PasswordError

from entitygrid.errors import InputError
from entitygrid.readers.archives import OLD_OFFICE_MAGIC, checked_archive
from entitygrid.readers.encoding import read_bytes
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.tables import (
    HEADER_ROWS,
    columns_needed,
    find_header,
    named_rows,
    no_header,
    table_documents,
)

_FAR_COLUMN = re.compile(rb'<c r="[A-Z]{3}\d+"[^>/]*>')
_FAR_ROW = re.compile(rb'<c r="[A-Z]+\d{5,}"[^>/]*>')


def read(stream: BinaryIO, name: str, reading: Reading) -> Iterator[Item]:
    """Yield a document or an error for each row that is not empty."""
    data, required = read_bytes(stream), columns_needed(reading)
    try:
        if not data.startswith(OLD_OFFICE_MAGIC):
            _check_extent(checked_archive(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for title in book.sheet_names
        }
    except PasswordError:
        raise InputError("the workbook is encrypted") from None
    except InputError:
        raise
    except Exception:  # zipfile, zlib and calamine each have their own
        raise InputError("the workbook is encrypted, damaged or cut short") from None
    headers = {title: find_header(rows[:HEADER_ROWS], required) for title, rows in sheets.items()}
    usable = {title: place for title, place in headers.items() if place is not None}
    if not usable:
        raise no_header([row for rows in sheets.values() for row in rows[:HEADER_ROWS]], required)
    for title, place in usable.items():
        rows = ([_plain(cell) for cell in row] for row in sheets[title][place + 1 :])
        records = named_rows(sheets[title][place], enumerate(rows, place + 2))
        yield from table_documents(records, name + f":{title}" * (len(usable) > 1), reading)


def _plain(cell: object) -> object:
    """Every number is stored as a float, so the id 12 would come out as 12.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _check_extent(archive: zipfile.ZipFile) -> None:
    """The library holds a sheet's whole rectangle, so one far cell could take all memory."""
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            sheet = archive.read(member)
            if _FAR_COLUMN.search(sheet) and _FAR_ROW.search(sheet):
                raise InputError("a sheet is over the limit of 702 columns by 9,999 rows")
