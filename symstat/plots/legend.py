"""One legend for a whole figure, below it, where it hides nothing."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LETTERS_AN_INCH, KEY = 14, 7
"""About. The key beside a label is as wide as this many letters."""


def legend_below(figure: "Figure") -> None:
    """In as few rows as fit. A label that several panels have comes once, and every label stays text."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    if not entries:
        return
    widths, room = [KEY + len(label) for label in entries], LETTERS_AN_INCH * figure.figure.get_figwidth()
    rows = next((r for r in range(1, len(widths)) if _width(widths, r) <= room), len(widths))
    legend = figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=math.ceil(len(widths) / rows),
        columnspacing=1.2,
        markerscale=1.4,
    )
    for label in legend.get_texts():
        label.set_parse_math(False)


def _width(widths: list[int], rows: int) -> int:
    return sum(max(widths[start : start + rows]) for start in range(0, len(widths), rows))
