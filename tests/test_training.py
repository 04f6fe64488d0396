import json
import subprocess
import sys
from pathlib import Path

import pytest
from samples import chain_stories, record, write_records

import entitygrid as eg
from entitygrid.training import job

pytestmark = pytest.mark.extras

SMALL_CNN = "grid-cnn(filters=16,embedding=8,batch=8,window=3,pool=2)"
SPECS = [
    "entity-grid",
    "generative-grid",
    "generative-grid(extended=true)",
    "content-hmm",
    "sentence-window",
    SMALL_CNN,
    SMALL_CNN.replace(")", ",extended=true)"),
    "flow-grid",
]


@pytest.fixture
def train(cli):
    write_records("train.jsonl", chain_stories(40))

    def run(spec, folder, *arguments, data="train.jsonl", status=0):
        result = cli("train", spec, "--data", data, "-o", folder, "--epochs", 6, *arguments)
        assert result.exit_code == status, result.stderr
        return result

    return run


def accuracy(cli, folder):
    data = write_records("test.jsonl", chain_stories(10, seed=1))
    result = cli("evaluate", "discrimination", "--data", data, "-m", folder, "--format", "json")
    return json.loads(result.stdout)[0]["accuracy"]


@pytest.mark.parametrize("spec", SPECS)
def test_each_model_learns_and_the_same_seed_gives_the_same_one(cli, train, spec):
    train(spec, "one")
    train(spec, "two")
    assert accuracy(cli, "one") > 85
    assert eg.load_model("one") == eg.load_model("two")


def test_a_saved_model_needs_none_of_the_training_libraries(train, story):
    folders = [f"m{number}" for number in range(len(SPECS))]
    for spec, folder in zip(SPECS, folders, strict=True):
        train(spec, folder, "--epochs", 1, "--permutations", 2)
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'scipy', 'sklearn', 'onnx']));"
        "import entitygrid as eg; print([eg.score(sys.argv[1], m) for m in sys.argv[2:]])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, story, *folders])
    assert json.loads(printed) == [eg.score(story, folder) for folder in folders]


def test_a_folder_of_texts_is_a_corpus(cli, train):
    Path("texts").mkdir()
    for story in chain_stories(20):
        Path("texts", story["id"] + ".txt").write_text(" ".join(story["sentences"]))
    train("entity-grid", "model", data="texts")
    assert eg.load_model("model").learnt.card["train_documents"] == 18
    assert accuracy(cli, "model") > 85


@pytest.mark.parametrize("spec", ["entity-grid", SMALL_CNN, "flow-grid"])
def test_judged_pairs_are_what_is_learnt(train, spec):
    # The judges prefer a gap, which no shuffle would teach.
    better, worse = record({"dam": "S-S"}), record({"dam": "SS-"})
    documents = [d | {"id": f"{s}{n}"} for n in range(60) for s, d in (("b", better), ("w", worse))]
    Path("pairs.csv").write_text("Better;Worse\n" + "".join(f"b{n};w{n}\n" for n in range(60)))
    train(spec, "model", "--pairs", "pairs.csv", data=write_records("judged.jsonl", documents))
    assert eg.score(better, "model") > eg.score(worse, "model")


def test_fine_tuning_starts_from_the_given_weights(train):
    train(SMALL_CNN, "first")
    tuned = train(SMALL_CNN, "second", "--init", "first")
    first = eg.load_model("first").learnt
    assert f"epoch 0: dev accuracy {first.card['dev_accuracy']:.2f}" in tuned.stderr
    assert eg.load_model("second").learnt.card["started_from"] == first.digest
    assert "shape" in train("grid-cnn", "third", "--init", "first", status=2).stderr


def test_search_keeps_the_best_of_its_budget(train):
    train(SMALL_CNN, "model", "--search", 3, "--epochs", 1, "--permutations", 3)
    card = eg.load_model("model").learnt.card
    assert (len(card["search"]), card["dev_accuracy"]) == (3, max(card["search"].values()))


def test_an_interrupt_keeps_the_best_so_far(train, monkeypatch):
    train(SMALL_CNN, "whole", "--epochs", 1)
    measure, calls = job.Job.dev_accuracy, []

    def interrupted_in_the_second_epoch(self, scores):
        calls.append(scores)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return measure(self, scores)

    monkeypatch.setattr(job.Job, "dev_accuracy", interrupted_in_the_second_epoch)
    train(SMALL_CNN, "cut", status=130)
    assert eg.load_model("cut") == eg.load_model("whole")


def test_a_folder_is_never_overwritten_unasked(train):
    train("generative-grid", "model")
    assert "--overwrite" in train("entity-grid", "model", status=2).stderr
    train("entity-grid", "model", "--overwrite")
    Path("model/notes.txt").write_text("Mine.")
    assert (
        "more than a saved model"
        in train("generative-grid", "model", "--overwrite", status=2).stderr
    )
    assert eg.load_model("model").name == "entity-grid"


@pytest.mark.parametrize(
    ("spec", "records", "status", "cause"),
    [
        ("entropy", chain_stories(2), 2, "needs no training"),
        ("flow-deep", chain_stories(2), 2, "flow can"),
        ("grid-cnn", chain_stories(1), 1, "at least two documents"),
        ("grid-cnn", [{"id": n, "text": "One dam."} for n in range(4)], 1, "no pairs"),
        ("grid-cnn", [{"id": n, "text": "Go. Run."} for n in range(4)], 1, "no usable pairs"),
        ("grid-cnn", [s | {"split": "test"} for s in chain_stories(3)], 2, "no split 'train'"),
        ("content-hmm", [record({"a": "SO"}) | {"id": n} for n in range(4)], 1, "needs words"),
    ],
)
def test_a_bad_corpus_is_refused_before_training(train, spec, records, status, cause):
    result = train(spec, "model", data=write_records("bad.jsonl", records), status=status)
    assert cause in result.stderr
    assert not Path("model").exists()
