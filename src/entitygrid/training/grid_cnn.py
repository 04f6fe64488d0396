"""Train `grid-cnn` by the paper's recipe: pairwise hinge loss, RMSprop, dropout, early stopping."""

from typing import cast

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.document import Floats, Integers
from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.grid_cnn import GridCNN
from entitygrid.models.patches import PADDING
from entitygrid.models.weights import Weights
from entitygrid.training.counts import candidate_counts
from entitygrid.training.export import load_parameters, to_onnx
from entitygrid.training.job import Job, train_while_improving

_PATCHES_PER_RUN = 20_000


class GridNetwork(nn.Module):
    """Scores each distinct patch once; a grid's score is the sum over its patches."""

    def __init__(self, model: GridCNN) -> None:
        super().__init__()
        self.dropout = model.dropout
        self.embeddings = nn.Parameter(
            torch.empty(model.n_embeddings, model.embedding).uniform_(-0.01, 0.01)
        )
        filters = nn.init.xavier_uniform_(torch.empty(model.filters, model.embedding, model.window))
        self.filters = nn.Parameter(filters.permute(2, 1, 0).contiguous())
        self.bias = nn.Parameter(torch.zeros(model.filters))
        self.output = nn.Parameter(nn.init.xavier_uniform_(torch.empty(model.filters, 1)))

    def forward(self, symbols: Tensor, windows: Tensor, pools: Tensor) -> Tensor:
        """The value of each patch of a `NetworkInput`."""
        vectors = (self.embeddings[symbols] * (symbols != PADDING).unsqueeze(-1)).sum(1)
        filters, bias, output = cast(list[Tensor], [self.filters, self.bias, self.output])
        if self.training:
            # Pools share their output weights, so they share dropout's mask too, and a dropped
            # filter need not be computed at all.
            kept = torch.randperm(len(bias))[: max(1, round(len(bias) * (1 - self.dropout)))]
            filters, bias, output = (
                filters[..., kept],
                bias[kept],
                output[kept] * len(bias) / len(kept),
            )
        # The embedding folds into the filters: what each symbol adds at each place in a window.
        table = (vectors @ filters).flatten(0, 1)
        places = windows + torch.arange(len(filters)) * symbols.shape[0]
        if self.training:  # the same sum and maximum, with gradients that cost a third as much
            pooled = _max_of_rows(functional.embedding_bag(places, table, mode="sum"), pools)
        else:
            pooled = table[places].sum(1)[pools].amax(1)
        return (torch.relu(pooled + bias) @ output).squeeze(-1)


def _max_of_rows(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows].amax(1)`, found without gradients and then gathered from the winners alone."""
    with torch.no_grad():
        stacked = functional.embedding(rows, table).unsqueeze(0).permute(0, 3, 1, 2)
        _, places = functional.max_pool2d(stacked, (1, rows.shape[1]), return_indices=True)
        winners = rows.take(places[0, :, :, 0].T)
    return table.gather(0, winners)


class PatchedPairs:
    """Pairs as counts of patches. What the two sides of a pair share cancels, and is never seen."""

    def __init__(self, model: GridCNN, pairs: Pairs) -> None:
        self.pairs = pairs
        keys, self.counts = candidate_counts(pairs, model.patches)
        self.input = model.network_input(keys)
        self.differences: sparse.csr_array = self.counts[pairs.better] - self.counts[pairs.worse]
        self.differences.eliminate_zeros()

    def values(self, network: GridNetwork, patches: Integers) -> Tensor:
        """The network's value for some of the patches."""
        windows, pools = _renumber(self.input.pools[patches], len(self.input.windows))
        inputs = (self.input.symbols, self.input.windows[windows], pools)
        values: Tensor = network(*map(torch.from_numpy, inputs))
        return values

    def margins(self, network: GridNetwork, batch: Integers) -> Tensor:
        """Score(better) - score(worse) for some of the pairs."""
        rows = self.differences[batch]
        patches, place = _renumber(rows.indices, len(self.input.pools))
        terms = self.values(network, patches).index_select(
            0, torch.from_numpy(place)
        ) * torch.from_numpy(rows.data)
        pair = torch.from_numpy(np.arange(len(batch)).repeat(np.diff(rows.indptr)))
        return torch.zeros(len(batch)).index_add(0, pair, terms)

    def scores(self, network: GridNetwork) -> Floats:
        """Every candidate's score."""
        n = len(self.input.pools)
        with torch.no_grad():
            parts = np.array_split(np.arange(n), -(-n // _PATCHES_PER_RUN))
            values = torch.cat([self.values(network.eval(), part) for part in parts])
        return np.asarray(self.counts @ values.double().numpy())


def _renumber(numbers: Integers, bound: int) -> tuple[Integers, Integers]:
    """`np.unique` with its inverse, by marking instead of sorting."""
    seen = np.zeros(bound, bool)
    seen[numbers] = True
    distinct = np.flatnonzero(seen)
    place = np.empty(bound, np.int64)
    place[distinct] = np.arange(len(distinct))
    return distinct, place[numbers]


def make_optimiser(network: nn.Module) -> torch.optim.Optimizer:
    """RMSprop with the settings of Tieleman & Hinton (2012), which the paper uses."""
    return torch.optim.RMSprop(network.parameters(), lr=0.001, alpha=0.9, eps=1e-6)


def run_epoch(
    network: GridNetwork, optimiser: torch.optim.Optimizer, data: PatchedPairs, batch_size: int
) -> float:
    """One pass over the pairs in a random order; gives the mean loss."""
    network.train()
    total = 0.0
    for batch in torch.split(torch.randperm(len(data.pairs.better)), batch_size):
        losses = torch.relu(1 - data.margins(network, batch.numpy()))
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        optimiser.step()
        total += losses.sum().item()
    return total / len(data.pairs.better)


def export(network: GridNetwork, model: GridCNN) -> Weights:
    """The network as ONNX."""
    widths = {
        "symbols": 1 + len(model.entity_features),
        "windows": model.window,
        "pools": model.pool,
    }
    example = {
        name: (torch.zeros(2, width, dtype=torch.int64), (0,)) for name, width in widths.items()
    }
    return Weights.of(network=to_onnx(network, example))


def train(model: GridCNN, job: Job) -> Weights:
    """Train from scratch, or fine-tune `job.start_from`."""
    torch.set_num_threads(1)  # the steps are too small to share, and threads would change the sums
    torch.manual_seed(job.seed)
    data, dev = PatchedPairs(model, job.train), PatchedPairs(model, job.dev)
    network = GridNetwork(model)
    if job.start_from:
        load_parameters(network, job.start_from.files["network.onnx"])
    optimiser = make_optimiser(network)
    train_while_improving(
        job,
        network,
        lambda: run_epoch(network, optimiser, data, model.batch),
        lambda: job.dev_accuracy(dev.scores(network)),
    )
    return export(network, model)
