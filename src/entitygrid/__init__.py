"""How coherent a text is, and where it breaks."""

# First, since importing this package later would put it in the place of the function of its name.
import entitygrid.explain  # noqa: F401
from entitygrid.api import compare, explain, grid, read, reorder, score, score_rows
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
    "compare",
    "explain",
    "grid",
    "load_model",
    "read",
    "reorder",
    "score",
    "score_rows",
]
