"""Resumable jobs, on real process pools and a real Dask cluster on loopback."""

import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import CASES, warc_record, write_records

from entitygrid.batch import shards

pytestmark = pytest.mark.extras

TEXTS = [case["text"] for case in CASES.values()]
RECORDS = [{"id": f"d{n}", "text": TEXTS[n % len(TEXTS)], "year": n} for n in range(3000)]
SMALL_SHARDS = (
    "from entitygrid.batch import shards; shards.SHARD_BYTES = 30_000; "
    "from entitygrid.cli.main import main; main()"
)


def stored(folder="out"):
    import pyarrow.parquet

    return pyarrow.parquet.read_table(folder).to_pylist()


def assert_same(rows, expected):
    assert [row["id"] for row in rows] == [row["id"] for row in expected]
    assert [row["flow"] for row in rows] == pytest.approx([r["flow"] for r in expected], abs=1e-5)


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 30_000)


@pytest.fixture
def expected(cli):
    return cli("score", write_records("a.jsonl", RECORDS), "-j", 1, "--format", "jsonl").rows


def start(*arguments, **options):
    command = [sys.executable, "-c", SMALL_SHARDS, "score", "a.jsonl", "-o", "out/", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def parts():
    return {part: part.stat().st_mtime_ns for part in Path("out").glob("part-*")}


def wait_for_parts(process):
    while len(parts()) < 3:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def write_corpus(name):
    import pandas as pd

    records = RECORDS[:300]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    trec = "".join(
        f"<DOC>\n<DOCNO>{r['id']}</DOCNO>\n<TEXT>{r['text']}</TEXT>\n</DOC>\n" for r in records
    )
    if name == "a.parquet":
        pd.DataFrame(records).to_parquet(name, row_group_size=50, use_dictionary=False)
    elif name == "texts":
        Path(name).mkdir()
        for record in records:
            Path(name, record["id"] + ".txt").write_text(record["text"])
    else:
        contents = {
            "a.jsonl": lines.encode(),
            "wide.jsonl": lines.encode("utf-16"),
            "a.jsonl.gz": gzip.compress(lines.encode(), 0),
            "a.trec": trec.encode(),
            "a.warc": b"".join(
                warc_record(r["id"], f"<p>{r['text']}<!--{'x' * 3000}-->") for r in records
            ),
        }
        Path(name).write_bytes(contents[name])
    return name


@pytest.mark.parametrize(
    "name", ["a.jsonl", "wide.jsonl", "a.jsonl.gz", "a.trec", "a.warc", "a.parquet", "texts"]
)
def test_parts_hold_what_the_stream_does(cli, name):
    source = write_corpus(name)
    assert cli("score", source, "-o", "out/", "-j", 1).exit_code == 0
    assert len(parts()) > 2
    assert_same(stored(), cli("score", source, "--format", "jsonl").rows)
    assert len(stored()) == 300


def test_inputs_can_be_urls_and_one_file_can_be_parquet(cli):
    url = Path(write_corpus("a.jsonl")).resolve().as_uri()
    assert cli("score", url, "-o", "out/", "--keep", "year", "-j", 1).exit_code == 0
    assert (
        cli(
            "score", url.replace("a.jsonl", "*.jsonl"), "-o", "one.parquet", "--keep", "year"
        ).exit_code
        == 0
    )
    assert_same(stored(), stored("one.parquet"))
    assert stored()[7]["year"] == "7"


def test_a_parquet_file_at_a_url_is_never_read_whole(cli, monkeypatch):
    url = Path(write_corpus("a.parquet")).resolve().as_uri()
    monkeypatch.setattr("entitygrid.readers.encoding.MOST_FILE_BYTES", 1000)
    assert cli("score", url, "-o", "out/", "-j", 1).exit_code == 0
    assert (len(stored()), len(parts()) > 2) == (300, True)


def test_a_corrupt_record_is_reported_by_its_line_on_every_run(cli):
    lines = Path(write_corpus("a.jsonl")).read_text().splitlines()
    Path("a.jsonl").write_text("\n".join([*lines[:250], "{oops", *lines[250:]]))
    for _ in range(2):
        result = cli("score", "a.jsonl", "-o", "out/", "-j", 1)
        assert (result.exit_code, result.stderr.count("a.jsonl:251: broken JSON")) == (1, 1)
        assert len(stored()) == 300


def test_the_mark_of_success_needs_rows_and_every_file(cli):
    def marked(name, *arguments):
        cli("score", name, "-o", folder := f"{name}{len(arguments)}/", "-j", 1, *arguments)
        return Path(folder, "_SUCCESS").exists()

    Path("cut.jsonl.gz").write_bytes(Path(write_corpus("a.jsonl.gz")).read_bytes()[:20_000])
    Path("a.jsonl").write_text(json.dumps(RECORDS[0]) + "\n{oops")
    for _ in range(2):
        assert marked("a.jsonl")
        assert not marked("a.jsonl", "--text-column", "body")
        assert not marked("cut.jsonl.gz")


def test_a_job_keeps_extracted_text_and_names_a_field_that_nothing_has(cli):
    keep = ("--keep", "text", "--keep", "urll")
    result = cli("score", write_corpus("a.warc"), "-o", "out/", "-j", 1, *keep)
    assert stored()[0]["text"].split() == TEXTS[0].split()
    assert (result.stderr.count("to keep"), "'urll' to keep" in result.stderr) == (1, True)


def test_a_job_never_mixes_in_other_results(cli):
    def refusal(*arguments, folder="out/"):
        result = cli("score", "a.jsonl", "-o", folder, *arguments)
        assert result.exit_code == 2
        return result.stderr

    cli("score", write_corpus("a.jsonl"), "-o", "out/", "-j", 1)
    before = parts()
    assert "has other models" in refusal("-m", "entity-graph")
    assert "has other columns" in refusal("--keep", "year")
    assert "has other options" in refusal("--pronouns", "keep")
    Path("a.jsonl").write_text(Path("a.jsonl").read_text().replace("river", "creek"))
    assert "has other inputs" in refusal()
    Path("mine").mkdir()
    Path("mine/notes.txt").touch()
    assert "holds no job to resume" in refusal(folder="mine/")
    Path("out/_job.json").write_text('{"format": 2}')
    assert "newer format" in refusal()
    assert parts() == before


@pytest.mark.parametrize("victim", ["driver", "worker"])
def test_a_killed_job_resumes_where_it_was(cli, expected, victim):
    import psutil

    with start("-j", "2") as process:
        wait_for_parts(process)
        workers = [
            p for p in psutil.Process(process.pid).children() if "spawn_main" in p.cmdline()[-2]
        ]
        (process if victim == "driver" else workers[0]).kill()
        message = process.stderr.read()  # ends only once the workers have gone too
    assert victim == "driver" or ("a worker was killed" in message and process.returncode == 1)
    before = parts()
    assert not Path("out/_SUCCESS").exists()
    with start("-j", "2") as process:
        assert process.wait() == 0
    assert before.items() < parts().items()
    assert_same(stored(), expected)
    assert not list(Path("out").glob(".*"))


def test_a_full_disk_stops_the_job_with_the_cause(expected):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    with start("-j", "1", preexec_fn=little_room) as process:
        message = process.stderr.read()
    assert (process.returncode, "cannot write the results: File too large" in message) == (1, True)
    assert os.listdir("out") == ["_job.json"]
    with start("-j", "1") as process:
        assert process.wait() == 0
    assert_same(stored(), expected)


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(cli, expected):
    from distributed import Client, LocalCluster

    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {
        "host": "127.0.0.1",
        "scheduler_kwargs": loopback,
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        address = cluster.scheduler_address
        assert address.startswith("tcp://127.0.0.1:")
        assert_same(
            cli("score", "a.jsonl", "--scheduler", address, "--format", "jsonl").rows, expected
        )
        victim = next(iter(client.run(os.getpid).values()))
        with start("--scheduler", address) as process:
            wait_for_parts(process)
            os.kill(victim, 9)
            assert not Path("out/_SUCCESS").exists()
            assert process.wait() == 0, process.stderr.read()
    assert_same(stored(), expected)
