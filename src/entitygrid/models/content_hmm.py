"""The content model of Barzilay & Lee (2004)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from entitygrid.document import Annotation, Floats, Integers
from entitygrid.models.trained import TrainedWordModel
from entitygrid.models.weights import Weights
from entitygrid.models.words import number_words, sentence_words, stored_vocabulary


@dataclass(frozen=True)
class ContentHMM(TrainedWordModel[Floats]):
    """The forward log-probability of a text under an HMM of topics. Higher is more coherent.

    Each topic emits a sentence by a smoothed bigram model, with names and numbers masked. A last
    "etcetera" state emits what the topics do not. It suits texts of one narrow domain.
    """

    name = "content-hmm"
    summary = "Likelihood under a hidden Markov model of one domain's topics"

    def encode_all(self, annotations: Sequence[Annotation]) -> list[Floats]:
        """A row for each sentence of each document."""
        return [self.encode(annotation) for annotation in annotations]

    def encode(self, annotation: Annotation) -> Floats:
        """Each sentence's log-probability in each state."""
        vocabulary = stored_vocabulary(self.learnt)
        sentences = [number_words(words, vocabulary) for words in sentence_words(annotation)]
        return _stored_emissions(self.learnt).log_probabilities(sentences)

    def score_orders(self, sentences: Floats, orders: Integers) -> Floats:
        """The forward algorithm, on all orders at once."""
        n_states = sentences.shape[1]
        # The last row and column are the start and end of the text.
        transitions = self.learnt.array("transitions", (n_states + 1, n_states + 1))
        total, ahead = np.zeros(len(orders)), transitions[-1:]
        for step in orders.T:
            forward = np.log(ahead[:, :-1]) + sentences[step]
            peak = forward.max(axis=1)
            total += peak
            ahead = np.einsum("os,st->ot", np.exp(forward - peak[:, None]), transitions[:-1])
        return np.asarray(total + np.log(ahead[:, -1]))


class Emissions:
    """The states' language models, from each topic's counts of the sorted `bigrams`."""

    def __init__(self, bigrams: Integers, counts: Floats, n_words: int, smoothing: float) -> None:
        self._bigrams, self._n_words = bigrams, n_words
        first = bigrams // n_words
        totals = np.full((n_words, counts.shape[1]), smoothing * n_words)
        np.add.at(totals, first, counts)
        seen, unseen = (counts + smoothing) / totals[first], smoothing / totals
        # Etcetera gives a word 1 - the highest of the topics' probabilities, normalised.
        n_unseen = n_words - np.bincount(first, minlength=n_words)
        taken = np.bincount(first, seen.max(axis=1), n_words) + n_unseen * unseen.max(axis=1)
        topics = np.concatenate([seen, unseen])
        left = (n_words - taken)[np.concatenate([first, np.arange(n_words)])]
        self._table = np.log(np.column_stack([topics, (1 - topics.max(axis=1)) / left]))

    def log_probabilities(self, sentences: Sequence[Integers]) -> Floats:
        """A row per numbered sentence, and a column per topic and then one for etcetera."""
        keys = np.concatenate([bigram_keys(sentence, self._n_words) for sentence in sentences])
        place = self._bigrams.searchsorted(keys)
        known = self._bigrams.take(place, mode="clip") == keys
        rows = np.where(known, place, len(self._bigrams) + keys // self._n_words)
        ends = np.cumsum([len(sentence) - 1 for sentence in sentences])
        return np.array([self._table[part].sum(axis=0) for part in np.split(rows, ends[:-1])])


def bigram_keys(sentence: Integers, n_words: int) -> Integers:
    """A number for each pair of neighbouring words."""
    return sentence[:-1] * n_words + sentence[1:]


@lru_cache(maxsize=4)
def _stored_emissions(weights: Weights) -> Emissions:
    n_words, smoothing = len(weights.array("vocabulary")), float(weights.array("smoothing", ()))
    return Emissions(weights.array("bigrams"), weights.array("counts"), n_words, smoothing)
