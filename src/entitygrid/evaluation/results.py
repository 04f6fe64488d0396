"""Run models on a task, and report each with its interval, significance and signature."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from entitygrid.document import Floats
from entitygrid.evaluation.statistics import bootstrap_interval, paired_p_value
from entitygrid.evaluation.tasks import Outcome, Task
from entitygrid.models.base import Model, Undefined
from entitygrid.pipeline import prepare_each, score_prepared


def score_task(
    task: Task, model: Model[Any], on_document: Callable[[], object] = lambda: None
) -> tuple[Floats, str | None]:
    """Every candidate's score, and the reason if not one of them is defined."""
    parts, reason = [], None
    for number, prepared in enumerate(prepare_each(model, task.analyses)):
        scores = score_prepared(model, prepared, task.sequences(number))
        reason = reason or next((s.reason for s in scores if isinstance(s, Undefined)), None)
        parts.append([math.nan if isinstance(score, Undefined) else score for score in scores])
        on_document()
    flat = np.concatenate(parts)
    return flat, reason if np.isnan(flat).all() else None


def compare(outcomes: Mapping[str, Outcome], seed: int) -> list[dict[str, Any]]:
    """A row for each outcome: its figures, 95% interval, and p-value against the first."""
    first = next(iter(outcomes.values()))
    return [
        {
            "model": label,
            **outcome.figures,
            "interval": list(bootstrap_interval(outcome.rows, outcome.statistic, seed)),
            "p_value": (
                1.0
                if outcome is first
                else paired_p_value(first.rows, outcome.rows, first.statistic, seed)
            ),
        }
        for label, outcome in outcomes.items()
    ]
