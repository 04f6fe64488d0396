"""How well `explain` finds a planted sentence and `reorder` undoes a shuffle, and what they cost.

Usage: python benchmarks/explain.py DATA, where DATA holds gum/conllu.tar.gz.
"""

import argparse
import random
import timeit
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from reproduction import print_table

import entitygrid as eg
from entitygrid.evaluation.gum import read_gum
from entitygrid.evaluation.statistics import kendall

WRITTEN = ("academic", "bio", "essay", "fiction", "letter", "news", "textbook", "voyage", "whow")
DRAWS = 5  # for each passage


def passages(texts: list[list[str]], length: int) -> list[tuple[int, list[str]]]:
    """Each text cut into passages that do not overlap, with the text's number."""
    return [
        (number, text[start : start + length])
        for number, text in enumerate(texts)
        for start in range(0, len(text) - length + 1, length)
    ]


def accuracy(model: str, texts: list[list[str]]) -> list[float]:
    """Planted sentences named first and flagged, untouched passages flagged, and Kendall's τ."""
    rng, first, flagged, taus = random.Random(0), [], [], []
    for number, passage in passages(texts, 9) * DRAWS:
        stray, place = (
            rng.choice(rng.choice(texts[:number] + texts[number + 1 :])),
            rng.randint(1, 7),
        )
        report = eg.explain({"sentences": [*passage[:place], stray, *passage[place:8]]}, model)
        first.append(report.weakest[:1] == [place + 1])
        flagged.append(place + 1 in report.flagged)
    alarms = [bool(eg.explain({"sentences": p}, model).flagged) for _, p in passages(texts, 9)]
    for _, passage in passages(texts, 5) * DRAWS:
        shuffle = rng.sample(range(5), 5)
        order = eg.reorder([passage[n] for n in shuffle], model).order
        taus.append(kendall(np.array([[place, shuffle[n]] for place, n in enumerate(order)])))
    return [100 * fmean(first), 100 * fmean(flagged), 100 * fmean(alarms), fmean(taus)]


def cost(model: str, texts: list[list[str]]) -> list[float]:
    """The time to explain 200 sentences, and to reorder 30, over the time to score them."""
    joined, ratios = [sentence for text in texts for sentence in text], []
    for work, sentences in (
        (eg.explain, joined[:200]),
        (eg.reorder, random.Random(0).sample(joined[:30], 30)),
    ):
        calls = [partial(call, {"sentences": sentences}, model) for call in (work, eg.score)]
        dear, cheap = (min(timeit.repeat(call, number=1, repeat=9)) for call in calls)
        ratios.append(dear / cheap)
    return ratios


def main() -> None:
    """Print a row for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=["flow", "flow-grid", "entity-graph"])
    parser.add_argument("--split", default="dev")
    arguments = parser.parse_args()
    texts = [
        [document.text[span.start : span.end] for span in document.sentences]
        for document in read_gum(arguments.data / "gum" / "conllu.tar.gz", arguments.split)
        if document.id.split("_")[1] in WRITTEN
    ]
    header = ["model", "named first %", "flagged %", "untouched flagged %", "τ"]
    rows = [[model, *accuracy(model, texts), *cost(model, texts)] for model in arguments.models]
    title = f"GUM {arguments.split}, written genres: {len(passages(texts, 9))} passages of nine"
    print_table(title, [*header, "explain / score", "reorder / score"], rows)


if __name__ == "__main__":
    main()
