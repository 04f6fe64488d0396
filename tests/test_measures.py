import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_measures import plain_score
from samples import EVERY_SPEC, grids, record

import entitygrid as eg
from entitygrid.annotate.entities import Analysis
from entitygrid.models import links

MEASURES = [spec for spec in EVERY_SPEC if not spec.startswith(("random", "length"))]

# A is the example in Petersen et al.'s slides.
A = {
    "man": "S-S-S",
    "hope": "S----",
    "confidence": "S----",
    "boy": "-S-S-",
    "you": "--S-O",
    "them": "--O--",
    "i": "---S-",
    "these": "---O-",
}
B = {
    "dam": "SSX--",
    "valley": "O---X",
    "crack": "-OO--",
    "engineer": "--SS-",
    "report": "---OO",
    "council": "----S",
}


def approx(value):
    return None if value is None else pytest.approx(value, abs=1e-6)


def scored(model, columns, sequences):
    grid = eg.Grid.from_columns(list(columns), list(columns.values()))
    (prepared,) = model.prepare([Analysis(given_grid=grid)])
    return [None if isinstance(s, eg.Undefined) else s for s in model.score(prepared, sequences)]


@pytest.mark.parametrize(
    ("spec", "a", "b"),
    [
        ("entropy", 0.350215, 0.396502),
        ("entropy(order=1)", 1.628451, 1.256441),
        ("entropy(order=2)", None, 5),
        ("entity-graph(projection=unweighted)", 0.35, 0.95),
        ("entity-graph(projection=weighted)", 0.45, 1.15),
        ("entity-graph", 3.75, 6.2),
        ("entity-graph(projection=unweighted,distance=false)", 0.8, 1.2),
        ("entity-graph(projection=weighted,distance=false)", 1, 1.4),
        ("entity-graph(distance=false)", 8.4, 6.8),
        ("pagerank", 0.180123, 0.206016),
        ("clustering", 0.6, 0.333333),
        ("betweenness", 0, 0.083333),
        ("entity-distance", 0.625, 0.555556),
        ("topic-flow", 0, 0.291667),
        ("topic-flow(weighted=true)", 0, 1.25),
        ("topic-flow(adjacent=false)", 0.279167, 0.277778),
        ("topic-flow(adjacent=false,weighted=true)", 1.25, 1.166667),
        ("length", 5, 5),
    ],
)
def test_reference_grids(spec, a, b):
    assert eg.score([record(A), record(B)], spec) == [approx(a), approx(b)]


@pytest.mark.parametrize("spec", MEASURES)
@given(columns=grids())
@settings(max_examples=60)
def test_equals_plain_version(spec, columns):
    assert eg.score(record(columns), spec) == approx(plain_score(eg.load_model(spec), columns))


@pytest.mark.parametrize("spec", MEASURES)
def test_long_grid_in_blocks_equals_plain_version(spec, monkeypatch):
    monkeypatch.setattr(links, "_PAIRS_PER_BLOCK", 500)
    rng = random.Random(0)
    shares = [0.3, 0.2] + [0.02] * 30  # the first two are summed by Fourier transform
    columns = {
        f"e{number}": "".join(
            rng.choice("SOX") if rng.random() < share else "-" for _ in range(270)
        )
        for number, share in enumerate(shares)
    }
    assert eg.score(record(columns), spec) == approx(plain_score(eg.load_model(spec), columns))


@pytest.mark.parametrize("spec", EVERY_SPEC)
@given(columns=grids(), data=st.data())
@settings(max_examples=25)
def test_a_sequence_scores_as_the_grid_written_that_way(spec, columns, data):
    n = len(next(iter(columns.values())))
    sequence = data.draw(st.lists(st.integers(0, n - 1), max_size=12))
    rewritten = {name: "".join(column[i] for i in sequence) for name, column in columns.items()}
    in_another_column_order = dict(reversed(rewritten.items()))
    expected = eg.score(record(in_another_column_order), spec)
    assert scored(eg.load_model(spec), columns, [sequence]) == [approx(expected)]


@pytest.mark.parametrize("spec", EVERY_SPEC)
def test_order_blind_is_declared_truly(spec):
    model, rng = eg.load_model(spec), random.Random(0)
    scores = scored(model, B, [rng.sample(range(5), 5) for _ in range(30)])
    assert (len({score and round(score, 9) for score in scores}) == 1) == model.order_blind


@pytest.mark.parametrize(
    ("spec", "columns", "note"),
    [
        ("entity-graph", {}, "no sentences"),
        ("length", {"dam": "S"}, "only one sentence"),
        ("pagerank", {"dam": "---"}, "no entities"),
        ("entropy", {"dam": "SS"}, "the entropy is zero"),
        ("entropy(order=2)", {"dam": "SS"}, "fewer than 3 entity mentions"),
        ("entity-distance", {"dam": "S-", "mill": "-S"}, "no entity is in two sentences"),
        ("betweenness", {"dam": "SS"}, "no sentence can lie between two others"),
    ],
)
def test_undefined_is_null_with_a_reason(spec, columns, note):
    (row,) = eg.score_rows(record(columns), spec)
    assert (row[spec], row["note"]) == (None, note)


def test_only_quadratic_measures_have_a_limit():
    n = 200_000
    (row,) = eg.score_rows(record({"dam": "S" * n}), ["entity-graph", "topic-flow", "pagerank"])
    assert row["entity-graph"] == pytest.approx(sum(9 * (n - gap) / gap for gap in range(1, n)) / n)
    assert (row["topic-flow"], row["pagerank"]) == (1, None)
    assert row["note"].startswith("pagerank: over this measure's limit of 5,000 sentences")


def test_a_sequence_outside_the_document_is_refused():
    with pytest.raises(IndexError, match="from 0 to 4"):
        scored(eg.load_model("entity-graph"), B, [[0, -1]])


def test_random_depends_on_its_seed():
    assert eg.score(record(B), "random") == eg.score([record(A), record(B)], "random(seed=0)")[1]
    assert eg.score(record(B), "random") != eg.score(record(B), "random(seed=1)")


@pytest.mark.parametrize(
    ("spec", "wins", "ties"),
    [
        ("entity-graph", 84.9, 0.5),
        ("entropy(order=1)", 25.4, 43.2),
        ("pagerank", 55.4, 0.8),
        ("betweenness", 54.5, 8.2),
        ("entity-distance", 78.5, 2.7),
        ("topic-flow", 87.3, 0.3),
    ],
)
def test_released_accidents_grids_give_the_reference_figures(shared_records, spec, wins, ties):
    outcomes = []
    for document in shared_records("accidents/grids.jsonl.gz"):
        if document["split"] == "test":
            original, *shuffles = eg.score([document, *document["permuted"]], spec)
            for shuffle in shuffles:
                tied = None in (original, shuffle) or original == pytest.approx(shuffle, rel=1e-6)
                outcomes.append("tie" if tied else "win" if original > shuffle else "loss")
    shares = [100 * outcomes.count(outcome) / len(outcomes) for outcome in ("win", "tie")]
    assert shares == pytest.approx([wins, ties], abs=0.051)
