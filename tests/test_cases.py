"""Texts of the kinds that break other tools. They are model-written and model-labelled."""

import pytest
from samples import CASES, columns_of

import entitygrid as eg
from entitygrid.models.specs import DEFAULT_MODEL


def expecting(key):
    chosen = {name: case for name, case in CASES.items() if key in case["expect"]}
    values = [(case["text"], case["expect"][key]) for case in chosen.values()]
    return pytest.mark.parametrize(("text", "expected"), values, ids=list(chosen))


@expecting("sentences")
def test_sentences(text, expected):
    assert eg.grid(text).n_sentences == expected


@expecting("roles")
def test_roles(text, expected):
    grid = eg.grid(text)
    cells = [
        (wanted, found)
        for name, column in expected.items()
        for wanted, found in zip(column, grid[name], strict=True)
        if (wanted, found) != ("-", "-")
    ]
    right = sum(wanted == found or (wanted == "?" and found != "-") for wanted, found in cells)
    assert right >= 0.9 * len(cells), grid


@expecting("absent")
@pytest.mark.parametrize("pronouns", ["drop", "keep", "resolve"])
def test_absent(text, expected, pronouns):
    assert set(eg.grid(text, pronouns=pronouns).entities).isdisjoint(expected)


@expecting("same_as")
def test_same_as(text, expected):
    assert columns_of(eg.grid(text)) == columns_of(eg.grid(CASES[expected]["text"]))


@expecting("undefined")
def test_undefined(text, expected):
    (row,) = eg.score_rows(text)
    assert (row[DEFAULT_MODEL] is None) == expected
    assert row["note"]


def test_a_dummy_subject_is_linked_to_nothing():
    text = CASES["dummy-subject-a"]["text"]
    assert columns_of(eg.grid(text, pronouns="resolve")) == columns_of(eg.grid(text))
