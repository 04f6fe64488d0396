"""Nguyen & Joty's Table 4: judged pairs of DUC 2003 summaries. DATA holds duc2003/ and wsj/."""

from argparse import Namespace
from functools import partial

from reproduction import (
    CONTROLS,
    interval,
    mean_and_spread,
    outcome_of,
    p_value,
    print_table,
    read_arguments,
    read_corpus,
    run_all,
    trained,
)

from entitygrid.evaluation.building import make_pairs
from entitygrid.evaluation.tasks import Outcome
from entitygrid.pipeline import Pipeline

PRE_TRAINED = ", pre-trained"
PUBLISHED = {
    "random": 50.0,
    "entity-graph": 80.0,
    "entity-grid": 83.8,
    "grid-cnn": 85.0,
    "grid-cnn(extended=true)": 86.3,
    "grid-cnn" + PRE_TRAINED: 86.3,
    "grid-cnn(extended=true)" + PRE_TRAINED: 87.5,
}


def run(arguments: Namespace, label: str, seed: int) -> Outcome:
    """Train one model on the judged pairs, perhaps after WSJ, and test it."""
    folder, spec = arguments.data / "duc2003", label.removesuffix(PRE_TRAINED)
    corpus = read_corpus(folder / "docs.jsonl.gz", folder / "pairs.jsonl.gz")
    if spec == label:
        model = trained(spec, corpus, seed, arguments.work / "duc")
    else:
        wsj = read_corpus(arguments.data / "wsj" / "docs.jsonl.gz")
        start = trained(spec, wsj, seed, arguments.work / "wsj").weights
        model = trained(spec, corpus, seed, arguments.work / "wsj-duc", start)
    return outcome_of(make_pairs(corpus.split(arguments.split), Pipeline(), needs=["grid"]), model)


def main() -> None:
    """Print the table, with each model tested against `entity-grid` and against `length`."""
    arguments = read_arguments(__doc__)
    runs = run_all(partial(run, arguments), dict.fromkeys([*CONTROLS, *PUBLISHED]), arguments)
    figures, rivals = ("accuracy", "ties", "f1"), ("entity-grid", "length")
    rows = [
        [
            label,
            *(mean_and_spread(own, figure) for figure in figures),
            interval(own),
            *(p_value(own, runs[rival]) for rival in rivals),
            PUBLISHED.get(label),
        ]
        for label, own in runs.items()
    ]
    header = ["model", *figures, "95% interval", *(f"p, {rival}" for rival in rivals), "published"]
    print_table(f"DUC 2003 {arguments.split}", header, rows)


if __name__ == "__main__":
    main()
