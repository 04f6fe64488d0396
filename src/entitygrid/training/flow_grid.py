"""Train `flow-grid` against shuffles and single moves, or on judged pairs."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.document import Integers
from entitygrid.models.echoes import CROWD_CLASSES, GAP_CLASSES, Layout, Mentions, judge_input
from entitygrid.models.flow_grid import CELL_VALUES, FlowGrid, cell_features, cell_mentions
from entitygrid.models.weights import Weights
from entitygrid.models.words import RESERVED, UNKNOWN
from entitygrid.training.damage import Source
from entitygrid.training.export import to_onnx
from entitygrid.training.job import Job
from entitygrid.training.link_layers import Verdict, judge_example, small_embedding, sum_by
from entitygrid.training.link_learning import Learner, batches_of, learn_while_improving
from entitygrid.training.link_loss import tensors

_WIDTH, _NAME_WIDTH = 64, 16
_FEWEST_DOCUMENTS, _MOST_NAMES = 5, 10_000  # for a name to have a vector
_NAME_DROPOUT, _FEATURE_DROPOUT, _DROPOUT = 0.3, 0.1, 0.2
_FIRST_GIVEN_FEATURE = 3


class _Encoder(nn.Module):
    def __init__(self, n_names: int) -> None:
        super().__init__()
        self.names = small_embedding(n_names, _NAME_WIDTH)
        self.from_name = nn.Linear(_NAME_WIDTH, _WIDTH)
        self.values = nn.ModuleList(small_embedding(count, _WIDTH) for count in CELL_VALUES)
        self.mention = nn.Linear(_WIDTH, 2 * _WIDTH)

    def forward(self, cells: Tensor) -> tuple[Tensor, ...]:
        """Each cell as it refers back, and as it is referred to."""
        name, *columns = cells.unbind(1)
        hidden = self.from_name(self.names(name))
        for embedding, column in zip(self.values, columns, strict=True):
            hidden = hidden + 4 * embedding(column)
        return tuple(self.mention(torch.relu(hidden)).chunk(2, 1))


class _Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.back = small_embedding(GAP_CLASSES**2, _WIDTH)
        self.ahead = small_embedding(GAP_CLASSES * CROWD_CLASSES, _WIDTH)
        self.verdict = Verdict(_WIDTH, 96, 48, _DROPOUT)

    def forward(
        self,
        referring: Tensor,
        referred: Tensor,
        order: Tensor,
        place: Tensor,
        remaining: Tensor,
        rows: Tensor,
        owner: Tensor,
        previous: Tensor,
        echoes: Tensor,
    ) -> Tensor:
        """A logit for each position of a layout."""
        gap, same_role_gap, ahead, crowd = echoes.unbind(0)
        mentions = (
            functional.embedding(rows, referring)
            + functional.embedding(previous, referred)
            + 4 * self.back(gap * GAP_CLASSES + same_role_gap)
            + 4 * self.ahead(ahead * CROWD_CLASSES + crowd)
        )
        evidence = torch.log(1 + sum_by(owner, torch.relu(mentions), order))
        logits: Tensor = self.verdict(evidence, place, remaining)
        return logits


class _Network(nn.Module):
    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self.names, self.encoder, self.judge = names, _Encoder(len(names)), _Judge()

    def forward(self, data: tuple[Integers, Mentions], layout: Layout) -> Tensor:
        encoded = self.encoder(torch.from_numpy(data[0]))
        logits: Tensor = self.judge(*encoded, **tensors(judge_input(data[1], layout)))
        return logits

    def export(self) -> Weights:
        cells = torch.zeros(2, 1 + len(CELL_VALUES), dtype=torch.int64)
        encoded = dict.fromkeys(("referring", "referred"), _WIDTH)
        return Weights.of(
            {"vocabulary": np.array(self.names)},
            encoder=to_onnx(self.encoder, {"cells": (cells, (0,))}),
            judge=to_onnx(self.judge, judge_example(encoded, n_keys=2)),
        )


def train(model: FlowGrid, job: Job) -> Weights:
    """Train from scratch, stopping early by accuracy on dev's pairs."""
    torch.set_num_threads(1)
    torch.manual_seed(job.seed)
    rng, draw = random.Random(job.seed), np.random.default_rng(job.seed)
    grids = [analysis.grid for analysis in job.train.analyses]
    counts = Counter(name.lower() for grid in grids for name in grid.entities)
    common = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_NAMES]
    names = [*RESERVED, *(name for name in common if counts[name] >= _FEWEST_DOCUMENTS)]
    vocabulary = {name: number for number, name in enumerate(names)}
    features = [cell_features(grid, vocabulary) for grid in grids]

    def pool(numbers: list[int]) -> tuple[tuple[Integers, Mentions], list[Source]]:
        cells, sources, first = [], [], 0
        for number in numbers:
            grid, own = grids[number], features[number].copy()
            own[(draw.random(len(grid.entities)) < _NAME_DROPOUT)[grid.entity], 0] = UNKNOWN
            if rng.random() < _FEATURE_DROPOUT:  # so that a bare grid can be scored too
                own[:, _FIRST_GIVEN_FEATURE:] = 0
            cells.append(own)
            sources.append(Source(range(first, first := first + grid.n_sentences)))
        # No sequence mixes documents, so their entities' numbers may clash.
        parts = [cell_mentions(grids[number]) for number in numbers]
        return (np.concatenate(cells), Mentions.join(parts)), sources

    best = learn_while_improving(
        job,
        Learner(_Network(names), rate=2e-3, ranking=1.0, cautious=False),
        lambda: batches_of(job.train, pool, rng, order_only=True),
        lambda network: job.dev_accuracy(replace(model, weights=network.export())),
    )
    weights: Weights = best.export()
    return weights
