"""The fast trained models against plain loops with the same weights."""

import json
import math
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import grids, record

import entitygrid as eg
from entitygrid.models.content_hmm import ContentHMM
from entitygrid.models.generative_grid import CONTEXTS, GenerativeGrid
from entitygrid.models.specs import SHIPPED_MODELS
from entitygrid.models.weights import Weights

filled_grids = grids().filter(lambda columns: set("".join(columns.values())) - {"-"})


def filled(columns):
    return [column for column in columns.values() if column.strip("-")]


@given(filled_grids)
def test_entity_grid_weighs_shares_of_transitions(columns):
    weights, expected, first = eg.load_model("entity-grid").learnt.array("transitions"), 0, 0
    for length, salient in product((2, 3), (False, True)):
        chosen = [c for c in filled(columns) if (len(c.replace("-", "")) >= 2) == salient]
        counts = Counter(c[i : i + length] for c in chosen for i in range(len(c) - length + 1))
        for transition, count in counts.items():
            number = sum("-XOS".index(role) * 4**i for i, role in enumerate(transition))
            expected += weights[first + number] * count / counts.total()
        first += 4**length
    assert eg.score(record(columns), "entity-grid") == pytest.approx(expected)


@given(filled_grids)
def test_generative_grid_sums_log_probabilities(columns):
    logits, expected = np.random.default_rng(0).normal(size=(CONTEXTS, 4)), 0
    for column in filled(columns):
        salience, roles = min(4, len(column.replace("-", ""))), [*map(" -XOS".index, "  " + column)]
        for earlier, previous, role in zip(roles, roles[1:], roles[2:], strict=False):
            row = np.exp(logits[(earlier * 5 + previous) * 4 + salience - 1])
            expected += math.log(row[role - 1] / row.sum())
    model = GenerativeGrid(weights=Weights.of({"logits": logits}))
    assert eg.score(record(columns), model) == pytest.approx(expected)


def test_content_hmm_sums_over_every_path():
    rng = np.random.default_rng(0)
    transitions, emitted = rng.dirichlet(np.ones(4), 4), rng.normal(-20, 2, (4, 3))
    total = 0
    for path in product(range(3), repeat=4):
        moves = transitions[[3, *path], [*path, 3]]
        total += moves.prod() * np.exp(emitted[range(4), path].sum())
    model = ContentHMM(weights=Weights.of({"transitions": transitions}))
    assert model.score_orders(emitted, np.arange(4)[None]) == pytest.approx([math.log(total)])


@pytest.mark.extras
@pytest.mark.parametrize("features", ["none", "proper"])
@settings(max_examples=30)
@given(columns=filled_grids, window=st.integers(1, 4), pool=st.integers(1, 4))
def test_the_fast_cnn_is_embedding_convolution_and_pooling(features, columns, window, pool):
    import torch
    from torch.nn import functional

    from entitygrid.models.grid_cnn import GridCNN
    from entitygrid.training.grid_cnn import GridNetwork, export

    torch.manual_seed(0)
    model = GridCNN(features=features, window=window, pool=pool, filters=5, embedding=4, dropout=0)
    network = GridNetwork(model).requires_grad_(False)
    network.embeddings.normal_()
    network.bias.normal_()
    columns = {name: column for name, column in columns.items() if column.strip("-")}
    proper, expected = [number % 2 for number in range(len(columns))], 0
    for column, is_proper in zip(columns.values(), proper, strict=True):
        cells = torch.stack([network.embeddings[" -XOS".index(role)] for role in column])
        for place, role in enumerate(column):
            if features == "proper" and role != "-":
                cells[place] += network.embeddings[5 + 3 * is_proper + "XOS".index(role)]
        wide = len(column) + window - 1
        padded = functional.pad(cells.T, (window - 1, window - 1 + -wide % pool))
        convolved = functional.conv1d(padded, network.filters.permute(2, 1, 0), network.bias)
        expected += (functional.max_pool1d(convolved.relu(), pool).T @ network.output).sum().item()

    document = record(columns) | {"entity_features": {"proper": proper}}
    grid = eg.grid(document)
    patches = model.patches(grid, np.arange(grid.n_sentences)[None])
    inputs = [torch.from_numpy(part) for part in model.network_input(patches.keys)]
    in_training = patches.totals(network.train()(*inputs).numpy())[0]
    exported = eg.score(document, replace(model, weights=export(network, model)))
    assert (in_training, exported) == pytest.approx((expected, expected), abs=1e-4)


@given(filled_grids, st.randoms())
def test_the_cnn_ignores_column_order(columns, rng):
    shuffled = dict(rng.sample(list(columns.items()), len(columns)))
    first, second = eg.score([record(columns), record(shuffled)], "grid-cnn")
    assert first == pytest.approx(second, rel=1e-9)


def test_the_cnn_truncates_nothing():
    columns = {
        f"e{n}": "SO" + "-" * 198 for n in range(200)
    }  # 40,000 cells; the paper's limit is 14,000
    changed = columns | {"e199": "SO" + "-" * 196 + "SS"}
    first, second = eg.score([record(columns), record(changed)], "grid-cnn")
    assert abs(first - second) > 1e-3


@pytest.mark.parametrize("spec", ["entity-grid", "grid-cnn", "grid-cnn(extended=true)"])
def test_shipped_models_read_raw_text(story, spec):
    sentences = eg.grid(story).sentences
    shuffled = {"sentences": [sentences[n] for n in (3, 6, 1, 4, 0, 5, 2)]}
    assert eg.score(story, spec) > eg.score(shuffled, spec)
    assert eg.load_model(spec).learnt.card["licence"].startswith("Wikipedia")


def test_a_model_that_lacks_its_features_names_one_that_would_work():
    (row,) = eg.score_rows(record({"dam": "SO"}), "grid-cnn(extended=true)")
    assert row["note"] == "needs the entities' entity_type, proper; grid-cnn needs only the grid"


def change_manifest(**changes):
    def change(folder):
        manifest = json.loads((folder / "model.json").read_text())
        (folder / "model.json").write_text(json.dumps(manifest | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "network.onnx").write_bytes(b"x"), "network.onnx has changed"),
        (lambda folder: (folder / "network.onnx").unlink(), "network.onnx: No such file"),
        (lambda folder: (folder / "model.json").write_text("[1"), "model.json cannot be read"),
        (lambda folder: (folder / "model.json").unlink(), "is not a saved model"),
        (change_manifest(model="grid-cnn(window=2)"), "model.json has changed"),
        (change_manifest(format=99), "has format 99.*upgrade entitygrid"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(tmp_path, damage, message):
    folder = shutil.copytree(SHIPPED_MODELS / "grid-cnn", tmp_path / "model")
    assert eg.load_model(folder) == eg.load_model("grid-cnn")
    damage(folder)
    with pytest.raises(eg.UsageError, match=message):
        eg.load_model(folder)
