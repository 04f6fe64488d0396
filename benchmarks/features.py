"""Time each feature through each interface, beside its peers, at one size and at ten times it.

Usage: python benchmarks/features.py DATA. The texts are cut from the test split of open/*. It needs
textdescriptives, and spaCy's en_core_web_sm and en_core_web_md. Run it on an idle machine.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
from feature_cases import Case, all_cases
from reproduction import read_corpus

import entitygrid as eg

_SECONDS_OF_REPEATS = 0.1


def cut(paragraphs: list[str], count: int, words: int) -> list[str]:
    """Texts of exactly this many words, from paragraphs that are reused only if they run out."""
    texts, place = [], 0
    for _ in range(count):
        own, left = [], words
        while left:
            own.append(paragraphs[place % len(paragraphs)].split()[:left])
            place, left = place + 1, left - len(own[-1])
        texts.append("\n\n".join(map(" ".join, own)))
    return texts


def seconds(case: Case, texts: list[str]) -> float | None:
    """The best time of as many calls as fit, or None if the input is refused."""
    with tempfile.TemporaryDirectory() as folder:
        call, times = case(texts, Path(folder)), []
        try:
            while sum(times) < _SECONDS_OF_REPEATS:
                started = time.perf_counter()
                call()
                times.append(time.perf_counter() - started)
        except (eg.EntitygridError, subprocess.CalledProcessError, httpx.HTTPStatusError):
            return None
    return min(times)


def main() -> None:
    """Print a row of milliseconds for each case, and its worst growth in cost a word."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--book", type=int, default=50_000, help="in words")
    parser.add_argument(
        "--budget", type=float, default=60, help="skip a cell that would take longer"
    )
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    arguments = parser.parse_args()
    test = read_corpus(arguments.data / "open" / "*" / "docs.jsonl.gz").split("test").documents
    paragraphs = [line for document in test[::-1] for line in document.text.splitlines()]
    shapes = {
        "tweet": (1, 40),
        "page": (1, 300),
        "book": (1, arguments.book),
        "pages": (arguments.pages, 300),
    }
    inputs = {}
    for name, (count, words) in shapes.items():
        inputs[name] = cut(paragraphs, count, words)
        inputs[f"{name} x10"] = cut(
            paragraphs, *((1, 10 * words) if count == 1 else (10 * count, words))
        )
    print(f"{'ms':28}", *(f"{name:>10}" for name in inputs), f"{'growth':>7}")
    with all_cases() as cases:
        for label, case in (
            (label, case) for label, case in cases.items() if arguments.only in label
        ):
            seconds(case, inputs["tweet"])  # loads the models
            found, per_word = dict.fromkeys(inputs), 0.0
            for name, texts in inputs.items():
                words = sum(len(text.split()) for text in texts)
                if per_word * words <= arguments.budget and (taken := seconds(case, texts)):
                    found[name] = taken
                    # A process's start would swamp the rate on a small input.
                    per_word = taken / words if words > 10_000 or "command" not in label else 0
            growths = [
                found[f"{n} x10"] / found[n] / 10 for n in shapes if found[n] and found[f"{n} x10"]
            ]
            cells = ("-" if taken is None else f"{1000 * taken:,.1f}" for taken in found.values())
            print(
                f"{label:28}",
                *(f"{c:>10}" for c in cells),
                f"{max(growths, default=0):7.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
