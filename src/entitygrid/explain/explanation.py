"""A document's links, with the weakest of them named and explained."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from entitygrid.annotate.entities import Analysis
from entitygrid.document import Document, Sentence
from entitygrid.explain.reasons import Reasons
from entitygrid.explain.strengths import check_order_sensitive, link_strengths
from entitygrid.models.base import Model, Undefined
from entitygrid.pipeline import Pipeline, score_prepared

_ALWAYS_NAMED = 3  # of the weakest links, even where none is flagged


@dataclass(frozen=True)
class Link:
    """A sentence, and how surely it follows on. A grid without words has no text or offsets."""

    text: str | None
    start: int | None
    end: int | None
    link: float | None = None
    flagged: bool = False
    reasons: Sequence[str] = ()


@dataclass(frozen=True)
class Explanation:
    """`weakest` numbers sentences from 1, worst first: all that are flagged, and at least three."""

    id: str
    model: str
    score: float | None
    note: str | None
    sentences: Sequence[Link]
    weakest: Sequence[int]
    analysis: Analysis = field(repr=False, compare=False)

    @property
    def flagged(self) -> list[int]:
        """The numbers of the flagged sentences, worst first."""
        return [number for number in self.weakest if self.sentences[number - 1].flagged]

    def to_record(self) -> dict[str, Any]:
        """The explanation as a JSON Lines record."""
        return {
            "id": self.id,
            "score": self.score,
            "note": self.note,
            "sentences": [asdict(s) | {"reasons": list(s.reasons)} for s in self.sentences],
            "weakest": list(self.weakest),
        }


def explain_documents(
    pipeline: Pipeline, model: Model[Any], documents: Sequence[Document]
) -> list[Explanation]:
    """Explain each document of a batch."""
    check_order_sensitive(model)
    return [_explain(model, *each) for each in pipeline.each_prepared(documents, model, ["words"])]


def _explain(model: Model[Any], name: str, analysis: Analysis, prepared: Any) -> Explanation:
    n, words = analysis.n_sentences, analysis.words
    spans = words.sentences if words else [Sentence(0, 0)] * n
    sentences = [
        Link(words.text[s.start : s.end], s.start, s.end) if words else Link(None, None, None)
        for s in spans
    ]
    (score,) = score_prepared(model, prepared, [range(n)])
    if isinstance(score, Undefined):
        return Explanation(name, str(model), None, score.reason, sentences, [], analysis)

    links, thresholds = link_strengths(model, prepared, spans)
    flagged = links < thresholds
    # Flagged links are named before all others, and those at a heading only for want of any.
    ranked = np.lexsort((links[1:], thresholds[1:] == 0, ~flagged[1:])) + 1
    weakest = sorted(ranked[: max(_ALWAYS_NAMED, flagged.sum())].tolist(), key=links.__getitem__)
    reasons, named = Reasons(analysis, model, prepared), set(weakest)
    for place in range(1, n):
        sentences[place] = replace(
            sentences[place],
            link=float(links[place]),
            flagged=bool(flagged[place]),
            reasons=reasons.of(place) if place in named else (),
        )
    numbers = [place + 1 for place in weakest]
    return Explanation(name, str(model), score, None, sentences, numbers, analysis)
