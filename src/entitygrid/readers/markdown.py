"""The prose of a Markdown file."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from entitygrid.document import check_length
from entitygrid.errors import InputError
from entitygrid.readers.blocks import heading, is_prose
from entitygrid.readers.encoding import decode
from entitygrid.readers.html import prose_of

DEEPEST_NESTING = 100
# YAML or TOML, which opens with a key: a text may also open with a rule.
_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+) *\n(?=[#[]|[\w-]+ *[:=]).*?\n(?:\1|\.\.\.) *$", re.S | re.M
)
_CONTAINER_FENCE = re.compile(r"^:::.*", re.M)
_CODE_MARK = re.compile(r"[=_{};#]|//|\w\(")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST_NESTING + 1}).enable(
        ["table", "strikethrough"]
    )
    parser.use(footnote_plugin).use(admon_plugin).use(dollarmath_plugin)
    return parser.disable("math_inline")  # in prose, two dollar signs are two prices


def extract_text(data: bytes) -> str:
    """Headings, paragraphs and list items, without front matter, code, footnotes or data."""
    source = decode(data).replace("\0", " ").lstrip("\ufeff\r\n")
    check_length(len(source))
    source = _CONTAINER_FENCE.sub("", _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", source)))
    return "\n\n".join(filter(None, _blocks(_parser().parse(source))))


def _blocks(tokens: list[Token]) -> Iterator[str]:
    marker, opened = "", ""
    for token in tokens:
        if token.level >= DEEPEST_NESTING:  # the parser would drop the rest in silence
            raise InputError(f"the Markdown is nested deeper than the limit of {DEEPEST_NESTING}")
        if token.type == "footnote_block_open":
            return
        if token.type == "list_item_open":
            marker = f"{token.info}. " if token.info else "• "
        elif token.type == "html_block":
            yield prose_of(token.content)
        elif token.type == "code_block":  # perhaps only an indented paragraph
            if is_prose(token.content) and not _CODE_MARK.search(token.content.replace("; ", " ")):
                yield token.content.strip()
        elif token.type == "inline":
            text = _words(token).strip()
            if opened == "heading_open":
                yield heading(text)
            elif text and (opened == "paragraph_open" or is_prose(text)):
                yield marker + text
            marker = ""
        opened = token.type


def _words(inline: Token) -> str:
    pieces = []
    for part in inline.children or ():
        if part.type in ("text", "code_inline"):
            pieces.append(part.content)
        elif part.type == "softbreak":
            pieces.append(" ")
        elif part.type == "hardbreak" or part.content.lower().startswith("<br"):
            pieces.append("\n")
    return "".join(pieces)
