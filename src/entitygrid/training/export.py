"""Export a torch module to ONNX, and read its parameters back for fine-tuning."""

import io
import warnings
from collections.abc import Mapping

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional


class WordTable(nn.Module):
    """Fixed word vectors, at one byte a value."""

    table: Tensor
    scales: Tensor

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", vectors.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127)
        self.register_buffer("table", (vectors / self.scales).round().to(torch.int8))

    def forward(self, words: Tensor) -> Tensor:
        """Each word's vector."""
        vectors = functional.embedding(words, self.table).float()
        return vectors * functional.embedding(words, self.scales)


def to_onnx(module: nn.Module, example: Mapping[str, tuple[Tensor, tuple[int, ...]]]) -> bytes:
    """Trace a module. `example` gives each input a sample value and its axes of free size."""
    exported = io.BytesIO()
    free = {name: {axis: f"{name}_{axis}" for axis in axes} for name, (_, axes) in example.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Only the tracing exporter maps packed sequences to the lengths input of ONNX's LSTM.
        torch.onnx.export(
            module.eval(),
            tuple(value for value, _ in example.values()),
            exported,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=list(example),
            dynamic_axes=free,
        )
    return exported.getvalue()


def load_parameters(module: nn.Module, network: bytes) -> None:
    """Set a module's parameters from its own export."""
    stored = onnx.load_from_string(network).graph.initializer
    module.load_state_dict({t.name: torch.tensor(numpy_helper.to_array(t)) for t in stored})
