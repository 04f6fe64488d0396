"""Rows as an Excel workbook, which unlike CSV opens with its accents intact on any system."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import xlsxwriter

from entitygrid.batch.writers import as_text
from entitygrid.errors import EntitygridError

_ID_WIDTH, _WIDTH = 40, 14


def write_excel(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], out: BinaryIO) -> None:
    """Write a header and the rows. Text is stored as text, so none of it can run as a formula."""
    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Scores")
        bold, rounded = book.add_format({"bold": True}), book.add_format({"num_format": "0.000"})
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 0, _ID_WIDTH)
        sheet.set_column(1, len(columns), _WIDTH)
        for place, name in enumerate(columns):
            sheet.write_string(0, place, name, bold)
        for number, row in enumerate(rows, 1):
            for place, name in enumerate(columns):
                value, refused = row[name], 0
                if type(value) is float or (type(value) is int and abs(value) < 10**15):
                    style = rounded if type(value) is float else None
                    refused = sheet.write_number(number, place, value, style)
                elif value is not None:
                    refused = sheet.write_string(number, place, as_text(value))
                if refused:
                    raise EntitygridError(
                        f"row {number:,} is past Excel's limits of 1,048,576 rows and 32,767 "
                        "characters in a cell; write .csv or .parquet instead"
                    )
