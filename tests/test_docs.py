"""Every `bash` and `python` block in the docs runs, page by page, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.extras
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_run_and_print_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "COLUMNS": "90"}, "text": True}
    runners, printed = {"bash": ["bash", "-ec"], "python": [sys.executable, "-c"]}, ""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in runners:
            result = subprocess.run([*runners[language], code], capture_output=True, **options)
            assert result.returncode == 0, code + result.stderr
            printed = result.stdout
        elif language == "output":
            assert code in printed
        else:  # set-up, which CI runs, and the layout of files
            assert language in ("sh", "text")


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
