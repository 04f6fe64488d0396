"""Score rows as Parquet."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow
from pyarrow import parquet

from entitygrid.batch.writers import as_text

_ROWS_PER_GROUP = 50_000


def write_parquet(
    rows: Iterable[Mapping[str, Any]],
    columns: Sequence[str],
    out: BinaryIO,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Write the columns of `score_columns`. Kept fields are text, so that all parts agree."""
    scores = columns[columns.index("n_sentences") + 1 : columns.index("note")]
    numeric = dict.fromkeys(scores, pyarrow.float64()) | {"n_sentences": pyarrow.int64()}
    schema = pyarrow.schema([(c, numeric.get(c, pyarrow.string())) for c in columns], metadata)
    rows = iter(rows)
    with parquet.ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            arrays = {
                c: [r[c] if c in numeric or r[c] is None else as_text(r[c]) for r in group]
                for c in columns
            }
            writer.write_table(pyarrow.table(arrays, schema))


def read_footer(file: BinaryIO) -> tuple[int, dict[bytes, bytes]] | None:
    """A file's number of rows and its metadata, or None if it is not whole."""
    try:
        footer = parquet.read_metadata(file)
    except pyarrow.ArrowInvalid:
        return None
    return footer.num_rows, footer.metadata or {}
