import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, write_records

import entitygrid as eg
from entitygrid.retrieval import metrics, reranking
from entitygrid.retrieval.trec_files import Ranking, read_qrels, read_queries, read_run

CORPUS = {
    "007": CASES["repeated-sentence-a"]["text"],
    "1e3": CASES["unrelated-facts-a"]["text"],
    "=a": "One sentence.",
    "good": CASES["clean-a"]["text"],
}
ORDER = ["007", "1e3", "gone", "=a", "good"]
SCORES = st.lists(st.integers(-9, 9), min_size=1, max_size=12).map(lambda s: np.sort(s)[::-1] / 7)


def lines_of(path):
    return [line.split() for line in Path(path).read_text().splitlines()]


@pytest.fixture
def rerank(cli):
    write_records("corpus.jsonl", ({"_id": name, "text": text} for name, text in CORPUS.items()))
    run = [f"q{q} Q0 {name} {n + 1} {-n} x\n" for q in range(10) for n, name in enumerate(ORDER)]
    Path("in.run").write_text("".join(run))
    Path("qrels").write_text("".join(f"q{q} 0 good 2\n" for q in range(9)))
    return lambda *arguments: cli("rerank", "--run", "in.run", "-o", "out.run", *arguments)


def test_alpha_weighs_retrieval_against_coherence(rerank):
    result = rerank("--corpus", "corpus.jsonl", "--alpha", 1)
    assert [line[2] for line in lines_of("out.run")] == ORDER * 10
    assert "1 of the run's 5 documents were not found, such as 'gone'" in result.stderr
    rerank("--corpus", "corpus.jsonl", "--alpha", 0)
    # The two without a score take the median, which is that of 1e3, and keep their order.
    assert [line[2] for line in lines_of("out.run")[:5]] == ["good", "1e3", "gone", "=a", "007"]


def test_only_the_runs_documents_are_scored_once_each(rerank, monkeypatch):
    extra = [{"id": "other", "text": "Not in the run."}, {"id": "007", "text": "Again."}]
    seen, analyse = [], eg.pipeline.Pipeline.analyse

    def watched(self, documents, needs):
        seen.extend(document.id for document in documents)
        return analyse(self, documents, needs)

    monkeypatch.setattr(eg.pipeline.Pipeline, "analyse", watched)
    rerank("--corpus", "corpus.jsonl", "--corpus", write_records("b.jsonl", extra), "--alpha", 0.5)
    assert seen == list(CORPUS)


@pytest.mark.parametrize("name", ["s.jsonl", "s.csv", pytest.param("s/", marks=pytest.mark.extras)])
def test_stored_scores_give_the_same_run(cli, rerank, name):
    rerank("--corpus", "corpus.jsonl", "--alpha", 0.3)
    expected = lines_of("out.run")
    cli("score", "corpus.jsonl", "-m", "length", "-m", "flow", "-o", name)
    assert rerank("--scores", name, "-m", "flow", "--alpha", 0.3).exit_code == 0
    assert lines_of("out.run") == expected


def test_tuning_reports_the_baseline_the_model_and_the_prior(rerank):
    result = rerank("--corpus", "corpus.jsonl", "--qrels", "qrels", "--format", "json")
    baseline, flow, prior = json.loads(result.stdout)
    assert (baseline["MRR"], flow["MRR"], prior["model"]) == (pytest.approx(0.2), 1, "length prior")
    assert flow["p MRR"] == pytest.approx(2 / 2**9, abs=0.003)
    assert [line[2] for line in lines_of("out.run")[::5]] == ["good"] * 10


