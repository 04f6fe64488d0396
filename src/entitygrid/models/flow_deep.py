"""`flow-deep`: `flow`, with what GPT-2 and MiniLM make of each link."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from entitygrid.document import Annotation, Floats, Integers
from entitygrid.models.echoes import HORIZON, Layout
from entitygrid.models.flow import Flow, FlowSentences
from entitygrid.models.linking import LinkModel
from entitygrid.models.pretrained import load_pretrained

_USUAL_SURPRISE = 3.6  # nats a token, in edited prose
_USUAL_TOKENS = 25  # in a sentence
_LAGS = 3
EVIDENCE = 8 + _LAGS
LIKELIHOOD = 1  # its place among the figures


@dataclass(frozen=True)
class DeepSentences:
    """One document's sentences, as each of the three networks reads them alone."""

    flow: FlowSentences
    tokens: list[Integers]
    meanings: Floats


@dataclass(frozen=True)
class FlowDeep(LinkModel[DeepSentences]):
    """`flow`'s score, from more evidence. Higher is more coherent.

    A small network weighs flow's link, how well GPT-2 predicts the sentence from those before it,
    and how close its MiniLM vector is to theirs. So, unlike flow, it also marks down odd wording.
    """

    name = "flow-deep"
    summary = "flow with GPT-2 and MiniLM: also catches nonsense, far slower; needs the deep extra"
    weak_link = 0.1
    slow = True

    # Where the pretrained networks are, if not on Hugging Face. It has no bearing on scores.
    folder: str = field(default="", compare=False, metadata={"form": "PATH", "local": True})

    def encode_all(self, annotations: Sequence[Annotation]) -> list[DeepSentences]:
        """Tokenise and encode the sentences."""
        encoder, language_model = load_pretrained(self.folder)
        flows = Flow(weights=self.learnt).encode_all(annotations)
        return [
            DeepSentences(flow, list(map(language_model.tokens, texts)), encoder(texts))
            for flow, texts in zip(flows, (a.sentence_texts for a in annotations), strict=True)
        ]

    def unusable(self, sentences: DeepSentences) -> str | None:
        """As for flow."""
        return Flow().unusable(sentences.flow)

    def evidence(self, sentences: DeepSentences, order: Integers) -> dict[str, Floats]:
        """For each link of one order: `EVIDENCE` figures, and GPT-2's state."""
        tokens, meanings = [sentences.tokens[n] for n in order], sentences.meanings[order]
        reading = load_pretrained(self.folder)[1].read(self.learnt.network("gpt2"), tokens)
        sizes = np.array([len(own) for own in tokens])
        alike = np.zeros((len(order), HORIZON))
        for lag in range(1, min(HORIZON + 1, len(order))):
            alike[lag:, lag - 1] = (meanings[lag:] * meanings[:-lag]).sum(axis=1)
        figures = [
            Flow(weights=self.learnt).logits(sentences.flow, order[None])[0] / 2,
            # Not per token, so that the mean over links is linear in the text's log-probability.
            (reading.log_probability + _USUAL_SURPRISE * sizes) / _USUAL_TOKENS,
            reading.log_probability / sizes + _USUAL_SURPRISE,
            (reading.log_probability + reading.entropy) / sizes,
            reading.opening_log_probability / 4 + _USUAL_SURPRISE,
            np.log(sizes / _USUAL_TOKENS),
            4 * alike.max(axis=1),
            4 * np.append(alike[1:, 0], 0),
            *(4 * alike[:, :_LAGS].T),
        ]
        return {"figures": np.column_stack(figures).astype(np.float32), "states": reading.states}

    def judge(self, sentences: DeepSentences, layout: Layout) -> Floats:
        """Weigh the evidence for each link in the layout."""
        parts = [self.evidence(sentences, o) for o in np.split(layout.order, layout.starts[1:])]
        inputs = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        ends = layout.network_input()
        return np.asarray(
            self.learnt.run("deep", **inputs, place=ends["place"], remaining=ends["remaining"])
        )
