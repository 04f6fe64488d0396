"""The two pretrained networks that `flow-deep` reads with: GPT-2 and MiniLM."""

import os
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entitygrid.annotate.layout import LIST_MARKER, blank_controls
from entitygrid.annotate.tokens import plain_spelling
from entitygrid.arrays import slices_within
from entitygrid.document import Floats, Integers
from entitygrid.errors import UsageError, missing_extra
from entitygrid.runtime import open_network

GPT2, MINILM = "openai-community/gpt2", "Xenova/all-MiniLM-L6-v2"
LAYERS, WIDTH = 12, 768
MEANING = 384  # the width of MiniLM's vectors

_START, _WINDOW = 50256, 1024
_CARRIED = 128  # tokens of context that a window takes over from the one before
_MOST_TOKENS = 200  # of one sentence
# GPT-2 numbers its tokens roughly by frequency. A softmax over these and the text's own tokens
# costs a quarter of the whole one.
_COMMON_TOKENS = np.arange(12_000)
_PIECES_PER_RUN = 512
_OPENING_TOKENS = 3

_TREEBANK = {"``": '"', "''": '"', " ` ": " '", "-lrb-": "(", "-rrb-": ")"}
_SPACE_OF_TOKENISING = re.compile(r" (?=[,.;:!?%)]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[($]) ")


class Reading(NamedTuple):
    """What GPT-2 makes of each sentence of a sequence, given those before it."""

    states: Floats
    log_probability: Floats
    opening_log_probability: Floats
    entropy: Floats


def gpt2_parameter_names() -> list[str]:
    """The parameters' names in GPT-2's own file."""
    parts = ("ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj")
    layers = [f"h.{layer}.{part}" for layer in range(LAYERS) for part in parts] + ["ln_f"]
    return ["wte.weight", "wpe.weight"] + [
        f"{n}.{end}" for n in layers for end in ("weight", "bias")
    ]


class SentenceEncoder:
    """MiniLM, from Hugging Face or from `folder`/all-MiniLM-L6-v2."""

    def __init__(self, folder: str) -> None:
        self._pieces = _tokeniser(folder, MINILM)
        self._encoder = open_network(_fetch(folder, MINILM, "onnx/model.onnx"))

    def __call__(self, sentences: Sequence[str]) -> Floats:
        """A vector of length one for each sentence."""
        pieces = [self._pieces.encode(_plain(sentence)).ids for sentence in sentences]
        lengths = np.array([len(own) for own in pieces])
        by_length, sums = lengths.argsort(), np.empty((len(pieces), MEANING), np.float32)
        for run in slices_within(lengths[by_length], _PIECES_PER_RUN):
            chosen = by_length[run]
            real = np.arange(lengths[chosen[-1]]) < lengths[chosen, None]
            ids = np.zeros(real.shape, np.int64)
            ids[real] = np.concatenate([pieces[number] for number in chosen])
            inputs = {"attention_mask": real.astype(np.int64), "token_type_ids": 0 * ids}
            states = self._encoder.run(None, {"input_ids": ids, **inputs})[0]
            sums[chosen] = (states * real[..., None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


class LanguageModel:
    """GPT-2, from Hugging Face or from `folder`/gpt2."""

    def __init__(self, folder: str) -> None:
        self._tokens = _tokeniser(folder, GPT2)
        from safetensors import safe_open

        with safe_open(_fetch(folder, GPT2, "model.safetensors"), "numpy") as stored:
            self.parameters = {name: stored.get_tensor(name) for name in gpt2_parameter_names()}

    def tokens(self, sentence: str) -> Integers:
        """A sentence's tokens, which do not depend on where it stands."""
        return np.array(self._tokens.encode(f" {_plain(sentence)}").ids[:_MOST_TOKENS], np.int64)

    def read(self, graph: Any, sentences: Sequence[Integers]) -> Reading:
        """Run GPT-2's graph over a sequence of tokenised sentences."""
        sizes = np.array([len(sentence) for sentence in sentences])
        parts, context = [], np.zeros(0, np.int64)
        for window in slices_within(sizes, _WINDOW - _CARRIED - 1):
            tokens = np.concatenate([[_START], context, *sentences[window]])
            candidates = np.union1d(_COMMON_TOKENS, tokens)
            targets = candidates.searchsorted(np.roll(tokens, -1))
            inputs = {"tokens": tokens, "candidates": candidates, "targets": targets}
            states, log_p, entropy = graph.run(None, inputs | self.parameters)
            own, first = sizes[window], len(context)
            starts = own.cumsum() - own
            opening = np.arange(own.sum()) - starts.repeat(own) < _OPENING_TOKENS
            by_token = (log_p[first:-1], log_p[first:-1] * opening, entropy[first:-1])
            means = np.add.reduceat(states[first + 1 :], starts) / own[:, None].astype(np.float32)
            parts.append([means, *(np.add.reduceat(values, starts) for values in by_token)])
            context = tokens[1:][-_CARRIED:]
        return Reading(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def load_pretrained(folder: str) -> tuple[SentenceEncoder, LanguageModel]:
    """Both networks, loaded once in each process."""
    return SentenceEncoder(folder), LanguageModel(folder)


def _tokeniser(folder: str, model: str) -> Any:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        raise missing_extra("flow-deep", "deep")
    from tokenizers import Tokenizer

    tokeniser = Tokenizer.from_file(str(_fetch(folder, model, "tokenizer.json")))
    tokeniser.encode_special_tokens = True  # "<|endoftext|>" in a text is only text
    tokeniser.no_padding()
    return tokeniser


def _fetch(folder: str, model: str, file: str) -> Path:
    if folder:
        path = Path(folder).expanduser() / model.partition("/")[2] / file
        if not path.is_file():
            raise UsageError(f"{path} is missing; it is the file {file} of {model}")
        return path
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, on import
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, file))
    except OSError:
        raise UsageError(
            f"cannot download {model} from Hugging Face; with a copy of it, use "
            "-m 'flow-deep(folder=PATH)'"
        ) from None


def _plain(sentence: str) -> str:
    """Undo markers, wrapping, typography and pre-tokenising, all of which would surprise GPT-2."""
    marker = LIST_MARKER.match(sentence)
    sentence = sentence[marker.end() if marker else 0 :]
    spelt = plain_spelling(blank_controls(sentence).encode(errors="replace").decode())
    for mark, plain in _TREEBANK.items():
        spelt = spelt.replace(mark, plain)
    return _SPACE_OF_TOKENISING.sub("", " ".join(spelt.split()))
