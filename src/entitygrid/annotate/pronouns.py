"""Find the nouns that third-person pronouns stand for.

Without given chains this is salience ranking after Lappin & Leass (1994), for English: each
earlier mention that agrees with the pronoun lends its noun some weight, which fades with distance.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entitygrid.annotate.people import FEMALE, MALE, names_a_person
from entitygrid.document import EntityType, Integers, Kind, Mention, Role

THIRD_PERSON = {
    form: forms.split()[0]
    for forms in (
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for form in forms.split()
}
_OBJECT_FORMS = frozenset({"him", "them", "it", "her"})
_OTHER_PERSONS = frozenset(
    """i me my mine myself we us our ours ourselves 's you your yours yourself yourselves ya ye thou
    thee thy this that these those""".split()
)

# Chosen on the openly licensed genres of GUM's train split.
_ROLE_WEIGHT = {Role.S: 1.0, Role.O: 0.5, Role.X: 0.35}
_PRONOUN_WEIGHT = 2.0
_FADE_PER_SENTENCE = 0.55
_FADE_PER_MENTION = 0.95
_LOOSE_FIT = 0.1
_NAMED_FIT = 2.0
_LEAST_WEIGHT = 0.02
_REACH = 60  # mentions


class _Candidate(NamedTuple):
    position: int
    mention: Mention
    noun: int  # its own position, or its antecedent's
    fits: dict[str, float]


def find_antecedents(table: NDArray[np.void], use_chains: bool) -> Integers:
    """For each mention, the position of the noun that it stands for, or -1."""
    mentions = list(map(Mention._make, table.tolist()))
    antecedents = np.full(len(mentions), -1)
    modifies = modifies_next(table).tolist()
    for pronoun, noun in (
        _follow_chains(mentions) if use_chains else _rank_by_salience(mentions, modifies)
    ):
        antecedents[pronoun] = noun
    return antecedents


def _follow_chains(mentions: list[Mention]) -> Iterator[tuple[int, int]]:
    """Take the chain's nearest earlier noun, or its first for a pronoun that comes before any."""
    nouns = [(position, m.chain) for position, m in enumerate(mentions) if m.kind != Kind.PRONOUN]
    latest = {chain: position for position, chain in reversed(nouns) if chain >= 0}
    for position, mention in enumerate(mentions):
        if mention.chain not in latest:
            continue
        if mention.kind != Kind.PRONOUN:
            latest[mention.chain] = position
        elif mention.name not in _OTHER_PERSONS:
            yield position, latest[mention.chain]


def _rank_by_salience(mentions: list[Mention], modifies: list[bool]) -> Iterator[tuple[int, int]]:
    candidates: list[_Candidate] = []
    for position, mention in enumerate(mentions):
        if mention.kind != Kind.PRONOUN:
            if not modifies[position]:
                fits = _fits(mentions, position, titled=modifies[position - 1])
                candidates.append(_Candidate(position, mention, position, fits))
        elif pronoun := THIRD_PERSON.get(mention.name):
            noun = _most_salient(mentions, position, pronoun, candidates[-_REACH:])
            if noun is not None:
                candidates.append(_Candidate(position, mention, noun, {pronoun: _PRONOUN_WEIGHT}))
                yield position, noun


def _most_salient(
    mentions: list[Mention], position: int, pronoun: str, candidates: list[_Candidate]
) -> int | None:
    mention = mentions[position]
    weights: defaultdict[str, float] = defaultdict(float)
    nearest, excluded = {}, set()
    for candidate in candidates:
        name, gap = mentions[candidate.noun].name, mention.sentence - candidate.mention.sentence
        if fit := candidate.fits.get(pronoun):
            fade = _FADE_PER_SENTENCE**gap * _FADE_PER_MENTION ** (position - candidate.position)
            weights[name] += fit * fade * _ROLE_WEIGHT[candidate.mention.role]
            nearest[name] = candidate.noun
        is_own_subject = (
            (gap, candidate.position) == (0, position - 1)
            and (candidate.mention.role, mention.role) == (Role.S, Role.O)
            and mention.name in _OBJECT_FORMS
        )
        other_sex = {pronoun, *candidate.fits} == {"he", "she"} and pronoun not in candidate.fits
        if is_own_subject or other_sex:  # in "Tom saw him", "him" is not Tom
            excluded.add(name)
    best = max(
        (name for name in weights if name not in excluded), key=weights.__getitem__, default=None
    )
    return nearest[best] if best is not None and weights[best] >= _LEAST_WEIGHT else None


def modifies_next(table: NDArray[np.void]) -> NDArray[np.bool_]:
    """For each mention, whether it only leads up to the next, as "stone" in "stone bridge"."""
    noun, adjacent = table["kind"] != Kind.PRONOUN, table["follows_mention"][1:]
    modifies = np.zeros(len(table), bool)
    modifies[:-1] = adjacent & noun[:-1] & noun[1:] & (table["role"][:-1] == Role.X)
    return modifies


def _fits(mentions: list[Mention], position: int, titled: bool) -> dict[str, float]:
    """How well each pronoun agrees with a noun, whose title may come before it."""
    noun = mentions[position]
    if noun.entity_type >= EntityType.PERCENT:
        return {}
    if noun.entity_type == EntityType.ORGANISATION:
        return {"it": 1.0, "they": 1.0 if noun.plural else 3 * _LOOSE_FIT}
    if noun.plural:
        return {"they": 1.0}
    named = noun.entity_type == EntityType.PERSON
    if named or names_a_person(noun.name):
        words = {noun.name, mentions[position - 1].name.rstrip(".") if titled else ""}
        sexes = ["he"] if words & MALE else ["she"] if words & FEMALE else ["he", "she"]
        return dict.fromkeys(sexes, _NAMED_FIT if named else 1.0)
    loose = _LOOSE_FIT * (3 if noun.kind == Kind.PROPER else 1)
    if noun.entity_type == EntityType.LOCATION:
        return {"it": 1.0}
    return {"it": 1.0, "he": loose, "she": loose, "they": _LOOSE_FIT / 2}
