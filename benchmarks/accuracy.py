"""The built-in annotator and spaCy against GUM's gold syntax and coreference.

Usage: python benchmarks/accuracy.py DATA, where DATA holds gum/conllu.tar.gz.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import spacy

from entitygrid.annotate.annotators import annotate_documents, load_annotator
from entitygrid.document import Document, Sentence
from entitygrid.evaluation.annotation import cell_counts, cell_figures, sentence_end_f1
from entitygrid.evaluation.antecedents import antecedent_counts
from entitygrid.evaluation.gum import is_open, read_gum
from entitygrid.views.table import table_lines

HEADER = (
    *("annotator", "text", "precision", "recall", "right role"),
    *("sentence ends", "pronoun precision", "pronoun recall"),
)


def own_splitter(name: str) -> Callable[[str], Sequence[Sentence]]:
    """The annotator's sentence splitter; for spaCy, its parser and not our rules."""
    if not name.startswith("spacy:"):
        return load_annotator(name).split
    nlp = spacy.load(name.removeprefix("spacy:"))
    return lambda text: [Sentence(span.start_char, span.end_char) for span in nlp(text).sents]


def lower_case(text: str) -> str:
    """Lower-case a text without moving any offset."""
    return "".join(char.lower()[0] for char in text)


def rows(documents: list[Document], annotators: list[str]) -> Iterator[list[str]]:
    """A row of percentages for each annotator, on the text as written and in lower case."""
    gold = annotate_documents(documents, "builtin")  # parsed documents need no annotator
    for casing, recase in (("as written", str), ("lower case", lower_case)):
        texts = [(recase(document.text or ""), document.sentences or ()) for document in documents]
        for name in annotators:
            found, split = load_annotator(name).annotate(texts), own_splitter(name)
            pronouns = antecedent_counts(gold, found)
            figures = (
                *cell_figures(cell_counts(documents, found)),
                sentence_end_f1(documents, lambda text, f=split, g=recase: f(g(text))),
                100 * pronouns["right"] / pronouns["resolved"],
                100 * pronouns["right"] / pronouns["resolvable"],
            )
            yield [name, casing, *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    """Print a table for the dev split, and one for documents that no weights have seen."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--annotators", nargs="+", default=["builtin", "spacy:en_core_web_sm"])
    arguments = parser.parse_args()
    archive = arguments.data / "gum" / "conllu.tar.gz"
    unseen = [document for document in read_gum(archive, "train") if not is_open(document)]
    for title, documents in (
        ("GUM dev", read_gum(archive, "dev")),
        ("GUM train, other genres", unseen),
    ):
        print(f"{title}: {len(documents)} documents")
        print(*table_lines(HEADER, rows(documents, arguments.annotators)), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
