"""Measure the pronoun resolver against gold coreference chains."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from entitygrid.annotate.pronouns import THIRD_PERSON, find_antecedents
from entitygrid.document import Annotation, Kind


def antecedent_counts(gold: Sequence[Annotation], found: Sequence[Annotation]) -> Counter[str]:
    """Count third-person pronouns in two annotations of the same texts.

    `resolvable` ones have a noun in their gold chain, `resolved` ones were given a column, and
    `right` ones were given the column of a noun in their chain. A resolved dummy is never right.
    """
    counts: Counter[str] = Counter()
    for truth, annotation in zip(gold, found, strict=True):
        names = defaultdict(set)
        for noun in truth.mentions:
            if noun.kind is not Kind.PRONOUN and noun.chain >= 0:
                names[noun.chain].add(noun.name)
        right_names = {
            pronoun.start: names[pronoun.chain]
            for pronoun in truth.mentions
            if pronoun.kind is Kind.PRONOUN
            and pronoun.name in THIRD_PERSON
            and pronoun.chain in names
        }
        counts["resolvable"] += len(right_names)
        mentions = annotation.mentions
        antecedents = find_antecedents(annotation.table, use_chains=False).tolist()
        for pronoun, antecedent in zip(mentions, antecedents, strict=True):
            if antecedent >= 0:
                counts["resolved"] += 1
                counts["right"] += mentions[antecedent].name in right_names.get(pronoun.start, ())
    return counts
