"""The `flow` network: an encoder that reads one sentence at a time, and a judge of their links."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.document import Integers
from entitygrid.models.echoes import CROWD_CLASSES, ENDINGS, GAP_CLASSES, Layout, judge_input
from entitygrid.models.flow import ENCODED
from entitygrid.models.flow_words import KEYS, SUFFIXES, TOKEN_PLACES, Words
from entitygrid.models.weights import Weights
from entitygrid.training.export import WordTable, load_parameters, to_onnx
from entitygrid.training.link_layers import (
    Verdict,
    earlier,
    judge_example,
    later,
    small_embedding,
    sum_by,
)
from entitygrid.training.link_loss import tensors

TOPIC, GRAMMAR = 112, 32  # the two parts of a word's vector
_COMMON_WORDS = 2000  # these also learn a vector of their own
_WIDTH, _LAYERS = 96, 3
_SENTENCE, _MENTION, _MATCH = 96, 32, 64
_LAGS = (1, 2, 3, 4, 5)
_DROPOUT = 0.1


class Encoder(nn.Module):
    """Gives each sentence a topic and a manner, and each tracked word a vector in its context."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = WordTable(vectors)
        self.enter = nn.Linear(TOPIC + GRAMMAR, _WIDTH)
        self.common = small_embedding(_COMMON_WORDS + 1, _WIDTH)
        self.suffixes = small_embedding(SUFFIXES, _WIDTH)
        self.places = small_embedding(TOKEN_PLACES, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(_LAYERS))
        self.pool = nn.Linear(_WIDTH, _WIDTH)
        self.sentence = nn.Linear(2 * _WIDTH + 1, _SENTENCE)
        self.mention = nn.Linear(_WIDTH, 2 * _MENTION)
        self.weight = nn.Linear(_WIDTH, 1)

    def forward(
        self,
        words: Tensor,
        suffixes: Tensor,
        places: Tensor,
        sentence: Tensor,
        tracked: Tensor,
        sizes: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Topics, manners, and each mention as it refers back and as it is referred to."""
        vectors = self.vectors(words)
        states = self.enter(vectors)
        own = self.common(words.clamp(max=_COMMON_WORDS)) + self.suffixes(suffixes)
        states = states + (own + self.places(places)).to(states.dtype)
        continues = functional.pad(places, (0, 1))[1:]
        for layer in self.layers:
            window = [earlier(states, places, 1), states, later(states, continues, 1)]
            states = states + torch.relu(layer(torch.cat(window, 1)))

        count = sizes.unsqueeze(1).float().clamp(min=1)
        pooled = torch.relu(self.pool(states))
        first = functional.embedding(sizes.cumsum(0) - sizes, functional.pad(states, (0, 0, 0, 1)))
        summary = [
            torch.log(1 + sum_by(sentence, pooled, sizes) / 4),
            first * (sizes > 0).unsqueeze(1),
            count.log() - 3,
        ]
        manner = torch.tanh(self.sentence(torch.cat(summary, 1)).float())

        content = functional.embedding(tracked, states)
        weight = torch.sigmoid(self.weight(content))
        weighted = functional.embedding(tracked, vectors)[:, :TOPIC] * weight
        topic = functional.normalize(sum_by(sentence[tracked], weighted, sizes), dim=1, eps=1e-3)
        referring, referred = self.mention(content).float().chunk(2, 1)
        return topic, manner, referring, referred


class Judge(nn.Module):
    """Weighs each sentence against those before it: topics, manners, and which words recur."""

    def __init__(self) -> None:
        super().__init__()
        self.chains = small_embedding(GAP_CLASSES**2 * CROWD_CLASSES, _MENTION)
        self.copies = small_embedding(GAP_CLASSES**3, _MENTION)
        self.leading = nn.Linear(_SENTENCE + TOPIC, _MATCH)
        self.following = nn.Linear(_SENTENCE + TOPIC, _MATCH)
        evidence = 2 * _SENTENCE + TOPIC + _MATCH + _MENTION + len(_LAGS) + 5
        self.verdict = Verdict(evidence, 192, 64, _DROPOUT)

    def forward(
        self,
        topic: Tensor,
        manner: Tensor,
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
        stem, name, pair, triple, ahead, crowd = echoes.unbind(0)
        mentions = (
            functional.embedding(rows, referring)
            + functional.embedding(previous, referred)
            + self.chains((stem * GAP_CLASSES + ahead) * CROWD_CLASSES + crowd)
            + self.copies((name * GAP_CLASSES + pair) * GAP_CLASSES + triple)
        )
        recurrence = torch.log(1 + sum_by(owner, torch.relu(mentions), order))

        topic, manner = functional.embedding(order, topic), functional.embedding(order, manner)
        before = [earlier(topic, place, lag) for lag in _LAGS]
        after = [later(topic, remaining, lag) for lag in range(1, ENDINGS)]
        past, future, onward = (
            functional.normalize(sum(part[1:], part[0]), dim=1, eps=1e-3)
            for part in (before, after, [topic, *after])
        )
        compared = [(topic, other) for other in (*before, past, future)]
        compared += [(past, future), (past, onward), (before[0], onward)]
        both = torch.cat([manner, 8 * topic], 1)
        evidence = [
            manner,
            earlier(manner, place, 1),
            recurrence,
            self.following(both) * earlier(self.leading(both), place, 1),
            16 * topic * before[0],
            *(8 * (one * other).sum(1, keepdim=True) for one, other in compared),
        ]
        logits: Tensor = self.verdict(torch.cat(evidence, 1), place, remaining)
        return logits


class FlowNetwork(nn.Module):
    """The encoder and the judge together."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.encoder, self.judge = Encoder(vectors), Judge()

    def forward(self, words: Words, layout: Layout) -> Tensor:
        """A logit for each position of a layout of the sentences."""
        encoded = self.encoder(**tensors(words.network_input()))
        logits: Tensor = self.judge(*encoded, **tensors(judge_input(words.mentions(), layout)))
        return logits

    @staticmethod
    def load(weights: Weights) -> "FlowNetwork":
        """The network that `export` saved."""
        n_words = len(weights.array("vocabulary").tobytes().split())
        network = FlowNetwork(torch.zeros(1 + n_words, TOPIC + GRAMMAR))
        load_parameters(network.encoder, weights.files["encoder.onnx"])
        load_parameters(network.judge, weights.files["judge.onnx"])
        return network

    def export(self, vocabulary: Integers) -> Weights:
        """Both parts as ONNX, with the bytes of the vocabulary."""
        words = tensors(Words(np.ones((5, 4), np.int32), np.array([2, 3])).network_input())
        encoded = dict(zip(ENCODED, (TOPIC, _SENTENCE, _MENTION, _MENTION), strict=True))
        return Weights.of(
            {"vocabulary": vocabulary},
            encoder=to_onnx(self.encoder, {name: (value, (0,)) for name, value in words.items()}),
            judge=to_onnx(self.judge, judge_example(encoded, len(KEYS))),
        )
