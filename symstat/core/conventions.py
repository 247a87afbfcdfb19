"""How the textbooks of the current language write formulas."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from symstat.core.wording import CONVENTIONS, FOLDER, current_language, table


@dataclass(frozen=True)
class Conventions:
    """The defaults are English. A language's conventions.toml sets any of these."""

    round_moments: bool = False
    """E(X) and [E(X)]^2, not E[X] and E[X]^2."""
    braced_probability: bool = False
    """P{X > 1} for values of variables, also for a mass; P(A) for events."""
    lettered_binomial: bool = False
    """C_n^k."""
    latex_packages: str = ""
    signs: dict[str, str] = field(default_factory=dict)
    """Another name for a quantity or a function, as D for Var."""
    laws: dict[str, list[str]] = field(default_factory=dict)
    """A family's letter, and then the keywords of its arguments, as in N(mean, var)."""
    words: dict[str, str] = field(default_factory=dict)
    """For the English words inside formulas, the families and their keywords. # marks a formula."""

    def word(self, english: str) -> str:
        return self.words.get(english, english)


@cache
def conventions_of(lang: str) -> Conventions:
    file = FOLDER / lang / CONVENTIONS
    settings: dict[str, Any] = table(file) if file.exists() else {}
    return Conventions(**settings)


def conventions() -> Conventions:
    return conventions_of(current_language())
