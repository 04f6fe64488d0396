"""Leave out what stands around a piece of writing: the lines that sign it, and its references.

Neither is prose, and scored as sentences they would mark down whoever sets out their work properly.
"""

import re
from itertools import takewhile

from entitygrid.annotate.layout import REFERENCES_HEADING, Block

_LONGEST_BYLINE, _LONGEST_LINE = 8, 60
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SURE_SIGN = re.compile(
    rf"""(?i:
        (?: \w+day,?\ )? (?: {_DAY}\ (?:of\ )?{_MONTH} | {_MONTH}\ {_DAY} ) ,?\ \d{{4}}
      | \d\d? / \d\d? / \d{{2,4}} | \d\d? [.-] \d\d? [.-] \d{{4}} | \d{{4}} - \d\d - \d\d
      | (?: (?:student\ )?(?:name|id) | author | class | course | date | word\ count )
        \ ?: (?:\ *+\S++){{1,5}}
      | class \ \d\d?[a-z]
    ) | [Bb]y (?:\ [A-Z][\w.'’-]*){{2,3}}""",
    re.VERBOSE,
)
# Alone, each of these could be a title or a line of dialogue.
_LIKELY_SIGN = re.compile(
    r"""(?: Mrs? | Ms | Miss | Dr | Prof | Professor ) \.? (?:\ [A-Z][\w'’-]+){1,2}
      | (?: Class | Year | Grade | Period | Form | English ) \ \d{1,3}[A-Za-z]?
      | (?: Student | Pupil | Teacher | Instructor | Tutor | Period ) :
        (?:\ [A-Z\d][\w.'’-]*){1,3}""",
    re.VERBOSE,
)
# "Adler, Ruth." or "Berg, T. (2020)."
_AUTHOR_OR_DATE = re.compile(r"^[A-Z][\w'’-]+, [A-Z]\w*\.|\((?:\d{4}[^()]{0,20}|n\.d\.)\)\.")
_IMPRINT = re.compile(
    r"(?<!\d)[,.;] \d{4}[.,;]|\b(?:pp|vol)\. ?\d|ISBN|doi:|\.(?:com|org|edu|gov)\b|://"
)
_PROSE_IN_LOWER_CASE = 0.6  # of its words; a citation is mostly names, titles and numbers


def without_apparatus(text: str, blocks: list[Block]) -> list[Block]:
    """The blocks after any byline, less the citations under any heading of references."""
    kept: list[Block] = []
    heading = None  # of the references that are being read
    for block in blocks[_byline_length(text, blocks) :]:
        if heading and _is_citation(text[block.body : block.end]):
            if kept[-1] is heading:
                kept.pop()
            continue
        if kept and REFERENCES_HEADING.fullmatch(text, block.body, block.end):
            heading = block
        elif block.heading:
            heading = None
        kept.append(block)
    return kept


def _byline_length(text: str, blocks: list[Block]) -> int:
    """How many opening blocks there are up to the last that gives a date, a class or the like."""

    def is_bare_line(block: Block) -> bool:
        return block.heading and block.start == block.body > block.end - _LONGEST_LINE

    lines = [text[b.start : b.end] for b in takewhile(is_bare_line, blocks[: _LONGEST_BYLINE + 1])]
    if not 1 < len(lines) <= _LONGEST_BYLINE:  # a lone date may be a title, and many lines a poem
        return 0
    sure, likely = (
        [number for number, line in enumerate(lines, 1) if sign.fullmatch(line)]
        for sign in (_SURE_SIGN, _LIKELY_SIGN)
    )
    return max(sure + likely) if sure or len(likely) > 1 else 0


def _is_citation(block: str) -> bool:
    words = block.split()
    mostly_names = sum(word[0].islower() for word in words) < _PROSE_IN_LOWER_CASE * len(words)
    return bool(_AUTHOR_OR_DATE.search(block) or (mostly_names and _IMPRINT.search(block)))
