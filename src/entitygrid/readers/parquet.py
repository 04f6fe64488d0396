"""Parquet: a document for each row."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow
from pyarrow import parquet

from entitygrid.errors import InputError
from entitygrid.readers.encoding import read_bytes
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.records import records_as_documents

_ROWS_AT_ONCE = 256
_BUFFER_BYTES = 1 << 20  # without a buffer, pyarrow reads a whole row group at once


def open_table(stream: BinaryIO) -> Any:
    """The file, whose index is at its end."""
    seekable = isinstance(stream, io.BufferedReader) and stream.seekable()
    try:
        source = stream if seekable else io.BytesIO(read_bytes(stream))
        return parquet.ParquetFile(source, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    except pyarrow.ArrowException:
        raise InputError("the file is cut short, damaged or not Parquet") from None


def records(table: Any, groups: Sequence[int] | None = None) -> Iterator[tuple[int, Any]]:
    """The numbered rows of some row groups, or of all. A damaged group costs only itself."""
    first = 1
    for group in range(table.num_row_groups):
        if groups is None or group in groups:
            try:
                batches = table.iter_batches(_ROWS_AT_ONCE, [group], use_threads=False)
                yield from enumerate((row for b in batches for row in _rows(b)), first)
            except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
                yield first, InputError(f"row group {group} cannot be read: {error}".strip())
        first += table.metadata.row_group(group).num_rows


def _rows(batch: Any) -> Any:
    try:
        return batch.to_pylist()
    except OverflowError:  # a date that Python cannot hold, and that only --keep would want
        times = [field.name for field in batch.schema if pyarrow.types.is_temporal(field.type)]
        for name in times:
            place = batch.schema.get_field_index(name)
            batch = batch.set_column(place, name, batch[name].cast(pyarrow.string()))
        return batch.to_pylist()


def read(
    stream: BinaryIO, name: str, reading: Reading, groups: Sequence[int] | None = None
) -> Iterator[Item]:
    """Yield a document or an error for each row."""
    return records_as_documents(records(open_table(stream), groups), name, reading, one_shape=True)
