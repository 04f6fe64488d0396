"""Cut plain text into blocks (paragraphs, headings, list items) that no sentence crosses."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_BULLET = r"[-*+•◦▪▫‣⁃●○■□·–—]"
# Later letters before a stop are more often initials in lower-cased text.
_ORDINAL = r"(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-h]|[ivx]{1,4}|[IVX]{2,4})"
_CAPITAL = r"[A-IVX]\.(?=\s+[A-Z](?!\.))"  # but not "E. coli" or "A. A. Milne"
LIST_MARKER = re.compile(
    rf"(?:>\s*){{0,4}}"
    rf"(?:{_BULLET}|\(?(?:{_ORDINAL}|[A-Za-z]) ?\)|{_ORDINAL}\.|{_CAPITAL}|#{{1,6}})\s+(?=\S)"
)
REFERENCES_HEADING = re.compile(
    r"[*_]*(?:\d+\.? )?"
    r"(?:works? (?:cited|consulted)|references?(?: list)?|bibliography|sources)[:*_ ]*",
    re.IGNORECASE,
)

_CONTROL = re.compile(r"[\0-\x08\x0c\x0e-\x1b\x7f](?:(?<=\x1b)\[[0-9;]*[A-Za-z])?")
_HAS_WORD = re.compile(r"[^\W_]")
_FINAL_STOP = re.compile(r"[.!?…][\"'”’»)\]*_ ]*(?:\[\d+\])*$")
_DANGLING = re.compile(
    r"(?:[,(–—-]|\s(?:the|an?|of|and|or|but|to|with|from|by|at|as|than|that|is|are|was|were))$"
)
_FRESH_START = re.compile(r"(?:The|This|These|There|It|We|Thanks?|Please) ")
_INITIAL = re.compile(r"\s(?:[^\W\d]|Mrs?|Ms|Dr|Prof)\.$")
_TAIL = 24  # the patterns above look at no more than the end of a line
_INNER_STOP = re.compile(r"[^\W\d]{3}[.!?] +\w")

_USUAL_WRAP = 60  # assumed when nothing shows the width that a text was wrapped to
_WIDEST_WRAP = 200
_FULL_LINE = 0.75  # lines set in a proportional font differ in length by about a quarter
_LONGEST_HEADING = 120


def blank_controls(text: str) -> str:
    """Turn control characters and a terminal's colour codes into as many spaces."""
    return _CONTROL.sub(lambda match: " " * len(match[0]), text)


class Block(NamedTuple):
    """A span of text; `body` is where its words start, after any list marker."""

    start: int
    body: int
    end: int
    heading: bool


class _Line(NamedTuple):
    start: int
    text: str


def split_blocks(text: str) -> Iterator[Block]:
    """Yield the blocks of a text, in order."""
    cased = not (text.islower() or text.isupper())
    for lines in _runs_of_lines(text):
        width = _wrap_width(lines, cased)
        first = lines[0]
        for line, following in pairwise(lines):
            if _ends_block(first, line, following, width, cased):
                yield _block(first, line)
                first = following
        yield _block(first, lines[-1])


def _runs_of_lines(text: str) -> Iterator[list[_Line]]:
    """Group lines between blank ones. A line with no word, such as a rule, counts as blank."""
    run: list[_Line] = []
    offset = 0
    for raw in text.splitlines(keepends=True):
        if _HAS_WORD.search(raw):
            stripped = raw.lstrip().lstrip("\ufeff")
            run.append(_Line(offset + len(raw) - len(stripped), stripped.rstrip()))
        elif run:
            yield run
            run = []
        offset += len(raw)
    if run:
        yield run


def _runs_on(line: _Line, following: _Line, cased: bool) -> bool:
    """Whether the words themselves show that a sentence crosses this line break."""
    tail = line.text[-_TAIL:]
    if _DANGLING.search(tail.lower() if tail.isupper() else tail) and not _FRESH_START.match(
        following.text
    ):
        return True
    if _FINAL_STOP.search(tail):
        return False
    if not cased:  # a line that ends one sentence and starts another is no heading
        return len(line.text) <= _WIDEST_WRAP and bool(_INNER_STOP.search(line.text))
    opening = following.text.split(maxsplit=1)[0]
    return opening[0].islower() and opening.islower()


def _wrap_width(lines: list[_Line], cased: bool) -> int:
    longest = max(len(line.text) for line in lines)
    wrapped = longest <= _WIDEST_WRAP and any(
        _runs_on(line, following, cased) and not LIST_MARKER.match(following.text)
        for line, following in pairwise(lines)
    )
    if not wrapped:
        return max(longest, _USUAL_WRAP)
    # An address too long to wrap says nothing about the width.
    return max((len(line.text) for line in lines if " " in line.text), default=longest)


def _ends_block(first: _Line, line: _Line, following: _Line, width: int, cased: bool) -> bool:
    if first.text.startswith("#") and LIST_MARKER.match(first.text):
        return True
    if REFERENCES_HEADING.fullmatch(following.text) and _FINAL_STOP.search(line.text[-_TAIL:]):
        return True
    next_word = following.text.split(maxsplit=1)[0]
    # A wrapping editor would have put the next word on this line, so someone chose the break.
    chosen = width > _WIDEST_WRAP or len(line.text) + len(next_word) < _FULL_LINE * width
    if LIST_MARKER.match(following.text):
        tail = line.text[-_TAIL:]
        return bool(
            chosen
            or LIST_MARKER.match(first.text)
            or line.text.endswith(":")
            or (_FINAL_STOP.search(tail) and not _INITIAL.search(tail))
        )
    return chosen and not _runs_on(line, following, cased)


def _block(first: _Line, last: _Line) -> Block:
    marker = LIST_MARKER.match(first.text)
    if marker:
        heading = first.text.startswith("#")
    else:
        heading = (
            first is last
            and len(first.text) <= _LONGEST_HEADING
            and not first.text.endswith((":", ",", ";"))
            and not _FINAL_STOP.search(first.text[-_TAIL:])
        )
    body = first.start + (marker.end() if marker else 0)
    return Block(first.start, body, last.start + len(last.text), heading)
