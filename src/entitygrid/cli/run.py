"""One command's pass over its inputs: reading, progress, complaints and the exit status."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TextIO, TypeVar

from entitygrid.batch.workers import map_batches
from entitygrid.batch.writers import replacing
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.pipeline import in_batches
from entitygrid.readers.inputs import STANDARD_INPUT, find_sources, read_source
from entitygrid.views.table import printable

Result = TypeVar("Result")

_SECONDS_BEFORE_PROGRESS = 1.0


def complain(message: str) -> None:
    """Write one line to standard error."""
    sys.stderr.write(f"entitygrid: {printable(message)}\n")


def check_output(output: Path, sources: Iterable[object]) -> None:
    """Refuse an output that has no folder to go in, or that is one of the inputs."""
    if not output.resolve().parent.is_dir():
        raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
    for source in sources if output.is_file() else ():
        if source == STANDARD_INPUT:
            same = os.path.samestat(os.fstat(0), output.stat())
        else:
            same = isinstance(source, str) and os.path.exists(source) and output.samefile(source)
        if same:
            raise UsageError(f"{output} is an input too; write the results somewhere else")


@contextmanager
def counting(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show progress on a terminal, and give the function that counts a document."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    done = count(1)
    with _status_line() as status:
        from rich.text import Text

        status.update(Text(printable(label)))
        yield lambda: status.update(
            Text(f"{printable(label)}: {next(done):,} of {total:,} documents")
        )


class Run:
    """Reads the inputs as a stream. A document that fails is named, and the rest go on."""

    def __init__(
        self, inputs: Sequence[str], input_format: str | None, output: Path | None
    ) -> None:
        self.sources = list(find_sources(inputs, input_format))
        self.fields_seen: set[str] = set()
        self._input_format, self._output = input_format, output
        self._failed = self._read_any = False
        self._shows_progress = sys.stderr.isatty()
        if output:
            check_output(output, self.sources)

    def fail(self, error: InputError | str) -> None:
        """Name something that could not be done, and make the exit status say so."""
        self._failed = True
        complain(str(error))

    def results(
        self, work: Callable[[list[Document]], list[Result]], jobs: int | None
    ) -> Iterator[Result]:
        """Yield the result for each document, in order."""
        started, done = time.monotonic(), 0
        with ExitStack() as stack:
            status = None
            for results in map_batches(work, in_batches(self._documents()), jobs):
                yield from results
                done, elapsed = done + len(results), time.monotonic() - started
                if self._shows_progress and elapsed > _SECONDS_BEFORE_PROGRESS:
                    status = status or stack.enter_context(_status_line())
                    status.update(
                        f"{done:,} documents in {elapsed:.0f} s, {done / elapsed:,.0f} a second"
                    )

    def _documents(self) -> Iterator[Document]:
        for source in self.sources:
            for item in (
                [source]
                if isinstance(source, InputError)
                else read_source(source, self._input_format)
            ):
                if isinstance(item, InputError):
                    self.fail(item)
                else:
                    self._read_any = True
                    self.fields_seen.update(item.fields)
                    yield item

    @contextmanager
    def writing(self) -> Iterator[TextIO]:
        """Open the output. On leaving, exit with status 1 if anything failed."""
        if self._output:
            with replacing(self._output) as out:
                yield out
                if self._failed and not self._read_any:  # or a mistyped name would wipe old results
                    sys.exit(1)
        else:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
            # Rows that scroll past are their own progress, and a status line would cut into them.
            self._shows_progress &= not sys.stdout.isatty()
            yield sys.stdout
            sys.stdout.flush()
        if self._failed:
            sys.exit(1)


def _status_line() -> Any:
    from rich.console import Console  # slow to import, and a short run never needs it

    return Console(stderr=True).status("")
