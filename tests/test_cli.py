import contextlib
import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from samples import CASES, EVERY_SPEC, FIXTURES, write_records

import entitygrid as eg
from entitygrid.batch.workers import Workers
from entitygrid.models.specs import DEFAULT_MODEL

COMMAND = [sys.executable, "-m", "entitygrid"]
EVERY_MODEL = [argument for spec in EVERY_SPEC for argument in ("-m", spec)]


def test_the_default_format_is_a_table(cli):
    result = cli("score", "-", "-m", "entity-graph", stdin="The dam held. The dam fell.")
    assert result.stdout == "id  n_sentences  entity-graph  note\n-             2        4.5000\n"
    assert (result.exit_code, result.stderr) == (0, "")


def test_columns_are_named_as_typed_at_full_precision(cli, story):
    write_records("a.jsonl", [{"id": "a", "text": story, "system": "x"}, {"id": "b", "text": ""}])
    spec = "entropy( order=1 )"
    arguments = ("score", "a.jsonl", "-m", spec, "--keep", "system", "--format")
    header = ["id", "n_sentences", spec, "note", "system"]
    rows = [["a", 7, eg.score(story, spec), None, "x"], ["b", 0, None, "no sentences", None]]
    assert [list(row.items()) for row in cli(*arguments, "jsonl").rows] == [
        list(zip(header, row, strict=True)) for row in rows
    ]
    assert list(csv.reader(io.StringIO(cli(*arguments, "csv").stdout))) == [
        header,
        *(["" if value is None else str(value) for value in row] for row in rows),
    ]


def test_standard_input_takes_a_format_and_gzip(cli):
    data = gzip.compress(b"DAM S O\n")
    result = cli("score", "-", "--input-format", "brown", "--format", "jsonl", stdin=data)
    assert result.rows[0]["n_sentences"] == 2


