"""The steps by which an equation is solved, each of which must follow from it."""

import re
from dataclasses import dataclass, replace

from symstat.claims.link import Link
from symstat.notation.syntax import Node
from symstat.verifying.surroundings import Item

SOLVING = re.compile(
    r"rearrang|logarithms|exponentiat|\broot\b|invert|inverse|both sides|solv(e|ing) for"
    "|移项|两边|反函数|反解",
    re.IGNORECASE,
)


def _letters(link: Link) -> frozenset[str]:
    """The small ones, which stand for numbers."""
    parts = (part for side in (link.left, link.right) for part in side[0].walk() if part.kind == "letter")
    return frozenset(part.text for part in parts if part.text.islower() and len(part.text) != 3) - {"e", "pi"}


@dataclass(frozen=True)
class Equation:
    """One that gives a letter in terms of others, such as F(x) = u."""

    condition: Node
    """With that letter on the left."""
    letters: frozenset[str]

    @classmethod
    def of(cls, link: Link) -> "Equation | None":
        for (letter, *_), (other, *_) in ((link.right, link.left), (link.left, link.right)):
            alone = letter.kind == "letter" and all(child.kind == "none" for child in letter.children)
            if alone and letter.text.islower() and all(part.text != letter.text for part in other.walk()):
                sign = replace(letter, kind="token", text="=", children=())
                condition = replace(letter, kind="comparison", text="", children=(letter, sign, other))
                return cls(condition, _letters(link))
        return None

    def leading_to(self, link: Link, item: Item) -> Link | None:
        """The link as a claim under this equation, if the text says that it comes from it."""
        if _letters(link) != self.letters or not SOLVING.search(item.before.prose[-200:]):
            return None
        return replace(link, conditions=(*link.conditions, self.condition), follows=True)
