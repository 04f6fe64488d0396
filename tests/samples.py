"""Inputs that several test modules share."""

import gzip
import io
import json
import random
import tarfile
from itertools import product
from pathlib import Path

from hypothesis import strategies as st

from entitygrid.models.base import GridMeasure
from entitygrid.models.specs import MODELS, choices

FIXTURES = Path(__file__).parent / "fixtures"
CASES = {
    case["id"]: case
    for case in map(json.loads, (FIXTURES / "cases.jsonl").read_text(encoding="utf-8").splitlines())
}


def _specs(name):
    options = {key: choices(setting) or ["0"] for key, setting in MODELS[name].settings().items()}
    for values in product(*options.values()):
        settings = ",".join(f"{key}={value}" for key, value in zip(options, values, strict=True))
        yield f"{name}({settings})" if settings else name


# Every setting of every model that needs no training.
EVERY_SPEC = [s for name in MODELS if issubclass(MODELS[name], GridMeasure) for s in _specs(name)]


@st.composite
def grids(draw, min_sentences=2):
    """A dict of columns by entity."""
    n = draw(st.integers(min_sentences, 9))
    names = st.text("abBßÉé1", min_size=1, max_size=3)
    column = st.lists(st.sampled_from("---SOX"), min_size=n, max_size=n).map("".join)
    return draw(
        st.lists(
            st.tuples(names, column),
            min_size=1,
            max_size=8,
            unique_by=lambda row: row[0].casefold(),
        ).map(dict)
    )


def record(columns):
    return {"entities": list(columns), "grid": list(columns.values())}


def columns_of(grid):
    return dict(zip(grid.entities, grid.columns, strict=True))


def conllu(*sentences):
    """CoNLL-U from sentences of `form/UPOS/head/relation[/lemma[/misc]]` words."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, pos, head, relation, *rest = word.split("/")
            lemma, misc = [*rest, *(form.lower(), "_")[len(rest) :]]
            lines.append(
                "\t".join([str(number), form, lemma, pos, "_", "_", head, relation, "_", misc])
            )
        lines.append("")
    return "\n".join(lines) + "\n"


def write_records(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


_THINGS = """farmer barn horse cart market baker oven loaf sailor boat harbour storm teacher pupil
lesson school doctor patient nurse garden painter canvas museum judge""".split()
_STEPS = ("First the", "Then the", "Next the", "Later the", "Soon the", "Finally the")


def chain_stories(count, seed=0):
    """Texts in which each object becomes the next subject, so that their order can be learnt."""
    rng, stories = random.Random(seed), []
    for number in range(count):
        things = rng.sample(_THINGS, len(_STEPS) + 1)
        pairs = zip(_STEPS, things, things[1:], strict=False)
        sentences = [
            f"{step} {one} {rng.choice(['saw', 'found'])} the {other}."
            for step, one, other in pairs
        ]
        stories.append({"id": f"story-{number}", "sentences": sentences})
    return stories


def warc_record(name, body, wet=False, media="text/html"):
    """A WARC response that holds a page, or a WET record that holds a text."""
    payload = (
        body.encode() if wet else f"HTTP/1.1 200 OK\r\nContent-Type: {media}\r\n\r\n{body}".encode()
    )
    headers = {
        "WARC-Type": "conversion" if wet else "response",
        "WARC-Record-ID": f"<urn:uuid:{name}>",
        "WARC-TREC-ID": name,
        "WARC-Date": "2020-01-01T00:00:00Z",
        "Content-Type": "text/plain" if wet else "application/http; msgtype=response",
        "Content-Length": len(payload),
    }
    head = "".join(f"{key}: {value}\r\n" for key, value in headers.items())
    return f"WARC/1.0\r\n{head}\r\n".encode() + payload + b"\r\n\r\n"


def write_training_data(folder):
    """What the shipped weights are built from, in miniature: OPEN, gum and word vectors."""
    import numpy as np
    import spacy

    records = [{"id": n, "split": "train", "text": case["text"]} for n, case in CASES.items()]
    records.append({"id": "held", "split": "test", "text": "The zeppelin rose. " * 30})
    (folder / "OPEN" / "cases").mkdir(parents=True)
    with gzip.open(folder / "OPEN" / "cases" / "docs.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    (folder / "gum").mkdir()
    with tarfile.open(folder / "gum" / "conllu.tar.gz", "w:gz") as tar:
        gold = "# newdoc id = GUM_news_a\n" + conllu("Yeast/NOUN/2/nsubj works/VERB/0/root")
        member = tarfile.TarInfo("train/GUM_news_a.conllu")
        member.size = len(gold)
        tar.addfile(member, io.BytesIO(gold.encode()))
    vectors, rng = spacy.blank("en"), np.random.default_rng(0)
    for word in ["zeppelin", "ferry", "passengers", "bay", "the"]:
        vectors.vocab.set_vector(word, rng.normal(size=8))
    vectors.to_disk(folder / "vectors")
