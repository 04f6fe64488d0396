"""The registry of models, and the parser for specs such as `entropy(order=1)`."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import Field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from entitygrid.errors import UsageError
from entitygrid.models.base import Model
from entitygrid.models.trained import TrainedModel
from entitygrid.models.weights import MANIFEST, Weights, read_folder

_CLASSES = {
    "flow": "flow.Flow",
    "flow-deep": "flow_deep.FlowDeep",
    "flow-grid": "flow_grid.FlowGrid",
    "entity-graph": "entity_graph.EntityGraph",
    "entropy": "entropy.Entropy",
    "topic-flow": "topic_flow.TopicFlow",
    "entity-distance": "entity_distance.EntityDistance",
    "pagerank": "topology.PageRank",
    "betweenness": "topology.Betweenness",
    "clustering": "topology.Clustering",
    "grid-cnn": "grid_cnn.GridCNN",
    "entity-grid": "entity_grid.EntityGrid",
    "generative-grid": "generative_grid.GenerativeGrid",
    "content-hmm": "content_hmm.ContentHMM",
    "sentence-window": "sentence_window.SentenceWindow",
    "random": "controls.Random",
    "length": "controls.Length",
}


class _Registry(Mapping[str, type[Model[Any]]]):
    """Imports a family when it is first wanted: all of them would slow every start."""

    def __getitem__(self, name: str) -> type[Model[Any]]:
        module, _, family = _CLASSES[name].partition(".")
        found: type[Model[Any]] = getattr(import_module(f"entitygrid.models.{module}"), family)
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


MODELS = _Registry()
DEFAULT_MODEL = "flow"
SHIPPED_MODELS = Path(__file__).parent / "shipped"

_SPEC = re.compile(r"([^()]*)(?:\(([^()]*)\))?")


def load_model(spec: str | os.PathLike[str] | Model[Any]) -> Model[Any]:
    """The model that a spec names, or that a folder holds.

    In a spec, spacing, letter case and the order of settings do not matter. A model's name wins
    over a folder of that name: write `./grid-cnn` for the folder.
    """
    if isinstance(spec, Model):
        return spec
    if not isinstance(spec, str | os.PathLike):
        raise UsageError(f"a model is named by a spec such as 'entropy(order=1)', not {spec!r}")
    if not isinstance(spec, str) or (_name_in(spec) not in MODELS and os.path.isdir(spec)):
        return _load_folder(Path(spec))
    model = parse_spec(spec)
    if isinstance(model, TrainedModel):
        model = replace(model, weights=shipped_weights(model.name).get(model.spec))
        return replace(model, weights=model.learnt)
    return model


def parse_spec(spec: str) -> Model[Any]:
    """The model that a spec describes, with no weights."""
    match = _SPEC.fullmatch(spec.strip())
    if not match:
        raise UsageError(f"cannot read the model {spec!r}; write it like 'entropy(order=1)'")
    model = MODELS.get(_name_in(spec))
    if model is None:
        raise UsageError(
            f"unknown model {spec!r}; choose from {', '.join(MODELS)}, or a saved model's folder"
        )
    known, settings = model.settings(), dict[str, object]()
    for setting in filter(str.strip, (match[2] or "").split(",")):
        key, _, value = (part.strip().strip("'\"") for part in setting.partition("="))
        key = key.lower()
        if key in settings:
            raise UsageError(f"{spec!r} sets {key} twice")
        if key not in known:
            raise UsageError(
                f"{model.name} has no setting {key!r}; it takes {', '.join(known) or 'none'}"
            )
        settings[key] = _read_setting(model.name, known[key], value)
    return model(**settings)


def choices(setting: Field[Any]) -> dict[str, object]:
    """A setting's values by their spelling, if they can be listed."""
    values = (True, False) if setting.type is bool else get_args(setting.type)
    return {str(value).lower(): value for value in values}


@cache
def shipped_weights(name: str) -> dict[str, Weights]:
    """The package's weights for one family of models, by the spec that they belong to."""
    folders = (SHIPPED_MODELS / name, SHIPPED_MODELS / f"{name}-extended")
    found = (read_folder(folder) for folder in folders if (folder / MANIFEST).exists())
    # flow-deep builds on flow, whose files the package holds only once.
    base = shipped_weights("flow")["flow"].files if name == "flow-deep" else {}
    shipped = {spec: Weights({**base, **weights.files}, weights.card) for spec, weights in found}
    for spec, weights in shipped.items():
        object.__setattr__(weights, "recipe", (_unpickled, (name, spec, weights.digest)))
    return shipped


def _unpickled(name: str, spec: str, digest: str) -> Weights:
    weights = shipped_weights(name).get(spec)
    if weights is None or weights.digest != digest:
        raise UsageError(f"this release of entitygrid ships other weights for {name}")
    return weights


def _name_in(spec: str) -> str:
    return spec.partition("(")[0].strip().lower()


def _load_folder(folder: Path) -> Model[Any]:
    spec, weights = read_folder(folder)
    try:
        model = parse_spec(spec)
    except UsageError as error:
        raise UsageError(f"the model in {folder} needs a newer entitygrid: {error}") from None
    if not isinstance(model, TrainedModel):
        raise UsageError(f"the model in {folder} is damaged: {model.name} has no weights")
    # A bare name could be taken for a spec when the model is printed and loaded again.
    place = f"./{folder}" if _name_in(str(folder)) in MODELS else str(folder)
    return replace(model, weights=replace(weights, folder=place))


def _read_setting(model: str, setting: Field[Any], text: str) -> object:
    if setting.metadata.get("local"):  # a path, whose case matters
        return text
    listed, text = choices(setting), text.lower()
    if text in listed or setting.type is str:
        return listed.get(text, text)
    allowed = f"one of {', '.join(listed)}"
    if not listed:
        low, high = setting.metadata["range"]
        number, kind = (int, "whole number") if setting.type is int else (float, "number")
        allowed = f"a {kind} from {low} to {high}"
        with suppress(ValueError):
            if low <= number(text) <= high:
                return number(text)
    raise UsageError(f"{setting.name} of {model} must be {allowed}, not {text!r}")
