"""What every trainer is given, and the early stopping that the networks share."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from entitygrid.annotate.entities import Analysis
from entitygrid.document import Floats
from entitygrid.evaluation.results import score_task
from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.base import Model
from entitygrid.models.weights import Weights

Candidate = TypeVar("Candidate")

EPOCHS = 25
PATIENCE = 10


@dataclass
class Job:
    """One run of training. Trainers add what they chose or reached to `notes`, for the card."""

    train: Pairs
    dev: Pairs
    seed: int = 0
    epochs: int = EPOCHS
    start_from: Weights | None = None
    report: Callable[[str], object] = lambda _message: None
    notes: dict[str, Any] = field(default_factory=dict)
    interrupted: bool = False

    def best_of(self, candidates: Iterable[tuple[float, Candidate]]) -> tuple[float, Candidate]:
        """The first candidate with the highest dev accuracy, of those made before any Ctrl-C."""
        best: list[tuple[float, Candidate]] = []
        try:
            for candidate in candidates:
                if not best or candidate[0] > best[0][0]:
                    best = [candidate]
                if self.interrupted:
                    break
        except KeyboardInterrupt:
            if not best:
                raise
            self.interrupted = True
        return best[0]

    def dev_accuracy(self, scores: Floats | Model[Any]) -> float:
        """The accuracy on dev of a model, or of its scores."""
        if isinstance(scores, Model):
            scores, _ = score_task(self.dev, scores)
        return float(self.dev.judge(scores).figures["accuracy"])


def originals(pairs: Pairs) -> list[Analysis]:
    """The documents on the better side of a pair, for models that learn from good text alone."""
    return [pairs.analyses[number] for number in sorted(set(pairs.owner.tolist()))]


class Network(Protocol):
    """The part of a torch module that early stopping needs."""

    def state_dict(self) -> dict[str, Any]:
        """The parameters."""

    def load_state_dict(self, state_dict: dict[str, Any], /) -> object:
        """Replace the parameters."""


def train_while_improving(
    job: Job, network: Network, run_epoch: Callable[[], float], dev_accuracy: Callable[[], float]
) -> None:
    """Run epochs until dev accuracy stops rising, or Ctrl-C; leave the best in `network`."""

    def epochs() -> Iterator[tuple[float, tuple[int, dict[str, Any]]]]:
        best_accuracy, best_epoch = -1.0, 0
        # A pre-trained network is a candidate as it stands, so fine-tuning cannot lose on dev.
        for epoch in range(0 if job.start_from else 1, job.epochs + 1):
            loss = f"loss {run_epoch():.4f}, " if epoch else ""
            accuracy = dev_accuracy()
            if accuracy > best_accuracy:
                best_accuracy, best_epoch = accuracy, epoch
                yield accuracy, (epoch, copy.deepcopy(network.state_dict()))
            job.report(
                f"epoch {epoch}: {loss}dev accuracy {accuracy:.2f}, best {best_accuracy:.2f}"
            )
            if epoch - best_epoch >= PATIENCE:
                return

    _, (job.notes["best_epoch"], state) = job.best_of(epochs())
    network.load_state_dict(state)
