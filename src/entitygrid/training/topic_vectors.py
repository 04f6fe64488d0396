"""Word vectors whose sum says what a sentence is about, tuned from pretrained ones."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.models.flow_words import NAME, WORD
from entitygrid.training.flow_network import GRAMMAR, TOPIC
from entitygrid.training.garbling import Text

_PAIRS_PER_STEP = 512
_TEMPERATURE = 0.07
_COMPONENTS = 256
_FITTED_WORDS = 20_000  # rare words' vectors are too noisy to choose the components
_WORDS_WITH_OWN_WEIGHT = 8000


class _Topics(nn.Module):
    def __init__(self, components: Tensor) -> None:
        super().__init__()
        self.components = components
        self.direction = nn.Linear(components.shape[1], TOPIC, bias=False)
        self.weight = nn.Linear(components.shape[1], 1)
        self.own_weight = nn.Parameter(torch.zeros(_WORDS_WITH_OWN_WEIGHT + 1, 1))

    def forward(self, words: Tensor) -> Tensor:
        pretrained = self.components[words]
        own = self.own_weight[words.clamp(max=_WORDS_WITH_OWN_WEIGHT)]
        weight = torch.sigmoid(0.3 * self.weight(pretrained) + 5 * own)
        return weight * functional.normalize(self.direction(pretrained), dim=1)


def word_table(pretrained: Tensor, texts: Sequence[Text], steps: int, rng: random.Random) -> Tensor:
    """A row per word: its topic vector, then the main components of its pretrained vector.

    The topic vectors learn to pick a sentence's near neighbour from among other texts' sentences.
    """
    centred = pretrained - pretrained[1:_FITTED_WORDS].mean(0)
    centred[0] = 0
    axes = torch.linalg.eigh(centred[:_FITTED_WORDS].T @ centred[:_FITTED_WORDS])[1]
    components = centred @ axes.flip(1)[:, :_COMPONENTS]
    components /= components.std()
    topics = _Topics(components)
    optimiser = torch.optim.Adam(topics.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        bags = []
        for text in rng.sample(texts, min(_PAIRS_PER_STEP, len(texts))):
            first = rng.randrange(len(text.sentences) - 1)
            for sentence in text.sentences[first], rng.choice(text.sentences[first + 1 :][:3]):
                bags.append(sentence[sentence[:, NAME] > 0, WORD])
        words, places = torch.unique(
            torch.from_numpy(np.concatenate(bags)).long(), return_inverse=True
        )
        starts = torch.from_numpy(np.cumsum([0, *map(len, bags[:-1])]))
        sums = functional.embedding_bag(places, topics(words), starts, mode="sum")
        sums = functional.normalize(sums, dim=1, eps=1e-3)
        alike, truth = sums[::2] @ sums[1::2].T / _TEMPERATURE, torch.arange(len(bags) // 2)
        optimiser.zero_grad()
        torch.autograd.backward(
            functional.cross_entropy(alike, truth) + functional.cross_entropy(alike.T, truth)
        )
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        topic, grammar = topics(torch.arange(len(components))), components[:, :GRAMMAR]
        return torch.cat([0.5 * topic / topic.std(), 0.5 * grammar / grammar.std()], 1)
