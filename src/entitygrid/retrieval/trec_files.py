"""Runs, relevance judgments and topics, in TREC's formats and BEIR's."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import unescape
from typing import NamedTuple, TextIO

import numpy as np

from entitygrid.document import Floats, column_key
from entitygrid.errors import InputError
from entitygrid.readers.encoding import read_lines, read_whole
from entitygrid.readers.inputs import read_inputs
from entitygrid.readers.items import Reading
from entitygrid.readers.sources import opened, suffix_of

Qrels = dict[str, dict[str, int]]

_TOPIC = re.compile(
    r"<top>\s*<num>\s*(?:Number:)?\s*([^\s<]+)(?:(?!<top>).)*?<title>\s*(?:Topic:)?([^<]*)"
    r"|<topic[^<>]*\snumber=\"([^\"]+)\"[^<>]*>\s*<query>([^<]*)"
    r"|<topic>\s*<number>([^<]+)</number>\s*<title>([^<]*)",
    re.DOTALL | re.IGNORECASE,
)
_NUMBERED_LINE = re.compile(r"([^\s:]+)[\t:]\s*(.*)")
_SEPARATOR = re.compile(r"\s*[,;]\s*")


class Ranking(NamedTuple):
    """One query's documents, best first."""

    ids: list[str]
    scores: Floats


Run = dict[str, Ranking]


def read_run(path: str) -> Run:
    """Lines of `query Q0 document rank score tag`. Scores set the order, and ranks break ties."""
    found: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for place, cells in _rows(path, (5, 6), "query, Q0, document, rank, score and tag"):
        query, _, document, rank, score = cells[:5]
        if document in found[query]:
            raise InputError(f"{place}: query {query} lists {document} twice")
        found[query][document] = (-_number(score, place), _number(rank, place))
    run = {}
    for query, entries in found.items():
        ids = sorted(entries, key=entries.__getitem__)
        run[query] = Ranking(ids, np.array([-entries[document][0] for document in ids]))
    return run


def read_qrels(path: str) -> Qrels:
    """Lines of `query 0 document grade`, or BEIR's `query document grade`."""
    qrels: Qrels = defaultdict(dict)
    for place, cells in _rows(path, (3, 4), "query, 0, document and grade"):
        qrels[cells[0]][cells[-2]] = int(_number(cells[-1], place))
    return dict(qrels)


def read_queries(path: str) -> dict[str, str]:
    """TREC topics (their titles), lines of `id<TAB>text`, or records with an id and a text."""
    if suffix_of(path) in (".jsonl", ".json", ".csv", ".xlsx", ".parquet"):
        pairs = []
        for item in read_inputs([path], Reading()):
            if isinstance(item, InputError):
                raise item
            pairs.append((item.id, item.text or item.title or ""))
    else:
        with opened(path) as stream:
            source = read_whole(stream)
        topics = [
            [part for part in topic.groups() if part is not None]
            for topic in _TOPIC.finditer(source)
        ]
        # Judgments give topic 051 as 51.
        pairs = [
            (re.sub(r"^0+(?=\d+$)", "", name.strip()), unescape(text)) for name, text in topics
        ]
        for number, line in enumerate([] if topics else source.splitlines(), 1):
            if match := _NUMBERED_LINE.fullmatch(line.strip()):
                pairs += [(match[1], match[2])] * (column_key(match[1]) not in ("id", "qid"))
            elif line.strip():
                raise InputError(f"{path}:{number}: expected an id, a tab and the query")
    if not pairs or len(dict(pairs)) < len(pairs):
        raise InputError(f"{path}: " + ("two queries have one id" if pairs else "no queries"))
    return {name: " ".join(text.split()) for name, text in pairs}


def write_run(run: Mapping[str, Ranking], tag: str, out: TextIO) -> None:
    """Write a run whose scores fall strictly even in float32, since trec_eval ignores ranks."""
    for query, (ids, scores) in run.items():
        if unfit := [name for name in (query, *ids) if name.split() != [name]]:
            raise InputError(
                f"a run cannot hold the id {unfit[0]!r}, which is empty or has a space"
            )
        written, lines = np.float32(np.inf), []
        for rank, (document, score) in enumerate(
            zip(ids, scores.astype(np.float32), strict=True), 1
        ):
            written = score if score < written else np.nextafter(written, np.float32(-np.inf))
            lines.append(f"{query} Q0 {document} {rank} {written:.9g} {tag}\n")
        out.writelines(lines)


def _rows(path: str, widths: tuple[int, ...], expected: str) -> Iterator[tuple[str, list[str]]]:
    with opened(path) as stream:
        lines = [(n, line.strip()) for n, line in enumerate(read_lines(stream), 1)]
    started = False
    for number, line in lines:
        cells = line.split()
        if len(cells) not in widths:
            cells = [cell.strip('"') for cell in _SEPARATOR.split(line)]
        # A title or a header has no number where the grade or the rank should be.
        numbered = len(cells) in widths and re.match(r"[-+]?\d", cells[min(3, len(cells) - 1)])
        if not any(cells) or line.startswith("#") or not (started or numbered):
            continue
        if len(cells) not in widths:
            raise InputError(f"{path}:{number}: expected {expected}")
        started = True
        yield f"{path}:{number}", cells
    if not started:
        raise InputError(f"{path}: no line has {expected}")


def _number(text: str, place: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{place}: expected a number such as 3.5, not {text!r:.40}")
