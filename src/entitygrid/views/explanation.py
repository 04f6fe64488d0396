"""The explanation that Python callers get, which shows itself."""

from dataclasses import dataclass, fields

from entitygrid.explain.explanation import Explanation
from entitygrid.views.report import page, report, style
from entitygrid.views.terminal import explanation_lines


@dataclass(frozen=True, repr=False)
class Report(Explanation):
    """An explanation that prints as text, and draws itself in a notebook."""

    @staticmethod
    def of(explanation: Explanation) -> "Report":
        """The same explanation, with views."""
        return Report(*(getattr(explanation, part.name) for part in fields(Explanation)))

    def to_html(self) -> str:
        """A whole page, in one file."""
        return "".join(page([self]))

    def __repr__(self) -> str:
        return "\n".join(explanation_lines(self))

    def _repr_html_(self) -> str:
        return f"<style>{style()}</style>{report(self)}"
