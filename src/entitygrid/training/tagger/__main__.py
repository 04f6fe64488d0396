"""Rebuild the built-in tagger: `python -m entitygrid.training.tagger --help`."""

import logging
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
import torch

from entitygrid.annotate.lexicon import NETWORK_FILE
from entitygrid.batch.workers import available_cores
from entitygrid.evaluation.gum import is_open, read_gum
from entitygrid.training.tagger.examples import (
    Labeller,
    concatenate,
    gold_sentences,
    teacher_sentences,
)
from entitygrid.training.tagger.fit import Stage, fit
from entitygrid.training.tagger.network import TaggerNetwork, export
from entitygrid.training.tagger.teacher import label_shards, shard_path, training_sentences
from entitygrid.training.tagger.vocabulary import build_vocabulary
from entitygrid.vocabulary import VOCABULARY_FILE, load_vocabulary

logger = logging.getLogger(__name__)

_FOLDER = click.Path(file_okay=False, path_type=Path)
_VECTORS_FILE = "vectors.npy"
_COUNT = click.IntRange(min=1)
# Fine-tuning mixes the teacher's sentences in, since GUM has no labels for entity types.
_TEACHER_SHARDS_IN_FINE_TUNING = 4
_GOLD_REPEATS = 4


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("gum", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=_FOLDER, required=True, help="Where the tagger goes.")
@click.option("--work", type=_FOLDER, default="build/tagger", help="For parses and checkpoints.")
@click.option("--teacher", default="en_core_web_trf", help="The spaCy pipeline that labels.")
@click.option("--vectors", default="en_core_web_lg", help="The spaCy pipeline with word vectors.")
@click.option("--shards", type=_COUNT, default=30, help="Shards of 4,000 sentences to label.")
@click.option("--steps", type=_COUNT, default=60_000, help="Steps on the teacher's labels.")
@click.option("--gold-steps", type=_COUNT, default=3000, help="Steps of fine-tuning on GUM.")
def build_tagger(
    *,
    corpus: Path,
    gum: Path,
    output: Path,
    work: Path,
    teacher: str,
    vectors: str,
    shards: int,
    steps: int,
    gold_steps: int,
) -> None:
    """Distil a tagger from spaCy on CORPUS/*/docs.jsonl.gz, and fine-tune it on the archive GUM.

    A build that was stopped goes on from what --work holds, so use a fresh folder for other data.
    """
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sentences = training_sentences(corpus)
    if not sentences:
        raise click.UsageError(f"{corpus}/*/docs.jsonl.gz holds no text with the split 'train'")
    gold_documents = list(filter(is_open, read_gum(gum, "train")))
    if not gold_documents:
        raise click.UsageError(f"{gum} holds no train/GUM_*.conllu in an openly licensed genre")

    logger.info("labelling with %s", teacher)
    parses, cores = work / "parses", available_cores()
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        shares = [range(core, shards, cores) for core in range(cores)]
        list(pool.map(partial(label_shards, corpus, teacher, parses), shares))

    logger.info("preparing examples")
    if not (work / _VECTORS_FILE).exists():  # a checkpoint fits only the words that it began with
        words, word_vectors = build_vocabulary(sentences, vectors)
        (work / VOCABULARY_FILE).write_text(
            "".join(f"{word}\n" for word in words), encoding="utf-8"
        )
        np.save(work / _VECTORS_FILE, word_vectors)
    label = Labeller(load_vocabulary(work))
    parsed = (list(teacher_sentences(shard_path(parses, number))) for number in range(shards))
    taught = [label(shard, gold=False) for shard in parsed if shard]
    gold = label(list(gold_sentences(gold_documents)), gold=True)

    torch.manual_seed(0)
    network = TaggerNetwork(torch.from_numpy(np.load(work / _VECTORS_FILE)))
    fit(network, concatenate(taught), Stage("distil", steps, learning_rate=4e-3), work)
    mixed = concatenate([gold] * _GOLD_REPEATS + taught[:_TEACHER_SHARDS_IN_FINE_TUNING])
    fit(network, mixed, Stage("fine-tune", gold_steps, learning_rate=6e-4), work)

    output.mkdir(parents=True, exist_ok=True)
    export(network, output / NETWORK_FILE)
    shutil.copy(work / VOCABULARY_FILE, output)
    logger.info("done; use it with --annotator tagger:%s", output)


if __name__ == "__main__":
    build_tagger()
