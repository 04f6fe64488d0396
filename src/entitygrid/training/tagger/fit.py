"""The tagger's training loop."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from entitygrid.annotate.lexicon import UNKNOWN_WORD
from entitygrid.training.tagger.examples import CASING_SHARES, Examples
from entitygrid.training.tagger.network import TaggerNetwork

logger = logging.getLogger(__name__)

_CHECKPOINT_STEPS = 2000
_WARM_UP_STEPS = 200
_COMMON_WORDS = 1000
_UNKNOWN_SHARE = 0.06  # of the other words, hidden so that context and spelling are learnt too


@dataclass(frozen=True)
class Stage:
    """One run of the optimiser, whose rate falls in a line from `learning_rate` to zero."""

    name: str
    steps: int
    learning_rate: float
    batch_tokens: int = 1500


def fit(network: TaggerNetwork, examples: Examples, stage: Stage, folder: Path) -> None:
    """Train in place, going on from the stage's checkpoint in `folder` if there is one."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True
    )
    checkpoint, done = folder / f"{stage.name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]

    torch.manual_seed(done)
    batches = _batches(examples, stage.batch_tokens, np.random.default_rng(done))
    losses = []
    for step, (features, labels) in enumerate(
        islice(batches, max(0, stage.steps - done)), done + 1
    ):
        rate = min(step / _WARM_UP_STEPS, 1) * (1 - (step - 1) / stage.steps)
        optimiser.param_groups[0]["lr"] = stage.learning_rate * rate
        loss = network.loss(features.to(device), labels.to(device))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == stage.steps:
            logger.info(
                "%s: step %d of %d, loss %.4f", stage.name, step, stage.steps, np.mean(losses)
            )
            losses.clear()
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
                "step": step,
            }
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.cpu().eval()


def _batches(
    examples: Examples, batch_tokens: int, rng: np.random.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    """Endless batches, each of one sentence length: torch's fast LSTM takes no padding."""
    starts = examples.lengths.cumsum() - examples.lengths
    while True:
        epoch = []
        for length in np.unique(examples.lengths[examples.lengths > 0]).tolist():
            group = rng.permutation(starts[examples.lengths == length])
            parts = np.array_split(group, -(-len(group) * length // batch_tokens))
            epoch += [part + np.arange(length)[:, None] for part in parts if len(part)]
        for number in rng.permutation(len(epoch)):
            positions = epoch[number]
            features = examples.features[positions].astype(np.int64)
            casing = rng.choice(len(CASING_SHARES), positions.shape[1], p=CASING_SHARES)
            features[..., 1] = examples.shapes[positions, casing]
            words = features[..., 0]
            words[(words > _COMMON_WORDS) & (rng.random(words.shape) < _UNKNOWN_SHARE)] = (
                UNKNOWN_WORD
            )
            yield torch.from_numpy(features), torch.from_numpy(examples.labels[positions]).long()
