"""The report's two pictures, as inline SVG: the links as a curve, and the grid."""

from collections.abc import Sequence
from html import escape

import numpy as np

from entitygrid.document import Role
from entitygrid.explain.explanation import Link
from entitygrid.grid import Grid
from entitygrid.views.table import printable

MOST_SENTENCES_DRAWN = 300  # in the grid
_WIDTH, _HEIGHT, _MARGIN = 400, 130, 26
_MOST_DOTS, _MOST_LABELS = 80, 12
_CELL = 22


def curve(sentences: Sequence[Link]) -> str:
    """Each link's strength. A flagged one is a diamond, so that colour is not the only sign."""
    n = len(sentences)
    xs = np.linspace(_MARGIN + 10, _WIDTH - 12, n - 1).round(1).tolist()
    ys = [_height_of(sentence.link or 0) for sentence in sentences[1:]]
    parts = [
        f'<path class="rule" d="M{_MARGIN} {_height_of(level)}H{_WIDTH}"/>'
        f'<text x="{_MARGIN - 5}" y="{_height_of(level) + 4}" text-anchor="end">{level}</text>'
        for level in (0, 0.5, 1)
    ]
    points = " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True))
    parts.append(f'<polyline class="line" points="{points}"/>')
    for number, (x, y, sentence) in enumerate(zip(xs, ys, sentences[1:], strict=True), 2):
        title = f"<title>Sentence {number}: {sentence.link:.2f}</title>"
        if sentence.flagged:
            parts.append(f'<path class="alarm" d="M{x} {y}m0 -7l7 7l-7 7l-7 -7z">{title}</path>')
        elif n <= _MOST_DOTS:
            parts.append(f'<circle class="dot" cx="{x}" cy="{y}" r="3">{title}</circle>')
        if (number - 2) % -(-(n - 1) // _MOST_LABELS) == 0:
            parts.append(f'<text x="{x}" y="{_HEIGHT - 2}" text-anchor="middle">{number}</text>')
    label = "The strength of each sentence's link, from 0 to 1"
    box = f'viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    return f'<svg class="curve" {box} role="img" aria-label="{label}">{"".join(parts)}</svg>'


def _height_of(link: float) -> float:
    return round(10 + (1 - link) * (_HEIGHT - 34), 1)


def grid_picture(grid: Grid, chains: Sequence[int], sentences: Sequence[Link]) -> str:
    """A row for each chain, which can take the focus, and a column for each sentence."""
    n = min(grid.n_sentences, MOST_SENTENCES_DRAWN)
    size = f'width="{n * _CELL}" height="{_CELL}"'
    flagged = [place for place in range(n) if sentences[place].flagged]
    bands = "".join(
        f'<rect class="band" x="{place * _CELL}" width="{_CELL}" height="{_CELL}"/>'
        for place in flagged
    )
    numbers = "".join(f'<text x="{_centre(place)}" y="15">{place + 1}</text>' for place in range(n))
    rows = [
        f'<div class="row"><span></span><svg {size} aria-hidden="true">{bands}{numbers}</svg></div>'
    ]
    for chain, entity in enumerate(chains):
        cells = np.flatnonzero((grid.entity == entity) & (grid.sentence < n))
        places, roles = grid.sentence[cells].tolist(), [Role(r).name for r in grid.role[cells]]
        if not places:
            continue
        marks = "".join(
            f'<circle class="{role}" cx="{_centre(place)}" cy="11" r="9"/>'
            f'<text class="{role}" x="{_centre(place)}" y="15">{role}</text>'
            for place, role in zip(places, roles, strict=True)
        )
        thread = f'<path class="thread" d="M{_centre(places[0])} 11H{_centre(places[-1])}"/>'
        spoken = ", ".join(f"{r} in {p + 1}" for p, r in zip(places, roles, strict=True))
        rows.append(
            f'<div class="row" data-chain="{chain}" tabindex="0">'
            f"<span>{escape(printable(grid.entities[entity]))}</span>"
            f'<svg {size} role="img" aria-label="{spoken}">{bands}{thread}{marks}</svg></div>'
        )
    return f'<div class="grid">{"".join(rows)}</div>'


def _centre(place: int) -> int:
    return place * _CELL + _CELL // 2
