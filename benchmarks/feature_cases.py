"""Each feature through each interface, as a function that sets it up on some texts."""

import csv
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

import entitygrid as eg
from entitygrid.models.base import GridMeasure
from entitygrid.models.specs import MODELS

Call = Callable[[], object]
Case = Callable[[list[str], Path], Call]

MEASURES = [name for name, model in MODELS.items() if issubclass(model, GridMeasure)]


def save(texts: list[str], folder: Path, suffix: str) -> Path:
    """The texts as one file, or as a folder of files where a format holds only one."""
    import docx
    import pandas as pd
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    path, table = folder / f"texts.{suffix}", pd.DataFrame({"id": range(len(texts)), "text": texts})
    writers: dict[str, Callable[[], object]] = {
        "jsonl": lambda: table.to_json(path, orient="records", lines=True),
        "csv": lambda: table.to_csv(path, index=False, quoting=csv.QUOTE_ALL),
        "parquet": lambda: table.to_parquet(path),
        "xlsx": lambda: table.assign(text=table["text"].str[:32_000]).to_excel(path, index=False),
    }
    if suffix in writers:
        writers[suffix]()
        return path
    path.mkdir()
    for number, text in enumerate(texts):
        file, lines = path / f"{number}.{suffix}", [line for line in text.splitlines() if line]
        if suffix == "docx":
            document = docx.Document()
            last = document.add_paragraph()
            for line in lines:
                last.insert_paragraph_before(line)
            document.save(file)
        elif suffix == "pdf":
            style = getSampleStyleSheet()["BodyText"]
            SimpleDocTemplate(str(file)).build([Paragraph(escape(line), style) for line in lines])
        else:
            blocks = [f"<p>{escape(line)}</p>" for line in lines] if suffix == "html" else lines
            file.write_text("\n\n".join(blocks), encoding="utf-8")
    return path


def reader(suffix: str) -> Case:
    """Read files, without scoring them."""
    return lambda texts, folder: partial(
        lambda path: list(eg.read(path)), save(texts, folder, suffix)
    )


def python(call: Callable[..., object], *arguments: object, **options: object) -> Case:
    """One call on all the texts."""
    return lambda texts, _folder: partial(call, texts, *arguments, **options)


def each(call: Callable[[str], object]) -> Case:
    """A call for each text."""
    return lambda texts, _folder: lambda: list(map(call, texts))


def command(*arguments: str) -> Case:
    """A whole process. {texts}, {run} and {out} stand for files."""

    def prepare(texts: list[str], folder: Path) -> Call:
        files = {
            "texts": save(texts, folder, "jsonl"),
            "run": folder / "run",
            "out": folder / "out",
        }
        files["run"].write_text("".join(f"{n % 7} Q0 {n} {n} {-n} x\n" for n in range(len(texts))))
        line = [sys.executable, "-m", "entitygrid", *(part.format(**files) for part in arguments)]
        return partial(subprocess.run, line, check=True, capture_output=True)

    return prepare


@cache
def spacy_with(pipeline: str, component: str | None = None) -> Any:
    """A spaCy pipeline, or a blank one, with one more component."""
    import spacy

    nlp = spacy.blank("en") if pipeline == "en" else spacy.load(pipeline)
    if component:
        import_module(component.partition("/")[0])  # which registers it
        nlp.add_pipe(component)
    return nlp


def networkx_measures(texts: list[str]) -> object:
    """The three topological measures in networkx, on our grids."""
    import networkx as nx

    found = []
    for grid in eg.grid(texts):
        graph = nx.DiGraph()
        graph.add_nodes_from(range(grid.n_sentences))
        for entity in range(len(grid.entities)):
            held = grid.sentence[grid.entity == entity].tolist()
            graph.add_edges_from((i, j) for n, i in enumerate(held) for j in held[n + 1 :])
        found.append(
            (
                nx.pagerank(graph),
                nx.betweenness_centrality(graph),
                nx.clustering(graph.to_undirected()),
            )
        )
    return found


@contextmanager
def all_cases() -> Iterator[dict[str, Case]]:
    """Every case by name, while a server is running for those that need one."""
    import httpx
    import pandas as pd

    from entitygrid.integrations.sklearn import CoherenceFeatures

    def rows(texts: list[str], models: list[str]) -> object:
        return list(eg.score_rows(texts, models))

    def piped(texts: list[str], *pipeline: str) -> object:
        return list(spacy_with(*pipeline).pipe(texts, batch_size=16))

    def post(name: str, text: str) -> object:
        return json.loads(
            client.post(f"api/{name}", json={"text": text}).raise_for_status().content
        )

    serve = [sys.executable, "-m", "entitygrid", "serve", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        client = httpx.Client(
            base_url=server.stderr.readline().split()[3], trust_env=False, timeout=600
        )
        models = ("flow", "flow-grid", "flow-deep", "entity-graph", "entity-grid", "grid-cnn")
        suffixes = ("txt", "md", "html", "docx", "pdf", "csv", "xlsx", "jsonl", "parquet")
        try:
            yield {
                **{f"score {model}": python(eg.score, model) for model in models},
                "score flow, a call each": each(eg.score),
                "all training-free measures": python(rows, MEASURES),
                "three graph measures": python(rows, ["pagerank", "betweenness", "clustering"]),
                "grid": python(eg.grid),
                "grid, pronouns resolved": python(eg.grid, pronouns="resolve"),
                "grid, spaCy annotator": python(eg.grid, annotator="spacy:en_core_web_sm"),
                "explain": python(eg.explain),
                "reorder": each(eg.reorder),
                **{f"read {suffix}": reader(suffix) for suffix in suffixes},
                "pandas": python(lambda texts: eg.score(pd.Series(texts))),
                "scikit-learn": python(CoherenceFeatures().transform),
                "spaCy component": python(piped, "en", "entitygrid"),
                **{f"HTTP {name}": each(partial(post, name)) for name in ("score", "explain")},
                "command score": command("score", "{texts}", "-j", "1"),
                "command explain": command("explain", "{texts}", "-j", "1", "--format", "html"),
                "command evaluate": command("evaluate", "discrimination", "--data", "{texts}"),
                "command rerank": command(
                    *(
                        "rerank",
                        "--run",
                        "{run}",
                        "--corpus",
                        "{texts}",
                        "--alpha",
                        "0.5",
                        "-j",
                        "1",
                    ),
                    *("-o", "{out}"),
                ),
                "command train": command(
                    "train", "entity-grid", "--data", "{texts}", "-o", "{out}", "--overwrite"
                ),
                "peer: spaCy": python(piped, "en_core_web_sm"),
                "peer: textdescriptives": python(
                    piped, "en_core_web_md", "textdescriptives/coherence"
                ),
                "peer: networkx": python(networkx_measures),
            }
        finally:
            server.terminate()
