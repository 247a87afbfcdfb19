"""What a model assumes, both as stated and as facts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import sympy as sp
from sympy import Basic

from symstat.core.build import conjuncts, symbols_in
from symstat.core.cases import Case, where_meaningful
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.text import text

T = TypeVar("T")


@dataclass(frozen=True)
class Assumptions:
    facts: Facts
    stated: tuple[Basic, ...] = ()

    def plus(self, condition: Basic, origin: str = "") -> "Assumptions":
        """With a condition added, unless it is already known. `origin` says who needs it."""
        found = self
        for part in sorted(conjuncts(condition), key=sp.default_sort_key):
            truth = found.facts.truth(part)
            if truth is False:
                raise ModelError(found._contradiction(part, origin))
            if truth is None:
                if not symbols_in(part):
                    raise ModelError(
                        f"{origin or 'the model assumes ' + text(part)}, which could not be shown"
                    )
                found = Assumptions(found.facts.assume(part), (*found.stated, part))
        return found

    def narrowed(
        self, work: Callable[[Facts], T], asked: frozenset[str] = frozenset()
    ) -> tuple["Assumptions", list[Case[T]]]:
        """With whatever more must hold for the work to make sense, and the work's results there."""
        condition, cases = where_meaningful(work, self.facts.as_given(asked))
        if condition is sp.true:
            return self, cases
        narrower = self.plus(condition)
        return narrower, where_meaningful(work, narrower.facts.as_given(asked))[1]

    def shortened(self) -> tuple[Basic, ...]:
        """Without the inequalities that a stricter form of the same one makes idle."""
        return tuple(c for c in self.stated if not any(_makes_idle(other, c) for other in self.stated))

    def _contradiction(self, condition: Basic, origin: str) -> str:
        culprits = list(self.stated)
        for candidate in self.stated:
            fewer = [other for other in culprits if other != candidate]
            if Facts().assume(sp.And(*fewer)).truth(condition) is False:
                culprits = fewer
        clash = f"contradicts {' and '.join(map(text, culprits))}" if culprits else "is false"
        return (
            f"{origin}, but {text(condition)} {clash}"
            if origin
            else f"the assumption {text(condition)} {clash}"
        )


def _makes_idle(strict: Basic, weak: Basic) -> bool:
    """Whether one inequality is the other made stricter, or moved by a number."""
    if strict == weak or not all(isinstance(c, sp.Lt | sp.Le | sp.Gt | sp.Ge) for c in (strict, weak)):
        return False
    gap = (weak.gts - weak.lts) - (strict.gts - strict.lts)
    return gap.is_Rational and (gap > 0 or (gap == 0 and "=" in weak.rel_op and "=" not in strict.rel_op))
