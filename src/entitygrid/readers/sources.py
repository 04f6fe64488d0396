"""Find the files that inputs name, and stream their documents."""

import glob
import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.readers.brown import read_brown
from entitygrid.readers.conllu import read_conllu
from entitygrid.readers.encoding import read_lines, read_whole
from entitygrid.readers.records import read_jsonl

STANDARD_INPUT = "-"
_GZIP_MAGIC = b"\x1f\x8b"

_LINE_READERS: dict[str, Callable[[Iterable[str], str], Iterator[Document | InputError]]] = {
    "jsonl": read_jsonl,
    "brown": read_brown,
    "conllu": read_conllu,
}
INPUT_FORMATS = ("text", *_LINE_READERS)
_FORMAT_OF_SUFFIX = {
    suffix: name
    for name, suffixes in {
        "jsonl": (".jsonl", ".ndjson"),
        "brown": (".grid", ".egrid", ".brown"),
        "conllu": (".conllu",),
    }.items()
    for suffix in suffixes
}
# Documents whose markup would be scored as prose, if they were taken for plain text.
_UNREADABLE_SUFFIXES = frozenset(
    """.csv .tsv .json .html .htm .xml .pdf .doc .docx .odt .rtf .epub .xls .xlsx .parquet
    .warc""".split()
)


def read_inputs(
    inputs: Iterable[str], input_format: str | None = None
) -> Iterator[Document | InputError]:
    """Yield the documents of files, folders, globs and `-`, or an error in place of each."""
    for source in find_sources(inputs, input_format):
        if isinstance(source, InputError):
            yield source
        else:
            yield from read_source(source, input_format)


def find_sources(
    inputs: Iterable[str], input_format: str | None = None
) -> Iterator[str | InputError]:
    """Expand folders and globs into files, in natural order: 2 comes before 10."""
    if input_format not in (None, *INPUT_FORMATS):
        raise UsageError(
            f"unknown input format {input_format!r}; choose from {', '.join(INPUT_FORMATS)}"
        )
    for given in inputs:
        if given == STANDARD_INPUT or os.path.lexists(given):
            paths = [given]
        else:
            paths = sorted(glob.glob(given, recursive=True), key=_natural_order)
            if "**" in given:  # the pattern has already looked inside the folders that it matches
                paths = [path for path in paths if not os.path.isdir(path)]
        if not paths:
            yield InputError(f"{given}: no such file or folder")
        for path in paths:
            if path != STANDARD_INPUT and os.path.isdir(path):
                found = list(_walk(path, everything=input_format is not None))
                yield from found or [InputError(f"{path}: the folder holds no documents")]
            else:
                yield path


def read_source(source: str, input_format: str | None = None) -> Iterator[Document | InputError]:
    """Yield the documents of one file, or of standard input."""
    try:
        with opened(source) as stream:
            input_format = input_format or _format_of(source)
            if input_format == "text":
                yield Document(source, read_whole(stream))
            else:
                yield from _LINE_READERS[input_format](read_lines(stream), source)
    except InputError as error:
        yield error


@contextmanager
def opened(source: str) -> Iterator[BinaryIO]:
    """Open a file, compressed or not. Any fault in reading it becomes an error that names it."""
    try:
        with sys.stdin.buffer if source == STANDARD_INPUT else open(source, "rb") as file:
            stream = BufferedReader(file)  # type: ignore[type-var]
            compressed = stream.peek().startswith(_GZIP_MAGIC)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if compressed else stream
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None
    except (EOFError, zlib.error):
        raise InputError(f"{source}: the compressed data is cut short or damaged") from None
    except (InputError, UnicodeError) as error:
        raise InputError(f"{source}: {error}") from None


def _suffix(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def _format_of(path: str) -> str:
    suffix = _suffix(path)
    if suffix in _UNREADABLE_SUFFIXES:
        raise InputError(
            f"{suffix} files cannot be read; convert it, or say what it holds with "
            f"--input-format {'|'.join(INPUT_FORMATS)}"
        )
    return _FORMAT_OF_SUFFIX.get(suffix, "text")


def _walk(folder: str, everything: bool) -> Iterator[str | InputError]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: _natural_order(entry.name))
    except OSError as error:
        yield InputError(f"{folder}: {error.strerror}")
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")):  # hidden files, and Word's lock files
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, everything)
        elif entry.is_file() and (everything or not _is_no_document(entry.name)):
            yield entry.path


def _is_no_document(name: str) -> bool:
    """Pictures and the like, and the feature files that lie beside Brown grids."""
    import mimetypes

    media = (mimetypes.guess_type(name)[0] or "").partition("/")[0]
    return media in ("image", "audio", "video", "font") or _suffix(name) == ".feats"


def _natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
