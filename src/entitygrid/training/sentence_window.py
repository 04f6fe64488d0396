"""Train `sentence-window` to tell a true window from one whose centre was replaced."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.models.sentence_window import WINDOWS, SentenceWindow, pad_sentences
from entitygrid.models.weights import Weights
from entitygrid.training.export import to_onnx
from entitygrid.training.job import Job, originals, train_while_improving
from entitygrid.training.vocabulary import NumberedText, number_texts

_UNITS, _HIDDEN = 50, 100
_DROPOUT = 0.3
_NEGATIVES = 5  # for each true window
_TEXTS_PER_BATCH = 2


class _Encoder(nn.Module):
    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(n_words, _UNITS)
        self.recurrent = nn.GRU(_UNITS, _UNITS, batch_first=True)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """The summed states of each sentence; padding comes after them, and cannot reach them."""
        states = self.recurrent(
            functional.dropout(self.embeddings(words), _DROPOUT, self.training)
        )[0]
        real = torch.arange(words.shape[1]) < lengths.unsqueeze(1)
        # Unnormalised, all sentences start out alike, and learning stalls for many epochs.
        return functional.layer_norm((states * real.unsqueeze(-1)).sum(1), (_UNITS,))


class _Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.padding = nn.Parameter(torch.zeros(1, _UNITS))
        self.layers = nn.Sequential(
            nn.Linear(WINDOWS.width * _UNITS, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, sentences: Tensor, windows: Tensor) -> Tensor:
        """The logit of each window, in which the number after the last sentence's is padding."""
        logits: Tensor = self.layers(torch.cat([sentences, self.padding])[windows].flatten(1))
        return logits.squeeze(-1)


class _Network(nn.Module):
    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.words, self.encoder, self.judge = words, _Encoder(len(words)), _Judge()

    def loss(self, text: NumberedText) -> Tensor:
        """Cross-entropy, with as much weight on the true windows as on all the false ones."""
        n = len(text)
        sentences = self.encoder(*map(torch.from_numpy, pad_sentences(text)))
        true = torch.from_numpy(WINDOWS.tile(np.arange(n)[None], n)[0])
        false = true.repeat(_NEGATIVES, 1)
        false[:, 1] = (false[:, 1] + torch.randint(1, n, (len(false),))) % n
        wrongness = (-self.judge(sentences, true), self.judge(sentences, false))
        return torch.stack([functional.softplus(logits).mean() for logits in wrongness]).mean()

    def export(self) -> Weights:
        """The vocabulary and the two networks."""
        pair = torch.ones(2, WINDOWS.width, dtype=torch.int64)
        return Weights.of(
            {"vocabulary": np.array(self.words)},
            encoder=to_onnx(self.encoder, {"words": (pair, (0, 1)), "lengths": (pair[:, 0], (0,))}),
            judge=to_onnx(
                self.judge, {"sentences": (torch.zeros(2, _UNITS), (0,)), "windows": (pair, (0,))}
            ),
        )


def train(model: SentenceWindow, job: Job) -> Weights:
    """Train on the original documents, stopping early by accuracy on dev's pairs."""
    torch.set_num_threads(1)
    torch.manual_seed(job.seed)
    words, texts = number_texts(originals(job.train))
    texts = [text for text in texts if len(text) >= 2]
    network = _Network(words)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)

    def run_epoch() -> float:
        network.train()
        losses = []
        for batch in torch.split(torch.randperm(len(texts)), _TEXTS_PER_BATCH):
            loss = torch.stack([network.loss(texts[number]) for number in batch.tolist()]).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            losses.append(loss.item())
        return float(np.mean(losses))

    def dev_accuracy() -> float:
        return job.dev_accuracy(replace(model, weights=network.export()))

    train_while_improving(job, network, run_epoch, dev_accuracy)
    return network.export()
