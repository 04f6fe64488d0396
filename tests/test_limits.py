"""Other languages, and inputs at and past the stated limits."""

import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from samples import CASES, conllu

import entitygrid as eg

CLEAN = CASES["clean-a"]["text"]
FOREIGN = {
    "German": "Der Damm hielt viele Jahre. Dann brach er in einer Nacht, und das Tal war voll Wasser.",
    "French": "Le barrage a tenu longtemps. Puis il a cédé, et la vallée a été inondée.",
    "Polish": "Tama stała przez wiele lat. Potem to się skończyło i woda zalała dolinę.",
    "Spanish": "La presa aguantó muchos años. Luego se rompió y el valle se llenó de agua.",
    "Dutch": "De dam hield het jaren vol. Toen brak hij, en het dal was vol water.",
    "Italian": "La diga ha retto per anni. Poi è crollata e la valle si è riempita d'acqua.",
    "Russian": "Плотина стояла много лет. Потом она рухнула, и вода быстро затопила всю долину, где жили эти люди.",
    "Chinese": "大坝坚持了很多年。\n\n后来它倒塌了，山谷被水淹没了。",
}


@pytest.mark.parametrize(("language", "text"), FOREIGN.items(), ids=list(FOREIGN))
def test_another_language_has_no_score(cli, language, text):
    (row,) = eg.score_rows(text, ["flow", "entity-graph"])
    assert (row["flow"], row["entity-graph"]) == (None, None)
    assert row["note"].startswith(f"the text seems to be in {language}; use --annotator spacy:NAME")
    assert eg.explain(text).note == eg.reorder(text).note == eg.grid(text).note == row["note"]
    result = cli("grid", "-", stdin=text)
    assert (result.exit_code, result.stdout, language in result.stderr) == (1, "", True)


@pytest.mark.parametrize(
    "text",
    [
        "Dogs chase cats. Cats run.",
        "rain fell. rivers rose. farmers fled.",
        "Giuseppe Verdi met Arrigo Boito in Milano. Boito wrote Otello for Verdi.",
        "Nguyen Van Thieu visited Da Nang. Thieu met Ngo Quang Truong.",
        "Mitochondrial ribosomes translate polypeptides. Cytosolic chaperones refold polypeptides.",
        "STORM CLOSES PORT. FERRIES STAY IN PORT.",
        f"{CLEAN} A sign says « Défense de passer sur le pont ».",
    ],
)
def test_odd_english_is_still_scored(text):
    assert eg.score(text) is not None


@pytest.mark.parametrize("text", ["Boë Lâmé-Gaçdînä", *FOREIGN.values()])
def test_decomposed_accents_change_no_note(text):
    composed, decomposed = eg.score_rows([text, unicodedata.normalize("NFD", text)])
    assert decomposed["note"] == composed["note"]


def test_a_parse_in_another_language_serves_grid_models_only(cli):
    first = "Der/DET/2/det Damm/NOUN/3/nsubj hielt/VERB/0/root viele/DET/5/det Jahre/NOUN/3/obl"
    second = (
        "Dann/ADV/2/advmod brach/VERB/0/root der/DET/4/det Damm/NOUN/2/nsubj plötzlich/ADV/2/advmod"
    )
    Path("a.conllu").write_text(conllu(first, second))
    (row,) = eg.score_rows(eg.read("a.conllu"), ["flow", "entity-graph"])
    assert (row["flow"], row["entity-graph"]) == (None, 4.5)
    assert "flow knows only English" in row["note"]


def test_fail_under_has_a_status_of_its_own(cli):
    Path("good.md").write_text(CLEAN)
    Path("short.md").write_text("One sentence has no score.")
    Path("bad.md").write_text(CASES["repeated-sentence-a"]["text"])
    assert cli("score", "good.md", "short.md", "--fail-under", 0.5).exit_code == 0
    result = cli("score", "good.md", "bad.md", "--fail-under", 0.5)
    assert (result.exit_code, result.stdout.count(".md")) == (3, 2)
    assert result.stderr.startswith("entitygrid: bad.md: flow is 0.")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(
    ("name", "make", "outcome"),
    [
        ("book.txt", lambda: f"{CLEAN}\n\n" * 7100, '"note": null'),
        (
            "sentence.txt",
            lambda: "The dam held. And " + "the dam and " * 400_000,
            "a sentence is over",
        ),
        ("word.txt", lambda: "The dam held. " + "x" * 99_000 + ".", '"note": null'),
        ("marks.txt", lambda: "The dam held. Wow" + "!" * 99_000 + "1 fell.", '"n_sentences"'),
        ("stops.txt", lambda: "The dam held. " + ". " * 40_000 + "It fell.", '"n_sentences"'),
        ("quotes.md", lambda: "> " * 50_000 + CLEAN, "nested deeper than the limit"),
        ("huge.txt", lambda: "word " * 2_000_001, "over the limit of 10,000,000 characters"),
    ],
)
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path, name, make, outcome):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_200_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (90, 90))

    (tmp_path / name).write_text(make())
    command = [sys.executable, "-m", "entitygrid", "score", tmp_path / name, "--format", "jsonl"]
    environment = {"OPENBLAS_NUM_THREADS": "1"}  # each idle thread's buffer would count
    result = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=cap, env=environment
    )
    assert outcome in result.stdout + result.stderr
    assert result.returncode == (0 if result.stdout and json.loads(result.stdout) else 1)
