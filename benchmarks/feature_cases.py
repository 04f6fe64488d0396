"""Each feature through each interface, as a function that sets it up on some texts."""

import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from feature_files import SUFFIXES, save

import entitygrid as eg
from entitygrid.models.base import GridMeasure
from entitygrid.models.specs import MODELS

Call = Callable[[], object]
Case = Callable[[list[str], Path], Call]

MEASURES = [name for name, model in MODELS.items() if issubclass(model, GridMeasure)]
_ENTITYGRID = [sys.executable, "-m", "entitygrid"]
_EXAMPLES = Path(__file__).parent.parent / "examples" / "data"
_RESULTS_PER_QUERY = 1000


def reader(suffix: str) -> Case:
    """Read files, without scoring them."""
    return lambda texts, folder: partial(
        lambda path: deque(eg.read(path), 0), save(texts, folder, suffix)
    )


def python(call: Callable[..., object], *arguments: object, **options: object) -> Case:
    """One call on all the texts."""
    return lambda texts, _folder: partial(call, texts, *arguments, **options)


def each(call: Callable[[str], object]) -> Case:
    """A call for each text."""
    return lambda texts, _folder: lambda: deque(map(call, texts), 0)


def command(line: str) -> Case:
    """A whole process. {texts}, {run}, {queries} and {out} stand for files."""

    def prepare(texts: list[str], folder: Path) -> Call:
        run = folder / "run"
        run.write_text(
            "".join(f"{n // _RESULTS_PER_QUERY} Q0 {n} {n} {-n} x\n" for n in range(len(texts)))
        )
        files = {"texts": save(texts, folder, "jsonl"), "run": run, "out": folder / "out"}
        arguments = [p.format(**files, queries=_EXAMPLES / "queries.tsv") for p in line.split()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return partial(subprocess.run, [*_ENTITYGRID, *arguments], check=True, **quiet)

    return prepare


def _rows(texts: list[str], models: list[str]) -> object:
    return list(eg.score_rows(texts, models))


@cache
def _trained(spec: str) -> eg.Model[Any]:
    """A model that ships no weights, trained on the examples."""
    with tempfile.TemporaryDirectory() as folder:
        data = ("--data", _EXAMPLES / "summaries.jsonl", "--permutations", "5")
        line = [*_ENTITYGRID, "train", spec, *data, "-o", f"{folder}/model"]
        subprocess.run(line, check=True, capture_output=True)
        return eg.load_model(f"{folder}/model")


def _score_trained(texts: list[str], spec: str) -> object:
    return eg.score(texts, _trained(spec))


@cache
def _spacy(pipeline: str, component: str | None = None) -> Any:
    """A spaCy pipeline, or a blank one, with one more component."""
    import spacy

    nlp = spacy.blank("en") if pipeline == "en" else spacy.load(pipeline)
    nlp.max_length = 10_000_000
    if component:
        import_module(component.partition("/")[0])  # which registers it
        nlp.add_pipe(component)
    return nlp


def _piped(texts: list[str], *pipeline: str) -> object:
    return deque(_spacy(*pipeline).pipe(texts, batch_size=16), 0)


def _series(texts: list[str], library: str) -> object:
    return eg.score(import_module(library).Series(texts))


def _dataset(texts: list[str]) -> object:
    import datasets

    datasets.disable_progress_bars()
    table = datasets.Dataset.from_dict({"text": texts})
    return table.map(lambda rows: {"flow": eg.score(rows["text"])}, batched=True)


def _features(texts: list[str]) -> object:
    from entitygrid.integrations.sklearn import CoherenceFeatures

    return CoherenceFeatures().transform(texts)


def _reranked(texts: list[str]) -> object:
    import pandas as pd

    from entitygrid.integrations.pyterrier import CoherenceReranker

    numbers = pd.Series(range(len(texts)))
    results = {"qid": (numbers // _RESULTS_PER_QUERY).astype(str), "docno": numbers.astype(str)}
    return CoherenceReranker()(pd.DataFrame(results | {"score": -numbers, "text": texts}))


@cache
def _client() -> Any:
    import httpx

    server = subprocess.Popen(
        [*_ENTITYGRID, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    )
    Finalize(None, server.terminate, exitpriority=0)  # a pool's worker skips atexit
    return httpx.Client(base_url=server.stderr.readline().split()[3], trust_env=False, timeout=600)


def _post(name: str, text: str) -> object:
    response = _client().post(f"api/{name}", json={"text": text})
    if response.is_client_error:
        raise eg.InputError(response.text)
    return response.raise_for_status().json()


def _networkx_measures(texts: list[str]) -> object:
    """The three topological measures in networkx, on our grids."""
    import networkx as nx

    found = []
    for grid in eg.grid(texts):
        graph = nx.DiGraph()
        graph.add_nodes_from(range(grid.n_sentences))
        for entity in range(len(grid.entities)):
            held = grid.sentence[grid.entity == entity].tolist()
            graph.add_edges_from((i, j) for n, i in enumerate(held) for j in held[n + 1 :])
        clustering = nx.clustering(graph.to_undirected())
        found.append((nx.pagerank(graph), nx.betweenness_centrality(graph), clustering))
    return found


_SHIPPED = ("flow", "flow-grid", "flow-deep", "entity-graph", "entity-grid", "grid-cnn")
_UNSHIPPED = ("generative-grid", "content-hmm", "sentence-window")
CASES: dict[str, Case] = {
    **{f"score {model}": python(eg.score, model) for model in _SHIPPED},
    **{f"score {model}": python(_score_trained, model) for model in _UNSHIPPED},
    "score, a call each": each(eg.score),
    "all training-free measures": python(_rows, MEASURES),
    "three graph measures": python(_rows, ["pagerank", "betweenness", "clustering"]),
    "grid": python(eg.grid),
    "grid, pronouns resolved": python(eg.grid, pronouns="resolve"),
    "grid, spaCy annotator": python(eg.grid, annotator="spacy:en_core_web_sm"),
    "explain": python(eg.explain),
    "explain entity-graph": python(eg.explain, "entity-graph"),
    "reorder": each(eg.reorder),
    **{f"read {suffix}": reader(suffix) for suffix in SUFFIXES},
    "pandas": python(_series, "pandas"),
    "Polars": python(_series, "polars"),
    "datasets": python(_dataset),
    "scikit-learn": python(_features),
    "spaCy component": python(_piped, "en", "entitygrid"),
    "PyTerrier": python(_reranked),
    **{
        f"HTTP {name}": each(partial(_post, name))
        for name in ("score", "grid", "explain", "reorder")
    },
    "command score": command("score {texts} -j 1"),
    "command filter": command("filter {texts} -j 1 --min-score 0.6"),
    "command grid": command("grid {texts} -j 1 --format csv"),
    "command explain": command("explain {texts} -j 1 --format html"),
    "command reorder": command("reorder {texts} -j 1"),
    "command evaluate": command("evaluate discrimination --data {texts}"),
    "command train": command("train grid-cnn --data {texts} --permutations 3 --epochs 1 -o {out}"),
    "command search": command("search --corpus {texts} --queries {queries} --mu 1000 -o {out}"),
    "command rerank": command("rerank --run {run} --corpus {texts} --alpha 0.5 -j 1 -o {out}"),
    "peer: spaCy": python(_piped, "en_core_web_sm"),
    "peer: textdescriptives": python(_piped, "en_core_web_md", "textdescriptives/coherence"),
    "peer: networkx": python(_networkx_measures),
}
