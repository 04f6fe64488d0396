"""An explanation as HTML: one file that loads nothing and runs no script."""

from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path

import numpy as np

from entitygrid.annotate.layout import blank_controls
from entitygrid.document import Annotation
from entitygrid.explain.explanation import Explanation, Link
from entitygrid.explain.strengths import SOUND_LINK
from entitygrid.grid import Grid
from entitygrid.views.figures import MOST_SENTENCES_DRAWN, curve, grid_picture
from entitygrid.views.table import printable, printable_prose
from entitygrid.views.terminal import verdict

_MOST_CHAINS, _MOST_LISTED = 24, 10
_LINKS = (
    "A sentence's link, from 0 to 1, is how surely it follows on from those around it. Neither it "
    "nor the score is a mark: they say nothing of truth, grammar or argument, and can miss a fault."
)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


@cache
def style() -> str:
    """The report's CSS. Its last rules light a chain when any part of it is pointed at."""
    lit = ",".join(
        f'.eg:has([data-chain="{n}"]:is(:hover,:focus)) [data-chain="{n}"]'
        for n in range(_MOST_CHAINS)
    )
    rules = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")
    return f"{rules}{lit}{{background:var(--lit);text-decoration:underline solid 2px}}"


def page(explanations: Iterable[Explanation]) -> Iterator[str]:
    """The pieces of a whole page, with a report for each document."""
    yield (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<title>Coherence report</title><style>{style()}</style><body class="eg-page"><main>\n'
    )
    yield from (report(explanation) + "\n" for explanation in explanations)
    yield "</main></body></html>\n"


def report(explanation: Explanation) -> str:
    """One document's report, which needs `style`."""
    words, grid, score = explanation.analysis.words, explanation.analysis.grid, explanation.score
    # Several reports may share a page, and each has its own targets for links.
    key = "s" + sha256(ascii((explanation.id, score)).encode()).hexdigest()[:8]
    figure = "" if score is None else f"<b>{score:.2f}</b><span>{_text(explanation.model)}</span>"
    header = (
        f'<header><div class="score">{figure}</div><div><h1>{_text(explanation.id)}</h1>'
        f"<p>{_text(verdict(explanation))}</p></div></header>"
    )
    chains = _chains(grid)
    prose = "".join(_prose(explanation, words, chains, key)) if words else ""
    panels: list[str] = []
    if score is not None:
        links = f'<h2>Links</h2>{curve(explanation.sentences)}<p class="hint">{_LINKS}</p>'
        panels += filter(None, (_weakest(explanation, key), links))
    if chains:
        cut = f" The first {MOST_SENTENCES_DRAWN} sentences are drawn."
        panels.append(
            f"<h2>Entities that recur</h2>{grid_picture(grid, chains, explanation.sentences)}"
            '<p class="hint">An entity is a thing or person that the text names: S as subject, O '
            "as object, X otherwise. Point at one, or tab to it, to "
            f"light its chain.{cut * (grid.n_sentences > MOST_SENTENCES_DRAWN)}</p>"
        )
    aside = "".join(f"<section>{panel}</section>" for panel in panels)
    return (
        f'<article class="eg">{header}<div class="columns"><div class="prose">{prose}</div>'
        f"<aside>{aside}</aside></div></article>"
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _prose_text(text: str) -> str:
    return escape(printable_prose(text))


def _chains(grid: Grid) -> list[int]:
    """The entities that recur most, in order of their first mention."""
    entities, first, counts = np.unique(grid.entity, return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_CHAINS, (counts > 1).sum())]
    return list(entities[commonest[first[commonest].argsort()]].tolist())


def _weakest(explanation: Explanation, key: str) -> str:
    flagged, items = explanation.flagged, []
    sentences = explanation.sentences
    doubtful = [n for n in explanation.weakest if (sentences[n - 1].link or 0) < SOUND_LINK]
    for number in flagged[:_MOST_LISTED] or doubtful[:1]:
        sentence = sentences[number - 1]
        items.append(
            f'<li><a href="#{key}-{number}">Sentence {number}</a> '
            f'<span class="hint">{sentence.link:.2f}</span><br>{_reasons(sentence)}</li>'
        )
    title = "Weak links" if flagged else "Weakest link, though not flagged"
    return f'<h2>{title}</h2><ul class="weak">{"".join(items)}</ul>' if items else ""


def _reasons(sentence: Link) -> str:
    joined = "; ".join(sentence.reasons)
    return _text(joined[:1].upper() + joined[1:] + ".")


def _prose(
    explanation: Explanation, words: Annotation, chains: list[int], key: str
) -> Iterator[str]:
    chain_of = {explanation.analysis.grid.entities[e]: chain for chain, e in enumerate(chains)}
    mentions = words.table[[name in chain_of for name in words.table["name"]] or []]
    bounds = mentions["sentence"].searchsorted(np.arange(len(words.sentences) + 1))
    text, after_heading = blank_controls(words.text), True
    for place, (span, link) in enumerate(zip(words.sentences, explanation.sentences, strict=True)):
        if span.opens_paragraph or span.heading or after_heading:
            yield "</p>" * bool(place) + ('<p class="heading">' if span.heading else "<p>")
        title = "" if link.link is None else f' title="Link {link.link:.2f}"'
        kind = "sentence flagged" if link.flagged else "sentence"
        yield f'<span class="{kind}" id="{key}-{place + 1}"{title}><sup>{place + 1}</sup>'
        done, after_heading = span.start, span.heading
        for name, start, end in mentions[bounds[place] : bounds[place + 1]][
            ["name", "start", "end"]
        ].tolist():
            if start >= done:
                yield _prose_text(text[done:start])
                yield f'<span data-chain="{chain_of[name]}">{_prose_text(text[start:end])}</span>'
                done = end
        yield _prose_text(text[done : span.end]) + "</span> "
        if link.flagged:
            yield f'<span class="why" role="note">{_reasons(link)}</span>'
    yield "</p>" * bool(words.sentences)
