"""The layers that the flow networks share. Sentences and tokens lie end to end, with no padding."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.models.echoes import ENDINGS, PLACES, Layout, Mentions, judge_input

_REACH = 2  # sentences on each side whose own evidence bears on a link


class _SumInto(torch.autograd.Function):
    """`index_add`, exported as ScatterND, which adds whole rows where torch's choice adds cells."""

    @staticmethod
    def forward(ctx: Any, zeros: Tensor, index: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(index)
        return zeros.index_add(0, index[:, 0], rows)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradients[0].index_select(0, ctx.saved_tensors[0][:, 0])

    @staticmethod
    def symbolic(graph: Any, zeros: Any, index: Any, rows: Any) -> Any:
        return graph.op("ScatterND", zeros, index, rows, reduction_s="add")


def sum_by(owner: Tensor, rows: Tensor, groups: Tensor) -> Tensor:
    """The sum of the rows that each of `groups` owns."""
    zeros = torch.zeros(groups.shape[0], rows.shape[1])
    sums: Tensor = _SumInto.apply(zeros, owner.unsqueeze(1), rows.float())  # type: ignore[no-untyped-call]
    return sums


def earlier(rows: Tensor, place: Tensor, steps: int) -> Tensor:
    """The row `steps` before each, or zeros where its sequence has none."""
    moved = functional.pad(rows, (0, 0, steps, 0))[:-steps]
    return moved * (place >= steps).unsqueeze(1).to(rows.dtype)


def later(rows: Tensor, remaining: Tensor, steps: int) -> Tensor:
    """The row `steps` after each, or zeros where its sequence has none."""
    moved = functional.pad(rows, (0, 0, 0, steps))[steps:]
    return moved * (remaining >= steps).unsqueeze(1).to(rows.dtype)


def small_embedding(count: int, width: int) -> nn.Embedding:
    """An embedding that starts near zero, so that a rare value does no harm."""
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=0.05)
    return embedding


def judge_example(encoded: Mapping[str, int], n_keys: int) -> dict[str, tuple[Tensor, tuple[int]]]:
    """Inputs to export a judge with: the encoder's outputs, of these widths, then a layout."""
    count = 2 * PLACES
    mentions = Mentions(np.ones(count, np.int64), np.zeros((n_keys, count), np.int64))
    traced = judge_input(mentions, Layout.of([range(count)]))
    example = {name: (torch.zeros(count, width), (0,)) for name, width in encoded.items()}
    return example | {name: (torch.from_numpy(a), (a.ndim - 1,)) for name, a in traced.items()}


class Verdict(nn.Module):
    """From each position's evidence, and its neighbours', to the log-odds that its link is sound.

    Looking ahead is what tells a stray sentence from the one that resumes the topic.
    """

    def __init__(self, evidence: int, hidden: int, width: int, dropout: float) -> None:
        super().__init__()
        self.places = small_embedding(PLACES * ENDINGS, hidden)
        self.weigh = nn.Linear(evidence, hidden)
        self.narrow = nn.Linear(hidden, width)
        self.compare = nn.Linear((2 * _REACH + 1) * width, 2 * width)
        self.output = nn.Linear(2 * width + hidden, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, evidence: Tensor, place: Tensor, remaining: Tensor) -> Tensor:
        """A logit for each position."""
        hidden = torch.relu(self.weigh(evidence) + self.places(place * ENDINGS + remaining))
        own = torch.relu(self.narrow(self.dropout(hidden)))
        window = [own]
        for steps in range(1, _REACH + 1):
            window += (earlier(own, place, steps), later(own, remaining, steps))
        compared = torch.relu(self.compare(torch.cat(window, 1)))
        with torch.autocast("cpu", enabled=False):  # half precision would make ties
            logits: Tensor = self.output(torch.cat([compared.float(), hidden], 1))
        return logits.squeeze(1)
