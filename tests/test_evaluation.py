import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, chain_stories, write_records
from scipy import stats

import entitygrid as eg
from entitygrid.annotate import annotators
from entitygrid.evaluation import statistics
from entitygrid.evaluation.building import make_pairs
from entitygrid.evaluation.corpus import Corpus
from entitygrid.evaluation.results import score_task
from entitygrid.models.specs import DEFAULT_MODEL
from entitygrid.pipeline import Pipeline

ORDER_BLIND = ["length", "entropy", "clustering", "entity-graph(distance=false)"]
WITH_PRONOUNS = [
    "Maria bought a boat.",
    "She painted it in May.",
    "Tom borrowed the boat and a map.",
    "He lost it near the island.",
    "The island has no harbour.",
]


@pytest.fixture
def evaluate(cli):
    def run(task, records, *arguments):
        data = write_records("data.jsonl", records)
        result = cli("evaluate", task, "--data", data, "--format", "json", *arguments)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=20))
def test_correlations_match_scipy(pairs):
    rows = np.array(pairs, float)
    varied = np.ptp(rows, axis=0).all()
    assert statistics.spearman(rows) == pytest.approx(stats.spearmanr(*rows.T)[0] if varied else 0)
    assert statistics.kendall(rows) == pytest.approx(stats.kendalltau(*rows.T)[0] if varied else 0)


def test_intervals_and_p_values_match_scipy():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0.4, 1, (12, 1)), rng.normal(0, 1, (12, 1))
    exact = stats.permutation_test(
        (first[:, 0] - second[:, 0],), np.mean, permutation_type="samples"
    ).pvalue
    assert statistics.paired_p_value(first, second, statistics.mean, 0) == pytest.approx(
        exact, abs=0.02
    )
    assert statistics.paired_p_value(first, first, statistics.mean, 0) == 1
    theirs = stats.bootstrap((first[:, 0],), np.mean, method="percentile", rng=rng)
    assert statistics.bootstrap_interval(first, statistics.mean, 0) == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.04
    )


@pytest.mark.parametrize("pronouns", ["drop", "keep"])
def test_an_order_blind_model_wins_nothing(evaluate, pronouns):
    models = [part for spec in ORDER_BLIND for part in ("-m", spec)]
    records = [{"id": name, "text": case["text"]} for name, case in CASES.items()]
    rows = evaluate("discrimination", records, *models, "--pronouns", pronouns)
    assert [(row["accuracy"], row["ties"]) for row in rows] == [(0, 100)] * len(ORDER_BLIND)


@pytest.mark.parametrize("pronouns", ["drop", "keep", "resolve"])
@pytest.mark.parametrize(
    "spec", [DEFAULT_MODEL, "entropy(order=1)", "entity-grid", "grid-cnn(extended=true)"]
)
def test_a_sequence_scores_as_if_it_were_given_afresh(spec, pronouns):
    model, sentences = eg.load_model(spec), WITH_PRONOUNS
    (document,) = eg.api.as_documents({"sentences": sentences})
    (prepared,) = model.prepare(Pipeline(pronouns=pronouns).analyse([document], [model.needs]))
    orders = [[4, 3, 2, 1, 0], [1, 3, 0, 4, 2], [0, 2, 3, 4], [0, 0, 1, 2, 2]]
    afresh = [{"sentences": [sentences[n] for n in order]} for order in orders]
    expected = eg.score(afresh, spec, pronouns=pronouns)
    assert model.score(prepared, orders) == pytest.approx(expected, abs=1e-5)


def test_each_document_is_annotated_once(cli, monkeypatch):
    tagger, seen = annotators.load_annotator("builtin"), []
    annotate = tagger.annotate
    monkeypatch.setattr(tagger, "annotate", lambda texts: seen.extend(texts) or annotate(texts))
    corpus = Corpus.read([write_records("data.jsonl", chain_stories(3))])
    pairs = make_pairs(corpus, Pipeline(), needs=["grid"])
    assert len(score_task(pairs, eg.load_model("grid-cnn"))[0]) == 63
    assert len(seen) == 3


