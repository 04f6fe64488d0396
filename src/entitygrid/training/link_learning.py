"""The training loop of the flow networks, for shuffles and for judged pairs alike."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.linking import MOST_LOGIT
from entitygrid.training.damage import UNKNOWN, Damager, Source, Version
from entitygrid.training.job import Job, train_while_improving
from entitygrid.training.link_loss import Lesson

DOCUMENTS_PER_BATCH = 6
_LONGEST_AVERAGE = 300  # steps
_DOUBT = 0.01

# Lays the numbered documents end to end, as a network's input, and says where each one is.
Pool = Callable[[list[int]], tuple[Any, list[Source]]]
Batch = tuple[Any, Lesson]


class Learner:
    """Takes steps on lessons: of Muon for the hidden layers, and of AdamW for the rest.

    A `cautious` one doubts its labels and limits its logits, as a model of real text must: that
    holds oddities which the training text lacks. A model of order alone does better without.
    """

    def __init__(
        self,
        network: nn.Module,
        rate: float,
        ranking: float,
        half: bool = False,
        cautious: bool = True,
    ) -> None:
        self.network, self._ranking, self._half, self._cautious = network, ranking, half, cautious
        layers = [m for m in network.modules() if isinstance(m, nn.Linear) and m.out_features > 1]
        hidden = [layer.weight for layer in layers]
        rest = [p for p in network.parameters() if not any(p is weight for weight in hidden)]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(hidden, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
        ]

    def set_rate(self, rate: float) -> None:
        """Change the learning rate."""
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate

    def step(self, data: Any, lesson: Lesson) -> float:
        """Learn from one batch, and give its loss."""
        with torch.autocast("cpu", torch.bfloat16, enabled=self._half):
            logits: Tensor = self.network.train()(data, lesson.layout)
        limited = MOST_LOGIT * torch.tanh(logits / MOST_LOGIT) if self._cautious else logits
        loss = lesson.link_loss(logits, _DOUBT * self._cautious)
        loss = loss + self._ranking * lesson.ranking_loss(limited)
        self.network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser in self.optimisers:
            optimiser.step()
        return loss.item()


def damaged(sources: Sequence[Source], rng: random.Random, order_only: bool = False) -> Lesson:
    """Each document's passages against their damaged versions."""
    damager = Damager(sources, rng, order_only=order_only)
    return Lesson.of(group for source in sources for group in damager.versions(source))


def batches_of(pairs: Pairs, pool: Pool, rng: random.Random, order_only: bool) -> Iterator[Batch]:
    """One pass: over the documents, damaged afresh, or over the judged pairs of them."""
    usable = [analysis.n_sentences >= 2 for analysis in pairs.analyses]
    if pairs.judged:
        sides = zip(pairs.better.tolist(), pairs.worse.tolist(), strict=True)
        units = [[better, worse] for better, worse in sides if usable[better] and usable[worse]]
    else:
        units = [[number] for number in np.flatnonzero(usable).tolist()]
    rng.shuffle(units)
    for first in range(0, len(units), DOCUMENTS_PER_BATCH):
        data, sources = pool(
            [n for unit in units[first : first + DOCUMENTS_PER_BATCH] for n in unit]
        )
        if not pairs.judged:
            yield data, damaged(sources, rng, order_only)
            continue
        whole = [Version(list(s.sentences), [UNKNOWN] * len(s.sentences)) for s in sources]
        groups = [(better, [worse]) for better, worse in zip(whole[::2], whole[1::2], strict=True)]
        # One damaged document keeps the links meaning what they did.
        groups += Damager(sources, rng, order_only=order_only).versions(sources[0])
        yield data, Lesson.of(groups)


def learn_while_improving(
    job: Job,
    learner: Learner,
    epoch: Callable[[], Iterator[Batch]],
    dev_accuracy: Callable[[Any], float],
) -> Any:
    """Train by epochs, and give the running average of the network that did best on dev."""
    steps = min(max(2, len(job.train.documents) // DOCUMENTS_PER_BATCH), _LONGEST_AVERAGE)
    update = get_ema_multi_avg_fn(1 - 1 / steps)  # type: ignore[no-untyped-call]
    averaged = AveragedModel(learner.network, multi_avg_fn=update)

    def run_epoch() -> float:
        losses = []
        for data, lesson in epoch():
            losses.append(learner.step(data, lesson))
            averaged.update_parameters(learner.network)
        return sum(losses) / max(1, len(losses))

    train_while_improving(job, averaged.module, run_epoch, lambda: dev_accuracy(averaged.module))
    return averaged.module
