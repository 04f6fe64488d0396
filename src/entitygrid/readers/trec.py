"""TREC collections: SGML newswire and trecweb pages, each between <DOC> and </DOC>."""

import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from resiliparse.parse.encoding import bytes_to_str

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.readers.encoding import MOST_TEXT_BYTES
from entitygrid.readers.html import crawled_text
from entitygrid.readers.items import Deferred, Item

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<DOC[\s>]", re.IGNORECASE)
_AFTER_END = re.compile(rb"(?<=</DOC>)", re.IGNORECASE)
_ID = re.compile(rb"<DOCNO>([^<]*)</DOCNO>|<DOC id=\"([^\"]*)\"[^<>]*>", re.IGNORECASE)
_TITLES = ("HEADLINE", "HEAD", "HL", "TITLE", "TI", "TTL")
_BODIES = ("LP", "LEADPARA", "TEXT")
_TAG = re.compile(r"<(/?)(\w+)[^<>]*>|<!--[^<>]*-->")
_INDENT = re.compile(r"\n(?= {3}\S)")  # how the wires mark a paragraph
_BYTES_PER_CHARACTER = 4


def read_trec(stream: BinaryIO, name: str, first_line: int = 1) -> Iterator[Item]:
    """Yield a document or an error for each <DOC>."""
    lines: list[bytes] = []
    start = size = 0
    for number, line in _pieces(stream, first_line):
        if _START.match(line):
            if start:
                yield InputError(f"{name}:{start}: the document has no </DOC>")
            lines, start, size = [], number, 0
        if start and (size := size + len(line)) <= MOST_TEXT_BYTES:
            lines.append(line)
        if line[-6:].upper() == b"</DOC>":
            if not start:
                yield InputError(f"{name}:{number}: the document has no <DOC>")
                continue
            place, start = f"{name}:{start}", 0
            if size > MOST_TEXT_BYTES:
                yield InputError(f"{place}: over the limit of {MOST_TEXT_BYTES:,} bytes")
            else:
                yield _item(b"".join(lines)[:-6], place)
    if start:
        yield InputError(f"{name}:{start}: the document has no </DOC>")
    elif not lines and first_line == 1:
        yield InputError(f"{name}: no line starts with <DOC>")


def _pieces(stream: BinaryIO, first_line: int) -> Iterator[tuple[int, bytes]]:
    """Numbered lines, cut again after each </DOC>."""
    for number, line in enumerate(iter(partial(stream.readline, MOST_TEXT_BYTES), b""), first_line):
        ends = b"DOC>" in line or b"doc>" in line
        yield from ((number, piece) for piece in (_AFTER_END.split(line) if ends else [line]))


def _item(record: bytes, place: str) -> Item:
    found = _ID.search(record)
    if not found or not (name := bytes_to_str(found[1] or found[2] or b"").strip()):
        return InputError(f"{place}: the document has no <DOCNO>")
    _, is_page, page = record.partition(b"</DOCHDR>")
    if is_page:
        size = len(page) // _BYTES_PER_CHARACTER
        return Deferred(name, place, size, partial(_web_page, name, page))
    return Deferred(name, place, len(record), partial(_newswire, name, record[found.end() :]))


def _web_page(name: str, page: bytes) -> Document:
    return Document(name, crawled_text(page))


def _newswire(name: str, record: bytes) -> Document:
    """The headline and the text fields; where there is no text field, all that has no field."""
    from html import unescape

    source, field, done = bytes_to_str(record) + "</DOC>", "", 0
    parts: dict[str, list[str]] = {"title": [], "body": [], "": [], "other": []}
    for tag in _TAG.finditer(source):
        kind = "title" if field in _TITLES else "body" if field in _BODIES else field and "other"
        label = (tag[2] or "").upper()
        parts[kind] += (source[done : tag.start()], "\n\n" if label in ("P", field) else " ")
        if tag[1] and label == field:
            field = ""
        elif not tag[1] and label != "P" and field not in _TITLES + _BODIES:
            field = label
        done = tag.end()
    title = " ".join(unescape("".join(parts["title"])).split())
    body = unescape("".join(parts["body"] or parts[""]))
    wrapped = body.count("\n") > 2 * len(_INDENT.findall(body))
    return Document(name, (_INDENT.sub("\n\n", body) if wrapped else body).strip(), title=title)