def test_bad_inputs_get_a_line_each_and_the_rest_are_scored(cli, story):
    Path("a.jsonl").write_text('{"id": "a", "text": "x"}\n{oops\n{"id": "b", "text": "y"}\n')
    Path("ragged.grid").write_text("DAM S O\nMILL S\n")
    Path("good.txt").write_text(story)
    result = cli("score", "missing.txt", "a.jsonl", "ragged.grid", "good.txt", "--format", "jsonl")
    assert [row["id"] for row in result.rows] == ["a", "b", "good.txt"]
    places = [line.split(": ")[1] for line in result.stderr.splitlines()]
    assert (places, result.exit_code) == (["missing.txt", "a.jsonl:2", "ragged.grid:2"], 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-m", "nonsense"], "unknown model 'nonsense'"),
        (["--annotator", "nonsense"], "unknown annotator"),
        (["--keep", "note"], "cannot keep 'note'"),
        (["-o", "a.txt"], "is an input too"),
        (["-o", "nowhere/out.csv"], "there is no folder"),
        (["-o", "out/", "--format", "csv"], "holds Parquet parts"),
        (["-o", "out.xyz"], "add --format"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(cli, arguments, cause):
    Path("a.txt").write_text("Keep me.")
    result = cli("score", "a.txt", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert Path("a.txt").read_text() == "Keep me."


def test_a_mistyped_field_to_keep_is_pointed_out(cli):
    assert (
        "no document has a field 'sytem'" in cli("score", "-", "--keep", "sytem", stdin="").stderr
    )


def test_an_output_file_takes_its_format_from_its_name_and_survives_a_failed_run(cli, story):
    assert cli("score", "-", "-o", "out.jsonl", stdin=story).stdout == ""
    assert cli("score", "typo.txt", "-o", "out.jsonl").exit_code == 1
    assert json.loads(Path("out.jsonl").read_text())["n_sentences"] == 7
    assert os.listdir() == ["out.jsonl"]


def test_users_text_stays_text(cli):
    ids = ["=1+1", "\x1b[2Jtwo\nlines\u2028\x9b", "\ud83d"]
    write_records("a.jsonl", [{"id": name, "text": "", "rating": float("nan")} for name in ids])
    rows = cli("score", "a.jsonl", "--keep", "rating", "--format", "jsonl").rows
    assert [(row["id"], row["rating"]) for row in rows] == [(name, None) for name in ids]
    assert cli("score", "a.jsonl", "--format", "csv").stdout.splitlines()[1].startswith("'=1+1,")
    for command in ("score", "grid"):
        assert cli(command, "a.jsonl").stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("pronouns", ["drop", "keep", "resolve"])
def test_written_grids_score_as_their_texts_did(cli, pronouns):
    source = (FIXTURES / "cases.jsonl", "--pronouns", pronouns)
    expected = cli("score", *source, *EVERY_MODEL, "--format", "jsonl").rows
    assert len(expected) == len(CASES)
    for name in ("out.jsonl", "out.grid", "out.jsonl.gz"):
        assert cli("grid", *source, "-o", name).exit_code == 0
        assert cli("score", name, *EVERY_MODEL, "--format", "jsonl").rows == expected


def test_grid_formats(cli):
    def output(name):
        return cli("grid", "-", "--format", name, stdin="Dogs chase cats. Cats run.").stdout

    assert output("table") == "-\nentity  1 2\ncat     O S\ndog     S -\n"
    assert output("brown").split() == ["CAT", "O", "S", "DOG", "S", "-"]
    assert output("csv").split() == [
        "id,sentence,entity,role",
        "-,1,cat,O",
        "-,1,dog,S",
        "-,2,cat,S",
    ]
    assert json.loads(output("jsonl")) == {
        "id": "-",
        "n_sentences": 2,
        "sentences": ["Dogs chase cats.", "Cats run."],
        "entities": ["cat", "dog"],
        "grid": ["OS", "S-"],
        "entity_features": {
            "entity_type": [0, 0],
            "proper": [0, 0],
            "plural": [1, 1],
            "modifiers": [0, 0],
            "heads_phrase": [1, 1],
            "salience": [2, 1],
        },
    }


def test_a_grid_too_large_to_write_out_is_named(cli, monkeypatch, story):
    monkeypatch.setattr(sys.modules["entitygrid.grid"], "MOST_DENSE_CELLS", 10)
    write_records("a.jsonl", [{"id": "big", "text": story}, {"id": "small", "text": "A dam."}])
    result = cli("grid", "a.jsonl", "--format", "jsonl")
    assert ([row["id"] for row in result.rows], result.exit_code) == (["small"], 1)
    assert "big: the full grid is over the limit" in result.stderr


def test_models_says_which_are_order_blind(cli):
    listing = cli("models").stdout
    assert f"{DEFAULT_MODEL} (default)\n" in listing
    assert "order=0|1|2 (default 0)\n    order-blind with order=0\n" in listing


@pytest.fixture
def many(cli):
    texts = [case["text"][:200] for case in CASES.values()]
    write_records("many.jsonl", ({"id": n, "text": texts[n % len(texts)]} for n in range(4000)))
    return "many.jsonl"


def test_jobs_change_nothing(cli, many):
    one, two = (cli("score", many, "--jobs", jobs, "--format", "jsonl").rows for jobs in (1, 2))
    assert [row["id"] for row in two] == list(map(str, range(4000)))
    assert one == two


@pytest.mark.parametrize("jobs", [1, 2])
def test_batches_are_read_only_as_they_are_needed(jobs):
    batches = iter(range(1000))
    results = Workers(jobs).map(abs, batches)
    assert [next(results), next(results)] == [0, 1]
    assert next(batches) < 10


def test_a_killed_worker_is_an_error():
    with pytest.raises(eg.EntitygridError, match="a worker was killed"):
        list(Workers(2).map(os._exit, [1] * 10))


def test_a_closed_pipe_ends_quietly(many):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "score", many, "--format", "jsonl"], **pipes) as process:
        assert process.stdout.readline().startswith(b'{"id": "0"')
        process.stdout.close()
        assert process.stderr.read() == b""


def test_progress_shows_on_a_terminal(many):
    pty = pytest.importorskip("pty")
    program = (
        "from entitygrid.cli import main, run; run._SECONDS_BEFORE_PROGRESS = 0; "
        f"main.main(['score', '{many}', '--format', 'csv', '-j', '1'])"
    )
    ours, theirs = pty.openpty()
    with open("out.csv", "wb") as out:
        environment = os.environ | {"TERM": "xterm"}
        process = subprocess.Popen(
            [sys.executable, "-c", program], stdout=out, stderr=theirs, env=environment
        )
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux reports the end of a terminal
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    assert b" documents in " in shown
    assert len(Path("out.csv").read_text().splitlines()) == 4001


@pytest.mark.extras
def test_a_workbook_holds_scores_as_numbers_and_text_as_text(cli, story):
    import openpyxl

    names = ["Zoë", "=1+1", "{=1+1}", "<r><t>x</t></r>", "https://example.org", "007"]
    data = write_records("a.jsonl", [{"id": name, "text": story} for name in names])
    assert cli("score", data, "-o", "a.xlsx").exit_code == 0
    header, *rows = openpyxl.load_workbook("a.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == ["id", "n_sentences", "flow", "note"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in names]
    assert rows[0][2].value == pytest.approx(eg.score(story))
    assert cli("score", data, "-o", "b.xlsx", "--format", "csv").exit_code == 2
    assert cli("score", data, "-o", "b.xlsx.gz").exit_code == 2

    data = write_records("b.jsonl", [{"text": "x" * 40_000}])
    result = cli("score", data, "-o", "c.xlsx", "--keep", "text")
    assert ("past Excel's limits" in result.stderr, Path("c.xlsx").exists()) == (True, False)
