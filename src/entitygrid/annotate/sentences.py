"""The sentence splitter: rules that run only at stops."""

import re

from entitygrid.annotate import abbreviations
from entitygrid.annotate.apparatus import without_apparatus
from entitygrid.annotate.layout import LIST_MARKER, blank_controls, split_blocks
from entitygrid.document import Sentence

_STOP = re.compile(
    r"""
    (?P<stop> [.!?…](?<![.!?…]{2}) [.!?…]*+ (?:\ \.(?!\w))* )  # starts only at the first of a run
    (?P<closers> (?:
        ["'”’»)\]*_] | \s(?:''|[”»)\]])(?=\s|$)
      | \[[^][]{1,20}\] | [⁰¹²³⁴-⁹†] | (?<=[a-z]{4}\.)\d{1,3}(?:[,–-]\d{1,3})*  # footnotes
    ){0,8} )
    (?: \s++ | (?<=[a-z]{2}[.!?]) (?=[A-Z][a-z]*+[ ,'’]) )  # or a space that was forgotten
    (?= [^\w\s]{0,4} \s? (?P<next> \w{1,30}\.? ) | \S )
    """,
    re.VERBOSE,
)
# What summarisers write around their sentences. It ends one, except as in "repeat <n> times".
_SENTENCE_TAG = re.compile(r"(<(?<!\w <)[nqt]>)|<(?:/?[st]|[nq]|pad)>")
_SPEAKER = re.compile(
    r"(?:(?:I|[A-Z]\w+\.?)\s+){1,3}"
    r"(?:said|says|asked|asks|cried|shouted|replied|exclaimed|called|whispered|demanded)"
    r"(?:\s*[.,;]|\s+\w+ly\b)"
)
_AFTER_A_TIME = re.compile(r"[A-Z]{2,4}\b|\w+day\b(?<!Today)(?<!Yesterday)|Eastern|Central|Pacific")
_OPENING_MARKS = "\"'“‘«([*_—–-"
_VOWELS = frozenset("aeiouy")
_LONGEST_WORD = 24
_CASE_SAMPLE = 200
_LONGEST_MARKER = 6
_LONGEST_UNKNOWN_ABBREVIATION = 4


def split_sentences(text: str) -> list[Sentence]:
    """Find the sentences of a plain text, with their offsets."""
    text, sentences = blank_controls(text), []
    if "<" in text:
        text = _SENTENCE_TAG.sub(lambda tag: ("\n\n" if tag[1] else "").ljust(len(tag[0])), text)
    for block in without_apparatus(text, list(split_blocks(text))):
        start, stops = block.start, list(_STOP.finditer(text, block.body, block.end))
        # "strings.Builder" is one word, unless its writer mostly forgets the space after a stop.
        unspaced = sum(len(stop[0]) == 1 for stop in stops)
        habitual = unspaced > max(1, 2 * (len(stops) - unspaced))
        for stop in stops:
            if _ends_sentence(text, start, stop, habitual):
                sentences.append(Sentence(start, stop.end("closers"), False, start == block.start))
                start = stop.end()
        whole = start == block.start
        if not whole and not any(map(str.isalnum, text[start : block.end])):
            # Stray marks, such as a spaced closing quote, belong to the sentence before.
            sentences[-1] = sentences[-1]._replace(end=block.end)
        else:
            sentences.append(Sentence(start, block.end, block.heading and whole, whole))
    return sentences


def _ends_sentence(text: str, start: int, match: re.Match[str], forgets_spaces: bool) -> bool:
    stop, closers, following = match.group("stop", "closers", "next")
    at = match.start()
    if following is None and text[match.end()] in ",;:.!?":
        return False
    if at - start <= _LONGEST_MARKER and (
        LIST_MARKER.match(text, start, match.end() + 1) or not any(map(str.isalnum, text[start:at]))
    ):
        return False
    if at - start == 1 and stop == "." and text[start].isalpha():  # an initial, or a list's letter
        return False
    if match.end() == at + 1:
        word = text[max(start, at - _LONGEST_WORD) : at].split()[-1]
        plain = word.isalpha() and word.islower() and word not in abbreviations.LEADING
        return plain and (forgets_spaces or _opens(following))
    following = following or "-"
    lower_follows = following.islower() and following[0].islower()
    # After a sentence that has no capitals, a missing one says nothing.
    caseless = lower_follows and text[start : min(at, start + _CASE_SAMPLE)].islower()
    if stop == ".":
        before = text[max(start, at - _LONGEST_WORD) : at]
        if not before or before[-1].isspace():  # pre-tokenised: abbreviations keep their stops
            return True
        word = before.rsplit(maxsplit=1)[-1].lstrip(_OPENING_MARKS)
        if closers and not lower_follows and following[0].isalpha() and closers[-1] not in ")]":
            return True
        return _stop_ends(word, following, lower_follows, caseless)
    if stop[-1] in ".…":
        return not lower_follows and following != "I"
    if lower_follows:
        return caseless and not closers
    return not (closers and _SPEAKER.match(text, match.end()))


def _stop_ends(word: str, following: str, lower_follows: bool, caseless: bool) -> bool:
    """Whether a full stop after `word` ends the sentence."""
    key = word.lower().rpartition("-")[2]
    if key in abbreviations.LEADING and (
        key not in abbreviations.LEADING_IF_CAPITALISED or word[0].isupper() or lower_follows
    ):
        return word.isupper() and len(word) > 1 and following.istitle() and _opens(following)
    if key in abbreviations.BEFORE_NUMBER and following[0].isdigit():
        return False
    if key in abbreviations.TRAILING:
        if caseless:
            return _opens_without_capital(following)
        return following[0].isupper() and not (
            key.endswith(".m") and _AFTER_A_TIME.match(following)
        )
    if key in abbreviations.IN_NAMES or abbreviations.DOTTED.fullmatch(key):
        if caseless:
            return _opens_without_capital(following)
        if len(word) == 1 and word.islower():  # a variable or a unit, not an initial
            return following[0].isupper() and word not in "bcdfr"
        return following[0].isupper() and _opens(following)
    if lower_follows and not caseless:
        plain_word = word.islower() and not _VOWELS.isdisjoint(word)
        return (
            plain_word
            or len(key) > _LONGEST_UNKNOWN_ABBREVIATION
            or _opens_without_capital(following)
        )
    return True


def _opens(word: str) -> bool:
    if word.endswith("."):
        return word.lower() in ("mr.", "mrs.", "dr.")
    return word.lower() in abbreviations.SENTENCE_OPENERS


def _opens_without_capital(word: str) -> bool:
    return word in ("the", "he", "she", "it", "they", "we", "i", "there", "however")
