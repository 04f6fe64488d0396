"""Inputs that several test modules share."""

import json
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
