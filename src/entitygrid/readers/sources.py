"""Find the files that inputs name, and open them: paths, folders, globs, URLs and `-`."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from entitygrid.compression import decompressed, packing_named
from entitygrid.errors import FileError, InputError, UnreachableError, UsageError, missing_extra

STANDARD_INPUT = "-"
_URL = re.compile(r"[a-z][a-z0-9+]+(?:::|://)")


def find_sources(inputs: Iterable[str], everything: bool = False) -> Iterator[str | InputError]:
    """Expand folders and globs into files, in natural order: 2 comes before 10.

    A folder's pictures and the like are left out, unless `everything` is wanted.
    """
    for given in inputs:
        if is_url(given):
            yield from _find_remote(given, everything)
            continue
        if given == STANDARD_INPUT or os.path.lexists(given):
            paths = [given]
        else:
            paths = sorted(glob.glob(given, recursive=True), key=_natural_order)
            if "**" in given:  # the pattern has already looked inside the folders that it matches
                paths = [path for path in paths if not os.path.isdir(path)]
        if not paths:
            yield InputError(f"{given}: no such file or folder")
        for path in paths:
            if path != STANDARD_INPUT and os.path.isdir(path):
                found = list(_walk(path, everything))
                yield from found or [InputError(f"{path}: the folder holds no documents")]
            else:
                yield path


def is_url(source: str) -> bool:
    """Whether a name is for fsspec to open."""
    return bool(_URL.match(source))


def file_system(source: str) -> tuple[Any, str]:
    """The fsspec file system of a path or URL, and the path within it."""
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise missing_extra(f"reaching {source}", "formats") from None
    try:
        return cast(tuple[Any, str], url_to_fs(source))
    except (ImportError, ValueError) as error:
        raise UsageError(f"cannot reach {source}: {error}") from None


def open_raw(source: str) -> BinaryIO:
    """Open a file as it is stored."""
    if is_url(source):
        system, path = file_system(source)
        return cast(BinaryIO, system.open(path))
    return sys.stdin.buffer if source == STANDARD_INPUT else open(source, "rb")


@contextmanager
def faults_named(source: str) -> Iterator[None]:
    """Turn any fault in reading a file into an error that names it."""
    try:
        yield
    except EOFError:
        raise FileError(f"{source}: the compressed data is cut short or damaged") from None
    except OSError as error:
        raise UnreachableError(f"{source}: {error.strerror or error}") from None
    except (InputError, UnicodeError) as error:
        raise FileError(f"{source}: {error}") from None


@contextmanager
def opened(source: str) -> Iterator[BinaryIO]:
    """Open a file, compressed or not."""
    with faults_named(source), open_raw(source) as file:
        yield decompressed(file)


def suffix_of(path: str) -> str:
    """The file's last suffix before any such as `.gz`, in lower case."""
    name = Path(path.lower())
    return (Path(name.stem) if packing_named(path) else name).suffix


def _find_remote(url: str, everything: bool) -> Iterator[str | InputError]:
    system, path = file_system(url)
    try:
        paths = system.glob(path) if glob.has_magic(path) else [path]
        files = [file for path in paths for file in system.find(path)]
    except OSError as error:
        yield UnreachableError(f"{url}: {error.strerror or error}")
        return
    wanted = [f for f in files if f == path or _is_document(f.rpartition("/")[2], everything)]
    # The path lacks the URL's protocol, and perhaps its host.
    start = url[: url.rindex(path.rstrip("/"))] if path.rstrip("/") in url else None
    for file in sorted(wanted, key=_natural_order):
        yield system.unstrip_protocol(file) if start is None else start + file
    if not wanted:
        yield InputError(f"{url}: no such file or folder")


def _walk(folder: str, everything: bool) -> Iterator[str | InputError]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: _natural_order(entry.name))
    except OSError as error:
        yield InputError(f"{folder}: {error.strerror}")
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False) and _is_document(entry.name, everything=True):
            yield from _walk(entry.path, everything)
        elif entry.is_file() and _is_document(entry.name, everything):
            yield entry.path


def _is_document(name: str, everything: bool) -> bool:
    """Not hidden files, Word's lock files, pictures, or the feature files beside Brown grids."""
    import mimetypes

    if name.startswith((".", "~$")) or name in ("__MACOSX", "_SUCCESS", "Thumbs.db", "desktop.ini"):
        return False
    media = (mimetypes.guess_type(name)[0] or "").partition("/")[0]
    return everything or not (
        media in ("image", "audio", "video", "font") or suffix_of(name) == ".feats"
    )


def _natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
