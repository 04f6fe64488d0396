"""Tell whether a text is in some language other than English."""

import re

from entitygrid.vocabulary import load_vocabulary

_SAMPLES, _SAMPLE_LENGTH = 3, 400
_WORD = re.compile(r"[^\W\d_]+")
# Common in English, and words in few other languages.
_ENGLISH = frozenset(
    """the and that with this from they have were are which would their there been had she his it
    you not but when what of to""".split()
)
_SURELY_ENGLISH = 0.14  # of the words; edited prose has about 0.22
_COMMON_WORDS, _MOSTLY_KNOWN, _FEWEST_PLAIN_WORDS = 10_000, 0.6, 4


def foreign_language(text: str) -> str | None:
    """The language's name, unless the text is English or says too little to tell."""
    if len(text) > _SAMPLES * _SAMPLE_LENGTH:
        step = len(text) // _SAMPLES
        text = " ".join(text[n * step : n * step + _SAMPLE_LENGTH] for n in range(_SAMPLES))
    runs = text.lower().split()
    if sum(map(_ENGLISH.__contains__, runs)) >= _SURELY_ENGLISH * len(runs):
        return None

    import pycld2

    words = _WORD.findall(text)  # which also leaves out the controls that pycld2 refuses
    # Names say nothing of a text's language, so the words without a capital decide.
    plain = [word for word in words if word == word.lower()]
    judged = plain if len(plain) >= _FEWEST_PLAIN_WORDS or not plain else words
    known = load_vocabulary()
    common = [known.get(word.lower(), _COMMON_WORDS) < _COMMON_WORDS for word in plain or words]
    if sum(common) >= _MOSTLY_KNOWN * len(common):
        return None
    for sample in (judged or words, words):
        _, _, ((name, code, _, _), *_) = pycld2.detect(" ".join(sample), bestEffort=True)
        if code in ("en", "sco", "un"):
            return None
    return str(name).replace("_", " ").title()
