"""Throughput, cold start and memory of the command line, beside spaCy's en_core_web_sm.

Usage: python benchmarks/speed.py DATA, where DATA holds open/*/docs.jsonl.gz. Each figure is from
a fresh process, and the two tools take turns. Run it on an idle machine.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

SHORT_TEXT = Path(__file__).parent.parent / "examples" / "lighthouse.txt"
ENTITYGRID = [sys.executable, "-m", "entitygrid", "score", "--format", "jsonl", "--jobs", "1"]
MODELS = ("entity-graph", "flow")
SPACY = [
    sys.executable,
    "-c",
    """
import json, sys
sys.modules["torch"] = None  # spaCy imports it when it is installed, which would slow its start
import spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
for doc in spacy.load("en_core_web_sm").pipe(texts, batch_size=int(sys.argv[2])):
    pass
""",
]
# Linux counts a parent's memory in its child's peak, so a small process has to start each run.
MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(bool(status))
"""
SPACY_BATCH = 16  # documents; its default of 256 is slower on texts of this length


class Cost(NamedTuple):
    """What one process used."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(*command: object) -> Cost:
    """Run a command to its end."""
    arguments = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    return Cost(*map(float, subprocess.check_output(arguments).split()))


def ours(model: str, path: Path) -> Cost:
    """Score a JSON Lines file."""
    return run(*ENTITYGRID, "-m", model, path)


def theirs(path: Path) -> Cost:
    """Run spaCy's default pipeline on a JSON Lines file."""
    return run(*SPACY, path, SPACY_BATCH)


def write_texts(path: Path, texts: list[str]) -> int:
    """Write a JSON Lines file, and count its words."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    return sum(len(text.split()) for text in texts)


def medians(costs: list[Cost]) -> Cost:
    """The median of each figure."""
    return Cost(*map(median, zip(*costs, strict=True)))


def report(label: str, words: int, cost: Cost, start_up: Cost) -> float:
    """Print and return the words per CPU second, less start-up."""
    rate = words / (cost.cpu_seconds - start_up.cpu_seconds)
    print(
        f"{label}: {words:,} words, {rate:,.0f} per CPU second, peak {cost.peak_megabytes:.0f} MB"
    )
    return rate


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--spacy-share", type=int, default=8, help="spaCy reads 1 in N documents")
    parser.add_argument("--large", action="store_true", help="also a book, and the whole corpus")
    arguments = parser.parse_args()
    records = []
    for path in sorted(arguments.data.glob("open/*/docs.jsonl.gz")):
        with gzip.open(path) as lines:
            records += map(json.loads, lines)
    test = [record["text"] for record in records if record["split"] == "test"]
    inputs = {
        "short": [SHORT_TEXT.read_text(encoding="utf-8")],
        "test": test,
        "sample": test[:: arguments.spacy_share],
        "all": [record["text"] for record in records],
        "book": ["\n\n".join(test)[:5_000_000]],
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.jsonl") for name in inputs}
        words = {name: write_texts(paths[name], texts) for name, texts in inputs.items()}

        def in_turn(our_input: str, their_input: str, rounds: int) -> list[Cost]:
            """The median costs of spaCy and of each model."""
            costs = [
                (theirs(paths[their_input]), *(ours(model, paths[our_input]) for model in MODELS))
                for _ in range(rounds)
            ]
            return [medians(list(column)) for column in zip(*costs, strict=True)]

        their_start, *starts = in_turn("short", "short", 3 * arguments.rounds)
        their_cost, *costs = in_turn("test", "sample", arguments.rounds)
        their_rate = report("spaCy, test split", words["sample"], their_cost, their_start)
        print(f"spaCy, cold start: {their_start.wall_seconds:.2f} s")
        for model, start, cost in zip(MODELS, starts, costs, strict=True):
            share = start.wall_seconds / their_start.wall_seconds
            print(f"{model}, cold start: {start.wall_seconds:.2f} s, {share:.2f} of spaCy's")
            rate = report(f"{model}, test split", words["test"], cost, start)
            print(f"{model}: {rate / their_rate:.1f} times spaCy's rate")
            for name in ("book", "all") if arguments.large else ():
                report(f"{model}, {name}", words[name], ours(model, paths[name]), start)


if __name__ == "__main__":
    main()
