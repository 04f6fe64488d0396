"""Leave out what stands around a piece of writing: the lines that sign it, and its references.

Neither is prose, and scored as sentences they would mark down whoever sets out their work properly.
"""

import re
from itertools import takewhile

from entitygrid.annotate.layout import REFERENCES_HEADING, Block

_LONGEST_BYLINE, _LONGEST_LINE = 8, 60
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SIGNS = re.compile(
    rf"""
    (?: \w+day,?\ )? (?: {_DAY}\ (?:of\ )?{_MONTH} | {_MONTH}\ {_DAY} ) ,?\ \d{{4}}
  | \d{{1,4}} ([./-]) \d\d? \1 \d{{2,4}}
  | (?: (?:student\ )?(?:name|id) | student | pupil | author | class | course | teacher | instructor
      | tutor | period | date | due | word\ count ) \ ?: .+
  | (?: mrs? | ms | miss | dr | prof | professor ) \.? (?:\ [\w'’-]+){{1,2}}
  | (?: class | year | grade | period | form | english ) \ \d{{1,3}}[a-z]?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BY = re.compile(r"[Bb]y(?: [A-Z][\w.'’-]*){2,3}")
_PROSE_IN_LOWER_CASE = 0.6  # of its words; a citation is mostly names, titles and numbers
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+[,.;]?(?!\S)")


def without_apparatus(text: str, blocks: list[Block]) -> list[Block]:
    """The blocks after any byline, less any list of references."""
    kept: list[Block] = []
    heading = None  # of the references that are being read
    for block in blocks[_byline_length(text, blocks) :]:
        if heading and _is_citation(text[block.body : block.end]):
            if kept[-1] is heading:
                kept.pop()
        else:
            opens = kept and REFERENCES_HEADING.fullmatch(text, block.body, block.end)
            heading = block if opens else None
            kept.append(block)
    return kept


def _byline_length(text: str, blocks: list[Block]) -> int:
    """How many opening blocks there are up to the last that gives a date, a class or the like."""

    def is_short_line(block: Block) -> bool:
        return block.heading and block.end - block.start <= _LONGEST_LINE

    lines = [text[b.body : b.end] for b in takewhile(is_short_line, blocks[:_LONGEST_BYLINE])]
    signs = [n for n, line in enumerate(lines, 1) if _SIGNS.fullmatch(line) or _BY.fullmatch(line)]
    # A lone date or name above a text may be its title.
    return signs[-1] if signs and len(lines) > 1 else 0


def _is_citation(block: str) -> bool:
    return len(_LOWER_CASE_WORD.findall(block)) < _PROSE_IN_LOWER_CASE * len(block.split())
