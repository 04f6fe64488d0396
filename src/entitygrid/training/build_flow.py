"""Build `flow` from nothing: `python -m entitygrid.training.build_flow --help`."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
import torch

from entitygrid.evaluation.corpus import Corpus
from entitygrid.fields import field_of
from entitygrid.models.flow import Flow
from entitygrid.models.flow_words import WordReader
from entitygrid.models.pretrained import SentenceEncoder
from entitygrid.pipeline import Pipeline
from entitygrid.training.flow_network import FlowNetwork
from entitygrid.training.garbling import Text, pool
from entitygrid.training.link_learning import DOCUMENTS_PER_BATCH, Learner, damaged
from entitygrid.training.saving import check_destination, save_model
from entitygrid.training.tagger.vocabulary import build_vocabulary
from entitygrid.training.topic_vectors import word_table

logger = logging.getLogger(__name__)

_WORDS = 54_000  # as many as fit in 12 MB
_TOPIC_STEPS, _WARM_UP, _CHECKPOINT_STEPS = 800, 100, 1000
_RATE = 3e-3
_ONE_TITLE_IN = 6  # most texts that people score come without theirs
_ONE_GENRE = 0.6  # of batches, so that a foreign sentence is seldom given away by its style


def _batches(genres: Sequence[tuple[str, Text]], rng: random.Random) -> Iterator[list[Text]]:
    size = DOCUMENTS_PER_BATCH
    while True:
        piles = defaultdict(list)
        for genre, text in rng.sample(genres, len(genres)):
            piles[genre if rng.random() < _ONE_GENRE else ""].append(text)
        batches = [pile[n : n + size] for pile in piles.values() for n in range(0, len(pile), size)]
        yield from rng.sample(batches, len(batches))


def _prepare(
    data: Sequence[str], vectors: str
) -> tuple[list[str], torch.Tensor, list[tuple[str, Text]]]:
    """The vocabulary, its table of vectors, and each training text with its genre."""
    documents = Corpus.read(data).split("train").documents
    analyses = Pipeline().analyse(documents, ["sentences"])
    sentences = [a.annotation.sentence_texts if a.annotation else [] for a in analyses]
    words, from_spacy = build_vocabulary([s for text in sentences for s in text], vectors)
    words = words[:_WORDS]
    meanings = SentenceEncoder("")(words)
    meanings -= meanings.mean(axis=0)
    from_encoder = np.pad(meanings / meanings.std(axis=1, keepdims=True), ((1, 0), (0, 0)))
    pretrained = torch.from_numpy(np.hstack([from_spacy[: len(words) + 1], from_encoder]))
    read = WordReader(words)
    for number, (document, own) in enumerate(zip(documents, sentences, strict=True)):
        if document.title and number % _ONE_TITLE_IN:
            del own[0]
    genres = [
        (
            str(field_of(document.fields, "genre")),
            Text.of(read(own), field_of(document.fields, "starts_document") is not False),
        )
        for document, own in zip(documents, sentences, strict=True)
        if len(own) >= 2
    ]
    table = word_table(pretrained, [text for _, text in genres], _TOPIC_STEPS, random.Random(0))
    return words, table, genres


@click.command(context_settings={"show_default": True})
@click.argument("data", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True)
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    default="build/flow.pt",
    help="A stopped build goes on from this file, so use a fresh one for other data.",
)
@click.option("--vectors", default="en_core_web_lg", help="The spaCy pipeline with word vectors.")
@click.option("--steps", type=click.IntRange(min=1), default=26_000)
@click.option("--half", is_flag=True, help="Use bfloat16, which is faster if the CPU has it.")
@click.option("--licence", help="The data's sources and licences, for the card.")
def build_flow(
    *,
    data: tuple[str, ...],
    output: Path,
    checkpoint: Path,
    vectors: str,
    steps: int,
    half: bool,
    licence: str | None,
) -> None:
    """Train flow on the train split of DATA, against damaged versions of its passages."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s")
    logger.setLevel(logging.INFO)
    check_destination(output, overwrite=False)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    words, table, genres = _prepare(data, vectors)
    network, done = FlowNetwork(table), 0
    learner = Learner(network, _RATE, ranking=1.0, half=half)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        done, parameters, moments = torch.load(checkpoint)
        network.load_state_dict(parameters)
        for optimiser, state in zip(learner.optimisers, moments, strict=True):
            optimiser.load_state_dict(state)

    rng, losses = random.Random(done), []
    for step, texts in enumerate(islice(_batches(genres, rng), steps - done), done + 1):
        learner.set_rate(_RATE * min(step / _WARM_UP, 1 - step / (steps + 1)))
        batch, sources = pool(texts, rng)
        losses.append(learner.step(batch, damaged(sources, rng)))
        if step % _CHECKPOINT_STEPS == 0:
            logger.info("step %d: loss %.4f", step, np.mean(losses[-_CHECKPOINT_STEPS:]))
            unfinished = checkpoint.with_suffix(".new")
            moments = [optimiser.state_dict() for optimiser in learner.optimisers]
            torch.save((step, network.state_dict(), moments), unfinished)
            unfinished.replace(checkpoint)

    weights = network.export(np.frombuffer("\n".join(words).encode(), np.uint8))
    card = {
        "licence": licence,
        "word_vectors": f"from spaCy's {vectors} and all-MiniLM-L6-v2",
        "train_documents": len(genres),
        "steps": steps,
    }
    save_model(Flow(weights=replace(weights, card=card)), output)


if __name__ == "__main__":
    build_flow()
