"""Find a record's fields by name, however people have typed them."""

from collections.abc import Mapping
from typing import Any


def column_key(name: object) -> str:
    """A field's name without its case, spaces, underscores and byte-order mark."""
    return "".join(str(name)[:200].casefold().replace("_", "").replace("\ufeff", "").split())


def has_field(fields: Mapping[str, Any], name: str) -> bool:
    """Whether a record has the field, even as null."""
    return field_of(fields, name, ...) is not ...


def field_of(fields: Mapping[str, Any], name: str, default: Any = None) -> Any:
    """A record's value for `name`, in whatever case or spacing its key was typed.

    `metadata.url` reaches into a nested record.
    """
    if name in fields:
        return fields[name]
    plain = column_key(name)
    for key, value in fields.items():
        if column_key(key) == plain:
            return value
    outer, dot, inner = name.partition(".")
    nested = field_of(fields, outer) if dot else None
    return field_of(nested, inner, default) if isinstance(nested, Mapping) else default
