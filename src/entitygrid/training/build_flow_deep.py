"""Build `flow-deep`: `python -m entitygrid.training.build_flow_deep --help`."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor, nn

from entitygrid.document import Annotation, Document, join_sentences
from entitygrid.evaluation.corpus import Corpus
from entitygrid.fields import field_of
from entitygrid.models.echoes import Layout
from entitygrid.models.flow_deep import EVIDENCE, LIKELIHOOD, FlowDeep
from entitygrid.models.pretrained import WIDTH, load_pretrained
from entitygrid.models.specs import shipped_weights
from entitygrid.models.weights import Weights
from entitygrid.pipeline import Pipeline
from entitygrid.training.damage import Damager, Source, Version
from entitygrid.training.export import to_onnx
from entitygrid.training.language_model import export_graph
from entitygrid.training.link_layers import Verdict
from entitygrid.training.link_learning import Learner
from entitygrid.training.link_loss import Lesson, tensors
from entitygrid.training.saving import check_destination, save_model

_DOCUMENTS_PER_BATCH, _MOST_SENTENCES = 16, 12
_LOWER_CASED = 0.2  # of batches
_PROBE, _EPOCHS, _RATE = 8, 12, 3e-3
# The damage leaves each sentence fluent, so it teaches too little weight on GPT-2's likelihood.
# Chosen on dev: more of it orders sentences better, but agrees less with summaries' readers.
_LIKELIHOOD_BONUS = 1.0

Evidence = dict[str, Tensor]


class DeepJudge(nn.Module):
    """Corrects a weighted sum of the figures, by the same figures and a probe of GPT-2's state."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(EVIDENCE, 1)
        self.probe = nn.Linear(WIDTH, _PROBE)
        self.dropout = nn.Dropout(0.5)
        self.verdict = Verdict(EVIDENCE + _PROBE, 32, 16, 0.1)

    def forward(self, figures: Tensor, states: Tensor, place: Tensor, remaining: Tensor) -> Tensor:
        """A logit for each position."""
        evidence = torch.cat([figures, self.probe(self.dropout(states))], 1)
        logits: Tensor = self.verdict(evidence, place, remaining) + self.direct(figures).squeeze(1)
        return logits


class _OnLayouts(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.judge = DeepJudge()

    def forward(self, evidence: Evidence, layout: Layout) -> Tensor:
        ends = tensors(layout.network_input())
        logits: Tensor = self.judge(**evidence, place=ends["place"], remaining=ends["remaining"])
        return logits


def read_damaged(
    model: FlowDeep, documents: Sequence[Document], rng: random.Random
) -> Iterator[tuple[Evidence, Lesson]]:
    """One passage of each document, and a damaged version of it, as the networks read them."""
    for first in range(0, len(documents), _DOCUMENTS_PER_BATCH):
        batch, texts, sources = documents[first : first + _DOCUMENTS_PER_BATCH], list[str](), []
        for document, analysis in zip(batch, Pipeline().analyse(batch, ["sentences"]), strict=True):
            own = (
                analysis.annotation.sentence_texts[:_MOST_SENTENCES] if analysis.annotation else []
            )
            if len(own) >= 2:
                from_start = field_of(document.fields, "starts_document") is not False
                sources.append(Source(range(len(texts), len(texts) + len(own)), from_start))
                texts += own
        if rng.random() < _LOWER_CASED:
            texts = [text.lower() for text in texts]
        damager, groups = (
            Damager(sources, rng, order_only=False),
            list[tuple[Version, list[Version]]](),
        )
        for source in sources:
            better, worse = rng.choice(list(damager.versions(source)))
            groups.append((better, worse[:1]))
        lesson = Lesson.of(groups)
        (sentences,) = model.encode_all([Annotation.from_mentions(*join_sentences(texts), [])])
        orders = np.split(lesson.layout.order, lesson.layout.starts[1:])
        parts = [model.evidence(sentences, order) for order in orders]
        yield {n: torch.from_numpy(np.concatenate([p[n] for p in parts])) for n in parts[0]}, lesson


def fit(lessons: Sequence[tuple[Evidence, Lesson]], rng: random.Random) -> DeepJudge:
    """Train the judge on what the networks have read."""
    network, steps = _OnLayouts(), _EPOCHS * len(lessons)
    learner = Learner(network, _RATE, ranking=2.0)
    for step in range(steps):
        learner.set_rate(_RATE * (1 - step / steps))
        learner.step(*rng.choice(lessons))
    network.judge.direct.weight.data[0, LIKELIHOOD] += _LIKELIHOOD_BONUS
    return network.judge


@click.command(context_settings={"show_default": True})
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True)
@click.option("--documents", type=click.IntRange(min=2), default=1200, help="How many to read.")
@click.option("--licence", help="The data's sources and licences, for the card.")
def build_flow_deep(
    data: tuple[str, ...], output: Path, documents: int, licence: str | None
) -> None:
    """Train flow-deep's judge on the train split of DATA, on top of the shipped flow."""
    check_destination(output, overwrite=False)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng, train = random.Random(0), Corpus.read(data).split("train").documents
    chosen = rng.sample(train, min(documents, len(train)))
    chosen.sort(key=lambda document: str(field_of(document.fields, "genre")))
    parameters = load_pretrained("")[1].parameters
    graph = export_graph({name: torch.from_numpy(value) for name, value in parameters.items()})
    flow = shipped_weights("flow")["flow"]
    reader = FlowDeep(weights=Weights({**flow.files, **Weights.of(gpt2=graph).files}))
    judge = fit(list(read_damaged(reader, chosen, rng)), rng)

    example = {"figures": torch.zeros(4, EVIDENCE), "states": torch.zeros(4, WIDTH)}
    example |= {"place": torch.arange(4), "remaining": torch.arange(4)}
    network = to_onnx(judge, {name: (value, (0,)) for name, value in example.items()})
    card = {
        "licence": licence,
        "reads_with": "GPT-2 (MIT) and all-MiniLM-L6-v2 (Apache-2.0), which are not included",
        "built_on_flow": flow.digest,
        "train_documents": len(chosen),
    }
    save_model(FlowDeep(weights=replace(Weights.of(gpt2=graph, deep=network), card=card)), output)


if __name__ == "__main__":
    build_flow_deep()
