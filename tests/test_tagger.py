import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CASES, columns_of

import entitygrid as eg
from entitygrid.annotate import tagger, tokeniser, tokens
from entitygrid.annotate.annotators import load_annotator
from entitygrid.annotate.lexicon import read_for_tagger
from entitygrid.annotate.plurals import singular
from entitygrid.annotate.tokens import split_run
from entitygrid.document import join_sentences
from entitygrid.evaluation.annotation import cell_counts, cell_figures, sentence_end_f1
from entitygrid.evaluation.gum import read_gum
from entitygrid.vocabulary import SHIPPED_TAGGER, load_vocabulary

TEXTS = [case["text"] for case in CASES.values()]
CLEAN = CASES["clean-a"]["text"]


def by_sentence(sentences):
    annotation = load_annotator("builtin").annotate([join_sentences(sentences)])[0]
    found = [[] for _ in sentences]
    for mention in annotation.mentions:
        start = annotation.sentences[mention.sentence].start
        found[mention.sentence].append(
            mention._replace(sentence=0, start=mention.start - start, end=mention.end - start)
        )
    return found


def assert_same_in_any_context(sentences):
    alone = [by_sentence([sentence])[0] for sentence in sentences]
    assert any(alone)
    for seed in range(3):
        order = random.Random(seed).sample(range(len(sentences)), len(sentences))
        assert by_sentence([sentences[i] for i in order]) == [alone[i] for i in order]


def test_a_sentence_is_annotated_the_same_in_any_context():
    assert_same_in_any_context(["", "...", *(s for grid in eg.grid(TEXTS) for s in grid.sentences)])


def test_real_sentences_are_annotated_the_same_in_any_context(shared_records):
    documents = [d for d in shared_records("gum/docs.jsonl.gz") if d["split"] == "dev"]
    assert_same_in_any_context([sentence for d in documents for sentence in d["sentences"]])


def test_mentions_carry_offsets_forms_flags_and_types():
    text = "  😀 On Monday,\u00a0Alice sold her geese to Microsoft in\r\nParis."
    found = [(text[m.start : m.end], m.name, *m[4:8]) for m in eg.grid(text).mentions]
    role, kind, types = eg.Role, eg.Kind, eg.EntityType
    assert found == [
        ("Monday", "monday", role.X, kind.PROPER, False, types.DATE),
        ("Alice", "alice", role.S, kind.PROPER, False, types.PERSON),
        ("her", "her", role.X, kind.PRONOUN, False, types.NONE),
        ("geese", "goose", role.O, kind.NOUN, True, types.NONE),
        ("Microsoft", "microsoft", role.X, kind.PROPER, False, types.ORGANISATION),
        ("Paris", "paris", role.X, kind.PROPER, False, types.LOCATION),
    ]


@pytest.mark.parametrize(
    ("plural", "name"), [("geese", "goose"), ("lice", "louse"), ("oxen", "ox")]
)
def test_an_irregular_plural_shares_its_singulars_column(plural, name):
    assert eg.grid(f"Alice sold her {plural}. Tom bought the {name}.")[name] == "OO"


def test_control_characters_count_as_spaces():
    marked = CLEAN.replace(". The footbridge", ".\0 The \x1b[1;31mfootbridge\x1b[0m")
    assert columns_of(eg.grid(marked)) == columns_of(eg.grid(CLEAN))


def test_link_targets_and_list_letters_are_no_entities():
    grid = eg.grid("A. The U.S. wrote the [guide](docs/setup.md).\nB. The U.S printed the guide.")
    assert columns_of(grid) == {"u.s.": "SS", "guide": "OO"}


def test_only_the_last_word_of_a_name_has_its_role():
    grid = eg.grid("Mary Ann Evans wrote the novel.")
    assert columns_of(grid) == {"mary": "X", "ann": "X", "evans": "S", "novel": "O"}


@pytest.mark.parametrize(
    "variant",
    [
        "The café 's owner did n't sell the ﬁsh -LRB- `` cod '' -RRB- .",
        unicodedata.normalize("NFD", "The café’s owner didn’t sell the fish (“cod”)."),
        "The **café**'s own\u00ader didn't sell\tthe _fish_ (\"cod\").",
        "The <b>café</b>'s owner didn't sell the fish (\"cod\").&nbsp;",
        "- The café's owner didn't sell the fish (\"cod\").",
    ],
)
def test_typography_does_not_reach_the_network(variant):
    tokenise = tokeniser.Tokeniser(partial(read_for_tagger, load_vocabulary()))
    plain = tokenise(["The café's owner didn't sell the fish (\"cod\")."])
    assert tokenise([variant]).features.tolist() == plain.features.tolist()


