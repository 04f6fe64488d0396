"""Tell whether a text is in some language other than English."""

import re
import unicodedata

from entitygrid.vocabulary import load_vocabulary

_SAMPLES, _SAMPLE_LENGTH = 3, 400
_WORD = re.compile(r"[^\W\d_]+")
# Common in English, and words in few other languages.
_ENGLISH = frozenset(
    """the and that with this from they have were are which would their there been had she his it
    you not but when what of to""".split()
)
_SURELY_ENGLISH = 0.14  # of the words
_COMMON_WORDS, _MOSTLY_KNOWN, _FEWEST_PLAIN_WORDS = 6000, 0.6, 4


def foreign_language(text: str) -> str | None:
    """The language's name, unless the text is English or says too little to tell."""
    if len(text) > _SAMPLES * _SAMPLE_LENGTH:
        step = len(text) // _SAMPLES
        text = " ".join(text[n * step : n * step + _SAMPLE_LENGTH] for n in range(_SAMPLES))
    runs = text.lower().split()
    if sum(map(_ENGLISH.__contains__, runs)) >= _SURELY_ENGLISH * len(runs):
        return None

    import pycld2

    # A decomposed accent would cut its word in two. Controls, which pycld2 refuses, are left out.
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    # Names say nothing of a text's language, so the words without a capital decide.
    plain = [word for word in words if word == word.lower()]
    judged = " ".join(plain if len(plain) >= _FEWEST_PLAIN_WORDS else words)
    reliable, _, ((name, code, _, _), *_) = pycld2.detect(judged)
    if not reliable or len(plain) < _FEWEST_PLAIN_WORDS:
        known = load_vocabulary()
        telling = [word.lower() for word in plain or words if len(word) > 2]
        common = sum(known.get(word, _COMMON_WORDS) < _COMMON_WORDS for word in telling)
        if common >= _MOSTLY_KNOWN * len(telling):
            return None
        reliable, _, ((name, code, _, _), *_) = pycld2.detect(" ".join(words))
        if not reliable:
            _, _, ((name, code, _, _), *_) = pycld2.detect(judged, bestEffort=True)
    if code not in ("en", "sco", "un"):
        return str(name).replace("_", " ").title()
    mostly_ascii = 2 * len(judged.encode("ascii", "ignore")) >= len(judged)
    return None if mostly_ascii else "another language or encoding"
