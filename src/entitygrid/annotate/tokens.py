"""Cut a run of non-space characters into tokens, and spell each token one way.

Nothing here sees the spaces around a run, so wrapping and pre-tokenising change no token.
"""

import re
import unicodedata

JOINERS = ("-", ".")  # as in "rock-salt" and "Dr. Lund"

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_LETTER = r"[^\W\d_]"
_PART = rf"(?:[^\W_]|[\u0300-\u036f{_INVISIBLE}])"
_APOSTROPHE = "['’ʼ´]"
_CLITIC = rf"{_APOSTROPHE}(?:s|re|ve|ll|d|m)\b"
_NEGATION = rf"n{_APOSTROPHE}t\b"
_BOUND_PREFIX = "(?:non|co|re|anti|pre|post|semi|sub|inter|multi|neo|pan|mid|un|de|ex|e|x)-"
_ADDRESS = r"""
    (?: (?:https?|ftp):// | www\. | doi: ) \S*[\w/]
  | [\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)+
  | (?:[\w-]{1,63}\.){1,5} (?:com|org|net|edu|gov|io|uk|html?|pdf)\b (?:/\S*[\w/])?
"""
ADDRESS = re.compile(_ADDRESS, re.VERBOSE | re.IGNORECASE)
_TOKEN = re.compile(
    rf"""
    (?P<markup> [*_]+ | (?<=\])\([^()]{{1,500}}\) | </?[a-z][a-z0-9]{{0,9}}/?> | &\#?\w{{2,8}}; )
  | {_ADDRESS}
  | (?P<dotted> {_LETTER} (?:\.{_LETTER})+ \b ) \.?        # U.S.
  | \d+ (?:[.,:/]\d+)+ {_PART}*                            # 7.30
  | {_NEGATION} | {_CLITIC}
  | {_PART}{{1,12}}? (?={_NEGATION})                       # the "did" of "didn't"
  | (?:{_BOUND_PREFIX}(?={_LETTER}))? {_PART}+
    (?: (?!{_CLITIC}) (?:{_APOSTROPHE}|&) {_PART}+ )*      # O'Brien, AT&T
  | -[lr][rsc]b- | \.{{2,}} | -{{2,}} | `` | ''
  | .
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_RUN = re.compile(
    rf"""
    ["“(]* (?: (?!(?i:{_BOUND_PREFIX})) [A-Za-z0-9]++ (?:--|[-—–]) )? [A-Za-z0-9]++ (?:['’]s)?
    [)"”,;:?!]*+ \.? [)"”,;:?!]*+
    """,
    re.VERBOSE,
)
_PLAIN_TOKEN = re.compile(r"[A-Za-z0-9]+|['’]s|--|.")
_NUMERAL = re.compile(r"[\d.,:/]+(?:st|nd|rd|th|s)?")
_ANY_LETTER = re.compile(_LETTER)

_PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys("‘’ʼ´‚", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑–−", "-")
    | dict.fromkeys("—―", "--")
    | dict.fromkeys(_INVISIBLE, "")
)
_TREEBANK_MARKS = {"``": '"', "''": '"', "`": "'", "---": "--"} | {
    case(f"-{name}-"): bracket
    for name, bracket in zip(("lrb", "rrb", "lsb", "rsb", "lcb", "rcb"), "()[]{}", strict=True)
    for case in (str.lower, str.upper)
}


def split_run(run: str) -> list[tuple[str, int, int]]:
    """The plain spelling, start and end of each token in a run of non-space characters."""
    # Nearly every run is a word or two between plain marks, and these skip the full expression.
    if run.isascii() and run.isalpha():
        return [(run, 0, len(run))]
    if not _PLAIN_RUN.fullmatch(run):
        return _split_any_run(run)
    tokens, start = [], 0
    for token in _PLAIN_TOKEN.findall(run):
        tokens.append((_PLAIN_MARKS.get(token, token), start, start := start + len(token)))
    return tokens


def _split_any_run(run: str) -> list[tuple[str, int, int]]:
    tokens = [
        (plain_spelling(match["dotted"] + "." if match["dotted"] else match[0]), *match.span())
        for match in _TOKEN.finditer(run)
        if not match["markup"]  # emphasis, a Markdown link's target, or an HTML tag
    ]
    return [token for token in tokens if token[0]]


def plain_spelling(token: str) -> str:
    """Undo typography: curly quotes, ligatures, decomposed accents and invisible characters."""
    if not token.isascii():
        token = unicodedata.normalize("NFKC", token.translate(_PLAIN_CHARACTERS))
    return _TREEBANK_MARKS.get(token, token)


_PLAIN_MARKS = {mark: plain_spelling(mark) for mark in ("“", "”", "—", "–", "’s")}


def can_be_entity(word: str) -> bool:
    """Whether a word could name an entity: it is no number, symbol or address."""
    return word.isalpha() or bool(
        _ANY_LETTER.search(word)
        and not _NUMERAL.fullmatch(word.lower())
        and not ADDRESS.match(word)
    )
