"""The prose of a PDF's text layer, without page headers, footers and numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from threading import Lock
from typing import Any, NamedTuple

import pypdfium2

from entitygrid.document import check_length
from entitygrid.errors import InputError
from entitygrid.vocabulary import load_vocabulary

_PDFIUM = Lock()  # it is not thread-safe
_MARGIN, _WIDE_MARGIN = 0.065, 0.13  # of a page's height
_PARAGRAPH_GAP, _OTHER_SIZE = 1.25, 0.12
_LINE = re.compile(r"\S[^\r\n\ufffe]*\ufffe?")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*)\ufffe\s*(\w*)")
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?(?:\d{1,4}|[ivx]{1,5})(?:\s*(?:of|/)\s*\d+)?\W*", re.I)
_STOP = re.compile(r"[.!?:][\"'”’)]*$")


class _Line(NamedTuple):
    text: str
    page: int
    baseline: float
    size: float
    from_edge: float  # the distance to the top or bottom of the page, over its height


def extract_text(data: bytes) -> str:
    """The pages' lines, with a blank line wherever the layout shows a new block."""
    with _PDFIUM:
        try:
            with pypdfium2.PdfDocument(data) as document:
                lines, n_pages = list(_lines(document)), len(document)
        except pypdfium2.PdfiumError as error:
            locked = "password" in str(error).lower() or "security" in str(error).lower()
            raise InputError(
                "the PDF is encrypted" if locked else "the PDF is cut short or damaged"
            ) from None
    steps = [round(a.baseline - b.baseline, 1) for a, b in pairwise(lines) if a.page == b.page]
    pitch = _usual_pitch([step for step in steps if step > 0])
    body = _without_furniture(lines, n_pages, pitch)
    if not body:
        raise InputError("the PDF has no text layer; if it is a scan, run OCR on it first")
    pieces = [body[0].text]
    for above, line in pairwise(body):
        pieces += ("\n\n" if _opens_block(above, line, pitch) else "\n", line.text)
    return _BROKEN_WORD.sub(_mended, "".join(pieces))


def _lines(document: Any) -> Iterator[_Line]:
    length = 0
    for number, page in enumerate(document):
        characters, (_, bottom, _, top) = page.get_textpage(), page.get_bbox()
        text, index, done = characters.get_text_range(), 0, 0
        check_length(length := length + len(text))
        for line in _LINE.finditer(text):
            index += len(text[done : line.start()].encode("utf-16-le")) // 2
            done = line.start()
            first = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(characters, index)
            _, low, _, high = characters.get_charbox(max(0, first), loose=True)
            from_edge = min(top - low, high - bottom) / max(1, top - bottom)
            yield _Line(line[0].rstrip(), number, low, high - low, from_edge)
        page.close()


def _usual_pitch(steps: Sequence[float]) -> float:
    """The step between the lines of a paragraph: the lower quartile, as many steps are gaps."""
    return sorted(steps)[len(steps) // 4] if steps else 1.0


def _opens_block(above: _Line, line: _Line, pitch: float) -> bool:
    resized = abs(line.size - above.size) > _OTHER_SIZE * max(line.size, above.size)
    spaced = line.page == above.page and above.baseline - line.baseline > _PARAGRAPH_GAP * pitch
    return (resized or spaced) and not (line.text[0].islower() and not _STOP.search(above.text))


def _without_furniture(lines: list[_Line], n_pages: int, pitch: float) -> list[_Line]:
    def pattern(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline / 4)

    # The body may run close to the edge, but a header stands apart from it.
    heights: dict[int, list[float]] = {}
    for line in lines:
        heights.setdefault(line.page, []).append(line.baseline)
    outer = {
        line
        for line in lines
        if line.from_edge < _WIDE_MARGIN
        and not any(
            1 < abs(y - line.baseline) <= _PARAGRAPH_GAP * pitch for y in heights[line.page]
        )
    }
    repeats = Counter(map(pattern, outer))
    furniture = {
        line
        for line in outer
        if _PAGE_NUMBER.fullmatch(line.text)
        or repeats[pattern(line)] >= max(2, n_pages // 3)
        or (line.from_edge < _MARGIN and not _STOP.search(line.text))
    }
    return [line for line in lines if line not in furniture]


def _mended(broken: re.Match[str]) -> str:
    """A hyphen at the end of a line stays only between two words that do not make one."""
    first, second, known = broken[1], broken[2], load_vocabulary()
    compound = first.lower() in known and second.lower() in known
    return first + "-" * (compound and (first + second).lower() not in known) + second
