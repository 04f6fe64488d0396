"""Hand a task's documents to another tool, and read its scores back."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

import numpy as np

from entitygrid.document import Floats
from entitygrid.errors import InputError
from entitygrid.evaluation.tasks import Task
from entitygrid.readers.tables import read_number, read_rows


def export_records(task: Task) -> Iterator[dict[str, Any]]:
    """A JSON Lines record for each distinct candidate, with its sentences or grid in order."""
    written = set()
    for number, candidate_id, order in _candidates(task):
        if candidate_id in written:
            continue
        written.add(candidate_id)
        analysis = task.analyses[number]
        record: dict[str, Any] = {"id": candidate_id}
        if analysis.annotation and len(analysis.annotation.sentences) == len(order):
            text, spans = analysis.annotation.text, analysis.annotation.sentences
            record["sentences"] = [text[spans[place].start : spans[place].end] for place in order]
        if analysis.given_grid is not None or task.documents[number].parse is not None:
            record |= analysis.grid_in(order).to_record()
        yield record


def read_scores(task: Task, path: str) -> Floats:
    """Another tool's `id` and `score` for every candidate; a null score is undefined."""
    given: dict[str, float] = {}
    for place, row in read_rows(path, ("id", "score")):
        if str(row["id"]) in given:
            raise InputError(f"{place}: a second score for {row['id']!r}")
        given[str(row["id"])] = read_number(row["score"], f"{place}: the score")
    ids = [candidate_id for _, candidate_id, _ in _candidates(task)]
    if missing := [candidate_id for candidate_id in ids if candidate_id not in given]:
        raise InputError(
            f"{path} has no score for {len(missing):,} of {len(ids):,} documents, such as "
            f"{missing[0]!r}; score what --export writes for the same task, split and seed"
        )
    return np.array([given[candidate_id] for candidate_id in ids])


def _candidates(task: Task) -> Iterator[tuple[int, str, Sequence[int]]]:
    """An id ends in a hash of its order, so that scores for other shuffles cannot pass."""
    for number, document in enumerate(task.documents):
        for order in task.sequences(number):
            places = np.asarray(order, "<i4")
            written = (places == np.arange(len(places))).all()
            suffix = "" if written else "#" + sha256(places.tobytes()).hexdigest()[:10]
            yield number, document.id + suffix, order
