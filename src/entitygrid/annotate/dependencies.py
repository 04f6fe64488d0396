"""Mentions and roles from a dependency parse, for spaCy and CoNLL-U alike.

Three label sets are understood: Universal Dependencies, the ClearNLP labels of spaCy's English
pipelines, and the TIGER labels of its German ones.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from entitygrid.annotate.plurals import singular
from entitygrid.annotate.tokens import JOINERS, can_be_entity, plain_spelling
from entitygrid.annotate.weather import WEATHER_VERBS
from entitygrid.document import Annotation, Kind, Mention, Role, Sentence, Word
from entitygrid.vocabulary import load_vocabulary

SUBJECT_LABELS = frozenset({"nsubj", "sb"})
_PASSIVE_SUBJECTS = frozenset({"nsubj:pass", "nsubjpass"})
_OBJECTS = frozenset({"obj", "iobj", "dobj", "dative", "oa", "oa2", "da", "pd"})
_SHARING = frozenset({"conj", "appos", "cj", "cd", "app"})
_KINDS = {"NOUN": Kind.NOUN, "PROPN": Kind.PROPER, "PRON": Kind.PRONOUN}

_SPEAKER_OR_HEARER = re.compile(r"\bPerson=[12]")
_BE = frozenset("be am is are was were been being 's 're 'm s".split())
_FINITE_TAGS = frozenset({"VBD", "VBP", "VBZ", "MD"})
_WH_TAGS = frozenset({"WDT", "WP", "WP$", "EX"})
_RAISING = frozenset(
    "seem seems seemed appear appears appeared happens happened turns turned".split()
)
_TAKE = frozenset("take takes took taken".split())


def annotate_parse(
    text: str, sentences: Sequence[Sentence], parse: Sequence[Sequence[Word]]
) -> Annotation:
    """The annotation of a text whose sentences have been parsed."""
    mentions = [
        mention for number, words in enumerate(parse) for _, mention in find_mentions(words, number)
    ]
    has_chains = any(word.chain >= 0 for words in parse for word in words)
    return Annotation.from_mentions(text, sentences, mentions, has_chains)


def find_mentions(words: Sequence[Word], sentence: int = 0) -> Iterator[tuple[int, Mention]]:
    """Yield each noun and referring pronoun of one parsed sentence, with its index in `words`."""
    tree, last = _Tree(words), -3
    for index, word in enumerate(words):
        kind = _KINDS.get(word.pos)
        if kind is None or not can_be_entity(word.form):
            continue
        if kind is Kind.PRONOUN and not tree.refers(index):
            continue
        name = word.form if kind is Kind.PRONOUN else _singular_form(word)
        head = tree.speaks_for.get(index, index)
        yield (
            index,
            Mention(
                plain_spelling(name).lower(),
                sentence,
                word.start,
                word.end,
                Role.X if head is None else tree.role(head),
                kind,
                kind is not Kind.PRONOUN and _is_plural(word),
                word.entity_type,
                -1
                if head is None or _SPEAKER_OR_HEARER.search(word.features)
                else words[head].chain,
                last == index - 1 or (last == index - 2 and words[index - 1].form in JOINERS),
            ),
        )
        last = index


def _singular_form(word: Word) -> str:
    """The lemma; but an English plural's may be missing, or left plural because it is a name."""
    if word.tag in ("NNS", "NNPS") and word.lemma.lower() in ("", word.form.lower()):
        return singular(plain_spelling(word.form).lower(), load_vocabulary())
    return word.lemma or word.form


def _is_plural(word: Word) -> bool:
    return word.tag in ("NNS", "NNPS") or "Number=Plur" in word.features


