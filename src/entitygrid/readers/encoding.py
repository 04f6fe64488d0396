"""Bytes to text."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from entitygrid.document import MOST_CHARACTERS, check_length
from entitygrid.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"]
_SAMPLE_BYTES = 1 << 18
MOST_TEXT_BYTES = 4 * MOST_CHARACTERS
MOST_FILE_BYTES = 200_000_000
LONGEST_LINE = 6 * MOST_CHARACTERS  # JSON may spell a character with six


def read_whole(stream: BinaryIO) -> str:
    """Decode a stream that holds one document. Line endings are kept, so offsets are true."""
    data = stream.read(MOST_TEXT_BYTES + 1)
    check_length(-(-len(data) // 4))
    return decode(data)


def read_bytes(stream: BinaryIO) -> bytes:
    """All of a file whose format cannot be streamed."""
    data = stream.read(MOST_FILE_BYTES + 1)
    if len(data) > MOST_FILE_BYTES:
        raise InputError(f"the file is over this format's limit of {MOST_FILE_BYTES:,} bytes")
    return data


def decode(data: bytes) -> str:
    """Bytes as text."""
    try:
        return data.decode(_encoding(data))
    except UnicodeError:
        raise InputError("the text is cut short, or mixes encodings") from None


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Decode a stream of any length, in the encoding of its start.

    A later byte that does not fit becomes a lone surrogate, for `check_line` to find, so that it
    costs only its own record.
    """
    buffered = io.BufferedReader(_AsItComes(stream), _SAMPLE_BYTES)
    encoding = _encoding(_without_stray_bytes(buffered.peek()))
    text = io.TextIOWrapper(buffered, encoding, errors="surrogateescape")
    while line := text.readline(LONGEST_LINE + 1):
        yield line
        while len(line) > LONGEST_LINE and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE + 1)


def _without_stray_bytes(sample: bytes) -> bytes:
    """One corrupt record must not have all the others, in sound UTF-8, read as another encoding."""
    sound = sample.decode(errors="ignore")
    kept = sound.encode()
    return kept if len(kept) - len(sound) > len(sample) - len(kept) else sample


class _AsItComes(io.RawIOBase):
    """Fills a buffer as far as it can. A fault waits until what came before it has been read."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._fault: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        try:
            while not self._fault and (count := self._stream.readinto1(view[filled:])):
                filled += count
        except (EOFError, OSError) as fault:
            self._fault = fault
        if self._fault and not filled:
            raise self._fault
        return filled


def check_line(line: str) -> None:
    """Refuse a line from `read_lines` that was cut short or could not be decoded."""
    if len(line) > LONGEST_LINE:
        raise InputError(f"the line is over the limit of {LONGEST_LINE:,} characters")
    try:
        line.encode()
    except UnicodeEncodeError:
        raise InputError("not in the encoding that the file starts in; save it as UTF-8") from None


def _encoding(data: bytes) -> str:
    import chardet  # slow to import, and not needed by the Python interface

    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=max(1, len(data)))[
        "encoding"
    ]
    if encoding is None:
        raise InputError("not text in UTF-8, UTF-16, Windows or Mac encoding; is it a binary file?")
    return "utf-8" if encoding == "ascii" else encoding  # more than ASCII may follow a sample
