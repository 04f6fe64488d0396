"""The Brown coherence toolkit's grids: a line per entity, its name and then its roles.

The toolkit has one grid per file. Several can share ours, each under a line `# id = NAME`.
"""

from collections.abc import Iterable, Iterator

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.grid import Grid
from entitygrid.readers.encoding import check_line

ID_LINE = "# id = "


def read_brown(lines: Iterable[str], name: str) -> Iterator[Document | InputError]:
    """Yield each grid, or the first fault in it."""
    grid_id: str | None = None
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if line.startswith(ID_LINE):
            if rows or grid_id is not None:
                yield _read_grid(rows, grid_id or name, name)
            grid_id, rows = line.removeprefix(ID_LINE).strip(), []
        elif line.strip():
            rows.append((number, line))
    yield _read_grid(rows, grid_id or name, name)


def _read_grid(rows: list[tuple[int, str]], grid_id: str, source: str) -> Document | InputError:
    entities: list[str] = []
    columns: list[str] = []
    for number, line in rows:
        try:
            check_line(line)
            entity, *roles = line.split()
            column = "".join(roles)
            if not roles or len(column) != len(roles):
                raise InputError("expected a name, then one of S, O, X and - for each sentence")
            Grid.check_column(entity, column, len(columns[0] if columns else column))
        except InputError as error:
            return InputError(f"{source}:{number}: {error}")
        entities.append(entity.lower())
        columns.append(column)
    return Document(grid_id, grid=Grid.from_columns(entities, columns))
