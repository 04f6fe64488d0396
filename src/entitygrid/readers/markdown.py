"""The prose of a Markdown file."""

from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from entitygrid.document import check_length
from entitygrid.readers.blocks import heading, is_prose
from entitygrid.readers.encoding import decode
from entitygrid.readers.html import prose_of


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser.use(front_matter_plugin).use(footnote_plugin)


def extract_text(data: bytes) -> str:
    """Headings, paragraphs and list items, without front matter, code, footnotes or data."""
    source = decode(data).lstrip("\ufeff\r\n")
    check_length(len(source))
    return "\n\n".join(filter(None, _blocks(_parser().parse(source))))


def _blocks(tokens: list[Token]) -> Iterator[str]:
    marker, opened = "", ""
    for token in tokens:
        if token.type == "footnote_block_open":
            return
        if token.type == "list_item_open":
            marker = f"{token.info}. " if token.info else "• "
        elif token.type == "html_block":
            yield prose_of(token.content)
        elif token.type == "code_block" and is_prose(token.content):  # an indented paragraph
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
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    return "".join(
        part.content if part.type in ("text", "code_inline") else breaks.get(part.type, "")
        for part in inline.children or ()
    )
