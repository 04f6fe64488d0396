"""The prose of a Word document, with its tracked changes accepted."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.text.font import Font

from entitygrid.errors import InputError
from entitygrid.readers.archives import checked_archive
from entitygrid.readers.blocks import heading, is_prose

_NOT_PROSE = ("toc", "caption", "code", "source code", "html preformatted", "bibliography")
_SET_ASIDE = tuple(map(qn, ("w:del", "w:moveFrom", "w:txbxContent")))


def extract_text(data: bytes) -> str:
    """The body's paragraphs, including those in tables that hold prose."""
    checked_archive(data)
    try:
        document = docx.Document(io.BytesIO(data))
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    except Exception:  # zipfile, zlib, lxml and python-docx each have their own
        raise InputError("the file is damaged, or not a Word document") from None
    return "\n\n".join(_blocks(document.element.body, styles))


def _blocks(body: Any, styles: dict[str, str]) -> Iterator[str]:
    texts = {paragraph: _text(paragraph) for paragraph in filter(_is_kept, body.iter(qn("w:p")))}
    cells = {
        cell: is_prose(" ".join(texts.get(paragraph, "") for paragraph in cell))
        for cell in body.iter(qn("w:tc"))
    }
    for paragraph, text in texts.items():
        style = styles.get(paragraph.style, "")
        if not text or style.startswith(_NOT_PROSE):
            continue
        if style.startswith(("heading", "title", "subtitle")):
            yield heading(text)
        elif cells.get(paragraph.getparent(), True):
            numbered = paragraph.pPr is not None and paragraph.pPr.numPr is not None
            yield "• " * (numbered or style.startswith(("list bullet", "list number"))) + text


def _text(paragraph: Any) -> str:
    """`Paragraph.text` would leave out tracked insertions and content controls."""
    for page_break in paragraph.iter(qn("w:br")):
        page_break.attrib.clear()  # or python-docx would join the words around it
    runs = filter(_is_kept, paragraph.iter(qn("w:r")))
    return "".join(run.text for run in runs if not Font(run).hidden).strip()


def _is_kept(element: Any) -> bool:
    return next(element.iterancestors(*_SET_ASIDE), None) is None
