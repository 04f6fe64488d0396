"""Save a trained model's folder whole, and never over something that is not a model."""

import os
import shutil
from pathlib import Path
from typing import Any

from entitygrid.errors import UsageError
from entitygrid.models.trained import TrainedModel
from entitygrid.models.weights import MANIFEST, write_folder

_MODEL_SUFFIXES = (".onnx", ".npz")


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that saving could not write, or would lose something in."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, not a folder")
    contents = list(folder.iterdir()) if folder.exists() else []
    if contents and not overwrite:
        raise UsageError(f"{folder} is not empty; choose another folder, or add --overwrite")
    strangers = [p for p in contents if p.name != MANIFEST and p.suffix not in _MODEL_SUFFIXES]
    if strangers or (contents and not (folder / MANIFEST).exists()):
        raise UsageError(f"{folder} holds more than a saved model, so it will not be overwritten")
    nearest = next(path for path in folder.resolve().parents if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"cannot write in {nearest}")


def save_model(model: TrainedModel[Any], folder: Path, overwrite: bool = False) -> None:
    """Write the folder beside its destination, then move it into place."""
    folder = folder.resolve()
    unfinished, old = (
        folder.with_name(f"{folder.name}.{os.getpid()}.{end}") for end in ("new", "old")
    )
    unfinished.mkdir(parents=True)
    write_folder(unfinished, model.spec, model.learnt)
    try:
        check_destination(folder, overwrite)  # again: training takes long enough for it to change
    except UsageError as error:
        raise UsageError(f"{error}; the new model is in {unfinished}") from None
    if folder.exists():
        folder.rename(old)
    unfinished.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
