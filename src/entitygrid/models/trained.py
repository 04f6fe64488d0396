"""What the trained models share: weights, and scoring many orders of a document at once."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import ClassVar, Generic, TypeVar

import numpy as np

from entitygrid.annotate.entities import Analysis, Needs
from entitygrid.document import Annotation, Floats, Integers
from entitygrid.errors import UsageError
from entitygrid.grid import Grid, check_sequence
from entitygrid.models.base import Model, Prepared, Score, Undefined, too_little
from entitygrid.models.weights import Weights

_SENTENCES_PER_BLOCK = 200_000

Sentences = TypeVar("Sentences")


@dataclass(frozen=True)
class TrainedModel(Model[Prepared]):
    """A model with weights. Without them it is a recipe, for `train`."""

    weights: Weights | None = field(default=None, kw_only=True, metadata={"setting": False})

    @property
    def learnt(self) -> Weights:
        """The weights, which a recipe lacks."""
        if self.weights is None:
            raise UsageError(
                f"{self.name} ships no weights for these settings; train it with: "
                f"entitygrid train '{self.spec}' --data PATH -o FOLDER, then use -m FOLDER"
            )
        return self.weights

    @property
    def signature(self) -> str:
        """The spec, and a hash of the weights."""
        return f"{self.spec}|weights:{self.learnt.digest}"

    def __str__(self) -> str:
        return (self.weights and self.weights.folder) or self.spec


@dataclass(frozen=True)
class TrainedGridModel(TrainedModel[Analysis]):
    """A trained model that reads the grid, and perhaps its entities' features."""

    @property
    def entity_features(self) -> Sequence[str]:
        """The features that it reads."""
        return ()

    @abstractmethod
    def score_orders(self, grid: Grid, orders: Integers) -> Floats:
        """Score the grid under each row of `orders`, all of them permutations."""

    def prepare(self, documents: Sequence[Analysis]) -> Sequence[Analysis]:
        """An analysis already keeps its grid."""
        return documents

    def score(self, prepared: Analysis, sequences: Iterable[Sequence[int]]) -> list[Score]:
        """Score the sequences in blocks that share a grid."""
        scores: list[Score] = []
        for grid, orders in grids_and_orders(prepared, sequences):
            undefined = self.unusable(grid)
            scores += (
                [undefined] * len(orders) if undefined else self.score_orders(grid, orders).tolist()
            )
        return scores

    def missing_features(self, grid: Grid) -> list[str]:
        """The features that it reads and the grid lacks. Salience can be had from any grid."""
        return [name for name in self.entity_features if name not in {*grid.features, "salience"}]

    def unusable(self, grid: Grid) -> Undefined | None:
        """Why the grid cannot be scored, if it cannot."""
        missing = self.missing_features(grid)
        lacking = f"needs the entities' {', '.join(missing)}; grid-cnn needs only the grid"
        return too_little(grid) or (Undefined(lacking) if missing else None)


def grids_and_orders(
    analysis: Analysis, sequences: Iterable[Sequence[int]]
) -> Iterator[tuple[Grid, Integers]]:
    """Restate sequences as permutations of as few grids as possible, in the same order."""
    n = analysis.grid.n_sentences
    for orders in _blocks(sequences):
        same_sentences = orders.shape[1] == n and (np.sort(orders) == np.arange(n)).all()
        if same_sentences and not analysis.depends_on_order:
            yield analysis.grid, orders
        else:
            for order in orders:
                yield analysis.grid_in(order), np.arange(len(order))[None]


@dataclass(frozen=True)
class EncodedDocument(Generic[Sentences]):
    """A word model's reading of each sentence, or None for a document with no words."""

    sentences: Sentences | None
    n_sentences: int
    n_in_grid: int


@dataclass(frozen=True)
class TrainedWordModel(TrainedModel[EncodedDocument[Sentences]]):
    """A trained model that reads each sentence's words once, and then scores their order."""

    needs: ClassVar[Needs] = "words"

    @abstractmethod
    def encode_all(self, annotations: Sequence[Annotation]) -> Sequence[Sentences]:
        """Read the sentences of one or more documents, none of them empty."""

    @abstractmethod
    def score_orders(self, sentences: Sentences, orders: Integers) -> Floats:
        """Score each row of `orders`."""

    def unusable(self, sentences: Sentences) -> str | None:
        """Why the sentences cannot be scored in any order, if they cannot."""
        return None

    def prepare(self, documents: Sequence[Analysis]) -> Sequence[EncodedDocument[Sentences]]:
        """Encode the sentences."""
        annotations = [d.annotation for d in documents if d.annotation and d.annotation.sentences]
        encoded = iter(self.encode_all(annotations) if annotations else ())
        prepared = []
        for document in documents:
            n = len(document.annotation.sentences) if document.annotation else 0
            prepared.append(EncodedDocument(next(encoded) if n else None, n, document.n_sentences))
        return prepared

    def score(
        self, prepared: EncodedDocument[Sentences], sequences: Iterable[Sequence[int]]
    ) -> list[Score]:
        """Score the sequences in blocks of one length."""
        scores: list[Score] = []
        for orders in _blocks(sequences):
            reason = None
            if prepared.sentences is None and prepared.n_in_grid:
                reason = "needs the words; flow-grid needs only the grid"
            elif prepared.n_sentences != prepared.n_in_grid:
                reason = "the text and the given grid differ in their number of sentences"
            elif orders.shape[1] < 2:
                reason = "only one sentence" if orders.shape[1] else "no sentences"
            elif prepared.sentences is not None:
                check_sequence(orders, prepared.n_sentences)
                reason = self.unusable(prepared.sentences)
            if reason or prepared.sentences is None:
                scores += [Undefined(reason or "no sentences")] * len(orders)
            else:
                scores += self.score_orders(prepared.sentences, orders).tolist()
        return scores


def _blocks(sequences: Iterable[Sequence[int]]) -> Iterator[Integers]:
    """Stack neighbouring sequences of one length into matrices of bounded size."""
    for length, group in groupby(sequences, len):
        while block := list(islice(group, 1 + _SENTENCES_PER_BLOCK // max(length, 1))):
            yield np.array(block, np.intp).reshape(len(block), length)
