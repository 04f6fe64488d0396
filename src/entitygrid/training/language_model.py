"""GPT-2's computation as an ONNX graph. Its weights are inputs, so the graph holds none of them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from entitygrid.models.pretrained import LAYERS, WIDTH, gpt2_parameter_names
from entitygrid.training.export import to_onnx

_HEADS = 12
_PROBED_LAYER = 8  # later layers turn from what was said to which token comes next


class _GPT2(nn.Module):
    def forward(
        self, tokens: Tensor, candidates: Tensor, targets: Tensor, *parameters: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """After each token: a state, the log-probability of its target, and the entropy.

        The softmax is over `candidates`, which `targets` index.
        """
        weights = dict(zip(gpt2_parameter_names(), parameters, strict=True))

        def linear(name: str, inputs: Tensor) -> Tensor:
            return torch.addmm(weights[f"{name}.bias"], inputs, weights[f"{name}.weight"])

        def normalised(name: str, inputs: Tensor) -> Tensor:
            scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
            return functional.layer_norm(inputs, (WIDTH,), scale, shift)

        places = torch.arange(tokens.shape[0])
        unseen = (places.unsqueeze(0) > places.unsqueeze(1)).float() * -1e9
        states = functional.embedding(tokens, weights["wte.weight"])
        probed = states = states + functional.embedding(places, weights["wpe.weight"])
        for layer in range(LAYERS):
            block = f"h.{layer}"
            heads = linear(f"{block}.attn.c_attn", normalised(f"{block}.ln_1", states))
            query, key, value = heads.reshape(-1, 3 * _HEADS, WIDTH // _HEADS).chunk(3, 1)
            scaled = query.transpose(0, 1) * (WIDTH // _HEADS) ** -0.5
            attention = (scaled @ key.permute(1, 2, 0) + unseen).softmax(2)
            attended = (attention @ value.transpose(0, 1)).transpose(0, 1).reshape(-1, WIDTH)
            states = states + linear(f"{block}.attn.c_proj", attended)
            hidden = linear(f"{block}.mlp.c_fc", normalised(f"{block}.ln_2", states))
            hidden = functional.gelu(hidden, approximate="tanh")
            states = states + linear(f"{block}.mlp.c_proj", hidden)
            if layer + 1 == _PROBED_LAYER:
                probed = functional.layer_norm(states, (WIDTH,))
        vectors = functional.embedding(candidates, weights["wte.weight"])
        log_p = (normalised("ln_f", states) @ vectors.T).log_softmax(1)
        entropy = -(log_p.exp() * log_p).sum(1)
        return probed, log_p.gather(1, targets.unsqueeze(1)).squeeze(1), entropy


def export_graph(parameters: dict[str, Tensor]) -> bytes:
    """The graph, traced with parameters of the right shapes."""
    example: dict[str, tuple[Tensor, tuple[int, ...]]] = {
        name: (torch.zeros(size, dtype=torch.int64), (0,))
        for name, size in (("tokens", 3), ("candidates", 5), ("targets", 3))
    }
    example |= {name: (parameters[name], ()) for name in gpt2_parameter_names()}
    return to_onnx(_GPT2(), example)
