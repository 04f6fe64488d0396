"""Query likelihood with Dirichlet smoothing (Zhai & Lafferty 2001), over an index in memory."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from scipy import sparse
from Stemmer import Stemmer

from entitygrid.document import Document
from entitygrid.errors import InputError
from entitygrid.fields import field_of
from entitygrid.retrieval.metrics import METRICS, cross_validate, judged_queries, measure_run
from entitygrid.retrieval.trec_files import Qrels, Ranking, Run

MU_CHOICES = (1000, 50, 100, 250, 500, 2000, 2500, 5000)  # the first is the default
_WORD = re.compile(r"[^\W_]+")
_STOP_WORDS = frozenset(  # Lucene's
    """a an and are as at be but by for if in into is it no not of on or such that the their then
    there these they this to was will with""".split()
)


class Index:
    """Counts of stemmed terms in each document's title and text."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._stem = cache(Stemmer("english", 0).stemWord)
        self._terms: dict[str, int] = {}
        self._ids: list[str] = []
        columns, counts, ends = array("i"), array("i"), array("q", [0])
        for document in documents:
            title = document.title or field_of(document.fields, "title")  # even beside sentences
            found = self._count(f"{title or ''} {document.text or ''}")
            columns.extend(self._terms.setdefault(term, len(self._terms)) for term in found)
            counts.extend(found.values())
            ends.append(len(counts))
            self._ids.append(document.id)
        if repeated := [name for name, count in Counter(self._ids).items() if count > 1]:
            raise InputError(f"more than one document has the id {repeated[0]!r}")
        if not counts:
            raise InputError("the corpus holds no text")
        by_document = sparse.csr_array(tuple(map(np.asarray, (counts, columns, ends))))
        self._postings, self._lengths = by_document.tocsc(), by_document.sum(axis=1)
        self._shares = by_document.sum(axis=0) / self._lengths.sum()

    def _count(self, text: str) -> Counter[str]:
        words = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
        return Counter(map(self._stem, (word for word in words if word not in _STOP_WORDS)))

    def search(self, query: str, mu: float, depth: int) -> Ranking:
        """The best documents among those that match a term. Unknown terms are dropped."""
        known = {self._terms[t]: n for t, n in self._count(query).items() if t in self._terms}
        terms, repeats = np.array(list(known), np.int64), np.array(list(known.values()), float)
        postings, smoothing = self._postings[:, terms].tocoo(), mu * self._shares[terms]
        # What a document gains over one that has none of the terms.
        gains = repeats[postings.col] * np.log1p(postings.data / smoothing[postings.col])
        matched, place = np.unique(postings.row, return_inverse=True)
        floor = (repeats * np.log(smoothing)).sum()
        scores = (
            np.bincount(place, gains) + floor - repeats.sum() * np.log(self._lengths[matched] + mu)
        )
        best = np.argsort(-scores, kind="stable")[:depth]
        return Ranking([self._ids[number] for number in matched[best]], scores[best])


def search_tuned(
    index: Index, queries: Mapping[str, str], qrels: Qrels, depth: int
) -> tuple[Run, dict[str, float]]:
    """A run, and each query's μ: the best by MAP on the other folds' queries."""
    judged, table = judged_queries(list(queries), qrels), []
    for mu in MU_CHOICES:
        run = {query: index.search(queries[query], mu, depth) for query in judged}
        table.append(measure_run(run, qrels, judged)[:, METRICS.index("MAP")])
    by_fold, overall = cross_validate(np.array(table).T)
    chosen = dict.fromkeys(queries, overall) | dict(zip(judged, by_fold.tolist(), strict=True))
    mus: dict[str, float] = {query: MU_CHOICES[choice] for query, choice in chosen.items()}
    return {query: index.search(queries[query], mu, depth) for query, mu in mus.items()}, mus
