from itertools import permutations

import pytest
from samples import columns_of

import entitygrid as eg
from entitygrid.pipeline import Pipeline
from entitygrid.readers.records import read_record

SENTENCES = [
    "The queen bought a horse.",
    "She rode it to the castle.",
    "The guards opened the gate.",
    "They greeted her.",
]


def test_the_three_modes():
    dropped, kept, resolved = (
        eg.grid({"sentences": SENTENCES}, pronouns=mode) for mode in ("drop", "keep", "resolve")
    )
    nouns = {"queen": "S---", "horse": "O---", "castle": "-X--", "guard": "--S-", "gate": "--O-"}
    assert columns_of(dropped) == nouns
    assert columns_of(kept) == nouns | {"she": "-S--", "it": "-O--", "they": "---S", "her": "---O"}
    assert columns_of(resolved) == nouns | {"queen": "SS-O", "horse": "OO--", "guard": "--SS"}
    assert dropped.mentions == kept.mentions == resolved.mentions


@pytest.mark.parametrize(
    ("text", "entity", "column"),
    [
        ("The king met the queen. She smiled.", "queen", "OS"),
        ("The doctor arrived. The farmer thanked him.", "doctor", "SO"),
        ("The stone bridge stood. It creaked.", "bridge", "SS"),
        ("The bridge stood. I smiled.", "bridge", "S-"),
        ("It creaked. The bridge stood.", "bridge", "-S"),
    ],
)
def test_antecedents(text, entity, column):
    assert eg.grid(text, pronouns="resolve")[entity] == column


def test_each_order_is_resolved_afresh():
    model = eg.load_model("entity-graph")
    analyses = Pipeline(pronouns="resolve").analyse(
        [read_record({"sentences": SENTENCES}, "")], ["grid"]
    )
    orders = list(permutations(range(4)))
    written_that_way = [{"sentences": [SENTENCES[i] for i in order]} for order in orders]
    expected = eg.score(written_that_way, model, pronouns="resolve")
    assert model.score(model.prepare(analyses)[0], orders) == expected
    assert expected[0] > expected[-1]
