"""The tagger's network: summed embeddings, two bidirectional LSTM layers, and linear heads."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from entitygrid.annotate.lexicon import AFFIX_BUCKETS, FEATURES, SHAPES
from entitygrid.annotate.tagger import WORD_CLASSES
from entitygrid.document import EntityType, Role
from entitygrid.training.export import WordTable, to_onnx
from entitygrid.training.tagger.examples import MOST_SYNTAX_LABELS, UNLABELLED

_GRID_HEADS = (len(WORD_CLASSES), len(Role), len(EntityType))
_ARC_WIDTH = 32
_SYNTAX_HEADS = (MOST_SYNTAX_LABELS, MOST_SYNTAX_LABELS, _ARC_WIDTH, _ARC_WIDTH)
_LOSS_WEIGHTS = (1.0, 1.5, 0.4, 0.3, 0.5, 0.5)  # in the order of `Examples.labels`
_WORDS_WITH_OWN_VECTOR = 12_000


class Encoder(nn.Module):
    """Everything after the word vectors: the part that training and inference share."""

    def __init__(self, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.shapes = nn.Embedding(len(SHAPES), width)
        self.affixes = nn.Embedding(AFFIX_BUCKETS, width)
        nn.init.normal_(self.shapes.weight, std=0.2)
        nn.init.normal_(self.affixes.weight, std=0.03)
        self.layers = nn.ModuleList(
            nn.LSTM(2 * hidden if layer else width, hidden, bidirectional=True)
            for layer in range(layers)
        )
        self.grid_heads = nn.Linear(2 * hidden, sum(_GRID_HEADS))

    def forward(self, words: Tensor, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Encode (steps, sentences, ...) inputs. Without `lengths`, none may be padded."""
        _, shape, *affixes = features.unbind(-1)
        states: Tensor = words + self.shapes(shape)
        for affix in affixes:
            states = states + self.affixes(affix)
        for number, layer in enumerate(self.layers):
            if lengths is None:
                output = layer(self._drop(states))[0]
            else:
                output = pad_packed_sequence(layer(pack_padded_sequence(states, lengths))[0])[0]
            states = output + states if number else output
        return states

    def _drop(self, states: Tensor, rate: float = 0.1) -> Tensor:
        # One mask per sentence suits a recurrent network, and costs far less than one per token.
        return states * functional.dropout(torch.ones_like(states[:1]), rate, self.training)


class TaggerNetwork(nn.Module):
    """The network as trained. It also learns to parse, which teaches it most about roles."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, width: int = 48, hidden: int = 40, layers: int = 2) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.from_vector = nn.Sequential(
            nn.Linear(vectors.shape[1], 192), nn.GELU(), nn.Linear(192, width)
        )
        # The last row serves every rarer word, so that those rest on their pretrained vectors.
        self.own_vectors = nn.Embedding(_WORDS_WITH_OWN_VECTOR + 1, width)
        nn.init.zeros_(self.own_vectors.weight)
        self.encoder = Encoder(width, hidden, layers)
        self.syntax_heads = nn.Linear(2 * hidden, sum(_SYNTAX_HEADS))

    def word_vectors(self, words: Tensor) -> Tensor:
        """The input vector of each word number."""
        distinct, places = torch.unique(words, return_inverse=True)
        own = self.own_vectors(distinct.clamp(max=_WORDS_WITH_OWN_VECTOR))
        return functional.embedding(places, self.from_vector(self.vectors[distinct]) + own)

    def forward(self, features: Tensor) -> list[Tensor]:
        """Scores for each of `Examples.labels`, for sentences of one length."""
        states = self.encoder(self.word_vectors(features[..., 0]), features)
        tags, relations, dependents, heads = self.syntax_heads(states).split(_SYNTAX_HEADS, -1)
        arcs = torch.einsum("isw,jsw->isj", dependents, heads)
        return [*self.encoder.grid_heads(states).split(_GRID_HEADS, -1), tags, relations, arcs]

    def loss(self, features: Tensor, labels: Tensor) -> Tensor:
        """Weighted cross-entropy per token."""
        targets = labels.flatten(0, 1).unbind(-1)
        losses = [
            weight
            * functional.cross_entropy(
                scores.flatten(0, 1).float(), target, ignore_index=UNLABELLED, reduction="sum"
            )
            for weight, scores, target in zip(_LOSS_WEIGHTS, self(features), targets, strict=True)
        ]
        return torch.stack(losses).sum() / len(targets[0])


class _Shipped(nn.Module):
    """The network as shipped: a table of one-byte word vectors, and only the grid's labels."""

    def __init__(self, trained: TaggerNetwork) -> None:
        super().__init__()
        self.vectors = WordTable(trained.word_vectors(torch.arange(len(trained.vectors))).detach())
        self.encoder = trained.encoder

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        states = self.encoder(self.vectors(features[..., 0]), features, lengths)
        scores = self.encoder.grid_heads(states).split(_GRID_HEADS, -1)
        return torch.stack([head.argmax(-1) for head in scores], -1)


def export(network: TaggerNetwork, path: Path) -> None:
    """Write the network as ONNX."""
    example = {
        "features": (torch.zeros(3, 2, len(FEATURES), dtype=torch.int32), (0, 1)),
        "lengths": (torch.tensor([3, 2], dtype=torch.int32), (0,)),
    }
    path.write_bytes(to_onnx(_Shipped(network), example))