@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title])
def test_letter_case_changes_few_cells(recase):
    def cells(text):
        return {tuple(cell.values()) for cell in eg.grid(text).to_cells()}

    assert len(cells(recase(CLEAN)) & cells(CLEAN)) >= 0.9 * len(cells(CLEAN))


@pytest.mark.parametrize(
    "marked",
    [
        "ca|n't",
        "O'Brien|'s",
        "(|U.S.|)",
        "well|-|known",
        "co-author|,",
        "$|1,200.50|.",
        "AT&T",
        "<|https://example.org/a?b=c|>|.",
        "me@example.org|;",
    ],
)
def test_tokens(marked):
    assert [form for form, _, _ in split_run(marked.replace("|", ""))] == marked.split("|")


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*"\"“”().,;:?!-—–'’sn1é_&", "--", "Co", "dam", "doi", "www", "lrb"]))
)
def test_the_quick_ways_to_split_a_run_agree_with_the_full_one(parts):
    for run in ("".join(parts), *("".join(parts[n : n + 3]) for n in range(len(parts)))):
        assert split_run(run) == tokens._split_any_run(run)


def test_singular_forms():
    pairs = """cities:city movies:movie ties:tie horses:horse lenses:lens classes:class cases:case
    crises:crisis analyses:analysis churches:church headaches:headache heroes:hero shoes:shoe
    wolves:wolf knives:knife valves:valve women:woman grandchildren:grandchild people:person
    series:series larvae:larva viruses:virus menus:menu campus:campus sheep:sheep buses:bus
    theses:thesis"""
    expected = dict(pair.split(":") for pair in pairs.split())
    assert {plural: singular(plural, load_vocabulary()) for plural in expected} == expected


@given(st.lists(st.text() | st.sampled_from(["The dam", " ", "\n", ". ", "\ud83d"])).map("".join))
def test_any_text_gives_mentions_inside_their_sentences(text):
    grid = eg.grid(text, pronouns="keep")
    for mention in grid.mentions:
        sentence = grid.annotation.sentences[mention.sentence]
        assert sentence.start <= mention.start < mention.end <= sentence.end
    assert set(grid.entities) == {mention.name for mention in grid.mentions}


def test_a_text_with_no_stops_is_read_in_pieces():
    grid = eg.grid("the keeper lit the lamp and " * 2000)
    assert grid.n_sentences == 1
    assert sum(mention.name == "lamp" for mention in grid.mentions) == 2000


def test_small_passes_a_full_memory_and_threads_change_nothing(monkeypatch):
    expected = [grid.mentions for grid in eg.grid(TEXTS)]
    monkeypatch.setattr(tagger, "_CHARACTERS_PER_PASS", 200)
    monkeypatch.setattr(tokeniser, "_MOST_RUNS", 50)
    with ThreadPoolExecutor(4) as pool:
        for grids in pool.map(eg.grid, [TEXTS] * 8):
            assert [grid.mentions for grid in grids] == expected


def test_the_weights_stay_under_twelve_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED_TAGGER.iterdir()) < 12_000_000


def test_accuracy_on_gum_is_above_spacy(shared):
    documents, annotator = read_gum(shared("gum/conllu.tar.gz"), "dev"), tagger.Tagger()
    found = annotator.annotate([(document.text, document.sentences) for document in documents])
    precision, recall, right_role = cell_figures(cell_counts(documents, found))
    # en_core_web_sm's figures, from benchmarks/accuracy.py.
    assert precision > 94.2
    assert recall > 96.8
    assert right_role > 91.6
    assert sentence_end_f1(documents, annotator.split) > 98


@pytest.mark.parametrize(
    ("sentence", "is_mention"),
    [
        ("It snowed all night.", False),
        ("By noon it had just started to drizzle.", False),
        ("It doesn't often rain here.", False),
        ("It stopped the mill.", True),
        ("It was the rain.", True),
    ],
)
def test_the_it_of_the_weather_is_no_mention(sentence, is_mention):
    assert ("it" in eg.grid(sentence, pronouns="keep").entities) == is_mention
