"""The registry of models, and the parser for specs such as `entropy(order=1)`."""

import re
from dataclasses import fields
from functools import cache
from typing import Any, get_args

from entitygrid.errors import UsageError
from entitygrid.models.base import Model
from entitygrid.models.controls import Length, Random
from entitygrid.models.entity_distance import EntityDistance
from entitygrid.models.entity_graph import EntityGraph
from entitygrid.models.entropy import Entropy
from entitygrid.models.topic_flow import TopicFlow
from entitygrid.models.topology import Betweenness, Clustering, PageRank

_CLASSES = (
    EntityGraph,
    Entropy,
    TopicFlow,
    EntityDistance,
    PageRank,
    Betweenness,
    Clustering,
    Random,
    Length,
)
MODELS: dict[str, type[Model[Any]]] = {model.name: model for model in _CLASSES}
DEFAULT_MODEL = EntityGraph.name

_SPEC = re.compile(r"([^()]*)(?:\(([^()]*)\))?")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,30}")


def load_model(spec: str | Model[Any]) -> Model[Any]:
    """The model that a spec names. Spacing, letter case and the order of settings do not matter."""
    if isinstance(spec, Model):
        return spec
    if not isinstance(spec, str):
        raise UsageError(f"a model is named by a spec such as 'entropy(order=1)', not {spec!r}")
    return _parse(spec)


@cache
def parameters(model: type[Model[Any]]) -> dict[str, dict[str, object] | None]:
    """Each parameter's choices by their spelling, or None where any whole number will do."""
    choices = {
        field.name: (True, False) if field.type is bool else get_args(field.type)
        for field in fields(model)
    }
    return {
        name: {str(value).lower(): value for value in values} or None
        for name, values in choices.items()
    }


def _parse(spec: str) -> Model[Any]:
    match = _SPEC.fullmatch(spec.strip().lower())
    if not match:
        raise UsageError(f"cannot read the model {spec!r}; write it like 'entropy(order=1)'")
    model = MODELS.get(match[1].strip())
    if model is None:
        raise UsageError(f"unknown model {spec!r}; choose from {', '.join(MODELS)}")
    settings: dict[str, object] = {}
    for setting in filter(str.strip, (match[2] or "").split(",")):
        key, _, value = (part.strip().strip("'\"") for part in setting.partition("="))
        if key in settings:
            raise UsageError(f"{spec!r} sets {key} twice")
        settings[key] = _read_setting(model, key, value)
    return model(**settings)


def _read_setting(model: type[Model[Any]], key: str, value: str) -> object:
    known = parameters(model)
    if key not in known:
        raise UsageError(
            f"{model.name} has no setting {key!r}; it takes {', '.join(known) or 'none'}"
        )
    choices = known[key]
    if choices is None and _WHOLE_NUMBER.fullmatch(value):
        return int(value)
    if choices and value in choices:
        return choices[value]
    allowed = f"one of {', '.join(choices)}" if choices else "a whole number"
    raise UsageError(f"{key} of {model.name} must be {allowed}, not {value!r}")
