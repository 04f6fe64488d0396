"""The prose of an HTML page."""

import re

import numpy as np
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5

from entitygrid.errors import InputError
from entitygrid.readers.blocks import heading, is_prose
from entitygrid.readers.encoding import decode

DEEPEST_NESTING = 2000  # the parser's time grows with its square
_NOT_PROSE = ["pre", "button", "select", "figure", "svg", "math", "sup:has(a)", "h1>a.headerlink"]
_FURNITURE = [
    *("nav", "footer", "aside", "dialog", "body>header"),
    *(f"[role={role}]" for role in ("navigation", "banner", "contentinfo", "complementary")),
    *(
        f"{kind}{mark}{name}"
        for kind in ("div", "ul")
        for mark in ".#"
        for name in ("nav", "navbar", "navigation", "menu", "sidebar", "footer", "breadcrumbs")
    ),
]
# The extractor gives lines, and these private characters carry the structure through it.
_BREAK, _HEADING, _CELL = "\ue000", "\ue001", "\ue002"
_MARKED = re.compile(r"<(?:(br)|(h[1-6])|t[dh])(?:[\s/][^<>]{0,2000})?>", re.IGNORECASE)
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|a|br|hr|wbr|img|input|meta|link|area|col|param|source"
    r"|path|use|circle|rect|line|polygon|stop)[\s/>])[a-z]",
    re.IGNORECASE,
)
_OWN_REPORT = b'</style><body class="eg-page">'
_BLANK_LINES = re.compile(rf"(?:{_BREAK}\s*){{2,}}")


def extract_text(data: bytes) -> str:
    """A saved page's prose: all of it but code, tables of data and the site's furniture."""
    if _OWN_REPORT in data:
        raise InputError("this is a report that explain wrote; keep it apart from the texts")
    return prose_of(decode(data))


def crawled_text(data: bytes, charset: str | None = None) -> str:
    """A crawled page's main content."""
    page = web_text(data, charset)
    return prose_of(page, main_content=True) or prose_of(page)


def web_text(data: bytes, charset: str | None) -> str:
    """Decode by the server's label, if it means anything; else as UTF-8, or as the page says."""
    named = map_encoding_to_html5(charset or "", fallback_utf8=False)
    guess = named or detect_encoding(data, from_html_meta=True)
    try:
        return bytes_to_str(data, named or "utf-8", fallback_encodings=("utf-8", guess or "cp1252"))
    except LookupError:  # an encoding that browsers know and Python does not
        return bytes_to_str(data)


def prose_of(page: str, main_content: bool = False) -> str:
    """The page's blocks, with a blank line between them."""
    _check_nesting(page)
    lines = extract_plain_text(
        _MARKED.sub(_mark, page),
        main_content=main_content,
        alt_texts=False,
        skip_elements=_NOT_PROSE + _FURNITURE,
    )
    blocks = []
    for line in _BLANK_LINES.sub("\n", lines).split("\n"):
        outside, *cells = line.replace(_BREAK, "\n").split(_CELL)
        for block in (outside, *filter(is_prose, cells)):
            plain = block.replace(_HEADING, "").strip()
            blocks.append(heading(plain) if _HEADING in block else plain)
    return "\n\n".join(block for block in blocks if block.strip("•"))


def _mark(tag: re.Match[str]) -> str:
    return _BREAK if tag[1] else tag[0] + (_HEADING if tag[2] else _CELL)


def _check_nesting(page: str) -> None:
    if page.count("<") > 2 * DEEPEST_NESTING:
        closes = np.fromiter(map(len, _NESTING_TAG.findall(page)), np.int64)
        level = np.append(0, (1 - 2 * closes).cumsum())
        if (level - np.minimum.accumulate(level)).max() > DEEPEST_NESTING:
            raise InputError(f"the HTML is nested deeper than the limit of {DEEPEST_NESTING:,}")
