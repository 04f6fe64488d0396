"""Install the base package outside the checkout, from a wheel and from a git URL, and use it.

Then install each extra on its own, and use that.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_MEGABYTES = 300
USE = """
import importlib.util, sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("it used the network"))
import entitygrid as eg
assert "site-packages" in eg.__file__
assert not any(map(importlib.util.find_spec, ("torch", "spacy", "scipy", "pyarrow")))
(text,) = eg.read(sys.argv[1])
for model in ("flow", "flow-grid", "grid-cnn", "entity-grid", "entity-graph"):
    assert eg.score(text, model) is not None
assert eg.explain(text).flagged and "<svg" in eg.explain(text).to_html()
"""
# A use of each extra, run in a folder with the examples.
EXTRAS = {
    "cluster": """python -c "
import subprocess, distributed
quiet = {'dashboard': False, 'dashboard_address': '127.0.0.1:0'}
with distributed.LocalCluster(
    n_workers=1, processes=False, protocol='tcp', host='127.0.0.1', scheduler_kwargs=quiet,
    dashboard_address='127.0.0.1:0',
) as cluster:
    command = 'entitygrid score data/summaries.jsonl -o job/ --scheduler'.split()
    subprocess.run([*command, cluster.scheduler_address], check=True)"
    """,
    "deep": "entitygrid score lighthouse.txt -m flow-deep",
    "formats": """
        entitygrid score data/summaries.jsonl --keep text -o a.parquet
        entitygrid score a.parquet --keep text -o a.xlsx
        entitygrid filter a.xlsx --min-score 0 -o a.jsonl.zst
        entitygrid score a.jsonl.zst -o parts/
        python -c 'from entitygrid.readers import docx, pdf, warc'
    """,
    "ir": """
        entitygrid search --corpus data/summaries.jsonl --queries data/queries.tsv --mu 9 -o a.run
        python -c 'import entitygrid.integrations.pyterrier'
    """,
    "plot": "entitygrid evaluate rating --data data/summaries.jsonl --plot a.png",
    "spacy": """python -c "
import spacy
nlp = spacy.blank('en')
nlp.add_pipe('entitygrid')
assert nlp('Ann opened the hive. It was full of bees.')._.coherence"
    """,
    "train": """
        entitygrid train flow --data data/summaries.jsonl --epochs 1 -o my-flow
        entitygrid train entity-grid --data data/summaries.jsonl -o my-grid
    """,
    "web": """python -c "
import subprocess, urllib.request
with subprocess.Popen('entitygrid serve --port 0'.split(), stderr=subprocess.PIPE) as server:
    try:
        url = server.stderr.readline().split()[3].decode()
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + 'docs')
    finally:
        server.terminate()"
    """,
}


def installed(folder: Path, requirement: str) -> Path:
    """A fresh environment's Python, with one requirement installed."""
    venv.create(folder, with_pip=True, symlinks=True, clear=True)
    python = folder / "bin" / "python"
    pins = ["torch==2.13.0"] * ("[train]" in requirement)
    subprocess.run([python, "-m", "pip", "install", "--quiet", requirement, *pins], check=True)
    return python


def main() -> None:
    """Exit with an error unless every check passes."""
    with tempfile.TemporaryDirectory() as name:
        work, pip = Path(name), [sys.executable, "-m", "pip"]
        subprocess.run([*pip, "wheel", "--quiet", "--no-deps", "-w", work, ROOT], check=True)
        (wheel,) = work.glob("*.whl")
        from_git = [f"git+{ROOT.as_uri()}"] * (ROOT / ".git").exists()
        for requirement in (str(wheel), *from_git):
            python = installed(work / "base", requirement)
            example = ROOT / "examples" / "sourdough.txt"
            subprocess.run([python, "-I", "-c", USE, example], check=True, cwd=work)
            files = (file for file in (work / "base" / "lib").rglob("*") if file.is_file())
            megabytes = sum(file.stat().st_size for file in files) / 1e6
            print(f"{requirement.rpartition('/')[2]}: works, in {megabytes:.0f} MB")
            if megabytes > MOST_MEGABYTES:
                sys.exit(f"the environment is over {MOST_MEGABYTES} MB")
        shutil.copytree(ROOT / "examples", work / "examples")
        for extra, use in EXTRAS.items():
            python = installed(work / "extra", f"{wheel}[{extra}]")
            path = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
            subprocess.run(
                ["bash", "-ec", use],
                check=True,
                cwd=work / "examples",
                env=os.environ | path,
                stdout=subprocess.DEVNULL,
            )
            print(f"{extra}: works")


if __name__ == "__main__":
    main()
