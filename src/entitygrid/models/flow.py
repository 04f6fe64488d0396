"""`flow`, the default model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from entitygrid.arrays import bounds_of, slices_within
from entitygrid.document import Annotation, Floats
from entitygrid.models.echoes import Layout, Mentions, judge_input
from entitygrid.models.flow_words import WordReader, Words
from entitygrid.models.linking import LinkModel
from entitygrid.models.weights import Weights

ENCODED = ("topic", "manner", "referring", "referred")
_CHARACTERS_PER_PASS = 1_000_000
_TOKENS_PER_RUN = 768  # keeps the network's activations in the processor's cache


@dataclass(frozen=True)
class FlowSentences:
    """The encoder's outputs for one document, and its tracked words."""

    encoded: dict[str, Floats]
    mentions: Mentions

    @cached_property
    def n_with_content(self) -> int:
        """How many sentences have a tracked word."""
        return int(np.count_nonzero(self.mentions.sizes))


@dataclass(frozen=True)
class Flow(LinkModel[FlowSentences]):
    """The probability that a typical sentence follows on from its context. Higher is more coherent.

    A small network reads each sentence once. Another gives each link the log-odds that it is as an
    author wrote it rather than damaged, from topics, connectives and the chains of recurring words.
    The score is the logistic function of their mean.
    """

    name = "flow"
    summary = "From 0 to 1: how surely a typical sentence follows on from its context"
    weak_link = 0.24

    def encode_all(self, annotations: Sequence[Annotation]) -> list[FlowSentences]:
        """Encode every document's sentences together, since each is read alone anyway."""
        sentences = [text for annotation in annotations for text in annotation.sentence_texts]
        runs = [
            (self.learnt.outputs("encoder", **words.network_input()), words.mentions())
            for words in _runs_of_words(word_reader(self.learnt), sentences)
        ]
        topic, manner, referring, referred = map(
            np.concatenate, zip(*(outputs for outputs, _ in runs), strict=True)
        )
        joined = Mentions.join([mentions for _, mentions in runs])
        sizes, keys, first_rows = joined.sizes, joined.keys, joined.bounds
        documents = []
        for start, stop in pairwise(np.cumsum([0, *(len(a.sentences) for a in annotations)])):
            own, rows = slice(start, stop), slice(first_rows[start], first_rows[stop])
            arrays = (topic[own], manner[own], referring[rows], referred[rows])
            encoded = dict(zip(ENCODED, arrays, strict=True))
            # `take` would copy keys that are not contiguous, on every call.
            documents.append(FlowSentences(encoded, Mentions(sizes[own], keys[:, rows].copy())))
        return documents

    def unusable(self, sentences: FlowSentences) -> str | None:
        """Marks and bare function words give a link nothing to hold on to."""
        enough = sentences.n_with_content >= 2
        return None if enough else "fewer than two sentences have a content word"

    def judge(self, sentences: FlowSentences, layout: Layout) -> Floats:
        """Weigh each sentence against its neighbours in the layout."""
        inputs = sentences.encoded | judge_input(sentences.mentions, layout)
        return np.asarray(self.learnt.run("judge", **inputs))


@lru_cache(maxsize=4)
def word_reader(weights: Weights) -> WordReader:
    """The reader for the vocabulary that a model was trained with."""
    return WordReader(weights.array("vocabulary").tobytes().decode().split())


def _runs_of_words(read: WordReader, sentences: Sequence[str]) -> Iterator[Words]:
    lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
    for part in slices_within(lengths, _CHARACTERS_PER_PASS):
        words = read(sentences[part])
        first_tokens = bounds_of(words.sizes)
        for run in slices_within(words.sizes + 1, _TOKENS_PER_RUN):
            tokens = slice(first_tokens[run.start], first_tokens[run.stop])
            yield Words(words.features[tokens], words.sizes[run])
