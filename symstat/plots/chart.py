"""A plot as plain data: the same points are drawn, and written as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from symstat.numeric.floats import Array
from symstat.plots.legend import legend_below
from symstat.plots.style import DATA, ONE_PANEL, TWO_PANELS
from symstat.render.outline import Block

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Kind = Literal["line", "steps", "bars", "outline", "stems", "dots"]
"""Steps hold each value until the next x. Bars and their outline have one more x, an edge, than heights."""
Range = tuple[float, float]
MOST_STEMS = 60
"""More would merge into a block of colour, so only their heads are drawn."""


@dataclass
class Series:
    label: str
    kind: Kind
    x: Array
    y: Array
    colour: str
    dashed: bool = False
    nudge: float = 0.0
    """How far to the right it is drawn, so that stems at one place do not hide each other."""

    def draw(self, axes: "Axes") -> None:
        x, y = self.x + self.nudge, self.y
        paint: dict[str, Any] = {"color": self.colour, "label": self.label}
        # Data are pale, and show from under a law that they follow closely only if they are wider.
        width = 1.2 if self.dashed else 3.5 if self.colour == DATA else 1.6
        stroke = {"linestyle": "--" if self.dashed else "-", "linewidth": width}
        match self.kind:
            case "line" | "steps":
                axes.plot(x, y, drawstyle="steps-post" if self.kind == "steps" else None, **paint, **stroke)
            case "bars" | "outline":
                axes.stairs(y, x, fill=self.kind == "bars", linewidth=1.3 * (self.kind == "outline"), **paint)
            case "stems":
                x, y = x[seen := y > y.max() / 1000], y[seen]
                if (few := len(x) <= MOST_STEMS) and not self.dashed:
                    axes.vlines(x, 0, y, color=self.colour, linewidth=1.2, alpha=0.7)
                size = (6 if self.dashed else 4) if few else 2
                axes.plot(x, y, "o", markersize=size, fillstyle="none" if self.dashed else "full", **paint)
            case "dots":
                axes.plot(x, y, "o", markersize=2.5, markeredgewidth=0, alpha=0.7, zorder=1, **paint)

    def data(self) -> dict[str, Any]:
        x, y = (np.ma.masked_invalid(a).tolist() for a in (self.x, self.y))
        return {"label": self.label, "kind": self.kind, "x": x, "y": y}


@dataclass
class Panel:
    across: str
    up: str
    series: list[Series]
    width: Range | None = None
    height: Range | None = None
    whole: bool = False
    """Whether only integers are marked across."""
    logarithmic: bool = False
    square: bool = False
    names: Sequence[str] = ()
    """Of the places 0, 1 and so on, if those are categories."""

    def draw(self, axes: "Axes") -> None:
        for series in self.series:
            series.draw(axes)
        axes.set_xlabel(self.across, parse_math=False, wrap=True)
        axes.set_ylabel(self.up, parse_math=False)
        if self.logarithmic:
            axes.set_xscale("log")
        elif self.names:
            slant = {"rotation": 30, "ha": "right"} if len("".join(self.names)) > 28 else {}
            axes.set_xticks(range(len(self.names)), self.names, parse_math=False, **slant)
        else:
            axes.locator_params(axis="x", nbins=7, integer=self.whole, steps=[1, 2, 5, 10])
        axes.set(xlim=self.width, ylim=self.height, box_aspect=1 if self.square else None)


@dataclass
class Chart:
    title: str
    panels: list[Panel]
    findings: Sequence[Block] = field(default_factory=list)
    """What the picture shows, in numbers."""
    summary: Sequence[Block] = field(default_factory=list)
    """What stands for the picture where it cannot be seen."""

    def draw(self, figure: "Figure") -> None:
        figure.set_size_inches(ONE_PANEL if len(self.panels) == 1 else TWO_PANELS)
        figure.suptitle(_in_lines(self.title, int(11 * figure.get_figwidth())), parse_math=False, wrap=True)
        for place, panel in enumerate(self.panels, 1):
            panel.draw(figure.add_subplot(1, len(self.panels), place))
        legend_below(figure)

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        from symstat.plots.figure import picture  # Matplotlib is slow to import

        return picture(self.draw, path)

    def data(self) -> dict[str, Any]:
        panels = [
            {"x": panel.across, "y": panel.up, "series": [series.data() for series in panel.series]}
            for panel in self.panels
        ]
        return {"title": self.title, "panels": panels}


def _in_lines(title: str, room: int) -> str:
    """Broken between the statements of a model."""
    lines: list[str] = []
    for statement in title.split("; "):
        if lines and len(lines[-1]) + len(statement) < room:
            lines[-1] += f"; {statement}"
        else:
            lines.append(statement)
    return "\n".join(lines)
