"""A corpus for training or evaluation: documents, their splits, and any judged pairs."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from entitygrid.document import Document
from entitygrid.errors import InputError, UsageError
from entitygrid.fields import field_of
from entitygrid.readers.inputs import read_inputs
from entitygrid.readers.items import Reading
from entitygrid.readers.tables import read_rows

EVERY_SPLIT = "all"
_DEV_SHARE = 0.1
_SPLIT_NAMES = {"validation": "dev", "valid": "dev", "val": "dev"}


class Judgement(NamedTuple):
    """Two documents, of which someone found the first more coherent."""

    better: str
    worse: str
    fields: Mapping[str, Any]


Member = TypeVar("Member", Document, Judgement)


@dataclass(frozen=True)
class Corpus:
    """Documents, and the pairs that they are to be compared in if those are given."""

    name: str
    documents: Sequence[Document]
    judgements: Sequence[Judgement] | None = None

    @staticmethod
    def read(
        data: Sequence[str], pairs: str | None = None, reading: Reading | None = None
    ) -> "Corpus":
        """Read a corpus whole. Any fault refuses it, since a figure on part of one misleads."""
        documents = []
        for item in read_inputs(data, reading or Reading()):
            if isinstance(item, InputError):
                raise item
            documents.append(item)
        name = ", ".join(data)
        counts = Counter(document.id for document in documents)
        if repeated := [document_id for document_id, count in counts.items() if count > 1]:
            raise InputError(
                f"{name}: more than one document has the id {repeated[0]!r}; if it names what "
                "they share, such as an article, call that column group"
            )
        return Corpus(name, documents, None if pairs is None else _read_judgements(pairs, counts))

    def split(self, name: str | None) -> "Corpus":
        """The part called `name`. By default it is `test`, or everything if nothing has a split."""
        if self.judgements is None:
            return Corpus(self.name, self._choose(self.documents, name))
        return self._with_judgements(self._choose(self.judgements, name))

    @property
    def splits(self) -> list[str]:
        """The names of the splits that it holds."""
        members: Iterable[Document | Judgement] = self.judgements or self.documents
        return sorted(set(filter(None, map(_split_of, members))))

    def train_and_dev(self, seed: int) -> tuple["Corpus", "Corpus"]:
        """The train and dev parts. A missing dev part is a tenth of train, by `group` if any."""
        if self.judgements is None:
            train, dev = self._carve(self.documents, seed)
            return Corpus(self.name, train), Corpus(self.name, dev)
        train_pairs, dev_pairs = self._carve(self.judgements, seed)
        return self._with_judgements(train_pairs), self._with_judgements(dev_pairs)

    def _with_judgements(self, judgements: Sequence[Judgement]) -> "Corpus":
        named = {name for pair in judgements for name in (pair.better, pair.worse)}
        return Corpus(self.name, [d for d in self.documents if d.id in named], judgements)

    def _choose(
        self, members: Sequence[Member], name: str | None, default: str = "test"
    ) -> list[Member]:
        splits = [_split_of(member) for member in members]
        if name == EVERY_SPLIT or (name is None and not any(splits)):
            return list(members)
        wanted = _plain_split(name or default)
        if wanted not in splits:
            found = ", ".join(self.splits) or "no splits"
            raise UsageError(f"{self.name} has no split {name or default!r}; it has {found}")
        return [member for member, split in zip(members, splits, strict=True) if split == wanted]

    def _carve(self, members: Sequence[Member], seed: int) -> tuple[list[Member], list[Member]]:
        train = self._choose(members, None, default="train")
        if dev := [member for member in members if _split_of(member) == "dev"]:
            return train, dev
        # Versions of one text, and the pairs of one original, stay on one side.
        owners = [
            str(field_of(m.fields, "group") or (m.id if isinstance(m, Document) else m.better))
            for m in train
        ]
        distinct = sorted(set(owners))
        if len(distinct) < 2:
            raise InputError(
                f"{self.name}: training needs at least two documents or groups, one of them for dev"
            )
        held = set(random.Random(seed).sample(distinct, max(1, round(_DEV_SHARE * len(distinct)))))
        return (
            [member for member, owner in zip(train, owners, strict=True) if owner not in held],
            [member for member, owner in zip(train, owners, strict=True) if owner in held],
        )


def _plain_split(name: object) -> str:
    plain = str(name or "").strip().lower()
    return _SPLIT_NAMES.get(plain, plain)


def _split_of(member: Document | Judgement) -> str:
    return _plain_split(field_of(member.fields, "split"))


def _read_judgements(path: str, known: Iterable[str]) -> list[Judgement]:
    judgements, ids = [], set(known)
    for place, row in read_rows(path, ("better", "worse")):
        pair = Judgement(str(row["better"]), str(row["worse"]), row)
        if unknown := [name for name in (pair.better, pair.worse) if name not in ids]:
            raise InputError(f"{place}: no document has the id {unknown[0]!r}")
        judgements.append(pair)
    return judgements
