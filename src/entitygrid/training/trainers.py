"""Train any model: check the corpus, run the model's trainer or a search, and write the card."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any

from entitygrid.errors import InputError, UsageError, missing_extra
from entitygrid.evaluation.tasks import Pairs
from entitygrid.models.base import Model
from entitygrid.models.flow import Flow
from entitygrid.models.flow_deep import FlowDeep
from entitygrid.models.grid_cnn import GridCNN
from entitygrid.models.specs import MODELS
from entitygrid.models.trained import TrainedGridModel, TrainedModel
from entitygrid.models.weights import Weights
from entitygrid.training.job import Job, originals

Trainer = Callable[[Any, Job], Weights]

# The ranges that Nguyen & Joty (2017) search.
SEARCH_SPACE: dict[str, tuple[float, ...]] = {
    "batch": (16, 32, 64, 128),
    "embedding": (80, 100, 200),
    "dropout": (0.2, 0.3, 0.5),
    "filters": (100, 150, 200, 300),
    "window": (2, 3, 4, 5, 6, 7, 8),
    "pool": (3, 4, 5, 6, 7),
}
MOST_TRIALS = 1000
_SHAPE = ("name", "features", "window", "pool", "filters", "embedding")


def check_recipe(
    model: Model[Any], start_from: Model[Any] | None, trials: int
) -> TrainedModel[Any]:
    """Refuse, before any data is read, a model or a way of training it that cannot work."""
    if not isinstance(model, TrainedModel):
        names = [
            name
            for name, family in MODELS.items()
            if issubclass(family, TrainedModel) and family is not FlowDeep
        ]
        raise UsageError(f"{model.name} needs no training; these do: {', '.join(names)}")
    if isinstance(model, FlowDeep):
        raise UsageError("flow-deep cannot be adapted to a corpus; flow can")
    if trials > 1 and not isinstance(model, GridCNN):
        raise UsageError(f"--search is for grid-cnn, not {model.name}")
    if start_from and not isinstance(model, GridCNN | Flow):
        raise UsageError(f"--init is for flow and grid-cnn, not {model.name}")
    if start_from and trials > 1:
        raise UsageError("--search changes the network's shape, so it cannot start from --init")
    if start_from and any(
        getattr(start_from, name, None) != getattr(model, name, None) for name in _SHAPE
    ):
        raise UsageError(f"--init holds {start_from.spec}, whose shape is not that of {model.spec}")
    _trainer(model)
    return model


def train_model(recipe: TrainedModel[Any], job: Job, trials: int = 1) -> TrainedModel[Any]:
    """Train the recipe, and `trials - 1` random variations of it; keep the best on dev."""
    for name, pairs in (("train", job.train), ("dev", job.dev)):
        _check_data(recipe, pairs, name)
    tried = {}

    def trained() -> Iterator[tuple[float, TrainedModel[Any]]]:
        for candidate in _variations(recipe, trials, job.seed):
            job.report(f"training {candidate.spec}")
            job.notes = {}
            weights = _trainer(candidate)(candidate, job)
            model = replace(candidate, weights=replace(weights, card=job.notes))
            tried[candidate.spec] = job.dev_accuracy(model)
            yield tried[candidate.spec], model

    best_accuracy, best = job.best_of(trained())
    card = {
        "train_documents": len(job.train.documents),
        "train_pairs": len(job.train.better),
        "dev_pairs": len(job.dev.better),
        "dev_accuracy": best_accuracy,
        "seed": job.seed,
        "started_from": job.start_from and job.start_from.digest,
        "interrupted": job.interrupted,
        **best.learnt.card,
        **({"search": tried} if trials > 1 else {}),
    }
    return replace(best, weights=replace(best.learnt, card=card))


def _trainer(model: Model[Any]) -> Trainer:
    """Each family's trainer is the module of its name, imported only when it is wanted."""
    try:
        trainer: Trainer = import_module(
            f"entitygrid.training.{model.name.replace('-', '_')}"
        ).train
    except ModuleNotFoundError:
        raise missing_extra(f"training {model.name}", "train") from None
    return trainer


def _check_data(model: TrainedModel[Any], pairs: Pairs, split: str) -> None:
    if not isinstance(model, TrainedGridModel):
        if not any(a.annotation and len(a.annotation.sentences) >= 2 for a in originals(pairs)):
            raise InputError(
                f"{model.name} needs words, and no {split} document has two sentences of text"
            )
        return
    for document, analysis in zip(pairs.documents, pairs.analyses, strict=True):
        if len(analysis.grid.entity) and (missing := model.missing_features(analysis.grid)):
            raise InputError(f"{document.id}: the grid lacks the features {', '.join(missing)}")
    reasons = [model.unusable(analysis.grid) for analysis in originals(pairs)]
    if reasons[0] and all(reasons):
        raise InputError(f"the {split} split has no usable pairs: {reasons[0].reason}")


def _variations(recipe: TrainedModel[Any], trials: int, seed: int) -> Iterator[TrainedModel[Any]]:
    rng, tried = random.Random(seed), {recipe}
    yield recipe
    while len(tried) < trials:
        drawn: dict[str, Any] = {name: rng.choice(values) for name, values in SEARCH_SPACE.items()}
        if (candidate := replace(recipe, **drawn)) not in tried:
            tried.add(candidate)
            yield candidate
