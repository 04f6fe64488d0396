"""Petersen et al.'s experiment 2: rerank query likelihood by coherence, on three collections.

Usage: python benchmarks/experiment2.py DATA, where DATA holds retrieval/*/.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

COLLECTIONS = ("cisi", "scifact", "argquality20")
MODELS = (
    "flow",
    *("entropy", "entropy(order=1)", "entropy(order=2)"),
    *("pagerank", "clustering", "betweenness", "entity-distance"),
    *("topic-flow", "topic-flow(weighted=true)"),
    *("topic-flow(adjacent=false)", "topic-flow(adjacent=false,weighted=true)"),
)


def entitygrid(*arguments: object) -> None:
    """Run the command line."""
    subprocess.run([sys.executable, "-m", "entitygrid", *map(str, arguments)], check=True)


def main() -> None:
    """Print the search's figures and the rerankings' for each collection."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, models = parser.parse_args().data, [part for spec in MODELS for part in ("-m", spec)]
    with tempfile.TemporaryDirectory() as work:
        for name in COLLECTIONS:
            folder, run = data / "retrieval" / name, Path(work, "run")
            shared = ("--corpus", folder / "corpus.jsonl.gz", "--qrels", folder / "qrels.txt")
            print(f"\n{name}", flush=True)
            entitygrid("search", *shared, "--queries", folder / "queries.jsonl", "-o", run)
            entitygrid("rerank", *shared, "--run", run, *models, "-o", Path(work, "reranked"))


if __name__ == "__main__":
    main()