def test_a_setting_is_chosen_without_the_query_that_it_is_used_on():
    by_fold, overall = metrics.cross_validate(np.array([[0.0, 9.0], *[[1.0, 0.0]] * 4]))
    assert (by_fold.tolist(), overall) == ([0, 1, 1, 1, 1], 1)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("corpus.jsonl", '{"id": "x", "text": "A."}', "none of the run's documents was found"),
        ("in.run", "q Q0 a 1 1 x\nq Q0 a 2 0 x", "in.run:2: query q lists a twice"),
        ("in.run", "q Q0 a 1 nan x", "in.run:1: expected a number"),
        ("in.run", "q Q0 a 1 1 x\nq a", "in.run:2: expected query, Q0"),
        ("in.run", "q Q0 a 1 9 my run\nq Q0 b 2 8 x", "in.run:1: expected query, Q0"),
        ("qrels", "other 0 good 1", "tuning needs two queries"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(rerank, file, text, cause):
    Path(file).write_text(text)
    result = rerank("--corpus", "corpus.jsonl", "--qrels", "qrels")
    assert (result.exit_code, cause in result.stderr, Path("out.run").exists()) == (1, True, False)


@given(SCORES, st.data(), st.floats(1e-6, 1e6), st.integers(1, 12))
def test_scale_changes_nothing_and_no_document_is_lost(scores, data, factor, depth):
    values = st.lists(
        st.sampled_from([0, 0.25, 0.5, 1, math.nan]), min_size=len(scores), max_size=len(scores)
    )
    coherence = np.array(data.draw(values), float)
    orders, scaled = (
        reranking.mixed_orders(s, coherence, reranking.ALPHAS, depth)
        for s in (scores, factor * scores)
    )
    assert orders.tolist() == scaled.tolist()
    assert (np.sort(orders) == orders[0]).all()


@pytest.mark.extras
@given(SCORES, st.lists(st.integers(-2, 4), min_size=14, max_size=14).filter(lambda g: max(g) > 0))
def test_metrics_match_ir_measures(scores, grades):
    import ir_measures
    from ir_measures import AP, RR, P

    ids, qrels = (
        [f"d{n}" for n in range(len(scores))],
        {"1": {f"d{n}": g for n, g in enumerate(grades)}},
    )
    theirs = ir_measures.pytrec_eval.calc_aggregate(
        [RR, P @ 10, AP], qrels, {"1": dict(zip(ids, scores.tolist(), strict=True))}
    )
    (ours,) = metrics.measure_run({"1": Ranking(ids, scores)}, qrels, ["1"])
    assert ours[:3] == pytest.approx([theirs[RR], theirs[P @ 10], theirs[AP]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("catb", [0.4000, 0.2060, 0.0912, 0.1797]),
        ("catb-filtered", [0.4307, 0.2580, 0.0994, 0.1781]),
    ],
)
def test_metrics_match_the_trec_web_2012_figures(shared, name, expected):
    folder = shared("retrieval/trec-web-2012")
    run, qrels = (
        read_run(str(folder / f"run.ql-{name}.txt.gz")),
        read_qrels(str(folder / "qrels.txt")),
    )
    figures = metrics.measure_run(run, qrels, metrics.judged_queries(list(run), qrels))
    assert figures.mean(axis=0) == pytest.approx(expected, abs=6e-5)
    assert read_queries(str(folder / "topics.xml")) == read_queries(str(folder / "queries.jsonl"))


@pytest.mark.parametrize(
    "topics",
    [
        "<top>\n<num> Number: 051\n<title> Topic: dams &amp;\nmills\n<desc> Description:\nNo.\n</top>",
        '<topic number="51" type="x">\n<query>dams &amp; mills</query></topic>',
        '<topic number="51"><description>No.</description><query>dams &amp; mills</query></topic>',
        "query_id\tquery\r\n\r\n51\tdams & mills\r\n",
    ],
)
def test_topics(tmp_path, topics):
    (tmp_path / "topics").write_text(topics)
    assert read_queries(str(tmp_path / "topics")) == {"51": "dams & mills"}


@pytest.mark.extras
def test_search_is_dirichlet_query_likelihood(cli):
    texts = {"a": "The dams held dams", "b": "Mill dam", "c": "Mill dam", "d": "Nothing"}
    corpus = write_records("c.jsonl", ({"id": name, "text": text} for name, text in texts.items()))
    Path("q.tsv").write_text("1\tdam dam mills unseen\n2\tunseen\n")
    result = cli("search", "--corpus", corpus, "--queries", "q.tsv", "--mu", 4, "-o", "out.run")
    b, c, a = lines_of("out.run")
    assert ([b[2], c[2], a[2]], "no document matches 1" in result.stderr) == (["b", "c", "a"], True)
    assert float(a[4]) == pytest.approx(2 * math.log((2 + 2) / 7) + math.log(1 / 7))
    assert (
        np.float32(b[4]) > np.float32(c[4]) == pytest.approx(2 * math.log(3 / 6) + math.log(2 / 6))
    )


@pytest.mark.extras
@pytest.mark.parametrize(
    ("name", "mu", "expected"),
    [("cisi", 2000, 0.2051), ("scifact", 500, 0.6361), ("argquality20", 1000, 0.8385)],
)
def test_search_matches_the_reference_map(cli, shared, name, mu, expected):
    folder = shared(f"retrieval/{name}")
    files = ("--corpus", folder / "corpus.jsonl.gz", "--queries", folder / "queries.jsonl")
    cli("search", *files, "--mu", mu, "-o", "out.run")
    run, qrels = read_run("out.run"), read_qrels(str(folder / "qrels.txt"))
    assert metrics.measure_run(run, qrels, list(run))[:, 2].mean() == pytest.approx(
        expected, abs=0.002
    )


@pytest.mark.extras
def test_pyterrier_reranks_as_the_command_does(rerank):
    import pandas as pd
    import pyterrier

    from entitygrid.integrations.pyterrier import CoherenceReranker

    found = [
        {"qid": q, "query": "x", "docno": name, "score": -n, "text": CORPUS.get(name)}
        for n, name in enumerate(ORDER)
        for q in ("q0", "q1")
    ]
    retriever = pyterrier.Transformer.from_df(pd.DataFrame(found))
    topics = pd.DataFrame({"qid": ["q0", "q1"], "query": "x"})
    results = (retriever >> CoherenceReranker(alpha=0.3))(topics)
    rerank("--corpus", "corpus.jsonl", "--alpha", 0.3)
    assert results[["qid", "docno", "rank"]].values.tolist() == [
        [line[0], line[2], int(line[3]) - 1] for line in lines_of("out.run")[:10]
    ]
    assert CoherenceReranker()(pd.DataFrame(found)[:0]).empty


@pytest.mark.parametrize(
    ("name", "text"),
    [("q.jsonl", '{"query_id": 7, "text": "dams"}'), ("q.csv", "QID;Query\n7;dams")],
)
def test_queries_in_records(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_queries(str(tmp_path / name)) == {"7": "dams"}


def test_ties_in_a_run_are_no_gain(rerank):
    Path("in.run").write_text("".join(f"q{q} Q0 007 1 0 x\nq{q} Q0 good 2 0 x\n" for q in range(9)))
    Path("qrels").write_text("".join(f"q{q} 0 007 1\n" for q in range(9)))
    rows = json.loads(
        rerank("--corpus", "corpus.jsonl", "--qrels", "qrels", "--format", "json").stdout
    )
    assert [(row["alpha"], row["MAP"]) for row in rows] == [(1, 1)] * 3


def test_a_kept_score_is_not_taken_for_coherence(rerank):
    rows = ({"id": name, "flow": n, "note": None, "score": -n} for n, name in enumerate(ORDER))
    rerank("--scores", write_records("s.jsonl", rows), "--alpha", 0)
    assert [line[2] for line in lines_of("out.run")[:5]] == ORDER[::-1]
