import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from entitygrid.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def story():
    return (ROOT / "examples" / "lighthouse.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def shared():
    """Give the path of a public corpus, or skip the test when it is absent."""

    def find(name):
        path = ROOT.parent / "shared" / "data" / name
        if not path.exists():
            pytest.skip(f"needs the corpus ../shared/data/{name}")
        return path

    return find


@pytest.fixture(scope="session")
def shared_records(shared):
    def read(name):
        with gzip.open(shared(name), "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    return read


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command line in an empty folder; `.rows` has the output of --format jsonl."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        if "jsonl" in arguments and result.stdout.startswith("{"):
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
