import subprocess
import sys

import numpy as np
import pytest
from samples import CASES, conllu, write_training_data

import entitygrid as eg
from entitygrid.annotate.lexicon import AFFIX_BUCKETS, SHAPES
from entitygrid.readers.conllu import read_conllu
from entitygrid.runtime import open_network
from entitygrid.vocabulary import load_vocabulary

pytestmark = pytest.mark.extras


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_the_exported_network_matches_the_trained_one(torch, tmp_path):
    from entitygrid.training.tagger.network import TaggerNetwork, export

    torch.manual_seed(0)
    network = TaggerNetwork(torch.randn(50, 12)).eval()
    with torch.no_grad():
        network.encoder.grid_heads.bias.zero_()  # or an untrained network gives one label to all
    export(network, tmp_path / "tagger.onnx")
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 21, 60).astype(np.int32)
    features = rng.integers(0, [50, len(SHAPES), *[AFFIX_BUCKETS] * 3], (20, 60, 5)).astype(
        np.int32
    )
    inputs = {"features": features, "lengths": lengths}
    (exported,) = open_network(tmp_path / "tagger.onnx").run(None, inputs)
    found, expected = [], []
    for row, length in enumerate(lengths):
        scores = network(torch.from_numpy(features[:length, row : row + 1]).long())[:3]
        expected += torch.cat([head.argmax(-1) for head in scores], -1).tolist()
        found += exported[:length, row].tolist()
    assert len(set(map(tuple, expected))) > 10
    # One-byte word vectors may tip a near tie.
    assert (np.array(found) == np.array(expected)).mean() > 0.99


def test_labels_move_to_our_own_tokens(torch):
    from entitygrid.training.tagger.examples import UNLABELLED, Labeller, gold_sentences

    glued = "SpaceAfter=No"
    text = conllu(
        f"Dr./PROPN/4/compound co/X/4/dep/co/{glued} -/PUNCT/4/punct/-/{glued} author/NOUN/5/nsubj "
        "saw/VERB/0/root it/PRON/5/obj"
    )
    sentences = list(gold_sentences(read_conllu(text.splitlines(), "")))
    labels = Labeller(load_vocabulary())(sentences, gold=True).labels
    # Dr . co-author saw it
    assert labels[:, :2].tolist() == [[3, 0], [0, UNLABELLED], [1, 2], [0, UNLABELLED], [5, 1]]


def test_the_build_command_makes_a_tagger_that_has_learnt(torch, tmp_path):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    write_training_data(tmp_path)
    arguments = (
        "OPEN gum/conllu.tar.gz -o tagger --teacher en_core_web_sm --vectors ./vectors --shards 1"
    )
    command = [sys.executable, "-m", "entitygrid.training.tagger", *arguments.split()]
    subprocess.run([*command, "--steps", "500", "--gold-steps", "10"], cwd=tmp_path, check=True)

    grid = eg.grid(CASES["one-sentence-a"]["text"], annotator=f"tagger:{tmp_path / 'tagger'}")
    assert (grid["ferry"], grid["passenger"], grid["bay"]) == ("S", "O", "X")
    assert "zeppelin" not in load_vocabulary(tmp_path / "tagger")
