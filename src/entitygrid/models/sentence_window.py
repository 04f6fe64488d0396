"""The distributed sentence model of Li & Hovy (2014)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from entitygrid.document import Annotation, Floats, Integers
from entitygrid.models.patches import Tiling
from entitygrid.models.trained import TrainedWordModel
from entitygrid.models.words import number_words, sentence_words, stored_vocabulary

WINDOWS = Tiling(width=3, before=1, after=1)
_MOST_WORDS = 200  # of one sentence
_SENTENCES_PER_RUN = 256


@dataclass(frozen=True)
class SentenceWindow(TrainedWordModel[Floats]):
    """Σ log p that each sentence belongs between its neighbours. Higher is more coherent.

    A recurrent encoder of 50 units reads each sentence; a tanh layer of 100 and a sigmoid judge
    each window of three. The encoder is gated and learns its own word vectors, where the paper's
    is a plain recurrent network over pretrained ones.
    """

    name = "sentence-window"
    summary = "A recurrent network's judgement of each three sentences"

    def encode_all(self, annotations: Sequence[Annotation]) -> list[Floats]:
        """A row for each sentence of each document."""
        return [self.encode(annotation) for annotation in annotations]

    def encode(self, annotation: Annotation) -> Floats:
        """Each sentence's vector."""
        vocabulary = stored_vocabulary(self.learnt)
        sentences = [number_words(words, vocabulary) for words in sentence_words(annotation)]
        vectors = []
        for first in range(0, len(sentences), _SENTENCES_PER_RUN):
            words, lengths = pad_sentences(sentences[first : first + _SENTENCES_PER_RUN])
            vectors.append(self.learnt.run("encoder", words=words, lengths=lengths))
        return np.concatenate(vectors)

    def score_orders(self, sentences: Floats, orders: Integers) -> Floats:
        """Judge each distinct window once."""
        windows, places = WINDOWS.tile(orders, len(sentences))
        logits = self.learnt.run("judge", sentences=sentences, windows=windows).astype(float)
        return np.asarray(-np.logaddexp(0, -logits)[places].sum(axis=1))


def pad_sentences(sentences: Sequence[Integers]) -> tuple[Integers, Integers]:
    """Numbered sentences as the rows of a matrix, and their lengths."""
    lengths = np.array([min(len(sentence), _MOST_WORDS) for sentence in sentences], np.int64)
    words = np.zeros((len(sentences), lengths.max()), np.int64)
    for row, sentence, length in zip(words, sentences, lengths, strict=True):
        row[:length] = sentence[:length]
    return words, lengths
