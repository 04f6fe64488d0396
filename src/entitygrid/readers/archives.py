"""Check an Office file, which is a zip archive, before a library unpacks it into memory."""

import io
import zipfile

from entitygrid.errors import InputError

MOST_UNPACKED_BYTES = 300_000_000
OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"  # also the wrapper of an encrypted file


def checked_archive(data: bytes) -> zipfile.ZipFile:
    """The archive, unless it is none or would unpack past the limit."""
    if data.startswith(OLD_OFFICE_MAGIC):
        raise InputError("the file is encrypted, or in an old Office format; save a plain copy")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError("the file is cut short, damaged or not an Office document") from None
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InputError(f"unpacked, it is over the limit of {MOST_UNPACKED_BYTES:,} bytes")
    return archive
