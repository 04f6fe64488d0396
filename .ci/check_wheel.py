"""Install the base package outside the checkout, from a wheel and from a git URL, and use it.

With --extras, also install each extra on its own and import what it serves.
"""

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
EXTRAS = {
    "cluster": "distributed, entitygrid.batch.job",
    "deep": "huggingface_hub, safetensors, tokenizers",
    "formats": ", ".join(
        f"entitygrid.readers.{name}" for name in ("docx", "excel", "parquet", "pdf", "warc")
    ),
    "ir": "entitygrid.retrieval.likelihood, entitygrid.integrations.pyterrier",
    "plot": "matplotlib",
    "spacy": "entitygrid.integrations.spacy",
    "train": "entitygrid.training.flow, entitygrid.training.entity_grid",
    "web": "uvicorn, entitygrid.web.app",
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
        for extra, modules in EXTRAS.items() if "--extras" in sys.argv else ():
            python = installed(work / "extra", f"{wheel}[{extra}]")
            subprocess.run([python, "-I", "-c", f"import {modules}"], check=True, cwd=work)
            print(f"{extra}: works")


if __name__ == "__main__":
    main()
