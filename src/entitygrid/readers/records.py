"""The document in a record, whether from JSON, a table or Python."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from entitygrid.document import BROWN_FEATURES, MOST_CHARACTERS, Document, Integers, join_sentences
from entitygrid.errors import InputError
from entitygrid.fields import column_key, field_of, has_field
from entitygrid.grid import Grid
from entitygrid.readers.items import Item, Reading

# A line's or a row's number, with its record or its fault.
NumberedRecord: TypeAlias = tuple[int, dict[str, Any] | InputError]

_PLAIN = Reading()
_ID_KEYS = ("id", "docid", "docno")  # `column_key` makes BEIR's "_id" the first of these


def records_as_documents(
    records: Iterable[NumberedRecord], name: str, reading: Reading, one_shape: bool = False
) -> Iterator[Item]:
    """Yield each record's document or fault. With `one_shape`, a missing field is named once."""
    for number, record in records:
        place = f"{name}:{number}"
        try:
            if isinstance(record, InputError):
                raise record
            yield read_record(record, place, reading)
        except InputError as error:
            if one_shape and isinstance(error, _NoSuchFieldError):
                raise
            yield InputError(f"{place}: {error}")


def read_record(record: Mapping[str, Any], default_id: str, reading: Reading = _PLAIN) -> Document:
    """The document in a record with `sentences`, `text`, or `entities` and `grid`."""
    given = {_known_key(key): value for key, value in record.items()} | dict(record)
    for role, column in (("id", reading.id_column), ("text", reading.text_column)):
        if column:
            given[role] = field_of(record, column)
            if not has_field(record, column):
                raise _NoSuchFieldError(f"the record has no {column!r}; it has {_keys(record)}")
    if reading.text_column:
        given["sentences"] = given["grid"] = given["title"] = None
    identifier = next((given[key] for key in _ID_KEYS if given.get(key) not in (None, "")), None)
    if isinstance(identifier, list | dict):
        raise InputError("id must be a string or a number")
    document_id = default_id if identifier is None else str(identifier).strip()

    # In a table, a column of that name holds a count or a note.
    counted = "text" in given and isinstance(given.get("sentences"), str | int | float)
    texts = None if counted else _strings(given, "sentences")
    has_grid = given.get("grid") is not None
    grid = _read_grid(given, texts) if has_grid else None
    if texts is not None:
        text, sentences = join_sentences(texts)
        return Document(document_id, text, sentences, grid=grid, fields=record, is_record=True)
    if not (has_grid or "text" in given):
        raise _NoSuchFieldError(
            f"the record has no text, sentences or grid; it has {_keys(record)}. "
            "Name the right one with --text-column"
        )
    title = "" if given.get("title") is None else str(given["title"]).strip()
    return Document(
        document_id, _string(given, "text"), title=title, grid=grid, fields=record, is_record=True
    )


def as_record(document: Document) -> dict[str, Any]:
    """The record that a document was read from, or else one that holds it."""
    if document.is_record:
        return dict(document.fields)
    grid = document.grid.to_record() if document.grid else {}
    return {"id": document.id, **document.fields, "text": document.text, **grid}


class _NoSuchFieldError(InputError):
    pass


@lru_cache(maxsize=1024)
def _known_key(key: object) -> str:
    plain = column_key(key)
    return {"nsentences": "n_sentences", "entityfeatures": "entity_features"}.get(plain, plain)


def _keys(record: Mapping[str, Any]) -> str:
    return ", ".join(list(map(repr, record))[:20]) or "nothing"


def _read_grid(given: Mapping[str, Any], sentences: list[str] | None) -> Grid:
    entities, columns = _strings(given, "entities"), _strings(given, "grid") or []
    if entities is None:
        raise InputError("a grid needs entities, with a name for each of its strings")
    n_sentences = None
    if not columns:  # a grid with no entities cannot show its own length
        n_sentences = given.get("n_sentences", 0) if sentences is None else len(sentences)
        if type(n_sentences) is not int or not 0 <= n_sentences <= MOST_CHARACTERS:
            raise InputError(f"n_sentences must be a whole number from 0 to {MOST_CHARACTERS:,}")
    return Grid.from_columns(entities, columns, n_sentences, _read_features(given, len(entities)))


def _read_features(given: Mapping[str, Any], n_entities: int) -> dict[str, Integers]:
    features: dict[str, Integers] = {}
    if given.get("feats") is not None and n_entities:
        table = _integers(given["feats"], (n_entities, len(BROWN_FEATURES)), "feats")
        features |= dict(zip(BROWN_FEATURES, table.T, strict=True))
    if isinstance(given.get("entity_features"), Mapping):
        for name, values in given["entity_features"].items():
            features[name] = _integers(values, (n_entities,), f"the feature {name!r}")
    return features


def _integers(values: object, shape: tuple[int, ...], what: str) -> Integers:
    try:
        table = np.array(values, dtype=np.int64)
    except (TypeError, ValueError, OverflowError):
        table = None
    if table is None or table.shape != shape:
        raise InputError(f"{what} must hold {' by '.join(map(str, shape))} whole numbers")
    return table


def _string(given: Mapping[str, Any], key: str) -> str | None:
    value = given.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"{key} must be a string, not {type(value).__name__}")
    return value


def _strings(given: Mapping[str, Any], key: str) -> list[str] | None:
    values = given.get(key)
    if values is None:
        return None
    if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
        raise InputError(f"{key} must be a list of strings")
    return list(values)
