import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, chain_stories, record, write_records

import entitygrid as eg
from entitygrid.models import linking
from entitygrid.models.echoes import HORIZON, Layout, Mentions, judge_input
from entitygrid.models.flow import word_reader
from entitygrid.models.specs import SHIPPED_MODELS
from entitygrid.pipeline import Pipeline

CLEAN = CASES["clean-a"]["text"]
BELOW = [name for name, case in CASES.items() if "below" in case["expect"]]
EVERY_SENTENCE = [s for case in CASES.values() for s in eg.grid(case["text"]).sentences]


def prepared(model, sentences):
    documents = list(eg.api.as_documents({"sentences": sentences}))
    return model.prepare(Pipeline().analyse(documents, [model.needs]))[0]


@pytest.mark.parametrize("name", BELOW)
def test_below(name):
    assert eg.score(CASES[name]["text"]) < eg.score(CASES[CASES[name]["expect"]["below"]]["text"])


def test_the_score_is_built_from_the_links_and_tells_every_order_apart():
    model, sentences = eg.load_model("flow"), eg.grid(CLEAN).sentences
    document, rng = prepared(model, sentences), random.Random(0)
    orders = [range(10), *(rng.sample(range(10), 10) for _ in range(50))]
    scores, links = model.score(document, orders), model.links(document)
    logits = np.log(links / (1 - links)) + linking.OPENING_ALLOWANCE * (np.arange(10) == 0)
    odds = np.average(logits, weights=[linking.OPENING_WEIGHT] + [1] * 9)
    assert scores[0] == pytest.approx(1 / (1 + np.exp(-odds)))
    assert len(set(scores)) == 51
    assert 0 < min(scores) < np.quantile(scores, 0.9) < scores[0] < 1


@pytest.mark.parametrize(
    "retype", [str.lower, str.upper, lambda s: s.replace(".", " .").replace(" ", "\u00a0 ")]
)
def test_case_and_spacing_change_nothing(retype):
    sentences = eg.grid(CLEAN).sentences
    assert eg.score({"sentences": list(map(retype, sentences))}) == pytest.approx(eg.score(CLEAN))


@pytest.mark.parametrize("sentences", [["", ""], ["The.", "Of."], ["A dam.", "* * *"]])
def test_sentences_without_content_have_no_score(sentences):
    (row,) = eg.score_rows({"sentences": sentences})
    assert (row["flow"], row["note"]) == (None, "fewer than two sentences have a content word")


def test_a_bare_grid_needs_a_grid_model():
    (row,) = eg.score_rows(record({"dam": "SO"}), ["flow", "flow-grid"])
    assert (row["flow"], row["flow-grid"] > 0) == (None, True)
    assert "flow-grid needs only the grid" in row["note"]


@given(st.lists(st.text(max_size=30), max_size=5))
def test_any_sentences_give_a_probability_or_nothing(sentences):
    score = eg.score({"sentences": sentences})
    assert score is None or 0 < score < 1


def test_a_long_text_scores_the_same_in_stretches(monkeypatch):
    text = {"sentences": EVERY_SENTENCE * 2}
    whole = eg.score(text)
    monkeypatch.setattr(linking, "_LONGEST_STRETCH", 30)
    assert eg.score(text) == pytest.approx(whole, abs=1e-6)


@given(
    st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=1, max_size=5).flatmap(
        lambda sentences: st.tuples(
            st.just(sentences),
            st.lists(
                st.lists(st.integers(0, len(sentences) - 1), min_size=1), min_size=1, max_size=3
            ),
        )
    )
)
def test_chains_are_traced_as_by_plain_loops(drawn):
    sentences, sequences = drawn
    keys = [key for sentence in sentences for key in sentence]
    mentions = Mentions(np.array(list(map(len, sentences))), np.array([keys], np.int64))
    previous, gaps = [], []
    for sequence in sequences:
        last = {}
        for place, number in enumerate(sequence):
            for row, key in enumerate(sentences[number], sum(map(len, sentences[:number]))):
                seen_at, seen_row = last.get(key, (-99, row))
                previous.append(seen_row if place - seen_at <= HORIZON else row)
                gaps.append(sum(place - seen_at >= edge for edge in (1, 2, 3, 4, 6, 10, 18, 33)))
                last[key] = place, row
    traced = judge_input(mentions, Layout.of(sequences))
    assert (traced["previous"].tolist(), traced["echoes"][0].tolist()) == (previous, gaps)


@pytest.mark.parametrize(("name", "megabytes"), [("flow", 12), ("flow-deep", 10)])
def test_shipped_weights_are_within_their_size(name, megabytes):
    assert sum(file.stat().st_size for file in (SHIPPED_MODELS / name).iterdir()) < megabytes * 1e6


def test_flow_deep_is_built_on_the_shipped_flow():
    built_on = eg.load_model("flow-deep").learnt.card["built_on_flow"]
    assert built_on == eg.load_model("flow").learnt.digest


def test_the_score_does_not_drift_with_length(shared_records):
    records = [r for r in shared_records("open/oanc/docs.jsonl.gz") if r["split"] == "dev"]
    texts = [s for grid in eg.grid([r["text"] for r in records]) if len(s := grid.sentences) >= 24]
    short, long = (np.mean(eg.score([{"sentences": s[:n]} for s in texts])) for n in (6, 24))
    assert abs(short - long) < 0.05


