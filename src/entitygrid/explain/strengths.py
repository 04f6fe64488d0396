"""The strength of each sentence's link, from any model, and the level under which it is flagged."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entitygrid.document import Floats, Sentence
from entitygrid.errors import UsageError
from entitygrid.evaluation.statistics import beats
from entitygrid.models.base import Model, Undefined

SOUND_LINK = 0.5  # a link above this is more likely right than wrong
_BEFORE, _AFTER = 3, 2  # the context of a link that is derived by rescoring
_RIVALS = 12
_WEAK_DERIVED_LINK = 0.1
_NEW_PARAGRAPH = 0.6  # of the threshold: a reader expects a turn there


def check_order_sensitive(model: Model[Any]) -> None:
    """Refuse a model that gives every order the same score."""
    if model.order_blind:
        raise UsageError(f"{model} is order-blind, so it cannot judge where a sentence stands")


def scores_of(model: Model[Any], prepared: Any, sequences: Sequence[Sequence[int]]) -> Floats:
    """The sequences' scores, with NaN for one that is undefined."""
    scores = model.score(prepared, sequences)
    return np.array([np.nan if isinstance(score, Undefined) else score for score in scores])


def link_strengths(
    model: Model[Any], prepared: Any, sentences: Sequence[Sentence]
) -> tuple[Floats, Floats]:
    """Each sentence's link from 0 to 1, and its threshold.

    A heading, and the sentence under it, may change the subject, so neither is ever flagged.
    """
    links, weak = model.links(prepared), model.weak_link
    if links is None:
        n = len(sentences)
        links = np.array([_derived(model, prepared, n, place) for place in range(n)])
        weak = _WEAK_DERIVED_LINK
    heading = np.array([sentence.heading for sentence in sentences])
    exempt = heading | np.append(True, heading[:-1])
    turns = np.array([sentence.opens_paragraph for sentence in sentences])
    return links, weak * np.where(turns, _NEW_PARAGRAPH, 1.0) * ~exempt


def _derived(model: Model[Any], prepared: Any, n: int, place: int) -> float:
    """The share of nearby sentences that would fit this place worse, where a tie counts half."""
    window = list(range(max(0, place - _BEFORE), min(n, place + _AFTER + 1)))
    first = max(0, min(place - _RIVALS // 2, n - _RIVALS - 1))
    sequences = [window]
    for rival in range(first, min(n, first + _RIVALS + 1)):
        if rival != place:
            sequences.append([{place: rival, rival: place}.get(s, s) for s in window])
    scores = scores_of(model, prepared, sequences)
    written, rivals = scores[:1], scores[1:]
    return float(0.5 + (beats(written, rivals).mean() - beats(rivals, written).mean()) / 2)
