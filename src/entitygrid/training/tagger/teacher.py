"""Parse a corpus with a spaCy pipeline, to make the labels that the tagger learns from."""

import gzip
import json
import random
from pathlib import Path
from typing import Any, cast

import spacy
import torch
from spacy.language import Language
from spacy.tokens import DocBin

from entitygrid.annotate.sentences import split_sentences

SHARD_SENTENCES = 4000
_BATCH_SENTENCES = 32
_SENTENCE_CHARACTERS = range(8, 500)
# How often a source is drawn, relative to its size. Encyclopaedia prose is half of the corpus
# but has few questions, commands or first persons.
_SOURCE_WEIGHTS = {"wikipedia": 0.55, "oanc": 1.0}
_OTHER_SOURCE_WEIGHT = 2.5


def training_sentences(corpus: Path) -> list[str]:
    """The distinct sentences of the train split of `corpus/*/docs.jsonl.gz`, in drawing order."""
    rng = random.Random(0)
    turn: dict[str, float] = {}
    for path in sorted(corpus.glob("*/docs.jsonl.gz")):
        weight = _SOURCE_WEIGHTS.get(path.parent.name, _OTHER_SOURCE_WEIGHT)
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts = [
                record["text"] for record in map(json.loads, lines) if record["split"] == "train"
            ]
        for text in texts:
            for span in split_sentences(text):
                if span.end - span.start in _SENTENCE_CHARACTERS:
                    sentence = " ".join(text[span.start : span.end].split())
                    turn.setdefault(sentence, rng.expovariate(weight))
    return sorted(turn, key=turn.__getitem__)


def shard_path(folder: Path, number: int) -> Path:
    """Where a shard of parses is kept."""
    return folder / f"{number:04}.spacy"


def label_shards(corpus: Path, teacher: str, folder: Path, numbers: range) -> None:
    """Parse the numbered shards that `folder` does not hold yet, on one core."""
    missing = [number for number in numbers if not shard_path(folder, number).exists()]
    if not missing:
        return
    torch.set_num_threads(1)
    nlp = spacy.load(teacher, exclude=["lemmatizer"])
    sentences = training_sentences(corpus)
    folder.mkdir(parents=True, exist_ok=True)
    for number in missing:
        shard = sentences[number * SHARD_SENTENCES : (number + 1) * SHARD_SENTENCES]
        parses = DocBin(attrs=["ORTH", "TAG", "POS", "MORPH", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"])
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_fast_bfloat16()):
            for doc in nlp.pipe(_by_length(nlp, shard), batch_size=_BATCH_SENTENCES):
                parses.add(doc)
        unfinished = shard_path(folder, number).with_suffix(".part")
        parses.to_disk(unfinished)
        unfinished.replace(shard_path(folder, number))


def _has_fast_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 natively, at about four times float32's rate."""
    return bool(torch.cpu._is_avx512_bf16_supported())


def _by_length(nlp: Language, sentences: list[str]) -> list[str]:
    """Sort by the number of word pieces, so that a transformer's batches need no padding."""
    if not nlp.has_pipe("transformer"):
        return sentences
    layers = cast(Any, nlp.get_pipe("transformer")).model.walk()
    pieces = next(filter(None, (layer.attrs.get("byte_bpe_processor") for layer in layers)))
    return sorted(
        sentences,
        key=lambda text: sum(
            len(
                pieces.encode_as_ids(
                    " " * bool(token.i and token.nbor(-1).whitespace_) + token.text
                )
            )
            for token in nlp.tokenizer(text)
        ),
    )
