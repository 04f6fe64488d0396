"""One command's pass over its inputs: reading, progress, complaints and the exit status."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TextIO, TypeVar

from entitygrid.batch.chunks import work_through
from entitygrid.batch.workers import Workers
from entitygrid.batch.writers import replacing
from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.pipeline import in_batches
from entitygrid.readers.inputs import read_sources, sources_of
from entitygrid.readers.items import Item, Reading
from entitygrid.readers.sources import STANDARD_INPUT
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

    def __init__(self, inputs: Sequence[str], reading: Reading, output: Path | None) -> None:
        self.sources = list(sources_of(inputs, reading))
        self.failed = self._read_any = False
        self._reading, self._output = reading, output
        self._shows_progress = sys.stderr.isatty()
        if output:
            check_output(output, self.sources)

    def fail(self, error: InputError | str) -> None:
        """Name something that could not be done, and make the exit status say so."""
        self.failed = True
        complain(str(error))

    def items(self, sources: Iterable[str | InputError] | None = None) -> Iterator[Item]:
        """What the inputs hold, or some of them."""
        return read_sources(self.sources if sources is None else sources, self._reading)

    def results(
        self,
        work: Callable[[list[Document]], list[Result]],
        workers: Workers,
        items: Iterable[Item] | None = None,
    ) -> Iterator[Result]:
        """Yield the result for each document, in order."""
        batches = in_batches(self.items() if items is None else items)
        with self.progress() as advance:
            for outcome in workers.map(partial(work_through, work), batches):
                for fault in outcome.faults:
                    self.fail(fault)
                advance(len(outcome.results))
                yield from outcome.results

    @contextmanager
    def progress(self) -> Iterator[Callable[[int], None]]:
        """Give the function that counts documents, which long work shows on a terminal."""
        started, done, status = time.monotonic(), 0, None

        def advance(documents: int) -> None:
            nonlocal done, status
            done, elapsed = done + documents, time.monotonic() - started
            self._read_any |= done > 0
            if self._shows_progress and elapsed > _SECONDS_BEFORE_PROGRESS:
                status = status or stack.enter_context(_status_line())
                status.update(
                    f"{done:,} documents in {elapsed:.0f} s, {done / elapsed:,.0f} a second"
                )

        with ExitStack() as stack:
            yield advance

    @contextmanager
    def writing(self) -> Iterator[TextIO]:
        """Open the output. On leaving, exit with status 1 if anything failed."""
        if self._output:
            with replacing(self._output) as out:
                yield out
                if self.failed and not self._read_any:  # or a mistyped name would wipe old results
                    sys.exit(1)
        else:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
            # Rows that scroll past are their own progress, and a status line would cut into them.
            self._shows_progress &= not sys.stdout.isatty()
            yield sys.stdout
            sys.stdout.flush()
        if self.failed:
            sys.exit(1)


def _status_line() -> Any:
    from rich.console import Console  # slow to import, and a short run never needs it

    return Console(stderr=True).status("")
