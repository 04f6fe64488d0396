"""The interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Generic, TypeVar

from entitygrid.annotate.entities import Analysis, Needs
from entitygrid.document import Floats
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
    needs: ClassVar[Needs] = "grid"
    english_only: ClassVar[bool] = False  # whatever the annotator
    slow: ClassVar[bool] = False  # whether each order costs a pass of a large network
    weak_link: ClassVar[float] = 0.0  # for a model with `links`: those under it are flagged

    @abstractmethod
    def prepare(self, documents: Sequence[Analysis]) -> Sequence[Prepared]:
        """Do, once for each document, the work that does not depend on sentence order."""

    @abstractmethod
    def score(self, prepared: Prepared, sequences: Iterable[Sequence[int]]) -> list[Score]:
        """Score sequences of one document's sentence numbers, which may omit or repeat some."""

    def links(self, prepared: Prepared) -> Floats | None:
        """For a document that has a score, the probability that each sentence follows on.

        A model that gives None has its links derived by rescoring.
        """
        return None

    @property
    def order_blind(self) -> bool:
        """Whether every order of the same sentences gets the same score."""
        return False

    @classmethod
    def settings(cls) -> dict[str, Field[Any]]:
        """The parameters that a spec can set."""
        return {part.name: part for part in fields(cls) if part.metadata.get("setting", True)}

    @property
    def spec(self) -> str:
        """The spec, with every default spelled out."""
        shared = [name for name, part in self.settings().items() if not part.metadata.get("local")]
        settings = [f"{name}={getattr(self, name)}".lower() for name in shared]
        return f"{self.name}({','.join(settings)})" if settings else self.name

    @property
    def signature(self) -> str:
        """All that fixes the model's scores."""
        return self.spec

    def __str__(self) -> str:
        return self.spec


def between(low: float, high: float, *, default: float) -> Any:
    """Declare a numeric setting."""
    return field(default=default, metadata={"range": (low, high)})


def too_little(grid: Grid, *, needs_entities: bool = True) -> Undefined | None:
    """Why a grid is too small to have a score, if it is."""
    if grid.n_sentences < 2:
        return Undefined("only one sentence" if grid.n_sentences else "no sentences")
    return Undefined("no entities") if needs_entities and not len(grid.entity) else None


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
        if undefined := too_little(grid, needs_entities=self.needs_entities):
            return undefined
        if self.most_sentences and grid.n_sentences > self.most_sentences:
            return Undefined(
                f"over this measure's limit of {self.most_sentences:,} sentences; "
                "entity-graph with its default settings has none"
            )
        return self.measure(grid)
