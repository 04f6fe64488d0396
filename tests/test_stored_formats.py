"""What users stored in format 1 must open in every later release. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest
from samples import FIXTURES, record

import entitygrid as eg
from entitygrid.batch import shards

STORED = FIXTURES / "format-1"
GRID = record({"dam": "SSX--", "crack": "-OO--", "report": "---OO"})


@pytest.mark.parametrize(
    ("name", "score"), json.loads((STORED / "scores.json").read_text()).items()
)
def test_a_saved_model_scores_as_it_did(name, score):
    assert eg.score(GRID, eg.load_model(STORED / name)) == pytest.approx(score, abs=1e-5)


@pytest.mark.extras
def test_a_stopped_job_resumes(cli, monkeypatch):
    import fsspec
    import pyarrow.parquet

    # In memory, the corpus has the same name and stamp on every machine.
    lines = "".join(json.dumps(GRID | {"id": str(number)}) + "\n" for number in range(12))
    fsspec.filesystem("memory").pipe("/corpus.jsonl", lines.encode())
    monkeypatch.setattr(shards, "SHARD_BYTES", 400)
    shutil.copytree(STORED / "job", "job")
    first = Path("job/part-0000000.parquet").stat().st_mtime_ns
    assert (
        cli("score", "memory://corpus.jsonl", "-m", "topic-flow", "-o", "job/", "-j", 1).exit_code
        == 0
    )
    assert pyarrow.parquet.read_table("job")["id"].to_pylist() == list(map(str, range(12)))
    assert Path("job/part-0000000.parquet").stat().st_mtime_ns == first
