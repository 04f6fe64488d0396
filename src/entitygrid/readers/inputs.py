"""Stream the documents of any input, with the reader that its name or first bytes call for."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import BinaryIO

from entitygrid.compression import decompressed
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError, missing_extra
from entitygrid.readers.brown import read_brown
from entitygrid.readers.conllu import read_conllu
from entitygrid.readers.encoding import read_bytes, read_lines, read_whole
from entitygrid.readers.items import Deferred, Item, Reading, resolve
from entitygrid.readers.json_files import read_json, read_jsonl
from entitygrid.readers.lines import read_texts
from entitygrid.readers.sources import faults_named, find_sources, open_raw, suffix_of

_SUFFIXES = {
    "text": (),
    "lines": (),
    "markdown": (".md", ".markdown", ".mdown"),
    "html": (".html", ".htm", ".xhtml"),
    "docx": (".docx",),
    "pdf": (".pdf",),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "excel": (".xlsx", ".xlsm", ".xls", ".ods"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "trec": (".trec", ".trecweb", ".sgml"),
    "warc": (".warc", ".wet"),
    "brown": (".grid", ".egrid", ".brown"),
    "conllu": (".conllu",),
}
INPUT_FORMATS = tuple(_SUFFIXES)
FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
# Collections often come with no suffix, or with `.txt`.
_SIGNATURES = {
    "trec": rb"(?i)(?:\xef\xbb\xbf)?\s*<DOC[ >]",
    "warc": rb"WARC/\d",
    "pdf": rb"%PDF-\d",
    "jsonl": rb'(?:\xef\xbb\xbf)?\{ ?"[^"\n]*" ?:',
}
# Documents whose markup would be scored as prose, if they were taken for plain text.
_ADVICE_FOR_UNREADABLE = {
    **dict.fromkeys(
        (".doc", ".odt", ".rtf", ".epub", ".pages", ".pptx"), "save it as .docx, .pdf or text"
    ),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar"), "unpack it, and give the folder"),
    ".gdoc": "it is only a link, so download the document as .docx",
    ".xml": "if it holds TREC documents or HTML, say so with --input-format",
}
# Each has a module of its name with `extract_text(data)`, and its bytes for a character of text.
_ONE_DOCUMENT = {"markdown": 1, "html": 4, "docx": 2, "pdf": 4}


def read_inputs(inputs: Iterable[str], reading: Reading) -> Iterator[Document | InputError]:
    """Yield the documents of files, folders, globs and `-`, or an error in place of each."""
    return map(resolve, read_sources(sources_of(inputs, reading), reading))


def sources_of(inputs: Iterable[str], reading: Reading) -> Iterator[str | InputError]:
    """The files that the inputs name."""
    if reading.input_format not in (None, *INPUT_FORMATS):
        raise UsageError(
            f"unknown input format {reading.input_format!r}; choose from {', '.join(INPUT_FORMATS)}"
        )
    return find_sources(inputs, everything=reading.input_format is not None)


def read_sources(sources: Iterable[str | InputError], reading: Reading) -> Iterator[Item]:
    """Yield what each file holds."""
    for source in sources:
        if isinstance(source, InputError):
            yield source
            continue
        try:
            with faults_named(source), open_raw(source) as file:
                yield from read_stream(file, source, reading)
        except InputError as error:
            yield error


def format_of(name: str, start: bytes, reading: Reading) -> str:
    """The format that was named, or else the one that the suffix or the first bytes show."""
    suffix = suffix_of(name)
    if known := reading.input_format or FORMAT_OF_SUFFIX.get(suffix):
        return known
    shown = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), None)
    if suffix in _ADVICE_FOR_UNREADABLE and shown in (None, "jsonl"):
        raise InputError(f"{suffix} files cannot be read; {_ADVICE_FOR_UNREADABLE[suffix]}")
    return shown or "text"


def read_stream(file: BinaryIO, name: str, reading: Reading, first_line: int = 1) -> Iterator[Item]:
    """Yield what an open file holds. A fault that ends the whole file is raised."""
    stream = decompressed(file)
    input_format = format_of(name, stream.peek(64), reading)  # type: ignore[attr-defined]
    if input_format == "text":
        yield Document(name, read_whole(stream))
    elif input_format in _ONE_DOCUMENT:
        data = read_bytes(stream)
        size = len(data) // _ONE_DOCUMENT[input_format]
        yield Deferred(name, name, size, partial(_extracted, input_format, data, name))
    elif input_format == "jsonl":
        yield from read_jsonl(read_lines(stream), name, reading, first_line)
    elif input_format == "lines":
        yield from read_texts(read_lines(stream), name)
    elif input_format == "json":
        yield from read_json(stream, name, reading)
    elif input_format == "brown":
        yield from read_brown(read_lines(stream), name)
    elif input_format == "conllu":
        yield from read_conllu(read_lines(stream), name)
    elif input_format == "trec":
        yield from reader_module("trec").read_trec(stream, name, first_line)
    elif input_format in ("csv", "tsv"):
        yield from reader_module("tables").read_csv(read_lines(stream), name, reading)
    else:
        yield from reader_module(input_format).read(stream, name, reading)


def reader_module(name: str) -> ModuleType:
    """A reader's module, imported only when a file needs it."""
    try:
        return import_module(f"entitygrid.readers.{name}")
    except ModuleNotFoundError:
        raise InputError(str(missing_extra(f"reading {name}", "formats"))) from None


def _extracted(input_format: str, data: bytes, name: str) -> Document:
    return Document(name, reader_module(input_format).extract_text(data))