@pytest.mark.extras
def test_the_shipped_network_is_the_one_defined_in_torch():
    from entitygrid.training.flow_network import FlowNetwork

    model, orders = eg.load_model("flow"), np.array([range(12), range(23, 11, -1)])
    network, words = (
        FlowNetwork.load(model.learnt).eval(),
        word_reader(model.learnt)(EVERY_SENTENCE),
    )
    expected = linking.link_logits(lambda layout: network(words, layout).detach().numpy(), orders)
    found = model.logits(prepared(model, EVERY_SENTENCE).sentences, orders)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.extras
@given(st.lists(st.integers(2, 45), min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_every_damaged_version_differs_and_has_a_label_for_each_sentence(lengths, rng):
    from entitygrid.training.damage import BROKEN, Damager
    from entitygrid.training.garbling import Text, pool

    read = word_reader(eg.load_model("flow").learnt)
    texts = [Text.of(read(rng.choices([*EVERY_SENTENCE, "", "Go."], k=n))) for n in lengths]
    words, sources = pool(texts, rng)
    for better, worse in Damager(sources, rng, order_only=False).versions(sources[0]):
        assert BROKEN not in better.labels
        for version in worse:
            assert version.order != better.order
            assert len(version.order) == len(version.labels)
            assert max(version.order) < len(words.sizes)


@pytest.mark.extras
def test_flow_adapts_to_texts_and_to_ratings(cli):
    def figure(task, data, model):
        result = cli("evaluate", task, "--data", data, "-m", model, "--format", "json")
        (row,) = json.loads(result.stdout)
        return row.get("accuracy", row.get("spearman"))

    def backwards(stories):
        return [s | {"id": s["id"] + "b", "sentences": s["sentences"][::-1]} for s in stories]

    def rated(stories):  # these readers like their stories told backwards
        return [s | {"rating": 1} for s in stories] + [
            s | {"rating": 5} for s in backwards(stories)
        ]

    for task, make, least in (("discrimination", backwards, 90), ("rating", rated, 0.7)):
        train, test = (write_records(f"{n}.jsonl", make(chain_stories(n, n))) for n in (40, 10))
        assert cli("train", "flow", "--data", train, "-o", task, "--epochs", 12).exit_code == 0
        assert figure(task, test, "flow") < least < figure(task, test, task)


@pytest.mark.extras
class TestFlowDeep:
    @pytest.fixture(autouse=True)
    def networks(self):
        from entitygrid.models.pretrained import load_pretrained

        try:
            return load_pretrained("")
        except eg.UsageError as error:
            pytest.skip(str(error))

    def test_it_ranks_the_cases(self):
        clean, *worse = eg.score([CLEAN, *(CASES[name]["text"] for name in BELOW)], "flow-deep")
        assert 0 < min(worse) < max(worse) < clean < 1
        assert eg.explain(CASES["off-topic-sentence-a"]["text"], "flow-deep").weakest[0] == 4

    def test_a_sequence_scores_as_if_it_were_given_afresh(self):
        model, sentences = eg.load_model("flow-deep"), [*EVERY_SENTENCE[:3], "", "<|endoftext|>"]
        orders = [[2, 0, 1], [1, 1, 0], [0, 3, 4, 2]]
        afresh = eg.score([{"sentences": [sentences[n] for n in o]} for o in orders], model)
        assert model.score(prepared(model, sentences), orders) == pytest.approx(afresh, abs=1e-5)

    def test_its_graph_is_gpt2(self, networks, monkeypatch):
        import torch
        from transformers import AutoModelForCausalLM

        from entitygrid.models import pretrained

        monkeypatch.setattr(pretrained, "_COMMON_TOKENS", np.arange(50257))
        sentences = list(map(networks[1].tokens, EVERY_SENTENCE[:3]))
        ours = networks[1].read(eg.load_model("flow-deep").learnt.network("gpt2"), sentences)
        tokens = torch.tensor([[50256, *np.concatenate(sentences)]])
        loss = AutoModelForCausalLM.from_pretrained(pretrained.GPT2)(tokens, labels=tokens).loss
        assert -ours.log_probability.sum() / (tokens.numel() - 1) == pytest.approx(
            loss.item(), abs=1e-3
        )

    def test_the_networks_can_come_from_a_folder(self, tmp_path, story):
        from huggingface_hub import hf_hub_download

        from entitygrid.models.pretrained import GPT2, MINILM

        spec = f"flow-deep(folder={tmp_path / 'My Models'})"
        with pytest.raises(eg.UsageError, match=r"My Models.*is missing"):
            eg.score(story, spec)
        for name, weights in ((GPT2, "model.safetensors"), (MINILM, "onnx/model.onnx")):
            for file in (weights, "tokenizer.json"):
                copy = tmp_path / "My Models" / name.partition("/")[2] / file
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.symlink_to(hf_hub_download(name, file))
        assert eg.score(story, spec) == eg.score(story, "flow-deep")


def test_flow_grid_limits_a_feature_as_the_other_grid_models_do():
    beyond, highest = (record({"dam": "SO"}) | {"entity_features": {"proper": [n]}} for n in (9, 1))
    assert eg.score(beyond, "flow-grid") == eg.score(highest, "flow-grid")
