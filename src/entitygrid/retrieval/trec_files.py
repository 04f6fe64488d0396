"""Runs, relevance judgments and topics, in TREC's formats and BEIR's."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from typing import NamedTuple, TextIO

import numpy as np

from entitygrid.document import Floats
from entitygrid.errors import InputError
from entitygrid.fields import column_key, field_of
from entitygrid.readers.encoding import read_lines, read_whole
from entitygrid.readers.json_files import json_records
from entitygrid.readers.records import NumberedRecord
from entitygrid.readers.sources import opened, suffix_of
from entitygrid.readers.tables import HEADER_ROWS, csv_records

Qrels = dict[str, dict[str, int]]

_TOPIC_START = re.compile(r"(?=<top>|<topic[\s>])", re.IGNORECASE)
_TOPIC_ID = re.compile(
    r"(?:<num>\s*(?:Number:)?|<number>|<topic[^<>]*\snumber=\")\s*([^\s<\"]+)", re.I
)
_TOPIC_TEXT = re.compile(r"<(?:query|title)>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)
_ID_KEYS, _TEXT_KEYS = ("id", "qid", "queryid", "topicid"), ("text", "query", "title")
_NUMBERED_LINE = re.compile(r"([^\s:]+)[\t:]\s*(.*)")
_NUMBER = re.compile(r"[-+]?[\d.]+")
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
    # Topic files give 051 as 51, and so does `search`.
    return {re.sub(r"^0+(?=\d+$)", "", query): judged for query, judged in qrels.items()} | qrels


def read_queries(path: str) -> dict[str, str]:
    """TREC topics (their titles), lines of `id<TAB>text`, or records with an id and a text."""
    with opened(path) as stream:
        source, suffix = read_whole(stream), suffix_of(path)
        lines, topics = source.splitlines(keepends=True), _TOPIC_START.split(source)[1:]
        if suffix == ".jsonl":
            pairs = list(_named_queries(json_records(io.StringIO(source, newline=None))))
        elif suffix == ".csv":
            words = set(map(column_key, re.findall(r"\w+", "".join(lines[:HEADER_ROWS]))))
            required = next((key for key in _ID_KEYS[::-1] if key in words), "id")
            pairs = list(_named_queries(csv_records(lines, [required])))
        else:
            pairs = list(map(_topic, topics)) if topics else list(_numbered_queries(lines))
        if not pairs or len(dict(pairs)) < len(pairs):
            raise InputError("two queries have one id" if pairs else "no queries")
    return {name: " ".join(text.split()) for name, text in pairs}


def _named_queries(records: Iterable[NumberedRecord]) -> Iterator[tuple[str, str]]:
    for number, record in records:
        if isinstance(record, InputError):
            raise InputError(f"line {number}: {record}")
        name, text = (
            next((value for key in keys if (value := field_of(record, key)) is not None), None)
            for keys in (_ID_KEYS, _TEXT_KEYS)
        )
        if name is None or text is None:
            raise InputError(f"line {number}: a query needs an id or qid, and a text or query")
        yield str(name).strip(), str(text)


def _topic(source: str) -> tuple[str, str]:
    name, text = _TOPIC_ID.search(source), _TOPIC_TEXT.search(source)
    if not (name and text):
        raise InputError(f"a topic has no number, or no title or query: {source!r:.60}")
    return re.sub(r"^0+(?=\d+$)", "", name[1]), unescape(text[1])  # judgments give 051 as 51


def _numbered_queries(lines: list[str]) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(lines, 1):
        match = _NUMBERED_LINE.fullmatch(line.strip())
        if match and column_key(match[1]) not in _ID_KEYS:
            yield match[1], match[2]
        elif line.strip() and not match:
            raise InputError(f"line {number}: expected an id, a tab and the query")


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
        if len(cells) not in widths and len(separated := _SEPARATOR.split(line)) > 2:
            cells = [cell.strip('"') for cell in separated]
        # A title or a header has no number where the grade or the rank should be.
        place = 3 if len(cells) > 3 else 2
        numbered = len(cells) >= min(widths) and _NUMBER.fullmatch(cells[place])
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
