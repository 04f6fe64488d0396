"""Build each task from a corpus, refusing one that it cannot be run on."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from entitygrid.annotate.entities import Analysis, Needs
from entitygrid.document import Document, Floats
from entitygrid.errors import InputError
from entitygrid.evaluation.corpus import Corpus, Judgement
from entitygrid.evaluation.tasks import Insertion, Pairs, Ratings
from entitygrid.fields import field_of
from entitygrid.pipeline import Pipeline, in_batches
from entitygrid.readers.tables import read_number

PERMUTATIONS = 20
_RIVALS = 6  # lower-rated documents that each is compared with
MOST_SENTENCES_TO_INSERT = 500  # n² orders of n sentences each


def make_pairs(
    corpus: Corpus,
    pipeline: Pipeline,
    *,
    needs: Collection[Needs],
    seed: int = 0,
    permutations: int | None = None,
) -> Pairs:
    """The corpus's judged pairs, or else each document against its shuffles.

    Shuffles are the document's own `permutations`, or 20 random ones; `permutations` caps both.
    """
    given = [_given_permutations(document) for document in corpus.documents]
    analyses = _analyse(corpus, pipeline, needs)
    orders: list[list[Sequence[int]]] = [[range(a.n_sentences)] for a in analyses]
    if corpus.judgements is not None:
        numbers = {document.id: number for number, document in enumerate(corpus.documents)}
        pairs = [
            (numbers[p.better], numbers[p.worse], numbers[p.better]) for p in corpus.judgements
        ]
    else:
        pairs, first = [], 0
        for number, (document, own) in enumerate(zip(corpus.documents, given, strict=True)):
            shuffles = _shuffles(document, len(orders[number][0]), own, seed, permutations)
            orders[number] += shuffles
            pairs += [(first, first + 1 + k, number) for k in range(len(shuffles))]
            first += len(orders[number])
    if not pairs:
        raise InputError(
            f"{corpus.name} gives no pairs to compare: no document has two sentences to shuffle"
        )
    return Pairs(corpus.documents, analyses, orders, *np.array(pairs).T)


def make_insertion(corpus: Corpus, pipeline: Pipeline, *, needs: Collection[Needs]) -> Insertion:
    """The insertion task on the documents that have two sentences or more."""
    documents, analyses = _long_enough(corpus, _analyse(corpus, pipeline, needs))
    for document, analysis in zip(documents, analyses, strict=True):
        if analysis.n_sentences > MOST_SENTENCES_TO_INSERT:
            raise InputError(
                f"{document.id}: over insertion's limit of {MOST_SENTENCES_TO_INSERT} sentences"
            )
    return Insertion(documents, analyses)


def make_ratings(corpus: Corpus, pipeline: Pipeline, *, needs: Collection[Needs]) -> Ratings:
    """The rating task on the documents that have a `rating` and two sentences or more."""
    rated = list(filter(is_rated, corpus.documents))
    if not rated:
        raise InputError(
            f"{corpus.name}: no document has a rating; call its column rating, or for judged "
            "pairs, add --pairs"
        )
    usable = Corpus(corpus.name, rated)
    documents, analyses = _long_enough(usable, _analyse(usable, pipeline, needs))
    ratings = np.array([_rating(document) for document in documents])
    if not np.ptp(ratings):
        raise InputError(f"{corpus.name}: every document has the same rating")
    groups, systems = (_members(documents, ratings, name) for name in ("group", "system"))
    return Ratings(
        documents, analyses, ratings, groups, systems, len(corpus.documents) - len(documents)
    )


def is_rated(document: Document) -> bool:
    """Whether the document has a `rating`."""
    return not math.isnan(_rating(document))


def pairs_from_ratings(corpus: Corpus, seed: int) -> Corpus:
    """Judge each rated document better than a few with lower ratings, in its `group` if any."""
    rated, rng = sorted(filter(is_rated, corpus.documents), key=_rating), random.Random(seed)
    ratings, judgements = np.array([_rating(document) for document in rated]), []
    for members in _members(rated, ratings, "group") or [list(range(len(rated)))]:
        for member, lower in zip(
            members, ratings[members].searchsorted(ratings[members]), strict=True
        ):
            for rival in rng.sample(range(lower), min(lower, _RIVALS)):
                judgements.append(Judgement(rated[member].id, rated[members[rival]].id, {}))
    if not judgements:
        raise InputError(f"{corpus.name}: train and dev each need documents with different ratings")
    return Corpus(corpus.name, rated, judgements)


def _analyse(corpus: Corpus, pipeline: Pipeline, needs: Collection[Needs]) -> list[Analysis]:
    return [a for batch in in_batches(corpus.documents) for a in pipeline.analyse(batch, needs)]


def _long_enough(corpus: Corpus, analyses: list[Analysis]) -> tuple[list[Document], list[Analysis]]:
    kept = [number for number, analysis in enumerate(analyses) if analysis.n_sentences >= 2]
    if not kept:
        raise InputError(f"{corpus.name}: no document has two sentences")
    return [corpus.documents[number] for number in kept], [analyses[number] for number in kept]


def _given_permutations(document: Document) -> list[list[int]] | None:
    given = field_of(document.fields, "permutations")
    if given is None:
        return None
    for order in given if isinstance(given, list) else [given]:
        whole = isinstance(order, list) and all(type(place) is int for place in order)
        if not whole or sorted(order) != list(range(len(order))):
            raise InputError(
                f"{document.id}: each of permutations must list 0 to n - 1 once, not {order!s:.60}"
            )
    return list(given)


def _shuffles(
    document: Document, n: int, given: list[list[int]] | None, seed: int, most: int | None
) -> Sequence[Sequence[int]]:
    written = list(range(n))
    if given is not None:
        if wrong := [order for order in given if len(order) != n]:
            raise InputError(
                f"{document.id}: a permutation has {len(wrong[0])} places for {n} sentences"
            )
        return [order for order in given if order != written][:most]
    # Seeded by the document, so that its shuffles are the same in any corpus or split.
    rng = random.Random(ascii((seed, document.id)))
    shuffles: list[Sequence[int]] = []
    while n >= 2 and len(shuffles) < (most or PERMUTATIONS):
        if (order := rng.sample(written, n)) != written:
            shuffles.append(order)
    return shuffles


def _rating(document: Document) -> float:
    return read_number(field_of(document.fields, "rating"), f"{document.id}: the rating")


def _members(documents: Sequence[Document], ratings: Floats, name: str) -> list[list[int]]:
    """The documents that share each value of a field, where their ratings differ."""
    members = defaultdict(list)
    for number, document in enumerate(documents):
        if (value := field_of(document.fields, name)) is not None:
            members[str(value)].append(number)
    return [numbers for numbers in members.values() if np.ptp(ratings[numbers])]
