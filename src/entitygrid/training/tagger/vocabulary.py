"""Choose the tagger's words, and find a pretrained vector for each."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import spacy

from entitygrid.annotate.lexicon import vocabulary_key
from entitygrid.annotate.tokens import split_run
from entitygrid.document import Floats

VOCABULARY_SIZE = 80_000
_FEWEST_USES_WITHOUT_VECTOR = 20


def build_vocabulary(sentences: Iterable[str], vectors_from: str) -> tuple[list[str], Floats]:
    """The commonest words, and their vectors after a row of zeros for unknown words.

    A vector is nearly all that the tagger knows of a rare word, and lets it read other domains.
    """
    counts: Counter[str] = Counter()
    for run, count in Counter(run for sentence in sentences for run in sentence.split()).items():
        for form, _, _ in split_run(run):
            counts[vocabulary_key(form)] += count

    pipeline = spacy.load(vectors_from).vocab
    rows: dict[str, list[int]] = {}
    for key, row in sorted(pipeline.vectors.key2row.items(), key=lambda item: item[1]):
        spelling = pipeline.strings[key]
        if not spelling.isupper() or len(spelling) <= 4:
            rows.setdefault(vocabulary_key(spelling), []).append(row)

    known = [word for word in counts if word in rows or counts[word] >= _FEWEST_USES_WITHOUT_VECTOR]
    # The pipeline lists its vectors roughly by frequency, which settles ties among rare words.
    known.sort(key=lambda word: (-counts[word], rows.get(word, [0])[0]))
    words = [word for word in known if word.split() == [word]][:VOCABULARY_SIZE]

    table = np.asarray(pipeline.vectors.data)
    vectors = np.zeros((len(words) + 1, table.shape[1]), np.float32)
    for row, word in enumerate(words, 1):
        if word in rows:  # the two commonest spellings: usually with and without a capital
            vector = table[rows[word][:2]].mean(axis=0)
            vectors[row] = vector / (vector.std() + 1e-6)
    return words, vectors
