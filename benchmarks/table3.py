"""Nguyen & Joty's Table 3: discrimination and insertion on WSJ. DATA holds wsj/docs.jsonl.gz."""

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

from entitygrid.evaluation.building import make_insertion, make_pairs
from entitygrid.evaluation.tasks import Outcome
from entitygrid.pipeline import Pipeline

# Discrimination and insertion accuracy in the paper.
PUBLISHED = {
    "random": (50.0, 12.60),
    "entity-graph": (64.23, 11.93),
    "generative-grid": (81.58, 22.13),
    "generative-grid(extended=true)": (84.95, 23.28),
    "grid-cnn": (85.57, 23.12),
    "grid-cnn(extended=true)": (88.69, 25.95),
}
SPECS = dict.fromkeys([*CONTROLS, "entity-graph", "entity-grid", *PUBLISHED])


def run(arguments: Namespace, spec: str, seed: int) -> tuple[Outcome, Outcome]:
    """Train one model, and run both tasks."""
    corpus = read_corpus(arguments.data / "wsj" / "docs.jsonl.gz")
    model, test = trained(spec, corpus, seed, arguments.work / "wsj"), corpus.split(arguments.split)
    pairs, insertion = (
        make(test, Pipeline(), needs=["grid"]) for make in (make_pairs, make_insertion)
    )
    return outcome_of(pairs, model), outcome_of(insertion, model)


def main() -> None:
    """Print a table for each task. A CNN's p is against the generative grid of its kind."""
    arguments = read_arguments(__doc__)
    results = run_all(partial(run, arguments), SPECS, arguments)
    for task, (title, figures) in enumerate(
        [("Discrimination", ("accuracy", "ties", "f1")), ("Insertion", ("accuracy",))]
    ):
        runs = {spec: [outcomes[task] for outcomes in seeds] for spec, seeds in results.items()}
        rows = []
        for spec, own in runs.items():
            rival = spec.replace("grid-cnn", "generative-grid")
            rows.append(
                [
                    spec,
                    *(mean_and_spread(own, figure) for figure in figures),
                    interval(own),
                    p_value(own, runs[rival]) if rival != spec else None,
                    PUBLISHED.get(spec, (None, None))[task],
                ]
            )
        header = ["model", *figures, "95% interval", "p", "published"]
        print_table(f"{title}, WSJ {arguments.split}", header, rows)


if __name__ == "__main__":
    main()
