"""Derivations as terminal text, Markdown, LaTeX and JSON."""

import json
from abc import ABC, abstractmethod
from typing import Any

from symstat.render.documents import to_latex, to_markdown, to_text
from symstat.render.outline import Block


class Renderable(ABC):
    @abstractmethod
    def outline(self) -> list[Block]:
        """The headings, sentences and equations, in order."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The content of `json`."""

    def latex(self, standalone: bool = True) -> str:
        """A document that compiles; or, if not `standalone`, its body, which needs amsmath and amssymb."""
        return to_latex(self.outline(), standalone)

    def markdown(self) -> str:
        return to_markdown(self.outline())

    def json(self) -> str:
        return json.dumps(self.data(), indent=2)

    def __str__(self) -> str:
        return to_text(self.outline())

    def _repr_markdown_(self) -> str:
        return self.markdown()
