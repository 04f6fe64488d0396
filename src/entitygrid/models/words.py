"""The words of each sentence, for the models that read them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from entitygrid.annotate.tokens import split_run
from entitygrid.document import Annotation, Integers, Kind
from entitygrid.models.weights import Weights

NAME, NUMBER = "<name>", "<number>"
UNKNOWN, BOUNDARY = 0, 1
RESERVED = ("<unknown>", "<boundary>")


def sentence_words(annotation: Annotation) -> list[list[str]]:
    """Each sentence's tokens in lower case, with proper names and numbers masked."""
    table = annotation.table
    name_ends = set(table["end"][table["kind"] == Kind.PROPER].tolist())
    sentences = []
    for sentence, text in zip(annotation.sentences, annotation.sentence_texts, strict=True):
        words, offset = [], 0
        for run in text.split():
            offset = text.index(run, offset)
            for form, _, end in split_run(run):
                if sentence.start + offset + end in name_ends:
                    words.append(NAME)
                else:
                    words.append(NUMBER if form[0].isdigit() else form.lower())
            offset += len(run)
        sentences.append(words)
    return sentences


def number_words(words: Sequence[str], vocabulary: dict[str, int]) -> Integers:
    """A sentence's word numbers, between two boundaries."""
    return np.array([BOUNDARY, *(vocabulary.get(word, UNKNOWN) for word in words), BOUNDARY])


@lru_cache(maxsize=16)
def stored_vocabulary(weights: Weights) -> dict[str, int]:
    """The word numbers that a model was trained with."""
    return {word: number for number, word in enumerate(weights.array("vocabulary").tolist())}