class _Tree:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        # Subtypes, as in "nsubj:outer", matter only for the passive.
        self.labels = [word.relation.partition(":")[0] for word in words]
        self.children: list[dict[str, list[Word]]] = [{} for _ in words]
        for word, label in zip(words, self.labels, strict=True):
            if word.head >= 0:
                self.children[word.head].setdefault(label, []).append(word)
        self._shared: dict[int, Role] = {}

    @cached_property
    def speaks_for(self) -> dict[int, int | None]:
        """UD heads a name by its first word, but the grid gives the name's role to its last."""
        last_words: dict[int, int] = {}
        for index, word in enumerate(self.words):
            if self.labels[index] == "flat" and word.pos in _KINDS and can_be_entity(word.form):
                in_chain = word.head >= 0 and word.head in last_words.values()
                heads = (head for head, last in last_words.items() if last == word.head)
                last_words[next(heads) if in_chain else word.head] = index
        return dict.fromkeys(last_words) | {last: head for head, last in last_words.items()}

    def role(self, index: int) -> Role:
        """The role of the phrase that this word heads."""
        joined = []
        while index not in self._shared and self._shares_role(index):
            joined.append(index)
            self._shared[index] = Role.X  # stands if the heads form a cycle
            index = self.words[index].head
        role = self._shared.get(index) or self._own_role(index)
        self._shared.update(dict.fromkeys(joined, role))
        return role

    def _shares_role(self, index: int) -> bool:
        joined = self.labels[index] in _SHARING and self.words[index].head >= 0
        return joined and "cop" not in self.children[index]

    def _own_role(self, index: int) -> Role:
        word, label, children = self.words[index], self.labels[index], self.children[index]
        if "cop" in children:
            return Role.X if "case" in children else Role.O
        if word.head < 0:
            return Role.X
        if word.relation in _PASSIVE_SUBJECTS or label in _OBJECTS:
            return Role.O
        if label in SUBJECT_LABELS:
            return Role.O if self._demotes_subject(word.head) else Role.S
        if label == "attr":
            if "expl" in self.children[word.head]:  # "there is a puddle", as UD reads it
                return Role.S
            return Role.O if self._form(word.head) in _BE else Role.X
        return Role.X

    def _demotes_subject(self, head: int) -> bool:
        """Whether what is labelled the subject of `head` is an object to the grid."""
        verb, children = self.words[head], self.children[head]
        if verb.lemma == "werden":  # TIGER has no label for a passive subject
            return any(child.tag == "VVPP" for child in children.get("oc", ()))
        # "She wants the boy to go": ClearNLP makes "boy" the subject of "go".
        clause = [verb, *children.get("aux", ()), *children.get("cop", ())]
        return (
            verb.relation == "ccomp"
            and verb.tag[:2] in ("VB", "JJ", "NN")
            and "mark" not in children
            and not any(word.tag in _FINITE_TAGS for word in clause)
        )

    def refers(self, index: int) -> bool:
        """Whether a pronoun stands for something: it is no dummy, relative or question word."""
        word = self.words[index]
        if self.labels[index] in ("expl", "ep", "ph") or word.tag in _WH_TAGS:
            return False
        if "PronType=Rel" in word.features or "PronType=Int" in word.features:
            return False
        is_subject = word.relation in ("nsubj", "nsubjpass") and word.head >= 0
        return not (is_subject and self._form(index) == "it" and self._has_dummy_subject(word.head))

    def _has_dummy_subject(self, head: int) -> bool:
        """ClearNLP labels a dummy "it" like any subject, so its clause has to tell."""
        verb, children = self._form(head), self.children[head]
        if verb in WEATHER_VERBS:
            return True
        # A clause before the verb is a quotation or a run-on sentence, not the real subject.
        that_clause, to_clause = (
            any(child.start > self.words[head].start for child in children.get(label, ()))
            for label in ("ccomp", "xcomp")
        )
        if verb in _BE or "acomp" in children:
            return that_clause or to_clause
        if verb in _TAKE:
            return to_clause
        return that_clause and (verb in _RAISING or "auxpass" in children)

    def _form(self, index: int) -> str:
        return plain_spelling(self.words[index].form).lower()
