"""Derivations as terminal text, Markdown, LaTeX, HTML, PDF and JSON."""

import json
from abc import ABC, abstractmethod
from typing import Any

from symstat.core.wording import language
from symstat.render.documents import to_latex, to_markdown, to_nodes, to_text
from symstat.render.outline import Block


class Renderable(ABC):
    lang: str | None = None
    """The language of a rendering that names none. None is the current language."""

    @abstractmethod
    def outline(self) -> list[Block]:
        """The headings, sentences and equations, in order."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The content of `json`."""

    def findings(self) -> list[Block]:
        """What `text` and a notebook show."""
        return self.outline()

    def latex(self, standalone: bool = True, *, lang: str | None = None) -> str:
        """A document that compiles; or, if not `standalone`, its body, which needs amsmath and amssymb."""
        with language(lang or self.lang):
            return to_latex(self.outline(), standalone)

    def markdown(self, *, lang: str | None = None) -> str:
        with language(lang or self.lang):
            return to_markdown(self.outline())

    def html(self, *, lang: str | None = None) -> str:
        """A page that needs no other file."""
        from symstat.document.page import single_file

        with language(lang or self.lang):
            return single_file(to_nodes(self.outline()))

    def pdf(self, *, lang: str | None = None) -> bytes:
        """It needs the pdf extra."""
        from symstat.document.pdf import compiled
        from symstat.document.typst import Typst

        with language(lang or self.lang):
            return compiled(Typst().blocks(to_nodes(self.outline())), numbered=True)

    def json(self, *, lang: str | None = None) -> str:
        with language(lang or self.lang):
            return json.dumps(self.data(), indent=2)

    def text(self, *, lang: str | None = None) -> str:
        with language(lang or self.lang):
            return to_text(self.findings())

    def __str__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        with language(self.lang):
            return to_markdown(self.findings())
