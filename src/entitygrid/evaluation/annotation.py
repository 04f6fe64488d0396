"""Measure an annotator against gold Universal Dependencies.

The gold roles are worked out here from the bare definition, not by `annotate.dependencies`,
so that a fault in that module cannot hide on both sides of the comparison.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from entitygrid.document import Annotation, Document, Kind, Role, Sentence, Word, join_sentences

_ENDS_IN_A_STOP = re.compile(r"[.!?][\"'”’)\]]*$")


class CellFigures(NamedTuple):
    """Percentages over grid cells. Recall and role leave out the words of `flat` names."""

    precision: float
    recall: float
    right_role: float


def cell_counts(documents: Sequence[Document], found: Sequence[Annotation]) -> Counter[str]:
    """Count the cells of annotations made on the gold sentences, for `cell_figures`."""
    return sum(map(_document_counts, documents, found), Counter())


def _document_counts(gold: Document, found: Annotation) -> Counter[str]:
    predicted: dict[tuple[int, str], Role] = {}
    for mention in found.mentions:
        if mention.kind is not Kind.PRONOUN and mention.name.isalpha():
            cell = (mention.sentence, mention.name)
            predicted[cell] = max(mention.role, predicted.get(cell, Role.X))

    every_cell, roles = set(), dict[tuple[int, str], Role]()
    for number, words in enumerate(gold.parse or ()):
        name_heads = {word.head for word in words if word.relation.startswith("flat")}
        for index, word in enumerate(words):
            if word.pos in ("NOUN", "PROPN") and word.lemma.isalpha():
                cell = (number, word.lemma.lower())
                every_cell.add(cell)
                if index not in name_heads and not word.relation.startswith("flat"):
                    roles[cell] = max(_gold_role(words, index), roles.get(cell, Role.X))
    return Counter(
        predicted=len(predicted),
        correct=len(predicted.keys() & every_cell),
        gold=len(roles),
        recalled=len(predicted.keys() & roles.keys()),
        right_role=sum(predicted.get(cell) == role for cell, role in roles.items()),
    )


def cell_figures(counts: Counter[str]) -> CellFigures:
    """Precision, recall, and the share of gold cells found with the right role."""
    return CellFigures(
        100 * counts["correct"] / counts["predicted"],
        100 * counts["recalled"] / counts["gold"],
        100 * counts["right_role"] / counts["gold"],
    )


def _gold_role(words: Sequence[Word], index: int) -> Role:
    word = words[index]
    dependents = {other.relation for other in words if other.head == index}
    if word.relation in ("obj", "iobj", "nsubj:pass"):
        return Role.O
    if word.relation.startswith("nsubj"):
        return Role.S
    if "cop" in dependents:
        return Role.X if "case" in dependents else Role.O
    return _gold_role(words, word.head) if word.relation in ("conj", "appos") else Role.X


def sentence_end_f1(
    documents: Sequence[Document], split: Callable[[str], Sequence[Sentence]]
) -> float:
    """F1 of sentence ends, on the gold sentences that end in a stop, joined by spaces."""
    shared = total = 0
    for document in documents:
        texts = [(document.text or "")[span.start : span.end] for span in document.sentences or ()]
        text, gold = join_sentences(list(filter(_ENDS_IN_A_STOP.search, texts)))
        found = split(text)
        shared += len({span.end for span in gold} & {span.end for span in found})
        total += len(gold) + len(found)
    return 200 * shared / total
