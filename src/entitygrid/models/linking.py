"""What the flow models share: from the log-odds of each sentence's link to a score."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.models.echoes import HORIZON, PLACES, Layout
from entitygrid.models.trained import EncodedDocument, Sentences, TrainedWordModel

# The first sentence has no link, and is judged on whether it can open a text. That says less,
# since many good texts are excerpts.
OPENING_WEIGHT = 0.6
# Good openings get lower log-odds than good links, which would count against short texts.
OPENING_ALLOWANCE = 3.0

MOST_LOGIT = 5.0  # a soft limit, so that no one link can outweigh a whole text
_POSITIONS_PER_RUN = 512
_LONGEST_STRETCH = 2000
_MARGIN = HORIZON + PLACES  # no sentence further off than this bears on a link

Judge = Callable[[Layout], Floats]


@dataclass(frozen=True)
class LinkModel(TrainedWordModel[Sentences]):
    """A model of English sentences that judges each link, and scores a text by its typical one."""

    needs = "sentences"
    english_only = True

    @abstractmethod
    def judge(self, sentences: Sentences, layout: Layout) -> Floats:
        """The log-odds of the link at each position of a layout."""

    def logits(self, sentences: Sentences, orders: Integers) -> Floats:
        """The log-odds of each link of each order."""
        return link_logits(partial(self.judge, sentences), orders)

    def score_orders(self, sentences: Sentences, orders: Integers) -> Floats:
        """Each order's typical link."""
        return typical_link(self.logits(sentences, orders))

    def links(self, prepared: EncodedDocument[Sentences]) -> Floats:
        """The probability that each link is sound."""
        assert prepared.sentences is not None
        logits = self.logits(prepared.sentences, np.arange(prepared.n_sentences)[None])
        return probability(logits[0])


def link_logits(judge: Judge, orders: Integers) -> Floats:
    """The judge's logit for each cell of `orders`, found in runs of bounded size."""
    count, n = orders.shape
    logits, step = np.empty((count, n)), max(1, _POSITIONS_PER_RUN // n)
    for start in range(0, n, _LONGEST_STRETCH):
        stop, first = start + _LONGEST_STRETCH, max(0, start - _MARGIN)
        for row in range(0, count, step):
            part = orders[row : row + step, first : stop + _MARGIN]
            layout = Layout(part.ravel().astype(np.int64), np.full(len(part), part.shape[1]))
            found = judge(layout).reshape(part.shape)
            logits[row : row + step, start:stop] = found[:, start - first : stop - first]
    return np.asarray(MOST_LOGIT * np.tanh(logits / MOST_LOGIT))


def probability(logits: Floats) -> Floats:
    """The logistic function."""
    return np.asarray(1 / (1 + np.exp(-logits)))


def typical_link(logits: Floats) -> Floats:
    """For each row, the probability at its mean log-odds."""
    total = OPENING_WEIGHT * (logits[:, 0] + OPENING_ALLOWANCE) + logits[:, 1:].sum(axis=1)
    return probability(total / (OPENING_WEIGHT + logits.shape[1] - 1))
