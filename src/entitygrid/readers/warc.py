"""Web archives: the main content of each page in a WARC file, or each text in a WET file."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from fastwarc.warc import ArchiveIterator, WarcRecordType

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.readers.encoding import MOST_TEXT_BYTES
from entitygrid.readers.html import crawled_text, web_text
from entitygrid.readers.items import Deferred, Item, Reading

_WITH_CONTENT = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion)
_PAGES, _PLAIN = ("text/html", "application/xhtml+xml", ""), "text/plain"
_BYTES_PER_CHARACTER = 8
_LONGEST_GAP = 100  # bytes of version line and line ends
_NEXT_RECORD = re.compile(rb"WARC/\d\.\d+\r?\nWARC-Type: ")
_SLACK = 4  # ClueWeb09 overstates a length by the line ends that follow the record


def read(stream: BinaryIO, name: str, _reading: Reading) -> Iterator[Item]:
    """Yield each page or text. Pictures, redirects, errors and the like are not documents."""
    # Without quirks, fastwarc silently drops ClueWeb09's records.
    records = ArchiveIterator(stream, parse_http=False, quirks_mode=True, stream_detect=False)
    number = expected_at = 0
    try:
        for number, record in enumerate(records, 1):
            place = f"{name}: record {number}"
            # Quirks mode also passes over damage in silence, which shows as a gap.
            if record.stream_pos > expected_at + _LONGEST_GAP:
                yield InputError(f"{name}: a damaged record lies before record {number}")
            header = sum(len(key) + len(value) + 4 for key, value in record.headers.items_bytes())
            expected_at = record.stream_pos + header + record.content_length
            try:
                if record.record_type in _WITH_CONTENT and (item := _item(record, place)):
                    yield item
            except (OSError, ValueError) as error:
                yield InputError(f"{place}: {error}")
    except (OSError, ValueError) as error:
        raise InputError(f"damaged after record {number}: {error}") from None
    if not number:
        raise InputError("the file holds no WARC records")


def _item(record: Any, place: str) -> Item | None:
    headers, stated = record.headers, record.content_length
    if not (headers.get("Content-Length") or "").strip().isdigit():
        raise InputError("the record has no Content-Length")
    if stated > MOST_TEXT_BYTES:
        raise InputError(f"over the limit of {MOST_TEXT_BYTES:,} bytes")
    # Once it is in memory, a fault in decoding it cannot stop the reading of the next record.
    payload = record.reader.read()
    if len(payload) < stated - _SLACK:
        raise InputError("the record is cut short")
    if _NEXT_RECORD.search(payload):
        raise InputError("the record is cut short, and has swallowed the next")
    record.set_bytes_content(payload)
    media, charset = headers.get("Content-Type") or "", None
    if media.startswith("application/http"):
        record.is_http = True
        record.parse_http(auto_decode="all", quirks_mode=True, strict_mode=False)
        media, charset = record.http_content_type or "", record.http_charset
        if (record.http_headers.status_code or 200) >= 300:
            return None
    media = media.partition(";")[0].strip().lower()
    if media not in (*_PAGES, _PLAIN):
        return None
    data = record.reader.read(MOST_TEXT_BYTES + 1)
    if len(data) > MOST_TEXT_BYTES:
        raise InputError(f"unpacked, over the limit of {MOST_TEXT_BYTES:,} bytes")
    fields = {"url": (headers.get("WARC-Target-URI") or "").strip("<>") or None}
    name = headers.get("WARC-TREC-ID") or (record.record_id or place).strip("<>")
    size = len(data) // (1 if media == _PLAIN else _BYTES_PER_CHARACTER)
    return Deferred(name, place, size, partial(_document, name, data, media, charset, fields))


def _document(
    name: str, data: bytes, media: str, charset: str | None, fields: dict[str, Any]
) -> Document:
    plain = media == _PLAIN
    text = web_text(data, charset) if plain else crawled_text(data, charset)
    return Document(name, text, fields=fields)
