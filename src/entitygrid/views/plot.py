"""A picture of an evaluation: each model's headline figure with its interval."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from entitygrid.errors import UsageError, missing_extra
from entitygrid.views.table import printable

_SUFFIXES = (".png", ".svg", ".pdf")
_AXIS_LABELS = {"accuracy": "Accuracy (%)", "spearman": "Spearman's ρ"}


def check_plot(path: Path) -> None:
    """Refuse, before any work is done, a plot that could not be drawn."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(
            f"a plot's name must end in one of {', '.join(_SUFFIXES)}, not {path.name!r}"
        )
    if not find_spec("matplotlib"):
        raise missing_extra("--plot", "plot")


def plot_results(rows: Sequence[Mapping[str, Any]], headline: str, title: str, path: Path) -> None:
    """Draw a dot and a 95% interval for each model."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 1.3 + 0.42 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        axes.plot(row["interval"], [place, place], color="#3c82dc", linewidth=2.5)
        axes.plot(row[headline], place, "o", color="#123c73")
        label = f"{row[headline]:.{1 if headline == 'accuracy' else 2}f}"
        axes.annotate(
            label, (row[headline], place), (0, 6), textcoords="offset points", ha="center"
        )
    axes.set_yticks(range(len(rows)), [printable(row["model"]) for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.8)
    axes.set_xlabel(f"{_AXIS_LABELS[headline]}, with 95% interval")
    axes.set_title(printable(title), loc="left", parse_math=False)
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=150)
