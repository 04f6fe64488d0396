"""Petersen et al.'s experiment 1: discrimination on Earthquakes and Accidents.

It runs on the released grids, and from raw text. DATA holds earthquakes/ and accidents/.
"""

import gzip
import json
from argparse import Namespace
from functools import cache, partial
from pathlib import Path

from reproduction import (
    CONTROLS,
    interval,
    mean_and_spread,
    outcome_of,
    print_table,
    read_arguments,
    read_corpus,
    run_all,
    trained,
)

from entitygrid.evaluation.building import make_pairs
from entitygrid.evaluation.corpus import Corpus, Judgement
from entitygrid.evaluation.tasks import Outcome, Pairs
from entitygrid.pipeline import Pipeline
from entitygrid.readers.records import read_record

CORPORA = ("earthquakes", "accidents")
# The slides' accuracy on each corpus; for sentence-window, Li & Hovy's.
PUBLISHED = {
    "entropy": (75, 73),
    "entropy(order=1)": (64, 70),
    "entropy(order=2)": (64, 70),
    "pagerank": (75, 73),
    "clustering": (67, 66),
    "betweenness": (73, 77),
    "entity-distance": (76, 75),
    "topic-flow": (70, 74),
    "topic-flow(weighted=true)": (61, 66),
    "topic-flow(adjacent=false)": (70, 70),
    "topic-flow(adjacent=false,weighted=true)": (70, 70),
    "entity-grid": (69.7, 67.0),
    "content-hmm": (60.3, 31.7),
    "sentence-window": (95.1, 84.0),
}
WORD_MODELS = ("content-hmm", "sentence-window")
SPECS = [*CONTROLS, "entity-graph", *PUBLISHED]


@cache
def released_grids(folder: Path) -> Corpus:
    """The released grids as judged pairs, since many are not permutations of their original."""
    documents, judgements = [], []
    with gzip.open(folder / "grids.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            documents.append(read_record(record, ""))
            for shuffle in record["permuted"]:
                documents.append(read_record(shuffle, f"{record['id']}#{shuffle['perm']}"))
                judgements.append(
                    Judgement(record["id"], documents[-1].id, {"split": record["split"]})
                )
    return Corpus(folder.name, documents, judgements)


@cache
def task_of(folder: Path, source: str, split: str) -> tuple[Corpus, Pairs]:
    """The corpus, and the pairs to test on."""
    corpus = released_grids(folder) if source == "grids" else read_corpus(folder / "docs.jsonl.gz")
    return corpus, make_pairs(corpus.split(split), Pipeline(), needs=["words"])


def run(arguments: Namespace, name: str, source: str, spec: str, seed: int) -> Outcome:
    """Train one model if it needs it, and test it."""
    corpus, task = task_of(arguments.data / name, source, arguments.split)
    return outcome_of(task, trained(spec, corpus, seed, arguments.work / f"{name}-{source}"))


def main() -> None:
    """Print a table for each corpus and source."""
    arguments = read_arguments(__doc__)
    for source in ("grids", "text"):
        specs = [spec for spec in SPECS if source == "text" or spec not in WORD_MODELS]
        for column, name in enumerate(CORPORA):
            runs = run_all(partial(run, arguments, name, source), specs, arguments)
            rows = [
                [
                    spec,
                    *(mean_and_spread(own, figure) for figure in ("accuracy", "ties")),
                    interval(own),
                    PUBLISHED.get(spec, (None, None))[column],
                ]
                for spec, own in runs.items()
            ]
            header = ["model", "accuracy", "ties", "95% interval", "published"]
            print_table(f"{name.capitalize()} {arguments.split}, from {source}", header, rows)


if __name__ == "__main__":
    main()
