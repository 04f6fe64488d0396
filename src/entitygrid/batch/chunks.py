"""One worker's share of a stream: its documents are extracted and worked on there."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.pipeline import in_batches
from entitygrid.readers.items import Item, resolve

Result = TypeVar("Result")


@dataclass
class Outcome(Generic[Result]):
    """A result for each document that could be read, and a fault for each that could not."""

    results: list[Result] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)


def work_through(
    work: Callable[[list[Document]], list[Result]], items: Iterable[Item]
) -> Outcome[Result]:
    """Apply `work` to the items' documents, a batch at a time."""
    outcome: Outcome[Result] = Outcome()

    def documents() -> Iterator[Document]:
        for item in map(resolve, items):
            if isinstance(item, InputError):
                outcome.faults.append(item)
            else:
                yield item

    for batch in in_batches(documents()):
        outcome.results += work(batch)
    return outcome
