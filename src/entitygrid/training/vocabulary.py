"""The vocabulary of a model that reads words."""

from collections import Counter
from collections.abc import Sequence

from entitygrid.annotate.entities import Analysis
from entitygrid.document import Integers
from entitygrid.models.words import RESERVED, number_words, sentence_words

_FEWEST_USES = 2  # rarer words teach the model what to do with an unknown one
_MOST_WORDS = 20_000
_LONGEST_WORD = 40

NumberedText = list[Integers]


def number_texts(documents: Sequence[Analysis]) -> tuple[list[str], list[NumberedText]]:
    """The documents' vocabulary, and their sentences numbered by it."""
    texts = [
        sentence_words(d.annotation) for d in documents if d.annotation and d.annotation.sentences
    ]
    counts = Counter(word for text in texts for sentence in text for word in sentence)
    common = counts.most_common(_MOST_WORDS)
    words = [
        *RESERVED,
        *(w for w, uses in common if uses >= _FEWEST_USES and len(w) <= _LONGEST_WORD),
    ]
    numbers = {word: number for number, word in enumerate(words)}
    return words, [[number_words(sentence, numbers) for sentence in text] for text in texts]
