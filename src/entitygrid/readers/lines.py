"""A text on each line, as generators write their outputs."""

from collections.abc import Iterable, Iterator

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.readers.encoding import check_line
from entitygrid.readers.items import Item


def read_texts(lines: Iterable[str], name: str) -> Iterator[Item]:
    """Yield a document or an error for every line, so that two such files stay in step."""
    for number, line in enumerate(lines, 1):
        try:
            check_line(line)
            yield Document(f"{name}:{number}", line.rstrip("\n"))
        except InputError as error:
            yield InputError(f"{name}:{number}: {error}")
