"""An explanation as text for a terminal."""

import textwrap
from collections.abc import Iterator

from entitygrid.explain.explanation import Explanation, Link
from entitygrid.views.table import printable

_BAR = 10
_BOLD, _DIM, _ALARM, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[0m"


def verdict(explanation: Explanation) -> str:
    """One sentence that sums an explanation up."""
    if explanation.score is None:
        return f"No score: {explanation.note}."
    flagged = explanation.flagged
    if not flagged:
        return "No weak links."
    if len(flagged) == 1:
        return f"One weak link, at sentence {flagged[0]}."
    return f"{len(flagged)} weak links; the weakest is at sentence {flagged[0]}."


def explanation_lines(
    explanation: Explanation, width: int = 100, colour: bool = False
) -> Iterator[str]:
    """A line or more per sentence: its number, its link as a figure and a bar, and its text."""

    def styled(style: str, text: str) -> str:
        return f"{style}{text}{_PLAIN}" if colour else text

    score = "" if explanation.score is None else f"  {explanation.model} {explanation.score:.3f}"
    yield styled(_BOLD, printable(explanation.id + score)) + f"  {printable(verdict(explanation))}"
    digits = len(str(len(explanation.sentences)))
    for number, sentence in enumerate(explanation.sentences, 1):
        margin = f"{'!' if sentence.flagged else ' '} {number:>{digits}} {_meter(sentence)} "
        room, indent = max(20, width - len(margin)), " " * len(margin)
        text = printable(" ".join((sentence.text or "").split()))
        for line, part in enumerate(textwrap.wrap(text, room) or [""]):
            lead = indent if line else styled(_ALARM if sentence.flagged else _DIM, margin)
            yield (lead + (styled(_BOLD, part) if sentence.flagged else part)).rstrip()
        for reason in sentence.reasons if sentence.flagged else ():
            for part in textwrap.wrap(f"^ {printable(reason)}", room, subsequent_indent="  "):
                yield indent + styled(_ALARM, part)


def _meter(sentence: Link) -> str:
    if sentence.link is None:
        return " " * (_BAR + 5)
    return f"{sentence.link:.2f} {'█' * round(_BAR * sentence.link):·<{_BAR}}"
