"""Time each feature through each interface, beside its peers, at one size and at ten times it.

Usage: python benchmarks/features.py DATA. It needs textdescriptives, and spaCy's en_core_web_sm and
en_core_web_md. Run it on an idle machine. Each row has a fresh process, and each call gets text
from open/* that the process has not read, until the 12 million words run out.
"""

import argparse
import pickle
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

from feature_cases import CASES, Case

import entitygrid as eg

_MOST_CALLS, _SECONDS_OF_CALLS = 51, 1.0


class Shape(NamedTuple):
    """So many texts of so many words."""

    count: int
    words: int

    @property
    def size(self) -> int:
        """All its words."""
        return self.count * self.words


# Not shown: they tell whether thousands of pages would fit the budget.
_FEW_PAGES, _SOME_PAGES = Shape(2, 300), Shape(100, 300)


class Timing(NamedTuple):
    """The seconds of a call, and of that call with its set-up."""

    call: float
    whole: float


def cut(paragraphs: Iterator[str], shape: Shape) -> list[str]:
    """The next texts of this shape."""
    texts = []
    for _ in range(shape.count):
        own, left = [], shape.words
        while left:
            own.append(next(paragraphs).split()[:left])
            left -= len(own[-1])
        texts.append("\n\n".join(map(" ".join, own)))
    return texts


def timed(case: Case, paragraphs: Iterator[str], shape: Shape) -> Timing | None:
    """The medians of as many calls as fit, or None if the input is refused."""
    timings: list[Timing] = []
    while len(timings) < _MOST_CALLS and sum(t.whole for t in timings) < _SECONDS_OF_CALLS:
        texts = cut(paragraphs, shape)
        with tempfile.TemporaryDirectory() as folder:
            try:
                began = time.perf_counter()
                call = case(texts, Path(folder))
                called = time.perf_counter()
                call()
            except (eg.EntitygridError, subprocess.CalledProcessError):
                return None
            ended = time.perf_counter()
        timings.append(Timing(ended - called, ended - began))
    return Timing(*map(median, zip(*timings, strict=True)))


def row(label: str, source: Path, pairs: list[tuple[Shape, Shape]], budget: float) -> str:
    """A case's milliseconds for each shape, then each pair's growth in cost a word."""
    case, paragraphs = CASES[label], cycle(pickle.loads(source.read_bytes()))
    timed(case, paragraphs, _FEW_PAGES)  # loads the models
    shown, found, cells = [shape for pair in pairs for shape in pair], {}, {}
    for shape in [*shown[:-2], _FEW_PAGES, _SOME_PAGES, *shown[-2:]]:
        if projected(found, shape) > budget:
            cells[shape] = "-"
        elif timing := timed(case, paragraphs, shape):
            found[shape] = timing
            cells[shape] = f"{1000 * timing.call:,.{timing.call < 0.1:d}f}"
        else:
            cells[shape] = "refused"
    growths = [
        f"{found[large].call / found[small].call / 10:.2f}" if {small, large} <= {*found} else "-"
        for small, large in pairs
    ]
    return _line(label, [*map(cells.get, shown), *growths])


def projected(found: dict[Shape, Timing], shape: Shape) -> float:
    """The seconds that a shape would take, by the smaller ones of one text, or of many."""
    like = [s for s in found if s.size < shape.size and (s.count > 1) == (shape.count > 1)]
    if not like:
        return 0
    small, large = (extreme(like, key=lambda s: s.size) for extreme in (min, max))
    if small == large:  # a whole process's start would swamp the rate
        return found[small].whole
    rate = (found[large].whole - found[small].whole) / (large.size - small.size)
    return found[large].whole + rate * (shape.size - large.size)


def _line(label: str, cells: list[str]) -> str:
    return f"{label:27}" + "".join(f"{cell:>11}" for cell in cells)


def main() -> None:
    """Print a row for each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--book", type=int, default=50_000, help="in words")
    parser.add_argument("--budget", type=float, default=150, help="the most seconds for a cell")
    parser.add_argument("--only", default="", help="a pattern for the cases' names")
    parser.add_argument("--jobs", type=int, default=1, help="rows at once; each needs a core")
    arguments = parser.parse_args()
    pairs = {
        "tweet": (Shape(1, 40), Shape(1, 400)),
        "page": (Shape(1, 300), Shape(1, 3000)),
        "book": (Shape(1, arguments.book), Shape(1, 10 * arguments.book)),
        "pages": (Shape(arguments.pages, 300), Shape(10 * arguments.pages, 300)),
    }
    documents = list(eg.read(arguments.data / "open" / "*" / "docs.jsonl.gz"))
    random.Random(0).shuffle(documents)
    documents.sort(key=lambda document: document.fields["split"] != "test")
    paragraphs = [line for d in documents for line in d.text.splitlines() if line.strip()]
    sizes = [f"{name}{times}" for name in pairs for times in ("", " x10")]
    print(_line("ms, then growth", [*sizes, *pairs]))
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(arguments.jobs, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        source = Path(folder, "paragraphs")
        source.write_bytes(pickle.dumps(paragraphs))
        work = partial(row, source=source, pairs=[*pairs.values()], budget=arguments.budget)
        for line in pool.map(work, (name for name in CASES if re.search(arguments.only, name))):
            print(line, flush=True)


if __name__ == "__main__":
    main()
