"""The ways that files are packed, known by their first bytes or by their suffix."""

import io
import re
import sys
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple, cast

from entitygrid.errors import InputError, missing_extra

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Packing(NamedTuple):
    """A suffix, the first bytes of such a file, and a module that has `gzip.open`'s interface."""

    suffix: str
    magic: bytes
    module: str

    def open(self, file: Any, mode: str, **options: str) -> Any:
        """Open a path or a stream through this packing."""
        try:
            return import_module(self.module).open(file, mode, **options)
        except ModuleNotFoundError:
            raise InputError(str(missing_extra(f"a {self.suffix} file", "formats"))) from None


_PACKINGS = (
    Packing(".gz", rb"\x1f\x8b", "gzip"),
    Packing(".zst", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _ZSTD),
    Packing(".bz2", rb"BZh\d(?:1AY&SY|\x17rE8P\x90)", "bz2"),
    Packing(".xz", rb"\xfd7zXZ\x00", "lzma"),
)


def packing_of(start: bytes) -> Packing | None:
    """How a file that starts with these bytes is packed, if it is."""
    return next((packing for packing in _PACKINGS if re.match(packing.magic, start)), None)


def decompressed(file: BinaryIO) -> BinaryIO:
    """The stream's contents, packed or not. Damage to packed data raises `EOFError`."""
    stream = io.BufferedReader(file)  # type: ignore[type-var]
    packing = packing_of(stream.peek())
    return cast(
        BinaryIO, io.BufferedReader(_Unpacked(packing.open(stream, "rb"))) if packing else stream
    )


class _Unpacked(io.RawIOBase):
    """Gives the faults of every decompressor one type, apart from those of the disk."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return int(self._stream.tell())

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto1(buffer))
        except Exception as fault:
            if isinstance(fault, OSError) and fault.errno:
                raise
            raise EOFError from fault


def packing_named(name: str) -> Packing | None:
    """The packing that a file's name asks for, if any."""
    return next((packing for packing in _PACKINGS if name.lower().endswith(packing.suffix)), None)
