"""Write `score`'s rows in the format that was asked for."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import TextIO

from entitygrid.batch.writers import write_csv, write_jsonl
from entitygrid.errors import UsageError, missing_extra
from entitygrid.pipeline import Row
from entitygrid.views.table import printable, table_lines

FORMATS = ("table", "jsonl", "csv", "parquet", "excel")
_LIBRARIES = {"parquet": ("pyarrow", "fsspec"), "excel": ("xlsxwriter",)}


def check_writable(output_format: str, to_file: bool) -> None:
    """Refuse, before any work, a binary format that has no file to go in or no library."""
    if output_format in _LIBRARIES:
        if not to_file and sys.stdout.isatty():
            raise UsageError(f"{output_format.title()} is not text; write it to a file with -o")
        if not all(map(find_spec, _LIBRARIES[output_format])):
            raise missing_extra(f"writing {output_format.title()}", "formats")


def write_rows(
    rows: Iterable[Row], columns: Sequence[str], output_format: str, out: TextIO
) -> None:
    """Write the rows as they come."""
    if output_format == "jsonl":
        write_jsonl(rows, out)
    elif output_format == "csv":
        write_csv(rows, columns, out)
    elif output_format == "parquet":
        from entitygrid.batch.parquet import write_parquet

        write_parquet(rows, columns, out.buffer)
    elif output_format == "excel":
        from entitygrid.batch.excel import write_excel

        write_excel(rows, columns, out.buffer)
    else:
        out.writelines(line + "\n" for line in _table(rows, columns))


def _table(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    """A comparison's signatures are too long for a column, so they go under it."""
    if "note" in columns:
        yield from table_lines(
            columns, ([row[c] or "" if c == "note" else row[c] for c in columns] for row in rows)
        )
    else:
        summary, shown = list(rows), columns[:-1]
        yield from table_lines(shown, ([row[c] for c in shown] for row in summary))
        yield from ("", *dict.fromkeys(printable(row["signature"]) for row in summary))
