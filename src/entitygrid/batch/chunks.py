"""One worker's share of a stream: its documents are extracted and worked on there."""

from collections.abc import Callable, Iterable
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
    fields_seen: set[str] = field(default_factory=set)


def work_through(
    work: Callable[[list[Document]], list[Result]], items: Iterable[Item]
) -> Outcome[Result]:
    """Apply `work` to the items' documents, a batch at a time."""
    outcome: Outcome[Result] = Outcome()

    def is_document(item: Document | InputError) -> bool:
        if isinstance(item, InputError):
            outcome.faults.append(item)
            return False
        outcome.fields_seen.update(item.fields)
        return True

    found = (item for item in map(resolve, items) if is_document(item))
    for batch in in_batches(item for item in found if isinstance(item, Document)):
        outcome.results += work(batch)
    return outcome
