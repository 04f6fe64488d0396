"""Cut a corpus into shards that workers can read for themselves.

The cuts depend on the inputs alone, never on the workers, so that a job can resume anywhere.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, TypeAlias

from entitygrid.compression import decompressed, packing_named, packing_of
from entitygrid.errors import InputError
from entitygrid.pipeline import in_batches
from entitygrid.readers.inputs import format_of, read_sources, read_stream, reader_module
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.sources import faults_named, open_raw

SHARD_BYTES = 2_000_000  # a few seconds of work
_FILES_PER_SHARD = 500
_ENOUGH_FILES = 8  # with fewer large ones that cannot be cut, the driver feeds them in chunks
_DOCUMENTS_PER_CHUNK = 10_000
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# The line that a shard may end after.
_LAST_LINE = {"jsonl": re.compile(rb"\n"), "trec": re.compile(rb"(?i)</DOC>\s*\n")}


@dataclass(frozen=True)
class Files:
    """Whole files."""

    sources: Sequence[str]

    def read(self, reading: Reading) -> Iterator[Item]:
        """What the files hold."""
        return read_sources(self.sources, reading)


@dataclass(frozen=True)
class Stretch:
    """Whole records of one file: bytes from `start`, where line `first_line` begins, to `stop`."""

    source: str
    input_format: str
    start: int
    stop: int
    first_line: int

    def read(self, reading: Reading) -> Iterator[Item]:
        """The stretch's records."""
        own = Reading(self.input_format, reading.text_column, reading.id_column)
        with faults_named(self.source), open_raw(self.source) as file:
            file.seek(self.start)
            data = io.BytesIO(file.read(self.stop - self.start))
            yield from read_stream(data, self.source, own, self.first_line)


@dataclass(frozen=True)
class RowGroups:
    """Some of a Parquet file."""

    source: str
    groups: range

    def read(self, reading: Reading) -> Iterator[Item]:
        """The groups' rows."""
        with faults_named(self.source), open_raw(self.source) as file:
            stream = decompressed(file)
            yield from reader_module("parquet").read(stream, self.source, reading, self.groups)


@dataclass(frozen=True)
class Chunk:
    """Items that the driver has read."""

    items: Sequence[Item]

    def read(self, _reading: Reading) -> Iterator[Item]:
        """The items."""
        return iter(self.items)


Shard: TypeAlias = Files | Stretch | RowGroups | Chunk


def plan_shards(sizes: Mapping[str, int], reading: Reading) -> Iterator[Shard]:
    """The shards of files of these sizes, in order."""
    few = sum(size > SHARD_BYTES for size in sizes.values()) < _ENOUGH_FILES
    group, total = list[str](), 0
    for source, size in sizes.items():
        # Packed text is several times its size.
        large = size * (4 if packing_named(source) else 1) > SHARD_BYTES
        if group and (large or total > SHARD_BYTES or len(group) == _FILES_PER_SHARD):
            yield Files(group)
            group, total = [], 0
        if large:
            yield from _cut(source, reading, feed=few)
        else:
            group.append(source)
            total += size
    if group:
        yield Files(group)


def _cut(source: str, reading: Reading, feed: bool) -> Iterator[Shard]:
    with faults_named(source), open_raw(source) as file:
        start = file.read(64)
        file.seek(0)
        try:
            packed = packing_of(start) or start.startswith(_UTF16_MARKS) or b"\0" in start[:4]
            input_format = None if packed else format_of(source, start, reading)
            shards = _row_groups(source, file) if input_format == "parquet" else []
        except InputError:  # whoever reads the file will report it
            input_format, shards = None, []
        if input_format in _LAST_LINE:
            yield from _stretches(source, file, input_format)
            return
    if len(shards) > 1:
        yield from shards
    elif feed:
        items = read_sources([source], reading)
        yield from map(Chunk, in_batches(items, SHARD_BYTES, _DOCUMENTS_PER_CHUNK))
    else:
        yield Files([source])


def _stretches(source: str, file: BinaryIO, input_format: str) -> Iterator[Stretch]:
    """Scanning is a thousand times faster than scoring, and gives true line numbers."""
    start, line = 0, 1
    while block := file.read(SHARD_BYTES):
        lines = block.count(b"\n")
        for rest in iter(partial(file.readline, SHARD_BYTES), b""):
            lines += rest.endswith(b"\n")
            if _LAST_LINE[input_format].search(rest):
                break
        yield Stretch(source, input_format, start, start := file.tell(), line)
        line += lines


def _row_groups(source: str, file: BinaryIO) -> list[Shard]:
    index = reader_module("parquet").open_table(file).metadata
    shards, first, total = list[Shard](), 0, 0
    for group in range(index.num_row_groups):
        total += index.row_group(group).total_byte_size
        if total >= SHARD_BYTES or group + 1 == index.num_row_groups:
            shards.append(RowGroups(source, range(first, group + 1)))
            first, total = group + 1, 0
    return shards
