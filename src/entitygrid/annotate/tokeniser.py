"""Sentences to arrays of token features, with no Python code run per token.

Each distinct run of non-space characters is analysed once and remembered; after that a batch
costs one `str.split`, one dictionary look-up per run, and array operations.
"""

import re
from array import array
from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from entitygrid.annotate.layout import LIST_MARKER, blank_controls
from entitygrid.annotate.tokens import split_run
from entitygrid.arrays import ranges
from entitygrid.document import Integers

# The memory starts afresh past either size, which holds it under about 80 MB.
_MOST_RUNS = 250_000
_MOST_CHARACTERS = 4_000_000
_OTHER_SPACE = re.compile(r"[^\S ]")

# Gives a form's features and its names, the same number of each for every form.
Describe = Callable[[str], tuple[Sequence[int], Sequence[str]]]


class Tokens(NamedTuple):
    """The tokens of a batch of sentences, end to end. Offsets count from the sentence's start."""

    sentence: Integers
    start: Integers
    end: Integers
    features: Integers
    form: Integers
    names: list[str]  # every form's names in turn


class _Numbering(dict[str, int]):
    """Numbers its keys in order of arrival, and reports each new one."""

    def __init__(self, on_new: Callable[[str], None]) -> None:
        self._on_new = on_new

    def __missing__(self, key: str) -> int:
        self._on_new(key)
        self[key] = number = len(self)
        return number


class Tokeniser:
    """Tokenises batches of sentences; safe to share between threads."""

    def __init__(self, describe: Describe) -> None:
        self._describe, self._n_features = describe, len(describe("a")[0])
        self._lock = Lock()
        self._forget()

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        """Tokenise the sentences, leaving out their list markers."""
        text = " ".join(map(_blank_marker, sentences))
        if not text.isprintable():  # of all spaces, only U+0020 is printable
            text = _OTHER_SPACE.sub(" ", blank_controls(text))
        runs = text.split(" ")
        with self._lock:
            if len(self._runs) > _MOST_RUNS or self._characters > _MOST_CHARACTERS:
                self._forget()
            try:
                numbers = np.fromiter(map(self._runs.__getitem__, runs), np.intp, len(runs))
            except BaseException:  # an interrupt may have left the tables out of step
                self._forget()
                raise
            first, count, length = _take_rows(self._run_rows, 3, numbers).T
            form, start, end = _take_rows(self._token_rows, 3, ranges(first, count)).T
            features = _take_rows(self._form_rows, self._n_features, form)
            names = self._names
        run_start = (length + 1).cumsum() - length - 1
        widths = np.fromiter(map(len, sentences), np.intp, len(sentences)) + 1
        sentence_start = widths.cumsum() - widths
        position = run_start.repeat(count)
        per_sentence = np.diff(position.searchsorted(sentence_start), append=len(position))
        sentence = np.arange(len(sentences)).repeat(per_sentence)
        offset = position - sentence_start[sentence]
        return Tokens(sentence, offset + start, offset + end, features, form, names)

    def _forget(self) -> None:
        self._runs = _Numbering(self._learn_run)
        self._forms = _Numbering(self._learn_form)
        self._run_rows = array("i")  # first token, number of tokens, length
        self._token_rows = array("i")  # form, start, end
        self._form_rows = array("i")
        self._names: list[str] = []
        self._characters = 0

    def _learn_run(self, run: str) -> None:
        tokens = split_run(run)
        self._characters += len(run)
        self._run_rows.extend((len(self._token_rows) // 3, len(tokens), len(run)))
        for form, start, end in tokens:
            self._token_rows.extend((self._forms[form], start, end))

    def _learn_form(self, form: str) -> None:
        features, names = self._describe(form)
        self._form_rows.extend(features)
        self._names += names


def _take_rows(table: "array[int]", width: int, rows: Integers) -> Integers:
    return np.frombuffer(table, np.intc).reshape(-1, width).take(rows, axis=0)


def _blank_marker(sentence: str) -> str:
    marker = LIST_MARKER.match(sentence)
    return " " * marker.end() + sentence[marker.end() :] if marker else sentence
