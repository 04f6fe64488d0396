"""Train `content-hmm`: cluster sentences into topics, then re-estimate by Viterbi decoding."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_distances

from entitygrid.document import Floats, Integers
from entitygrid.models.content_hmm import ContentHMM, Emissions, bigram_keys
from entitygrid.models.weights import Weights
from entitygrid.training.job import Job, originals
from entitygrid.training.vocabulary import NumberedText, number_texts

# Tuned on dev: the number of clusters, the fewest sentences in a topic, and the bigram smoothing.
_SETTINGS = tuple(product((20, 40, 80), (4, 8), (1e-3, 1e-2, 1e-1)))
_TRANSITION_SMOOTHING = 0.1
_MOST_ROUNDS = 10
_MOST_CLUSTERED = 4000  # clustering is quadratic; other sentences join a topic in the first round


def train(model: ContentHMM, job: Job) -> Weights:
    """Fit the model under each setting, and keep the best on dev."""
    words, texts = number_texts(originals(job.train))
    corpus = _Corpus(texts, len(words), job.seed)

    def fits() -> Iterator[tuple[float, tuple[dict[str, float], Weights]]]:
        for clusters, smallest, smoothing in _SETTINGS:
            counts, transitions = corpus.fit(corpus.first_topics(clusters, smallest), smoothing)
            arrays = {"bigrams": corpus.bigrams, "counts": counts, "transitions": transitions}
            weights = Weights.of(arrays | {"vocabulary": np.array(words), "smoothing": smoothing})
            accuracy = job.dev_accuracy(replace(model, weights=weights))
            setting = {"clusters": clusters, "smallest_topic": smallest, "smoothing": smoothing}
            yield accuracy, (setting, weights)
            job.report(
                f"{counts.shape[1]} topics, smoothing {smoothing}: dev accuracy {accuracy:.2f}"
            )

    _, (job.notes, best) = job.best_of(fits())
    return best


class _Corpus:
    """Sentences as bigram counts. A sentence's state is its topic, or -1 for etcetera."""

    def __init__(self, texts: list[NumberedText], n_words: int, seed: int) -> None:
        self.n_words = n_words
        self.sentences = [sentence for text in texts for sentence in text]
        self.text_starts = np.cumsum([len(text) for text in texts])[:-1]
        keys = [bigram_keys(sentence, n_words) for sentence in self.sentences]
        self.bigrams, column = np.unique(np.concatenate(keys), return_inverse=True)
        row = np.arange(len(keys)).repeat(list(map(len, keys)))
        self.counts = sparse.csr_array((np.ones(len(row)), (row, column)))

        rng = np.random.default_rng(seed)
        self.clustered = rng.permutation(len(keys))[:_MOST_CLUSTERED]
        distances = squareform(cosine_distances(self.counts[self.clustered]), checks=False)
        # Most pairs share no bigram; without a little noise, they would all merge at one height.
        self.tree = linkage(distances + rng.uniform(0, 1e-9, len(distances)), "complete")

    def first_topics(self, clusters: int, smallest: int) -> Integers:
        """Complete-link clusters, with the small ones given to etcetera."""
        cluster = fcluster(self.tree, clusters, "maxclust")
        sizes = np.bincount(cluster)
        states = np.full(len(self.sentences), -1)
        states[self.clustered] = np.where(sizes[cluster] >= min(smallest, sizes.max()), cluster, -1)
        return states

    def fit(self, states: Integers, smoothing: float) -> tuple[Floats, Floats]:
        """Each topic's bigram counts, and the transitions, once the states have settled."""
        for _ in range(_MOST_ROUNDS):
            topics = np.unique(states[states >= 0])
            states = np.where(states >= 0, topics.searchsorted(states), len(topics))
            counts = self.counts.T @ (states[:, None] == np.arange(len(topics))).astype(float)
            transitions = self._transitions(states, len(topics) + 1)
            emissions = Emissions(self.bigrams, counts, self.n_words, smoothing)
            texts = np.split(emissions.log_probabilities(self.sentences), self.text_starts)
            decoded = np.concatenate([_viterbi(text, np.log(transitions)) for text in texts])
            if (decoded == states).all() or (decoded == len(topics)).all():
                break
            states = np.where(decoded == len(topics), -1, decoded)
        return counts.astype(np.float32), transitions

    def _transitions(self, states: Integers, n_states: int) -> Floats:
        chain = np.concatenate(
            [[n_states], np.insert(states, self.text_starts, n_states), [n_states]]
        )
        counts = np.full((n_states + 1, n_states + 1), _TRANSITION_SMOOTHING)
        np.add.at(counts, (chain[:-1], chain[1:]), 1)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _viterbi(emissions: Floats, transitions: Floats) -> list[int]:
    """The likeliest states. The last row and column of `transitions` are the text's ends."""
    best, pointers = transitions[-1, :-1] + emissions[0], []
    for emission in emissions[1:]:
        paths = best[:, None] + transitions[:-1, :-1]
        pointers.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + emission
    states = [int((best + transitions[:-1, -1]).argmax())]
    for pointer in reversed(pointers):
        states.append(int(pointer[states[-1]]))
    return states[::-1]