def test_discrimination_counts_ties_against_the_model(evaluate):
    record = {"id": "a", "entities": ["dam"], "grid": ["SS-"]}
    orders = [[0, 2, 1], [2, 1, 0], [1, 2, 0], [0, 1, 2]]  # a win, a tie, a win, and no shuffle
    (row,) = evaluate("discrimination", [record | {"permutations": orders}], "-m", "entity-graph")
    assert (row["pairs"], row["p_value"], row["f1"]) == (3, 1, 80)
    assert (row["accuracy"], row["ties"]) == pytest.approx((200 / 3, 100 / 3))
    assert row["signature"].startswith("entity-graph(projection=syntactic,distance=true)|task:")


def test_insertion_shares_credit_among_ties(evaluate):
    record = {"id": "a", "entities": ["dam"], "grid": ["SS-"]}
    graph, length = evaluate("insertion", [record], "-m", "entity-graph", "-m", "length")
    assert (graph["accuracy"], length["accuracy"]) == pytest.approx((50, 100 / 3))


def test_rating_averages_by_group_and_leaves_short_texts_out(evaluate):
    table = [
        ("a", 2, 1),
        ("a", 3, 2),
        ("a", 4, 3),
        ("b", 2, 3),
        ("b", 3, 1),
        ("b", 4, 2),
        ("b", 1, 5),
    ]
    records = [
        {"id": n, "group": group, "sentences": ["A dam."] * length, "rating": rating}
        for n, (group, length, rating) in enumerate(table)
    ]
    (row,) = evaluate("rating", records, "-m", "length")
    assert (row["spearman"], row["left_out"]) == (pytest.approx((1 - 0.5) / 2), 1)


@pytest.mark.parametrize("task", ["discrimination", "insertion"])
def test_exported_documents_scored_elsewhere_give_the_same_figures(cli, evaluate, task):
    cli(
        "evaluate",
        task,
        "--data",
        write_records("a.jsonl", chain_stories(4)),
        "--export",
        "e.jsonl",
    )
    rows = cli("score", "e.jsonl", "-m", "topic-flow", "--format", "jsonl").rows
    write_records("s.jsonl", ({"id": row["id"], "score": row["topic-flow"]} for row in rows))
    ours, theirs = evaluate(task, chain_stories(4), "-m", "topic-flow", "--scores", "s.jsonl")
    assert (theirs["accuracy"], theirs["p_value"]) == (ours["accuracy"], 1)
    assert ours["accuracy"] > 80
    other = cli(
        "evaluate",
        task,
        "--data",
        write_records("b.jsonl", chain_stories(5)),
        "--scores",
        "s.jsonl",
    )
    assert (other.exit_code, "has no score for" in other.stderr) == (1, True)


@pytest.mark.extras
def test_plot(evaluate):
    evaluate("discrimination", chain_stories(3), "-m", "topic-flow", "--plot", "p.png")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("records", "arguments", "status", "cause"),
    [
        ([{"id": "a", "text": "One sentence."}], [], 1, "no pairs to compare"),
        ([chain_stories(1)[0] | {"permutations": [[0, 0]]}], [], 1, "must list 0 to n - 1 once"),
        ([chain_stories(1)[0] | {"permutations": [[1, 0]]}], [], 1, "2 places for 6 sentences"),
        ([chain_stories(1)[0] | {"split": "train"}], [], 2, "no split 'test'; it has train"),
        (chain_stories(1) * 2, [], 1, "more than one document has the id"),
        (chain_stories(1), ["-m", "content-hmm"], 2, "train it with: entitygrid train"),
    ],
)
def test_a_bad_corpus_is_refused(cli, records, arguments, status, cause):
    data = write_records("a.jsonl", records)
    result = cli("evaluate", "discrimination", "--data", data, *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr
