"""The three tasks: which sequences of which documents to score, and what the scores come to.

A task lists its candidates document by document. Scores are one flat array in that order, with
NaN where a score is undefined.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from entitygrid.annotate.entities import Analysis
from entitygrid.document import Document, Floats, Integers
from entitygrid.evaluation import statistics


class Outcome(NamedTuple):
    """A model's figures on a task. `statistic(rows)` is the headline one, with a row per unit."""

    figures: dict[str, Any]
    rows: Floats
    statistic: statistics.Statistic


@dataclass(frozen=True)
class Task(ABC):
    """Documents, annotated once, and the orders to score each of them in."""

    headline: ClassVar[str]

    documents: Sequence[Document]
    analyses: Sequence[Analysis]

    @abstractmethod
    def sequences(self, number: int) -> Iterable[Sequence[int]]:
        """The orders of one document."""

    @abstractmethod
    def judge(self, scores: Floats) -> Outcome:
        """Turn every candidate's score into figures."""


@dataclass(frozen=True)
class Pairs(Task):
    """(better, worse) pairs of candidates: the unit that training and evaluation share.

    `owner` numbers the document that each pair's better side comes from.
    """

    headline = "accuracy"

    orders: Sequence[Sequence[Sequence[int]]]
    better: Integers
    worse: Integers
    owner: Integers

    @property
    def judged(self) -> bool:
        """Whether the pairs are of different documents, which are then numbered as candidates."""
        return all(len(orders) == 1 for orders in self.orders)

    def sequences(self, number: int) -> Iterable[Sequence[int]]:
        """The document as written, then any shuffles."""
        return self.orders[number]

    def judge(self, scores: Floats) -> Outcome:
        """Accuracy and F1. A tie is never a win."""
        tied = statistics.ties(scores[self.better], scores[self.worse])
        won = statistics.beats(scores[self.better], scores[self.worse])
        wins, n_ties, n = int(won.sum()), int(tied.sum()), len(won)
        rows = np.column_stack([np.bincount(self.owner, 100.0 * won), np.bincount(self.owner)])
        figures = {
            "pairs": n,
            "accuracy": 100 * wins / n,
            "ties": 100 * n_ties / n,
            "f1": 200 * wins / (2 * n - n_ties),
        }
        return Outcome(figures, rows[rows[:, 1] > 0].astype(float), statistics.ratio)


@dataclass(frozen=True)
class Insertion(Task):
    """Take out each sentence, and try it in every place."""

    headline = "accuracy"

    def sequences(self, number: int) -> Iterator[Sequence[int]]:
        """For each sentence in turn, the n orders with it in each place."""
        n = self.analyses[number].n_sentences
        place, position = np.ogrid[:n, :n]
        among_the_rest = position - (position > place)
        for moved in range(n):
            yield from np.where(
                position == place, moved, among_the_rest + (among_the_rest >= moved)
            )

    def judge(self, scores: Floats) -> Outcome:
        """Credit 1/t when the true place is among the t best; average by document."""
        sizes = [analysis.n_sentences for analysis in self.analyses]
        credits = []
        for n, flat in zip(sizes, np.split(scores, np.square(sizes).cumsum()[:-1]), strict=True):
            table = flat.reshape(n, n)
            best = statistics.ties(table, np.fmax.reduce(table, axis=1, keepdims=True))
            credits.append(100 * (best.diagonal() / best.sum(axis=1)).mean())
        rows = np.array(credits)[:, None]
        return Outcome(
            {"documents": len(rows), "accuracy": float(rows.mean())}, rows, statistics.mean
        )


@dataclass(frozen=True)
class Ratings(Task):
    """Documents that people have rated. `groups` and `systems` list the members of each."""

    headline = "spearman"

    ratings: Floats
    groups: Sequence[list[int]]
    systems: Sequence[list[int]]
    left_out: int

    def sequences(self, number: int) -> Iterable[Sequence[int]]:
        """The document as written."""
        return [range(self.analyses[number].n_sentences)]

    def judge(self, scores: Floats) -> Outcome:
        """Spearman's ρ averaged over groups, and Kendall's τ over systems; else over all."""
        undefined = np.isnan(scores)
        middle = 0 if undefined.all() else np.median(scores[~undefined])
        # Ranks put all models on one scale, so that the significance test can swap them.
        ranked = statistics.ranks(statistics.settle_ties(np.where(undefined, middle, scores)))
        rows, statistic = np.column_stack([ranked, self.ratings]), statistics.spearman
        taus = [
            statistics.kendall(rows[members])
            for members in self.systems or [list(range(len(rows)))]
        ]
        if self.groups:
            rows = np.array([[statistics.spearman(rows[members])] for members in self.groups])
            statistic = statistics.mean
        figures = {
            "documents": len(scores),
            "left_out": self.left_out,
            "undefined": int(undefined.sum()),
            "groups": len(self.groups),
            "systems": len(self.systems),
            "spearman": float(statistic(rows)),
            "kendall": float(np.mean(taus)),
        }
        return Outcome(figures, rows, statistic)
