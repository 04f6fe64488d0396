"""What a trained model has learnt, and the folder that holds it: JSON, npz and ONNX, no pickle."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

from entitygrid.errors import UsageError
from entitygrid.runtime import open_network

FORMAT_VERSION = 1
MANIFEST = "model.json"
ARRAYS = "arrays.npz"


@dataclass(frozen=True, eq=False)
class Weights:
    """The files of a trained model, held in memory. Equal files make equal weights."""

    files: Mapping[str, bytes] = field(repr=False)
    card: Mapping[str, Any] = field(default_factory=dict, repr=False)
    folder: str | None = None
    # How a worker can find these weights for itself, which spares sending them with each batch.
    recipe: tuple[Callable[..., Weights], tuple[str, ...]] | None = field(default=None, init=False)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return self.recipe or super().__reduce_ex__(protocol)

    @staticmethod
    def of(arrays: Mapping[str, Any] | None = None, **networks: bytes) -> Weights:
        """Pack arrays and ONNX networks. The same values always give the same bytes."""
        files = {f"{name}.onnx": network for name, network in networks.items()}
        if arrays:
            packed = io.BytesIO()
            np.savez_compressed(packed, allow_pickle=False, **arrays)
            files[ARRAYS] = packed.getvalue()
        return Weights(files)

    @cached_property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each file."""
        return {name: hashlib.sha256(data).hexdigest() for name, data in sorted(self.files.items())}

    @cached_property
    def digest(self) -> str:
        """A short hash of all the files."""
        return hashlib.sha256("".join(self.checksums.values()).encode()).hexdigest()[:12]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def array(self, name: str, shape: tuple[int, ...] | None = None) -> Any:
        """A stored array, which must have this shape if one is given."""
        found = _arrays(self).get(name)
        if found is None or shape not in (None, found.shape):
            raise self._misfit(f"{ARRAYS} has no {name!r} of the right shape")
        return found

    def run(self, network: str, **inputs: Any) -> Any:
        """The only output of a stored network."""
        return self.outputs(network, **inputs)[0]

    def outputs(self, network: str, **inputs: Any) -> list[Any]:
        """The outputs of a stored network."""
        return list(self.network(network).run(None, inputs))

    def network(self, network: str) -> Any:
        """A stored network, opened."""
        if f"{network}.onnx" not in self.files:
            raise self._misfit(f"{network}.onnx is missing")
        return _network(self, network)

    def _misfit(self, cause: str) -> UsageError:
        return UsageError(f"the model in {self.folder} is damaged: {cause}")


# Cached outside the object, which is pickled for every batch that a worker gets.
@lru_cache(maxsize=16)
def _arrays(weights: Weights) -> dict[str, Any]:
    try:
        return dict(np.load(io.BytesIO(weights.files[ARRAYS]), allow_pickle=False))
    except (KeyError, ValueError, zipfile.BadZipFile):
        return {}


@lru_cache(maxsize=16)
def _network(weights: Weights, name: str) -> Any:
    return open_network(weights.files[f"{name}.onnx"])


def write_folder(folder: Path, spec: str, weights: Weights) -> None:
    """Write a model's files into an existing folder."""
    for name, data in weights.files.items():
        (folder / name).write_bytes(data)
    manifest = {
        "format": FORMAT_VERSION,
        "model": spec,
        "files": weights.checksums,
        "checksum": _checksum(spec, weights),
        "card": weights.card,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_folder(folder: Path) -> tuple[str, Weights]:
    """The spec and weights that `write_folder` wrote, checked against their checksums."""
    if not (folder / MANIFEST).is_file():
        raise UsageError(f"{folder} is not a saved model: it has no {MANIFEST}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise UsageError(
                f"the model in {folder} has format {manifest['format']}, and this release reads "
                f"up to {FORMAT_VERSION}; upgrade entitygrid"
            )
        files = {name: (folder / Path(name).name).read_bytes() for name in manifest["files"]}
        spec, weights = manifest["model"], Weights(files, dict(manifest["card"]), str(folder))
        changed = [name for name in files if weights.checksums[name] != manifest["files"][name]]
        if not changed and manifest["checksum"] == _checksum(spec, weights):
            return spec, weights
        cause = f"{changed[0] if changed else MANIFEST} has changed since it was saved"
    except UsageError:
        raise
    except OSError as error:
        cause = f"{Path(error.filename).name}: {error.strerror}"
    except (ValueError, KeyError, TypeError, RecursionError):
        cause = f"{MANIFEST} cannot be read"
    raise UsageError(f"the model in {folder} is damaged: {cause}")


def _checksum(spec: str, weights: Weights) -> str:
    """Ties the settings to the weights, which mean nothing under any others."""
    return hashlib.sha256(f"{spec} {weights.digest}".encode()).hexdigest()
