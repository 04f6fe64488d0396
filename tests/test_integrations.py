import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import CASES, chain_stories, record

import entitygrid as eg

TEXTS = [case["text"] for case in CASES.values()]


def test_a_pandas_series_keeps_its_index_and_its_gaps(story):
    import pandas as pd

    frame = pd.DataFrame({"text": [story, None, "One."]}, index=[9, 3, 5])
    for texts in (frame["text"], frame["text"].astype("string"), frame["text"].astype(object)):
        scores = eg.score(texts)
        assert (scores.index.tolist(), scores.isna().tolist()) == ([9, 3, 5], [False, True, True])
        assert scores[9] == pytest.approx(eg.score(story))


@pytest.mark.parametrize("spec", ["flow", "flow-grid", "grid-cnn", "entity-graph"])
def test_models_pickle_small_and_work_from_threads(spec):
    packed = pickle.dumps(eg.load_model(spec))
    assert len(packed) < 1000
    model = pickle.loads(packed)
    with ThreadPoolExecutor(8) as pool:
        scores = list(pool.map(lambda text: eg.score(text, model), TEXTS * 3))
    assert scores == [eg.score(text, spec) for text in TEXTS] * 3


def test_a_saved_model_pickles_whole():
    model = eg.load_model(eg.models.specs.SHIPPED_MODELS / "grid-cnn")
    assert pickle.loads(pickle.dumps(model)).learnt.files == model.learnt.files


@pytest.mark.extras
def test_a_polars_series(story):
    import polars as pl

    frame = pl.DataFrame({"text": [story, None]})
    scored = frame.with_columns(eg.score(frame["text"]))
    assert scored["flow"].to_list() == [pytest.approx(eg.score(story)), None]


@pytest.mark.extras
@pytest.mark.parametrize("batched", [False, True])
def test_datasets_map(batched):
    import datasets

    table = datasets.Dataset.from_dict({"text": TEXTS})
    mapped = table.map(lambda rows: {"flow": eg.score(rows["text"])}, batched=batched)
    assert list(mapped["flow"]) == pytest.approx(eg.score(TEXTS), abs=1e-5)


@pytest.mark.extras
def test_the_spacy_component_uses_the_docs_own_parse(story):
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    component = nlp.add_pipe("entitygrid", config={"model": "entity-graph"})
    assert nlp(story)._.coherence == eg.score(story, "entity-graph")
    # A parse that no tagger would give: the first noun is the object.
    doc = Doc(
        nlp.vocab,
        words=["Dogs", "chase", "cats", "Dogs", "run"],
        pos=["NOUN", "VERB", "NOUN", "NOUN", "VERB"],
        tags=["NNS", "VBP", "NNS", "NNS", "VBP"],
        heads=[1, 1, 1, 4, 4],
        deps=["dobj", "ROOT", "nsubj", "nsubj", "ROOT"],
    )
    assert (component(doc)._.coherence, doc._.entity_grid["dog"]) == (3, "OS")
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.coherence == 3
    assert nlp("One.")._.coherence_note == "only one sentence"


@pytest.mark.extras
def test_the_spacy_component_after_a_real_pipeline(story):
    pytest.importorskip("en_core_web_sm")
    import spacy

    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("entitygrid")
    assert [doc._.coherence for doc in nlp.pipe([story, ""])] == [
        pytest.approx(eg.score(story)),
        None,
    ]


@pytest.mark.extras
def test_the_sklearn_transformer():
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    from entitygrid.integrations.sklearn import CoherenceFeatures

    features = CoherenceFeatures(["entity-graph"]).set_output(transform="pandas")
    table = features.fit_transform([record({"dam": "SO-", "mill": "--X"}), ""])
    assert table.iloc[0][lambda row: row > 0].to_dict() == {
        "entity-graph": 2,
        **dict.fromkeys(["salient SO", "salient O-", "other --", "other -X"], 0.5),
    }
    assert np.isnan(table.iloc[1, 0])

    stories = [story["sentences"] for story in chain_stories(12)]
    texts = [" ".join(s) for s in stories] + [" ".join(s[::2] + s[1::2]) for s in stories]
    classifier = make_pipeline(CoherenceFeatures(), LogisticRegression())
    assert cross_val_score(classifier, texts, [1] * 12 + [0] * 12, cv=3).mean() == 1
