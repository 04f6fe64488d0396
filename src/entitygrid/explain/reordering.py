"""A better order for a document's sentences, paragraph by paragraph."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from entitygrid.annotate.entities import Analysis
from entitygrid.annotate.layout import LIST_MARKER
from entitygrid.document import Annotation, Document, Sentence
from entitygrid.evaluation.statistics import beats
from entitygrid.explain.search import LONGEST_STRETCH, SLOW_MODEL_EFFORT, USUAL_EFFORT, best_order
from entitygrid.explain.strengths import SOUND_LINK, check_order_sensitive, scores_of
from entitygrid.models.base import Model, Undefined
from entitygrid.pipeline import Pipeline, score_prepared

_CONTEXT = 2  # sentences before a stretch that it is scored with
_EXACT_AMONG_MANY = 5  # sentences in a stretch


@dataclass(frozen=True)
class Reordering:
    """`order` numbers the given sentences from 0. It prints as the text in that order."""

    id: str
    order: list[int]
    score_before: float | None
    score_after: float | None
    note: str | None
    sentences: list[str] | None
    text: str | None

    def to_record(self) -> dict[str, Any]:
        """The result as a JSON Lines record."""
        return asdict(self)

    def __str__(self) -> str:
        return " ".join(map(str, self.order)) if self.text is None else self.text


def reorder_documents(
    pipeline: Pipeline, model: Model[Any], documents: Sequence[Document]
) -> list[Reordering]:
    """Reorder each document of a batch."""
    check_order_sensitive(model)
    prepared = pipeline.each_prepared(documents, model, ["sentences"])
    return [_reorder(model, *each) for each in prepared]


def _reorder(model: Model[Any], name: str, analysis: Analysis, prepared: Any) -> Reordering:
    n, words = analysis.n_sentences, analysis.words
    order = list(range(n))
    (given,) = score_prepared(model, prepared, [range(n)])
    before, note = (None, given.reason) if isinstance(given, Undefined) else (given, None)
    after = before
    if before is not None:
        found = _search(model, prepared, words.sentences if words else [Sentence(0, 0)] * n)
        # Stretches are searched apart, so the whole has to prove itself.
        if found != order:
            whole = scores_of(model, prepared, [found])
            if beats(whole, np.array([before])).all():
                order, after = found, float(whole[0])
    if words is None:
        return Reordering(name, order, before, after, note, None, None)
    texts = words.sentence_texts
    sentences = [texts[number] for number in order]
    return Reordering(name, order, before, after, note, sentences, _rewritten(words, order))


def _search(model: Model[Any], prepared: Any, sentences: Sequence[Sentence]) -> list[int]:
    effort = SLOW_MODEL_EFFORT if model.slow else USUAL_EFFORT
    stretches = list(_stretches(sentences))
    if len(stretches) > 1:
        # The 5,040 orders of seven sentences are too dear to try for every paragraph.
        effort = effort._replace(most_for_exact=min(effort.most_for_exact, _EXACT_AMONG_MANY))
        # Some order outscores nearly any paragraph, but seldom reads better than a sound one.
        if (links := model.links(prepared)) is not None:
            stretches = [(i, j) for i, j in stretches if links[max(i, 1) : j].min() < SOUND_LINK]
    order, score = list(range(len(sentences))), partial(scores_of, model, prepared)
    for start, stop in stretches:
        context = order[max(0, start - _CONTEXT) : start]
        order[start:stop] = best_order(score, context, order[start:stop], effort)
    return order


def _stretches(sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    """What sentences may move within: a paragraph, or a run of one-sentence ones such as a list.

    A long stretch is cut into equal parts.
    """
    starts = [
        place
        for place, sentence in enumerate(sentences)
        if not place or sentence.opens_paragraph or sentence.heading or sentences[place - 1].heading
    ]
    paragraphs = [range(*bounds) for bounds in pairwise([*starts, len(sentences)])]

    def is_item(paragraph: range) -> bool:
        return len(paragraph) == 1 and not sentences[paragraph.start].heading

    for items, group in groupby(paragraphs, is_item):
        for places in [[paragraph.start for paragraph in group]] if items else group:
            if len(places) > 1:
                for part in np.array_split(places, -(-len(places) // LONGEST_STRETCH)):
                    yield int(part[0]), int(part[-1]) + 1


def _rewritten(words: Annotation, order: list[int]) -> str:
    """The text with its sentences moved. Paragraph breaks and list markers stay where they were."""
    if order == sorted(order):
        return words.text
    markers, bodies = [], []
    for text in words.sentence_texts:
        markers.append(found[0] if (found := LIST_MARKER.match(text)) else "")
        bodies.append(" ".join(text[len(markers[-1]) :].split()))  # old wrapping would be ragged
    pieces, done = list[str](), 0
    for sentence, marker, number in zip(words.sentences, markers, order, strict=True):
        gap = words.text[done : sentence.start]
        pieces += (gap if sentence.opens_paragraph else " ", marker, bodies[number])
        done = sentence.end
    return "".join(pieces) + words.text[done:]
