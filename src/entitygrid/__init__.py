"""How coherent a text is, by the entities that its sentences share."""

from entitygrid.api import grid, read, score, score_rows
from entitygrid.document import Document, EntityType, Kind, Mention, Role, Sentence
from entitygrid.errors import EntitygridError, InputError, UsageError
from entitygrid.grid import Grid
from entitygrid.models.base import Model, Undefined
from entitygrid.models.specs import load_model
from entitygrid.version import VERSION
from entitygrid.views.grid import DocumentGrid

__version__ = VERSION
__all__ = [
    "Document",
    "DocumentGrid",
    "EntityType",
    "EntitygridError",
    "Grid",
    "InputError",
    "Kind",
    "Mention",
    "Model",
    "Role",
    "Sentence",
    "Undefined",
    "UsageError",
    "grid",
    "load_model",
    "read",
    "score",
    "score_rows",
]
