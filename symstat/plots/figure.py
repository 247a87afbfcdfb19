"""A figure in the common style, which a notebook shows and a file holds."""

from collections.abc import Callable
from functools import cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib import cycler, font_manager, rc_context
from matplotlib.figure import Figure

from symstat.core.errors import SymstatError
from symstat.core.files import whole_file
from symstat.core.wording import ENGLISH, language
from symstat.plots.style import COLOURS, ONE_PANEL

CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
)
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Picture(Figure):
    """A notebook shows a plain Figure only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self, "png", dpi=100)


def as_bytes(figure: Figure, kind: str, dpi: int = 150) -> bytes:
    """They are the same each time."""
    extras = {"metadata": UNDATED[kind]} if kind in UNDATED else {}
    with rc_context(_settings()):
        figure.savefig(file := BytesIO(), format=kind, dpi=dpi, **extras)
    return file.getvalue()


def picture(draw: Callable[[Figure], None], path: str | PathLike[str] | None) -> Figure:
    """The figure that `draw` fills. It is also saved if there is a path."""
    with rc_context(_settings()):
        figure = Picture(figsize=ONE_PANEL, layout="constrained")
        with language(ENGLISH):  # Matplotlib's own fonts have no Chinese
            draw(figure)
    if path is not None:
        if (kind := Path(path).suffix[1:].lower()) not in figure.canvas.get_supported_filetypes():
            raise SymstatError(f"cannot tell the format of {path}: use .png, .svg or .pdf")
        with whole_file(Path(path)) as file:
            file.write(as_bytes(figure, kind))
    return figure


@cache
def _settings() -> dict[str, Any]:
    installed = set(font_manager.get_font_names())
    return {
        "axes.formatter.limits": (-4, 5),
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": "medium",
        "figure.titlesize": "medium",
        "font.family": ["DejaVu Sans", *(name for name in CHINESE_FONTS if name in installed)],
        "font.size": 11,
        "legend.fontsize": "small",
        "legend.frameon": False,
        "svg.hashsalt": "symstat",
    }
