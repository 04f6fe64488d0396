"""Plain data that passes between the layers: documents, sentences and mentions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from entitygrid.errors import InputError
from entitygrid.fields import field_of

if TYPE_CHECKING:
    from entitygrid.grid import Grid

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

MOST_CHARACTERS = 10_000_000  # in one document


class Role(IntEnum):
    """A grammatical role. The values are the ranking, and the entity graph's weights."""

    X = 1
    O = 2  # noqa: E741
    S = 3


class Kind(IntEnum):
    """What sort of word a mention is."""

    NOUN = 1
    PROPER = 2
    PRONOUN = 3


class EntityType(IntEnum):
    """A named-entity type, numbered as in the Brown toolkit's extended grid."""

    NONE = 0
    PERSON = 1
    LOCATION = 2
    ORGANISATION = 3
    PERCENT = 4
    TIME = 5
    DATE = 6
    MONEY = 7


# The features that an entity can have, each with its number of values. All but salience are the
# Brown toolkit's, in its order.
FEATURE_VALUES = {
    "unlinkable": 2,
    "linkable": 2,
    "proper": 2,
    "entity_type": len(EntityType),
    "plural": 2,
    "never_pronominalised": 2,
    "pronominalised": 2,
    "modifiers": 4,
    "heads_phrase": 2,
    "salience": 5,
}
BROWN_FEATURES = tuple(FEATURE_VALUES)[:-1]


class Sentence(NamedTuple):
    """A sentence, whose text is `text[start:end]`, list marker included."""

    start: int
    end: int
    heading: bool = False
    opens_paragraph: bool = False


class Mention(NamedTuple):
    """A noun or pronoun at `text[start:end]`.

    `name` is the lower-case singular form. `chain` numbers a given coreference chain, or is -1.
    `follows_mention` says that at most a hyphen or a stop lies between it and the mention before.
    """

    name: str
    sentence: int
    start: int
    end: int
    role: Role
    kind: Kind
    plural: bool = False
    entity_type: EntityType = EntityType.NONE
    chain: int = -1
    follows_mention: bool = False


MENTION_FIELDS = np.dtype(
    [
        ("name", object),
        ("sentence", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("role", np.int8),
        ("kind", np.int8),
        ("plural", np.bool_),
        ("entity_type", np.int8),
        ("chain", np.int32),
        ("follows_mention", np.bool_),
    ]
)


@dataclass(frozen=True, eq=False)
class Annotation:
    """A text with its sentences and mentions: what every front end produces.

    `table` has a row of `MENTION_FIELDS` per mention, in reading order. It is an array because
    an object per mention would cost as much as tagging does.
    """

    text: str
    sentences: Sequence[Sentence]
    table: NDArray[np.void]
    has_chains: bool = False

    @classmethod
    def from_mentions(
        cls,
        text: str,
        sentences: Sequence[Sentence],
        mentions: list[Mention],
        has_chains: bool = False,
    ) -> Annotation:
        """Pack mention objects into an annotation."""
        return cls(text, sentences, np.array(mentions, dtype=MENTION_FIELDS), has_chains)

    @property
    def mentions(self) -> list[Mention]:
        """The mentions as objects."""
        return [
            Mention(
                name, sentence, start, end, Role(role), Kind(kind), plural, EntityType(ne), *rest
            )
            for name, sentence, start, end, role, kind, plural, ne, *rest in self.table.tolist()
        ]

    @property
    def sentence_texts(self) -> list[str]:
        """The text of each sentence."""
        return [self.text[sentence.start : sentence.end] for sentence in self.sentences]


class Word(NamedTuple):
    """A word of a dependency parse. `head` indexes its sentence, and is -1 at the root."""

    form: str
    lemma: str
    pos: str
    tag: str
    features: str
    head: int
    relation: str
    start: int
    end: int
    entity_type: EntityType = EntityType.NONE
    chain: int = -1


@dataclass(frozen=True)
class Document:
    """One input, holding whichever of text, sentences, parse and grid its source gave.

    `sentences` are spans of `text`, and `parse` has a list of words for each of them.
    """

    id: str
    text: str | None = None
    sentences: Sequence[Sentence] | None = None
    title: str | None = None
    parse: Sequence[Sequence[Word]] | None = None
    grid: Grid | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    is_record: bool = False  # whether `fields` is all that its source held, the text included

    def __post_init__(self) -> None:
        check_length(len(self.text or "") + len(self.title or ""))

    def kept(self, name: str) -> Any:
        """A field's value. Outside records, `text` is the text as it was extracted."""
        return self.text if name == "text" and not self.is_record else field_of(self.fields, name)

    @property
    def size(self) -> int:
        """Roughly how much work and memory the document takes, in characters."""
        return len(self.text or "") + (0 if self.grid is None else 16 * len(self.grid.entity))


def check_length(characters: int) -> None:
    """Refuse a document that is over the limit."""
    if characters > MOST_CHARACTERS:
        raise InputError(f"the text is over the limit of {MOST_CHARACTERS:,} characters")


def join_sentences(texts: Sequence[str]) -> tuple[str, list[Sentence]]:
    """Join ready-split sentences with spaces, and say where each one lies."""
    sentences, start = [], 0
    for text in texts:
        sentences.append(Sentence(start, start + len(text), opens_paragraph=start == 0))
        start += len(text) + 1
    return " ".join(texts), sentences
