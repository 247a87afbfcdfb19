"""What every result on data offers."""

from abc import abstractmethod
from os import PathLike
from typing import TYPE_CHECKING

from symstat.core.errors import SymstatError
from symstat.render import Renderable
from symstat.render.outline import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symstat.derivation import Derivation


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
        from symstat.plots.figure import picture  # Matplotlib is slow to import

        return picture(self.draw, path)

    def __repr__(self) -> str:
        return str(self)


class InSymbols(Result):
    """The result of a method that was given no numbers: its findings are its derivation."""

    @property
    @abstractmethod
    def derivation(self) -> "Derivation": ...

    def outline(self) -> list[Block]:
        return self.derivation.outline()

    def findings(self) -> list[Block]:
        return self.outline()

    def draw(self, figure: "Figure") -> None:
        raise SymstatError("there is nothing to plot without numbers")
