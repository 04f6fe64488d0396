"""JSON and JSON Lines."""

import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from entitygrid.errors import InputError
from entitygrid.fields import has_field
from entitygrid.readers.encoding import check_line, decode, read_bytes
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.records import NumberedRecord, records_as_documents

_CONTENTS = ("sentences", "grid")


def _finite(number: str) -> float | None:
    """Python and pandas write a missing value as NaN, which is not JSON and cannot be passed on."""
    value = float(number)
    return value if math.isfinite(value) else None


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite, strict=False)


def read_jsonl(
    lines: Iterable[str], name: str, reading: Reading, first_line: int = 1
) -> Iterator[Item]:
    """Yield a document or an error for each line that is not blank."""
    return records_as_documents(json_records(lines, first_line), name, reading)


def read_json(stream: BinaryIO, name: str, reading: Reading) -> Iterator[Item]:
    """Read an array of records or of texts, an object that holds one, or a single record."""
    source = decode(read_bytes(stream))
    if re.match(r"\s*\{[^\r\n]*\}\s*[\r\n]\s*\{", source):  # JSON Lines under this name
        return read_jsonl(io.StringIO(source, newline=None), name, reading)
    value, text_key = _parse(source), reading.text_column or "text"
    if isinstance(value, dict) and not any(has_field(value, key) for key in (text_key, *_CONTENTS)):
        arrays = [inner for inner in value.values() if isinstance(inner, list)]
        value = arrays[0] if len(arrays) == 1 else value
    records = (
        item
        if isinstance(item, dict)
        else {text_key: item}
        if isinstance(item, str | None)
        else InputError(f"expected an object or a text, found {type(item).__name__}")
        for item in (value if isinstance(value, list) else [value])
    )
    return records_as_documents(enumerate(records, 1), name, reading)


def json_records(lines: Iterable[str], first_line: int = 1) -> Iterator[NumberedRecord]:
    """The object on each line that is not blank."""
    for number, line in enumerate(lines, first_line):
        if line.isspace():
            continue
        try:
            check_line(line)
            record = _parse(line.rstrip())
            if not isinstance(record, dict):
                raise InputError(f"expected an object on each line, found {type(record).__name__}")
            yield number, record
        except InputError as error:
            yield number, error


def _parse(source: str) -> Any:
    try:
        return _DECODER.decode(source.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        cause, line = error.msg.removesuffix(" at"), f"line {error.lineno}, " * (error.lineno > 1)
        raise InputError(f"broken JSON: {cause} at {line}column {error.colno}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError("a number has too many digits") from None
