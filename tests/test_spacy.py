import pytest
from samples import CASES, columns_of

import entitygrid as eg

pytestmark = pytest.mark.extras
SMALL = "spacy:en_core_web_sm"


@pytest.fixture
def spacy():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    return pytest.importorskip("spacy")


def test_roles_offsets_and_types(spacy):
    text = "1. The  storm damaged the roofs.\n2. The roof was repaired by a\n   carpenter in Paris."
    grid = eg.grid(text, annotator=SMALL)
    assert columns_of(grid) == {"storm": "S-", "roof": "OO", "carpenter": "-X", "paris": "-X"}
    assert [text[m.start : m.end] for m in grid.mentions] == [
        "storm",
        "roofs",
        "roof",
        "carpenter",
        "Paris",
    ]
    assert grid.mentions[-1].entity_type is eg.EntityType.LOCATION


@pytest.mark.parametrize("case", ["hard-wrapped-a", "typography-a"])
def test_layout_and_typography_change_nothing(spacy, case):
    clean, other = eg.grid([CASES["clean-a"]["text"], CASES[case]["text"]], annotator=SMALL)
    assert columns_of(other) == columns_of(clean)


def test_dummy_subjects_are_no_mentions(spacy):
    grid = eg.grid(CASES["dummy-subject-a"]["text"], annotator=SMALL, pronouns="keep")
    assert "window" in grid
    assert {"it", "there"}.isdisjoint(grid.entities)


def test_given_sentences_are_kept(spacy):
    grid = eg.grid(
        {"sentences": ["The dam held. The mill fell.", "", "The dam stood."]}, annotator=SMALL
    )
    assert grid["dam"] == "S-S"


def test_another_language_with_universal_dependencies(spacy, tmp_path):
    """A real Spanish pipeline, trained here on two sentences until it knows them."""
    nlp = spacy.blank("es")
    nlp.add_pipe("morphologizer")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    text = "El perro muerde pan. El pan llena al perro."
    gold = {
        "pos": "DET NOUN VERB NOUN PUNCT DET NOUN VERB ADP NOUN PUNCT".split(),
        "deps": "det nsubj ROOT obj punct det nsubj ROOT case obj punct".split(),
        "heads": [1, 2, 2, 2, 2, 6, 7, 7, 9, 7, 7],
    }
    whole = spacy.training.Example.from_dict(nlp.make_doc(text), gold)
    examples = [whole, *whole.split_sents()]
    spacy.util.fix_random_seed(0)
    nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples)
    nlp.to_disk(tmp_path)
    grid = eg.grid("\n" + text.replace(". ", ".\u00a0 "), annotator=f"spacy:{tmp_path}")
    assert grid.sentences == ["El perro muerde pan.", "El pan llena al perro."]
    assert columns_of(grid) == {"perro": "SO", "pan": "OS"}


@pytest.mark.parametrize(
    ("name", "message"), [("xx_nowhere", "no spaCy pipeline"), ("blank:en", "no dependency parser")]
)
def test_an_unusable_pipeline_is_refused(spacy, name, message):
    with pytest.raises(eg.UsageError, match=message):
        eg.score("Text.", annotator=f"spacy:{name}")
