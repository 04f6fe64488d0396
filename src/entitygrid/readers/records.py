"""JSON Lines, and the records that it holds."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from entitygrid.document import BROWN_FEATURES, MOST_CHARACTERS, Document, Integers, join_sentences
from entitygrid.errors import InputError
from entitygrid.grid import Grid
from entitygrid.readers.encoding import check_line


def _finite(number: str) -> float | None:
    """Python and pandas write a missing value as NaN, which is not JSON and cannot be passed on."""
    value = float(number)
    return value if np.isfinite(value) else None


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite, strict=False)


def read_jsonl(lines: Iterable[str], name: str) -> Iterator[Document | InputError]:
    """Yield a document or an error for each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        place = f"{name}:{number}"
        try:
            yield read_record(parse_line(line), place)
        except InputError as error:
            yield InputError(f"{place}: {error}")


def parse_line(line: str) -> dict[str, Any]:
    """The object on one line of JSON Lines."""
    check_line(line)
    try:
        record = _DECODER.decode(line.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise InputError(f"broken JSON: {cause} at column {error.pos + 1}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError("a number has too many digits") from None
    if not isinstance(record, dict):
        raise InputError(f"expected an object on each line, found {type(record).__name__}")
    return record


def read_record(record: Mapping[str, Any], default_id: str) -> Document:
    """The document in a record with `sentences`, `text`, or `entities` and `grid`."""
    given = {str(key).strip().lower(): value for key, value in record.items()} | dict(record)
    identifier = given.get("id", given.get("_id"))
    if isinstance(identifier, list | dict):
        raise InputError("id must be a string or a number")
    document_id = default_id if identifier is None else str(identifier)

    texts = _strings(given, "sentences")
    has_grid = given.get("grid") is not None
    grid = _read_grid(given, texts) if has_grid else None
    if texts is not None:
        text, sentences = join_sentences(texts)
        return Document(document_id, text, sentences, grid=grid, fields=record)
    if not (has_grid or "text" in given):
        found = ", ".join(list(map(repr, record))[:12]) or "nothing"
        raise InputError(f"the record has no text, sentences or grid; it has {found}")
    title = (_string(given, "title") or "").strip()
    return Document(document_id, _string(given, "text"), title=title, grid=grid, fields=record)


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
