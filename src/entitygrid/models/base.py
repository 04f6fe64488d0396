"""The interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, Generic, Literal, TypeVar

from entitygrid.annotate.entities import Analysis
from entitygrid.grid import Grid

Prepared = TypeVar("Prepared")


@dataclass(frozen=True)
class Undefined:
    """Stands in for a score that does not exist, and says why."""

    reason: str


Score = float | Undefined


@dataclass(frozen=True)
class Model(ABC, Generic[Prepared]):
    """A way to score coherence, where higher means more coherent.

    A model is a value: its dataclass fields are its spec's parameters, and `str(model)` is a spec
    that loads an equal one.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    needs: ClassVar[Literal["grid", "features", "words"]] = "grid"

    @abstractmethod
    def prepare(self, documents: Sequence[Analysis]) -> Sequence[Prepared]:
        """Do, once for each document, the work that does not depend on sentence order."""

    @abstractmethod
    def score(self, prepared: Prepared, sequences: Iterable[Sequence[int]]) -> list[Score]:
        """Score sequences of one document's sentence numbers, which may omit or repeat some."""

    @property
    def order_blind(self) -> bool:
        """Whether every order of the same sentences gets the same score."""
        return False

    def __str__(self) -> str:
        settings = [f"{field.name}={getattr(self, field.name)}".lower() for field in fields(self)]
        return f"{self.name}({','.join(settings)})" if settings else self.name


@dataclass(frozen=True)
class GridMeasure(Model[Analysis]):
    """A model that needs no training: a formula on the grid."""

    needs_entities: ClassVar[bool] = True

    @property
    def most_sentences(self) -> int | None:
        """The limit of a measure whose cost is quadratic or worse by nature."""
        return None

    @abstractmethod
    def measure(self, grid: Grid) -> Score:
        """The formula, for a grid of two or more sentences."""

    def prepare(self, documents: Sequence[Analysis]) -> Sequence[Analysis]:
        """An analysis already keeps its grid."""
        return documents

    def score(self, prepared: Analysis, sequences: Iterable[Sequence[int]]) -> list[Score]:
        """Measure the grid of each sequence."""
        return [self._score_grid(prepared.grid_in(sequence)) for sequence in sequences]

    def _score_grid(self, grid: Grid) -> Score:
        if grid.n_sentences < 2:
            return Undefined("only one sentence" if grid.n_sentences else "no sentences")
        if self.needs_entities and not len(grid.entity):
            return Undefined("no entities")
        if self.most_sentences and grid.n_sentences > self.most_sentences:
            return Undefined(
                f"over this measure's limit of {self.most_sentences:,} sentences; "
                "entity-graph with its default settings has none"
            )
        return self.measure(grid)
