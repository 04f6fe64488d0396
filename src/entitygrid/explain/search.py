"""Search for the best order of a stretch of sentences, under any model."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from entitygrid.document import Floats, Integers
from entitygrid.evaluation.statistics import beats

LONGEST_STRETCH = 40


class Effort(NamedTuple):
    """Up to how many sentences every order is tried, and how many moves are rescored beyond."""

    most_for_exact: int
    rounds: int
    tries_per_round: int


USUAL_EFFORT, SLOW_MODEL_EFFORT = Effort(7, 14, 20), Effort(4, 3, 5)

Scorer = Callable[[Sequence[Sequence[int]]], Floats]


def best_order(score: Scorer, before: list[int], stretch: list[int], effort: Effort) -> list[int]:
    """The best order found for `stretch`, after the fixed sentences `before`."""
    n, sentences = len(stretch), np.array(stretch)

    def score_orders(orders: Integers) -> Floats:
        return score([before + order for order in sentences[orders].tolist()])

    if n <= effort.most_for_exact:
        return list(
            sentences[_best_of(score_orders, np.array([*permutations(range(n))]))[0]].tolist()
        )

    # The scores of all pairs make a cheap guide, which picks the few moves worth rescoring.
    first, second = np.nonzero(~np.eye(n, dtype=bool))
    pairs = score(np.column_stack([sentences[first], sentences[second]]).tolist())
    guide = np.zeros((n + 1, n + 1))  # the last row and column stand for the two ends
    if not np.isnan(pairs).all():
        guide[first, second] = np.nan_to_num(pairs, nan=float(np.nanmin(pairs)))
    order: Integers = np.arange(n)
    for _ in range(4 * n):
        gains = _gains(guide, order)
        if gains.max() <= 1e-12:
            break
        order = _moved(order, gains.argmax())

    order, _ = _best_of(score_orders, np.stack([np.arange(n), order]))
    skipped = 0
    for _ in range(effort.rounds):
        moves = np.argsort(-_gains(guide, order), kind="stable")[skipped:][: effort.tries_per_round]
        order, improved = _best_of(
            score_orders, np.stack([order, *(_moved(order, m) for m in moves)])
        )
        skipped = 0 if improved else skipped + effort.tries_per_round
    return list(sentences[order].tolist())


def _best_of(score_orders: Callable[[Integers], Floats], orders: Integers) -> tuple[Integers, bool]:
    """The first order, unless another beats it."""
    scores = score_orders(orders)
    winners = beats(scores, scores[:1])
    return orders[np.where(winners, scores, -np.inf).argmax()], bool(winners.any())


@cache
def _cuts(n: int) -> Integers:
    """Every move, as three cuts: the stretches between them change places, or one is reversed."""
    reversals = [(i, i, k) for i, k in combinations(range(n + 1), 2) if k - i > 2]
    return np.array([*combinations(range(n + 1), 3), *reversals]).T


def _moved(order: Integers, move: int | np.integer) -> Integers:
    head, one, other, tail = np.split(order, _cuts(len(order))[:, move])
    return np.concatenate([head, other if len(one) else other[::-1], one, tail])


def _gains(guide: Floats, order: Integers) -> Floats:
    path = np.concatenate([[len(order)], order, [len(order)]])
    joins = guide[np.ix_(path[:-1], path[1:])]  # from before one cut to after another
    i, j, k = _cuts(len(order))
    swapped = joins[i, j] + joins[k, i] + joins[j, k] - joins[j, j]
    turned = (guide[path[1:], path[:-1]] - joins.diagonal()).cumsum()
    reversed_ = (
        guide[path[i], path[k]] + guide[path[i + 1], path[k + 1]] + turned[k - 1] - turned[i]
    )
    return np.asarray(np.where(i == j, reversed_, swapped) - joins[i, i] - joins[k, k])
