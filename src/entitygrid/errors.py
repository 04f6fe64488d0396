"""The errors that entitygrid raises for a bad call or bad input."""


class EntitygridError(Exception):
    """A problem that the caller can mend; the message says how."""


class UsageError(EntitygridError, ValueError):
    """An unknown model, annotator or option."""


class InputError(EntitygridError, ValueError):
    """A file or record that cannot be read."""


class FileError(InputError):
    """A fault that costs a whole file, or the rest of it."""


class UnreachableError(FileError):
    """A file that the system would not give us, and might another time."""


def missing_extra(purpose: str, extra: str) -> UsageError:
    """The error for a feature whose optional dependencies are not installed."""
    return UsageError(
        f"{purpose} needs the {extra} extra: in your clone, run pip install '.[{extra}]'"
    )
