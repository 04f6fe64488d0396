"""The controls and the peers that the flow models are measured beside, behind our interface."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from entitygrid.annotate.entities import Analysis
from entitygrid.models.base import Model, Score, Undefined
from entitygrid.models.pretrained import GPT2, SentenceEncoder

_GPT2_WINDOW, _GPT2_CONTEXT = 1024, 128


@dataclass(frozen=True)
class Peer(Model[Sequence[Any]]):
    """`read` turns a document's sentences into one item each; `measure` scores a list of items."""

    name, summary, needs = "peer", "Another tool's measure", "sentences"

    read: Callable[[list[str]], Sequence[Any]]
    measure: Callable[[list[Any]], float]

    def prepare(self, documents: Sequence[Analysis]) -> Iterable[Sequence[Any]]:
        """Read each document's sentences."""
        return (self.read(document.annotation.sentence_texts) for document in documents)

    def score(self, prepared: Sequence[Any], sequences: Iterable[Sequence[int]]) -> list[Score]:
        """Measure each sequence."""
        return [
            self.measure([prepared[n] for n in order]) if len(order) > 1 else Undefined("too short")
            for order in sequences
        ]


def _distinct_trigrams(sentences: list[str]) -> float:
    words = " ".join(sentences).lower().split()
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(trigrams)) / max(1, len(trigrams))


def _neighbours_cosine(vectors: list[Any]) -> float:
    unit = np.array(vectors, float)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-12
    return float((unit[1:] * unit[:-1]).sum(axis=1).mean())


@cache
def _spacy(name: str) -> Any:
    import spacy

    return spacy.load(name)


def _spacy_vectors(sentences: list[str]) -> list[Any]:
    return [doc.vector for doc in _spacy("en_core_web_md").pipe(sentences)]


@cache
def _minilm() -> SentenceEncoder:
    return SentenceEncoder("")


@cache
def _gpt2(half: bool) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(1)
    precision = torch.bfloat16 if half else torch.float32
    return AutoTokenizer.from_pretrained(GPT2), AutoModelForCausalLM.from_pretrained(
        GPT2, dtype=precision
    )


def gpt2_peer(half: bool) -> Peer:
    """GPT-2's mean log-likelihood a token, in torch."""

    def likelihood(sentences: list[str]) -> float:
        import torch

        tokeniser, network = _gpt2(half)
        tokens = torch.tensor(
            [tokeniser.bos_token_id, *tokeniser.encode(" ".join(sentences), verbose=False)]
        )
        total, done = 0.0, 1
        while done < len(tokens):
            start = max(0, done - _GPT2_CONTEXT)
            window = tokens[start : start + _GPT2_WINDOW]
            with torch.inference_mode():
                # GPT-2's logits are large, so they need centring to survive half precision.
                states = network.transformer(window[None]).last_hidden_state[
                    0, done - start - 1 : -1
                ]
                logits = (states @ _centred_output(half).T).float()
            total -= torch.nn.functional.cross_entropy(
                logits, window[done - start :], reduction="sum"
            ).item()
            done = start + len(window)
        return total / (len(tokens) - 1)

    return Peer(list, likelihood)


@cache
def _centred_output(half: bool) -> Any:
    weights = _gpt2(half)[1].lm_head.weight.detach()
    return (weights.float() - weights.float().mean(0)).to(weights.dtype)


FEWER_SENTENCES = Peer(list, lambda sentences: -len(sentences))
DISTINCT_TRIGRAMS = Peer(list, _distinct_trigrams)
SPACY_COSINE = Peer(_spacy_vectors, _neighbours_cosine)
MINILM_COSINE = Peer(lambda sentences: _minilm()(sentences), _neighbours_cosine)
