"""What the flow networks learn: each link's label, and that a passage beats a damaged one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from entitygrid.document import Integers
from entitygrid.models.echoes import Layout
from entitygrid.training.damage import UNKNOWN, Version
from entitygrid.training.link_layers import sum_by


def tensors(arrays: Mapping[str, Integers]) -> dict[str, Tensor]:
    """The arrays as tensors that share their memory."""
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


@dataclass(frozen=True)
class Lesson:
    """Sequences, their links' labels, and (better, worse) pairs of them."""

    layout: Layout
    labels: Tensor
    pairs: Tensor

    @staticmethod
    def of(groups: Iterable[tuple[Version, list[Version]]]) -> "Lesson":
        """Lay out passages, each with its worse versions."""
        versions: list[Version] = []
        pairs: list[tuple[int, int]] = []
        for better, worse in groups:
            pairs += [(len(versions), len(versions) + 1 + k) for k in range(len(worse))]
            versions += [better, *worse]
        labels = np.concatenate([version.labels for version in versions], dtype=np.float32)
        layout = Layout.of([version.order for version in versions])
        return Lesson(layout, torch.from_numpy(labels), torch.tensor(pairs).reshape(-1, 2))

    def link_loss(self, logits: Tensor, doubt: float) -> Tensor:
        """Cross-entropy on the links that have labels, each `doubt` short of certain."""
        known = self.labels != UNKNOWN
        losses = functional.binary_cross_entropy_with_logits(
            logits[known], self.labels[known] * (1 - 2 * doubt) + doubt, reduction="sum"
        )
        return losses / known.sum().clamp(min=1)

    def ranking_loss(self, logits: Tensor) -> Tensor:
        """Logistic loss on each pair's difference in mean logit."""
        lengths = torch.from_numpy(self.layout.lengths)
        sums = sum_by(torch.from_numpy(self.layout.sequence), logits.unsqueeze(1), lengths)
        better, worse = (sums.squeeze(1) / lengths)[self.pairs].unbind(1)
        # One fault moves a long passage's mean less.
        margins = (better - worse) * lengths[self.pairs[:, 0]].sqrt()
        return functional.softplus(-margins).sum() / max(1, len(margins))
