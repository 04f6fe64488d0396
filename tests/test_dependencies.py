"""Roles from parses, through the CoNLL-U front end."""

import pytest
from samples import columns_of, conllu

import entitygrid as eg
from entitygrid.readers.conllu import read_conllu


def grid_of(text, **options):
    (document,) = read_conllu(text.splitlines(), "sample")
    return eg.grid(document, **options)


@pytest.mark.parametrize(
    ("sentence", "roles"),
    [
        # Universal Dependencies
        (
            "Dogs/NOUN/2/nsubj/dog give/VERB/0/root men/NOUN/2/iobj/man joy/NOUN/2/obj",
            "dog:S man:O joy:O",
        ),
        (
            "Tea/NOUN/2/nsubj:pass made/VERB/0/root by/ADP/4/case monk/NOUN/2/obl:agent",
            "tea:O monk:X",
        ),
        ("Tea/NOUN/3/nsubj is/AUX/3/cop drink/NOUN/0/root", "tea:S drink:O"),
        ("Tea/NOUN/4/nsubj is/AUX/4/cop in/ADP/4/case pot/NOUN/0/root", "tea:S pot:X"),
        (
            "Tea/NOUN/2/compound pot/NOUN/5/nsubj cup/NOUN/2/conj mug/NOUN/3/appos "
            "fell/VERB/0/root",
            "tea:X pot:S cup:S mug:S",
        ),
        (
            "Ann/PROPN/5/nsubj B/PROPN/1/flat Lund/PROPN/1/flat:name Bo/PROPN/1/conj "
            "ran/VERB/0/root",
            "ann:X b:X lund:S bo:S",
        ),
        ("Henry/PROPN/3/nsubj 8/NUM/1/flat ran/VERB/0/root", "henry:S"),
        (
            "Tea/NOUN/2/nsubj beats/VERB/0/root tea/NOUN/2/obj 5/NOUN/2/obl a.org/PROPN/2/obl",
            "tea:S",
        ),
        ("It/PRON/2/expl pleases/VERB/0/root me/PRON/2/obj/I", "me:O"),
        ("Tea/NOUN/2/conj pot/NOUN/1/conj", "tea:X pot:X"),  # a cycle
        # ClearNLP
        ("Tea/NOUN/2/nsubjpass made/VERB/0/ROOT by/ADP/2/agent monk/NOUN/3/pobj", "tea:O monk:X"),
        ("Tea/NOUN/2/nsubj is/AUX/0/ROOT drink/NOUN/2/attr", "tea:S drink:O"),
        ("There/PRON/2/expl is/VERB/0/ROOT tea/NOUN/2/attr", "tea:S"),
        ("It/PRON/2/nsubj rained/VERB/0/ROOT", ""),
        ("It/PRON/2/nsubj is/AUX/0/ROOT hard/ADJ/2/acomp to/PART/5/aux go/VERB/2/xcomp", ""),
        ("It/PRON/2/nsubj is/AUX/0/ROOT hard/ADJ/2/acomp", "it:S"),
        # TIGER
        (
            "Hund/NOUN/2/sb sieht/VERB/0/ROOT Katze/NOUN/2/oa und/CCONJ/3/cd Maus/NOUN/4/cj",
            "hund:S katze:O maus:O",
        ),
    ],
)
def test_roles(sentence, roles):
    expected = dict(pair.split(":") for pair in roles.split())
    assert columns_of(grid_of(conllu(sentence), pronouns="keep")) == expected


def test_text_and_offsets_are_rebuilt_from_tokens():
    rows = [
        "1-2 Ann's _ _ _ _ _ _ _ _",
        "1 Ann Ann PROPN _ _ 3 nmod:poss _ _",
        "2 's 's PART _ _ 1 case _ _",
        "3 dogs dog NOUN _ Number=Plur 4 nsubj _ _",
        "3.1 all all DET _ _ _ _ _ _",
        "4 ran run VERB _ _ 0 root _ SpaceAfter=No",
        "5 . . PUNCT _ _ 4 punct _ _",
    ]
    grid = grid_of("\n".join(rows).replace(" ", "\t"))
    assert grid.sentences == ["Ann's dogs ran."]
    assert [(m.name, m.start, m.end, m.plural) for m in grid.mentions] == [
        ("ann", 0, 3, False),
        ("dog", 6, 10, True),
    ]


def test_an_english_plural_without_a_lemma_is_made_singular():
    assert list(grid_of("1\tWolves\t_\tNOUN\tNNS\t_\t0\troot\t_\t_")) == ["wolf"]


def test_chains_that_put_the_type_first():
    text = conllu(
        "Tom/PROPN/2/nsubj/Tom/Entity=(person-1) met/VERB/0/root "
        "Ann/PROPN/2/obj/Ann/Entity=(person-2)",
        "He/PRON/2/nsubj/he/Entity=(person-1) left/VERB/0/root",
    )
    assert grid_of(text, pronouns="resolve")["tom"] == "SS"


def test_gold_chains_decide_antecedents_and_types():
    text = conllu(
        "Ann/PROPN/3/nsubj/Ann/Entity=(e1-person Lund/PROPN/1/flat/Lund/Entity=e1) "
        "met/VERB/0/root Eva/PROPN/3/obj/Eva/Entity=(e2-person)",
        "She/PRON/2/nsubj/she/Entity=(e2-person) thanked/VERB/0/root "
        "her/PRON/2/obj/she/Entity=(e1-person)",
        "It/PRON/2/nsubj/it/Entity=(e3-event) helped/VERB/0/root "
        "me/PRON/2/obj/I/Entity=(e1-person)",
    )
    grid = grid_of(text, pronouns="resolve")
    assert columns_of(grid) == {"ann": "X--", "lund": "SO-", "eva": "OS-"}
    assert grid.features["entity_type"].tolist() == [eg.EntityType.PERSON] * 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1\tTea\ttea", "expected 10 tab-separated columns, found 3"),
        ("2\tTea\ttea\tNOUN\t_\t_\t0\troot\t_\t_", "expected word 1, found the ID '2'"),
        ("1\tTea\ttea\tNOUN\t_\t_\t_\t_\t_\t_", "no UPOS, HEAD or DEPREL"),
        ("1\tTea\ttea\tNOUN\t_\t_\t7\tobj\t_\t_", "a HEAD points outside its sentence"),
    ],
)
def test_a_faulty_line_costs_only_its_document(row, cause):
    text = f"# newdoc id = bad\n{row}\n\n# newdoc id = good\n" + conllu("Tea/NOUN/0/root")
    error, document = read_conllu(text.splitlines(), "sample")
    assert str(error).startswith("sample:2: ")
    assert cause in str(error)
    assert document.id == "good"
