"""What every result on data offers."""

from abc import abstractmethod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from symstat.core.errors import SymstatError
from symstat.core.files import whole_file
from symstat.render import Renderable
from symstat.render.outline import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Renderable):
    """It prints as its findings. `latex` and `markdown` give the worked solution, which is its `outline`."""

    @abstractmethod
    def findings(self) -> list[Block]:
        """The numbers that were asked for. This derives nothing that they did not need."""

    @abstractmethod
    def draw(self, figure: "Figure") -> None:
        """Adds labelled axes to an empty figure."""

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """A Matplotlib figure, which is also saved if there is a path."""
        from matplotlib.figure import Figure  # slow to import

        figure = Figure(figsize=(7, 4.2), layout="constrained")
        self.draw(figure)
        if path is not None:
            kind = Path(path).suffix[1:].lower()
            if kind not in figure.canvas.get_supported_filetypes():
                raise SymstatError(f"cannot tell the format of {path}: use .png, .svg or .pdf")
            with whole_file(Path(path)) as file:
                figure.savefig(file, format=kind, dpi=150)
        return figure

    def __repr__(self) -> str:
        return str(self)
