import subprocess
import sys

import pytest
from hypothesis import given
from samples import CASES, EVERY_SPEC, columns_of, grids, record

import entitygrid as eg


def test_one_text_gives_a_number_and_many_give_a_list(story):
    score = eg.score(story)
    assert type(score) is float
    assert eg.score(text for text in [story, "", story]) == pytest.approx(
        [score, None, score], abs=1e-6
    )
    assert eg.score([]) == []


def test_a_score_ignores_its_neighbours_in_the_batch():
    texts = [case["text"] for case in CASES.values()]
    assert eg.score(texts) == pytest.approx([eg.score(text) for text in texts], abs=1e-6)


def test_every_form_of_a_document_scores_alike(story, tmp_path):
    (tmp_path / "story.txt").write_text(story)
    grid = eg.grid(story)
    forms = [
        {"text": story},
        {"sentences": grid.sentences},
        grid,
        grid.to_record(),
        *eg.read(tmp_path),
    ]
    for spec in EVERY_SPEC:
        assert eg.score(forms, spec) == [eg.score(story, spec)] * 5


def test_rows_have_notes_and_kept_fields():
    records = [
        {"id": 7, "text": "The dam held. The mill stood.", "system": "a"},
        {"text": "Go. Run."},
    ]
    rows = eg.score_rows(records, ["length", "entity-distance"], keep=["system"])
    assert [list(row.values()) for row in rows] == [
        ["7", 2, 2, None, "entity-distance: no entity is in two sentences", "a"],
        ["1", 2, 2, None, "entity-distance: no entities", None],
    ]


def test_a_title_is_the_first_sentence_and_given_sentences_are_kept():
    titled = eg.grid({"title": "Dams. A history", "text": "The dam held. It holds."})
    assert titled.sentences == ["Dams. A history", "The dam held.", "It holds."]
    split = ["One. Two.", "", " three\nfour "]
    assert eg.grid({"sentences": split, "text": "Not this."}).sentences == split


def test_a_given_grid_is_used_as_it_is():
    grid = eg.grid({"text": "The dam held. It holds."} | record({"Mill": "sX", "A": "-O"}))
    assert list(columns_of(grid).items()) == [("Mill", "SX"), ("A", "-O")]


def test_entities_carry_features_and_are_sorted_by_name():
    grid = eg.grid("Wolves live in Canada. " * 2 + "A wolf saw a wolf. The wolf ran.")
    assert grid.entities == ["canada", "wolf"]
    assert {name: values.tolist() for name, values in grid.features.items()} == {
        "entity_type": [eg.EntityType.LOCATION, eg.EntityType.NONE],
        "proper": [1, 0],
        "plural": [0, 1],
        "modifiers": [0, 0],
        "heads_phrase": [1, 1],
        "salience": [2, 4],
    }


@given(grids(min_sentences=0))
def test_columns_survive_the_sparse_form(columns):
    grid = eg.grid(record(columns))
    assert columns_of(grid) == {name: grid[name] for name in columns} == columns


def test_a_grid_prints_draws_and_converts():
    grid = eg.grid(record({"mill": "-S", "<b>dam": "SO"}) | {"sentences": ['"><script>', "Two."]})
    assert str(grid) == "entity  1 2\n<b>dam  S O\nmill    - S"
    assert grid.to_pandas().to_dict("list") == {"mill": ["-", "S"], "<b>dam": ["S", "O"]}
    page = grid._repr_html_()
    assert "&lt;b&gt;dam" in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: eg.score(3), TypeError, "not int"),
        (lambda: eg.score(b"text"), TypeError, "not bytes"),
        (lambda: eg.score(eg.grid("A dam.").to_pandas()), TypeError, "pass the column"),
        (lambda: eg.score({"body": "x"}), eg.InputError, "it has 'body'"),
        (lambda: eg.score("x" * 10_000_001), eg.InputError, "limit of 10,000,000"),
        (lambda: eg.score("x", pronouns="all"), eg.UsageError, "drop, keep, resolve"),
        (lambda: eg.score("x", annotator="stanza"), eg.UsageError, "spacy:NAME"),
        (lambda: eg.score("x", annotator="tagger:nowhere"), eg.UsageError, "does not hold"),
        (lambda: list(eg.read("nowhere.txt")), eg.InputError, "no such file"),
    ],
)
def test_a_wrong_call_says_why(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_scoring_is_light_and_turns_telemetry_off_before_the_import():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import entitygrid as eg
text = "The dam held. The dam fell."
for model in ("flow", "grid-cnn", "entity-grid"):
    assert eg.score(text, model) is not None
print(eg.score(text, "entity-graph"), seen, {"torch", "spacy", "scipy"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert result.stdout == "4.5 ['1'] set()\n"
