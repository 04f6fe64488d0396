"""The CPU time of one Grid-CNN epoch on WSJ, beside the paper's dense formulation.

Usage: python benchmarks/grid_cnn_epoch.py DATA. The dense network pads every grid to 14,000 cells,
and is timed on a few batches. Run it on an idle machine.
"""

import argparse
import resource
import sys
import time
from pathlib import Path
from statistics import median

import torch
from torch import Tensor, nn

from entitygrid.evaluation.building import make_pairs
from entitygrid.evaluation.corpus import Corpus
from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.grid_cnn import GridCNN
from entitygrid.pipeline import Pipeline
from entitygrid.training.grid_cnn import GridNetwork, PatchedPairs, make_optimiser, run_epoch

DENSE_CELLS = 14_000
DENSE_BATCH = 8  # pairs; small batches stay in cache, which favours the dense network


def fast_epoch_seconds(model: GridCNN, pairs: Pairs) -> tuple[float, float]:
    """The one-off cost of counting patches, and the median of three epochs."""
    started = time.process_time()
    data = PatchedPairs(model, pairs)
    counting, network, epochs = time.process_time() - started, GridNetwork(model), []
    optimiser = make_optimiser(network)
    for _ in range(3):
        started = time.process_time()
        run_epoch(network, optimiser, data, model.batch)
        epochs.append(time.process_time() - started)
    return counting, median(epochs)


def dense_epoch_seconds(model: GridCNN, n_pairs: int) -> float:
    """The median time for a batch, scaled to all the pairs. The cells' values do not affect it."""
    embedding = nn.Embedding(model.n_embeddings, model.embedding)
    layers = nn.Sequential(
        nn.Conv1d(model.embedding, model.filters, model.window, padding="same"),
        nn.ReLU(),
        nn.MaxPool1d(model.pool),
        nn.Dropout(model.dropout),
        nn.Flatten(),
        nn.Linear(DENSE_CELLS // model.pool * model.filters, 1),
    )
    optimiser = make_optimiser(nn.ModuleList([embedding, layers]))

    def score() -> Tensor:
        cells = torch.randint(model.n_embeddings, (DENSE_BATCH, DENSE_CELLS))
        return layers(embedding(cells).transpose(1, 2))

    seconds = []
    for _ in range(5):
        started = time.process_time()
        optimiser.zero_grad()
        torch.relu(1 - score() + score()).mean().backward()
        optimiser.step()
        seconds.append(time.process_time() - started)
    return median(seconds) * n_pairs / DENSE_BATCH


def main() -> None:
    """Print the times, their ratio and the peak memory of the fast formulation."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpus = Corpus.read([str(parser.parse_args().data / "wsj" / "docs.jsonl.gz")])
    pairs = make_pairs(corpus.split("train"), Pipeline(), needs=["grid"])
    torch.set_num_threads(1)
    fast = {
        model: fast_epoch_seconds(model, pairs) for model in (GridCNN(), GridCNN(extended=True))
    }
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")
    for model, (counting, epoch) in fast.items():
        dense = dense_epoch_seconds(model, len(pairs.better))
        print(
            f"extended={model.extended}: {epoch:.1f} s an epoch, after {counting:.1f} s once; "
            f"dense {dense:,.0f} s; ratio {dense / epoch:,.0f}"
        )


if __name__ == "__main__":
    main()
