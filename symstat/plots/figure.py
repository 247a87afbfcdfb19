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
        self.savefig(file := BytesIO(), format="png", dpi=100)
        return file.getvalue()


def picture(draw: Callable[[Figure], None], path: str | PathLike[str] | None) -> Figure:
    """The figure that `draw` fills. It is also saved if there is a path, always as the same bytes."""
    with rc_context(_settings()):
        figure = Picture(figsize=ONE_PANEL, layout="constrained")
        with language(ENGLISH):  # Matplotlib's own fonts have no Chinese
            draw(figure)
        if path is not None:
            kind = Path(path).suffix[1:].lower()
            if kind not in figure.canvas.get_supported_filetypes():
                raise SymstatError(f"cannot tell the format of {path}: use .png, .svg or .pdf")
            extras = {"metadata": UNDATED[kind]} if kind in UNDATED else {}
            with whole_file(Path(path)) as file:
                figure.savefig(file, format=kind, dpi=150, **extras)
    return figure


@cache
def _settings() -> dict[str, Any]:
    installed = set(font_manager.get_font_names())
    return {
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
