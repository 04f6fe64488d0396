"""What readers yield, and the options that they read by."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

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


def with_fields(item: Item, fields: Mapping[str, Any]) -> Item:
    """The item with these fields, wherever it has none of their names."""
    if isinstance(item, Deferred):
        return replace(item, load=partial(_loaded_with, item.load, fields))
    return item if isinstance(item, InputError) else _with(item, fields)


def _loaded_with(load: Callable[[], Document], fields: Mapping[str, Any]) -> Document:
    return _with(load(), fields)


def _with(document: Document, fields: Mapping[str, Any]) -> Document:
    lacking = {name: value for name, value in fields.items() if document.kept(name) is None}
    return replace(document, fields={**document.fields, **lacking})


def resolve(item: Item) -> Document | InputError:
    """The document itself, or why it cannot be read."""
    if not isinstance(item, Deferred):
        return item
    try:
        return item.load()
    except InputError as error:
        return InputError(f"{item.place}: {error}")
