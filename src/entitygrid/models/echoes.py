"""Sequences of sentences laid end to end, and where each word or entity in them last occurred."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from entitygrid.arrays import bounds_of, rows_of_runs
from entitygrid.document import Integers

HORIZON = 32  # sentences; an occurrence further off counts as none
PLACES, ENDINGS = 8, 4  # the distances from the start, and from the end, that are told apart

_GAP_EDGES = (1, 2, 3, 4, 6, 10, 18, HORIZON + 1)
GAP_CLASSES = len(_GAP_EDGES) + 1
_GAP_CLASS = np.searchsorted(_GAP_EDGES, np.arange(HORIZON + 2), side="right")
_CROWDS = (2, 3, 5)  # earlier occurrences within `_NEARBY` sentences
CROWD_CLASSES = len(_CROWDS) + 1
_NEARBY = 2


@dataclass(frozen=True)
class Layout:
    """Several sequences of sentence numbers, end to end."""

    order: Integers
    lengths: Integers

    @staticmethod
    def of(sequences: Sequence[Sequence[int] | Integers]) -> "Layout":
        """Lay out one or more sequences."""
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        return Layout(np.concatenate(sequences).astype(np.int64, copy=False), lengths)

    @cached_property
    def sequence(self) -> Integers:
        """Which sequence each position is in."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @cached_property
    def starts(self) -> Integers:
        """Each sequence's first position."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def place(self) -> Integers:
        """How many sentences come before each position in its sequence."""
        return np.arange(len(self.order)) - self.starts[self.sequence]

    def network_input(self) -> dict[str, Integers]:
        """Each position's sentence, and how far it is from each end."""
        remaining = self.lengths[self.sequence] - self.place - 1
        return {
            "order": self.order,
            "place": np.minimum(self.place, PLACES - 1),
            "remaining": np.minimum(remaining, ENDINGS - 1),
        }


@dataclass(frozen=True)
class Mentions:
    """The words or entities that are tracked, sentence by sentence.

    `keys` has a row for each way in which two mentions can be the same, and values below 2**31.
    """

    sizes: Integers
    keys: Integers

    @cached_property
    def bounds(self) -> Integers:
        """Where each sentence's mentions start, then their number."""
        return bounds_of(self.sizes)

    @staticmethod
    def join(parts: Sequence["Mentions"]) -> "Mentions":
        """The mentions of several runs of sentences, end to end."""
        keys = np.concatenate([part.keys for part in parts], axis=1)
        return Mentions(np.concatenate([part.sizes for part in parts]), keys)


def judge_input(mentions: Mentions, layout: Layout) -> dict[str, Integers]:
    """Follow the mentions through a layout.

    `rows` lists them as they come, each at the position `owner`. `previous` is the one before it
    with the same first key, or itself. `echoes` holds classes of: the gap back by each key, then by
    the first key the gap forward and the crowd of recent occurrences.
    """
    rows, owner = rows_of_runs(mentions.bounds, layout.order)
    n_keys, n = len(mentions.keys), len(rows)

    # One sort brings equal keys together in reading order. On this clock, other keys and other
    # sequences lie beyond the horizon.
    packed = mentions.keys.take(rows, axis=1).astype(np.int64) << 32 | np.arange(n)
    packed.sort(axis=1)
    by_key = packed & 0xFFFFFFFF
    clock = (owner + (HORIZON + 1) * layout.sequence[owner])[by_key] + (packed - by_key)
    steps = np.full((n_keys, n + 1), HORIZON + 1)
    np.minimum(clock[:, 1:] - clock[:, :-1], HORIZON + 1, out=steps[:, 1:n])

    echoes = np.empty((n_keys + 2, n), np.int64)
    np.put_along_axis(echoes[:n_keys], by_key, _GAP_CLASS[steps[:, :-1]], axis=1)
    chain, linked, crowd = by_key[0], steps[0] <= HORIZON, np.zeros(n, np.int64)
    for count in _CROWDS:
        crowd[count:] += clock[0, count:] - clock[0, :-count] <= _NEARBY
    echoes[n_keys, chain], echoes[n_keys + 1, chain] = _GAP_CLASS[steps[0, 1:]], crowd
    previous = np.empty(n, np.int64)
    previous[chain] = rows[chain[np.arange(n) - linked[:-1]]]
    traced = {"rows": rows, "owner": owner, "previous": previous, "echoes": echoes}
    return layout.network_input() | traced
