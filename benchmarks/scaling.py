"""How a job scales with workers and with the corpus, and what 16 million crawled pages would cost.

Usage: python benchmarks/scaling.py DATA. Run it on an idle machine.
"""

import argparse
import gzip
import sys
import tempfile
from itertools import count, cycle, islice
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType
from feature_files import as_html, warc_response
from reproduction import read_corpus
from speed import Cost, run, theirs, write_texts

import entitygrid as eg

CLUEWEB_PAGES = 16_000_000


def write_crawl(path: Path, texts: list[str], shells: list[str]) -> None:
    """A WARC file of English articles, each set in the markup of a real crawled page."""
    with gzip.open(path, "wb", compresslevel=1) as file:
        for number, (text, shell) in enumerate(zip(texts, cycle(shells))):
            file.write(warc_response(number, f"<main>{as_html(text)}</main><nav>{shell}</nav>"))


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=6000, help="and ten times as many")
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.data / "open" / "*" / "docs.jsonl.gz")
    texts, pages, folders = (
        [d.text for d in corpus.split("test").documents],
        arguments.pages,
        count(),
    )
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)

        def job(label: str, path: Path, jobs: int) -> Cost:
            folder = f"{work}/{next(folders)}/"
            cost = run(sys.executable, "-m", "entitygrid", "score", path, "-j", jobs, "-o", folder)
            print(
                f"{label}, {jobs} jobs: {cost.wall_seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, "
                f"largest process {cost.peak_megabytes:.0f} MB",
                flush=True,
            )
            return cost

        for file, size in (("small.jsonl", pages), ("large.jsonl", 10 * pages)):
            write_texts(work / file, list(islice(cycle(texts), size)))
        one, two = (job(f"{pages:,} pages", work / "small.jsonl", jobs) for jobs in (1, 2))
        large = job(f"{10 * pages:,} pages", work / "large.jsonl", 2)
        print(f"two workers: {one.wall_seconds / two.wall_seconds:.2f} times the rate")
        print(
            f"ten times the corpus: {large.wall_seconds / two.wall_seconds:.1f} times the time, "
            f"{large.peak_megabytes / two.peak_megabytes:.2f} times the memory"
        )

        with (arguments.data / "formats" / "cc-2020-34.warc.gz").open("rb") as sample:
            records = ArchiveIterator(sample, record_types=WarcRecordType.response)
            shells = [record.reader.read().decode(errors="ignore") for record in records]
        write_crawl(work / "crawl.warc.gz", texts, shells)
        ours = job(f"{len(texts):,} crawled pages", work / "crawl.warc.gz", 1).cpu_seconds / len(
            texts
        )
        extracted = [
            document.text for document in islice(eg.read(work / "crawl.warc.gz"), 0, None, 20)
        ]
        words = write_texts(work / "extracted.jsonl", extracted) / len(extracted)
        write_texts(work / "nothing.jsonl", [""])
        parsing, start = (theirs(work / f"{n}.jsonl").cpu_seconds for n in ("extracted", "nothing"))
        print(
            f"a page: {sum(map(len, shells)) / len(shells):,.0f} bytes of markup, {words:.0f} words"
        )
        for tool, seconds in (
            ("entitygrid", ours),
            ("spaCy, parsing alone", (parsing - start) / len(extracted)),
        ):
            hours = CLUEWEB_PAGES * seconds / 3600
            print(f"{tool}: {1000 * seconds:.1f} ms a page, {hours:.0f} core-hours")


if __name__ == "__main__":
    main()
