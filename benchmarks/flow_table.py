"""The flow models beside two controls and four peers, none of them trained on these corpora.

Usage: python benchmarks/flow_table.py DATA. It needs the deep extra, transformers, and spaCy's
en_core_web_sm and en_core_web_md. The rows that use GPT-2 take most of an hour on one core.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import peers
from reproduction import outcome_of, print_table, read_corpus

from entitygrid.document import Document, join_sentences
from entitygrid.evaluation.building import make_pairs, make_ratings
from entitygrid.evaluation.corpus import Corpus
from entitygrid.evaluation.gum import read_gum
from entitygrid.models.base import Model
from entitygrid.models.specs import load_model
from entitygrid.pipeline import Pipeline

ON_SPACY = "entity graph on spaCy"
GPT2_ROWS = ("GPT-2 log-likelihood", "flow-deep")
GPT2_PERMUTATIONS = 5
SLOW_SAMPLE, SAMPLE = 5, 40  # documents to time


def rows(half: bool) -> dict[str, Callable[[], Model[Any]]]:
    """Each row's model."""
    return {
        "fewer sentences": lambda: peers.FEWER_SENTENCES,
        "distinct trigrams": lambda: peers.DISTINCT_TRIGRAMS,
        ON_SPACY: lambda: load_model("entity-graph"),
        "spaCy md cosine": lambda: peers.SPACY_COSINE,
        "MiniLM cosine": lambda: peers.MINILM_COSINE,
        GPT2_ROWS[0]: lambda: peers.gpt2_peer(half),
        **{name: lambda name=name: load_model(name) for name in ("flow-grid", "flow", "flow-deep")},
    }


def of_sentences(document: Document, keep: Callable[[str], bool] = bool) -> Document:
    """The document's sentences, without any parse or permutations that it came with."""
    sentences = [document.text[span.start : span.end] for span in document.sentences]
    return Document(document.id, *join_sentences(list(filter(keep, sentences))))


@cache
def corpora(data: Path, choosing: bool) -> dict[str, Corpus]:
    """The five corpora, as the protocol has them. `choosing` keeps to train and dev splits."""

    def split(name: str, part: str) -> list[Document]:
        return list(read_corpus(data / name / "docs.jsonl.gz").split(part).documents)

    ordered = "train" if choosing else "test"
    documents = {
        "GUM": list(map(of_sentences, read_gum(data / "gum" / "conllu.tar.gz", "dev"))),
        "Accidents": split("accidents", ordered),
        # Putting the wire's slug first wins most pairs by itself.
        "Earthquakes": [
            of_sentences(d, lambda sentence: "BC-" not in sentence)
            for d in split("earthquakes", ordered)
        ],
        # Casing gives some systems away.
        "SummEval": [
            replace(d, text=d.text.lower())
            for d in split("summeval", "dev" if choosing else "test")
        ],
        "CoheSentia": split("cohesentia", "dev"),
    }
    return {name: Corpus(name, members) for name, members in documents.items()}


def pipeline_of(row: str) -> Pipeline:
    """How a row's documents are annotated."""
    return Pipeline("spacy:en_core_web_sm") if row == ON_SPACY else Pipeline()


def figures(row: str, model: Model[Any], tested: dict[str, Corpus]) -> list[float]:
    """Three accuracies, SummEval's ρ and τ, and CoheSentia's ρ."""
    pipeline, needs = pipeline_of(row), [model.needs]
    permutations = GPT2_PERMUTATIONS if row in GPT2_ROWS else None
    found = [
        outcome_of(
            make_pairs(tested[name], pipeline, needs=needs, permutations=permutations), model
        )
        for name in ("GUM", "Accidents", "Earthquakes")
    ]
    summaries, stories = (
        outcome_of(make_ratings(tested[name], pipeline, needs=needs), model).figures
        for name in ("SummEval", "CoheSentia")
    )
    correlations = [summaries["spearman"], summaries["kendall"], stories["spearman"]]
    return [outcome.figures["accuracy"] for outcome in found] + correlations


def rate(row: str, model: Model[Any], data: Path) -> float:
    """Words per CPU second from raw text, once the model is loaded."""
    test = read_corpus(data / "open" / "*" / "docs.jsonl.gz").split("test").documents
    sample = test[:: len(test) // (SLOW_SAMPLE if row in GPT2_ROWS else SAMPLE)]
    pipeline_of(row).score(test[1:2], {row: model}, [row])
    started = time.process_time()
    pipeline_of(row).score(sample, {row: model}, [row])
    return sum(len(d.text.split()) for d in sample) / (time.process_time() - started)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", nargs="+", default=list(rows(False)), choices=list(rows(False)))
    parser.add_argument("--choosing", action="store_true", help="use no test split")
    parser.add_argument("--half", action="store_true", help="bfloat16 for GPT-2's accuracy")
    parser.add_argument("--no-speed", action="store_true", help="for a machine that is busy")
    parser.add_argument("--work", type=Path, default=Path("build/flow"), help="keeps finished rows")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    table = []
    for row in arguments.rows:
        model = rows(arguments.half)[row]()
        weights = model.weights.digest if getattr(model, "weights", None) else ""
        saved = arguments.work / f"{row} {weights} {arguments.choosing}.json"
        if not saved.exists():
            saved.write_text(
                json.dumps(figures(row, model, corpora(arguments.data, arguments.choosing)))
            )
        found = json.loads(saved.read_text())
        speed = None if arguments.no_speed else round(rate(row, rows(False)[row](), arguments.data))
        table.append(
            [row, *(f"{f:.1f}" for f in found[:3]), *(f"{f:.3f}" for f in found[3:]), speed]
        )
    header = ["model", "GUM dev", "Accidents", "Earthquakes", "SummEval ρ", "τ", "CoheSentia ρ"]
    print_table("Shipped models and peers", [*header, "words a CPU second"], table)


if __name__ == "__main__":
    main()
