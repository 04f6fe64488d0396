"""Read the GUM treebank from its archive of CoNLL-U files."""

import tarfile
from pathlib import Path, PurePosixPath

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.readers.conllu import read_conllu

# The genres under CC BY or CC BY-SA: the only ones that shipped weights may learn from.
OPEN_GENRES = frozenset({"academic", "bio", "court", "interview", "news", "voyage"})


def read_gum(archive: Path, split: str) -> list[Document]:
    """The documents of `split/GUM_genre_name.conllu` in a tar archive, by name."""
    documents = []
    with tarfile.open(archive) as tar:
        for member in tar:
            file = tar.extractfile(member)
            if file and PurePosixPath(member.name).parent.name == split:
                for item in read_conllu(file.read().decode().split("\n"), member.name):
                    if isinstance(item, InputError):
                        raise item
                    documents.append(item)
    return sorted(documents, key=lambda document: document.id)


def is_open(document: Document) -> bool:
    """Whether the document's genre is one of `OPEN_GENRES`."""
    return document.id.split("_")[1] in OPEN_GENRES
