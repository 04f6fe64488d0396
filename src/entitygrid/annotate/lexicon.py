"""The features that the tagger reads from a token."""

import re
from zlib import crc32

from entitygrid.annotate.plurals import is_irregular_plural, singular
from entitygrid.annotate.tokens import ADDRESS, can_be_entity

NETWORK_FILE = "tagger.onnx"

UNKNOWN_WORD = 0
AFFIX_BUCKETS = 4096
LOWER, TITLE, UPPER, MIXED, ONE_CAPITAL, WITH_DIGITS, NO_LETTERS, WEB_ADDRESS = SHAPES = range(8)
NO_ENTITY, ENTITY, PLURAL_ENTITY = range(3)
FEATURES = ("word", "shape", "prefix", "suffix", "long suffix")

_DIGIT = re.compile(r"\d")


def vocabulary_key(token: str) -> str:
    """The form under which a token is looked up: lower case, with every digit a zero."""
    return token.lower() if token.isalpha() else _DIGIT.sub("0", token.lower())


def token_features(token: str, vocabulary: dict[str, int]) -> tuple[int, ...]:
    """The token's value for each of `FEATURES`. Only the shape depends on its case."""
    key = vocabulary_key(token)
    spelling = key.encode("utf-8", "surrogatepass")
    return (
        vocabulary.get(key, UNKNOWN_WORD),
        shape(token),
        crc32(spelling[:2], 1) % AFFIX_BUCKETS,
        crc32(spelling[-2:], 2) % AFFIX_BUCKETS,
        crc32(spelling[-3:], 3) % AFFIX_BUCKETS,
    )


def read_for_tagger(vocabulary: dict[str, int], token: str) -> tuple[tuple[int, ...], list[str]]:
    """The token's features, then what entity it can be; its lower case, and its singular."""
    name = token.lower()
    as_entity = PLURAL_ENTITY if is_irregular_plural(name) else ENTITY
    features = (
        *token_features(token, vocabulary),
        as_entity if can_be_entity(token) else NO_ENTITY,
    )
    return features, [name, singular(name, vocabulary)]


def shape(token: str) -> int:
    """Which of `SHAPES` a token has."""
    if not token.isalpha():
        if token.lower() == token.upper():
            return NO_LETTERS
        if ADDRESS.match(token):
            return WEB_ADDRESS
        if _DIGIT.search(token):
            return WITH_DIGITS
    if token.islower():
        return LOWER
    if token.isupper():
        return UPPER if len(token) > 1 else ONE_CAPITAL
    return TITLE if token[0].isupper() else MIXED
