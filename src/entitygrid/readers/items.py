"""What readers yield, and the options that they read by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from entitygrid.document import Document
from entitygrid.errors import InputError


@dataclass(frozen=True)
class Reading:
    """What the inputs hold, and which fields of a table or record are its text and its id."""

    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None


@dataclass(frozen=True)
class Deferred:
    """A document whose text is dear to extract, so that a worker should do it, or nobody."""

    id: str
    place: str
    size: int  # roughly how much work it is, in characters of text
    load: Callable[[], Document]


Item: TypeAlias = Document | Deferred | InputError


def resolve(item: Item) -> Document | InputError:
    """The document itself, or why it cannot be read."""
    if not isinstance(item, Deferred):
        return item
    try:
        return item.load()
    except InputError as error:
        return InputError(f"{item.place}: {error}")
