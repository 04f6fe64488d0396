"""Every command and snippet in the docs runs, page by page, and every link leads somewhere."""

import gzip
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from samples import CASES, warc_record, write_training_data

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Rebuilding the weights takes hours, so those commands run in miniature.
SMALLER = {
    "-o tagger": "--teacher en_core_web_sm --vectors ./vectors --shards 1 --steps 9 --gold-steps 2",
    "-o flow --half": "--vectors ./vectors --steps 3",
    "-o flow-deep": "--documents 4",
}
# CI's own steps. `make wheel` runs pip install on the package and on each extra.
SET_UP = {"make demo": "make demo", "make test": "make test", "pip install .": "make wheel"}


def write_what_readers_bring(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    pages = b"".join(warc_record(name, f"<p>{case['text']}") for name, case in CASES.items())
    for place in ("crawl", "ClueWeb09_English_1/en0000"):
        (folder / place).mkdir(parents=True)
        (folder / place / "00.warc.gz").write_bytes(gzip.compress(pages))
    ranked = [(query, rank, name) for query in range(151, 157) for rank, name in enumerate(CASES)]
    (folder / "ql.run").write_text("".join(f"{q} Q0 {d} {r} {-r} ql\n" for q, r, d in ranked))
    judged = "".join(f"{q} 0 {d} {r % 2}\n" for q, r, d in ranked)
    (folder / "qrels.web.151-200.txt").write_text(judged)
    if page.name == "weights.md":
        pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
        write_training_data(folder)


def fit_for_a_test(code):
    for options, smaller in SMALLER.items():
        code = code.replace(f"{options}\n", f"{options} {smaller}\n")
    for port in ("8000", "8786"):  # which something else on this machine may hold
        with socket.create_server(("127.0.0.1", 0)) as free:
            code = re.sub(rf"(?<=[: ]){port}\b", str(free.getsockname()[1]), code)
    return code


def output_of(command, folder):
    """Run a block, then stop whatever it left in the background."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "90", "no_proxy": "127.0.0.1"}
    out, errors = folder / "stdout", folder / "stderr"
    with out.open("w") as stdout, errors.open("w") as stderr:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=stdout, stderr=stderr, process_group=0
        )
    try:
        assert process.wait(600) == 0, command[-1] + errors.read_text(encoding="utf-8")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return out.read_text(encoding="utf-8")


@pytest.mark.extras
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_run_and_print_what_is_shown(page, tmp_path):
    write_what_readers_bring(page, tmp_path)
    runners, printed = {"bash": ["bash", "-ec"], "python": [sys.executable, "-c"]}, ""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in runners:
            printed = output_of([*runners[language], fit_for_a_test(code)], tmp_path)
        elif language == "output":
            assert code in printed
        elif language == "sh":
            steps = {SET_UP[line.partition("#")[0].strip()] for line in code.splitlines()}
            assert steps <= set((ROOT / ".ci" / "run").read_text().splitlines())
        else:
            assert language == "text"  # the layout of files


@pytest.mark.extras
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_benchmarks_take_the_options_that_are_quoted(page):
    text = " ".join(page.read_text(encoding="utf-8").split())
    for script, arguments in set(re.findall(r"`python (benchmarks/\w+\.py)([^`]*)`", text)):
        usage = subprocess.check_output([sys.executable, ROOT / script, "--help"], text=True)
        assert [name for name in re.findall(r"--[\w-]+", arguments) if name not in usage] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_scripts_exist(page):
    text = page.read_text(encoding="utf-8")
    targets = [page.parent / name for name in re.findall(r"\]\(([^:)#]+)[)#]", text)]
    targets += [ROOT / name for name in re.findall(r"benchmarks/\w+\.py", text)]
    assert [target for target in targets if not target.exists()] == []


def test_scoring_opens_no_connection():
    program = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
from entitygrid.cli.main import main
for command in ("score", "explain", "reorder", "grid"):
    main([command, sys.argv[1]], standalone_mode=False)
"""
    example = ROOT / "examples" / "sourdough.txt"
    result = subprocess.run(
        [sys.executable, "-c", program, example], capture_output=True, text=True
    )
    assert (result.returncode, "bus station" in result.stdout) == (0, True), result.stderr
