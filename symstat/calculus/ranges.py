"""The range of a variable: an interval, or a run of integers."""

from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr, S

from symstat.calculus.growth import Approach
from symstat.calculus.refine import at
from symstat.calculus.size import size
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, NOT_FINITE
from symstat.core.errors import Declined
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Binder, Sum

MOST_LISTED = 5000


@dataclass(frozen=True)
class Interval:
    x: Expr
    lo: Expr
    hi: Expr
    facts: Facts

    @property
    def inside(self) -> Facts:
        return self.facts.within(self.x, self.lo, self.hi)

    @property
    def middle(self) -> Expr:
        if self.lo in INFINITE:
            return S.Zero if self.hi in INFINITE else self.hi - 1
        return self.lo + 1 if self.hi in INFINITE else (self.lo + self.hi) / 2

    def sign(self, expr: Expr) -> int:
        """The sign of something that does not change sign here; 0 if it vanishes throughout."""
        facts, signs = self.facts, self.inside.signs(expr)
        if len(signs) == 1:
            return min(signs)
        witnesses = [tidy(at(expr, self.x, self.middle, facts), facts)]
        for end, side in ((self.lo, 1), (self.hi, -1)):
            if not facts.nonzero(witnesses[-1]) or len(facts.signs(witnesses[-1])) > 1:
                with suppress(Declined, Split):
                    witnesses.append(self._leading(expr, end, side))
        usable = [witness for witness in witnesses if witness != 0 and not witness.has(*NOT_FINITE)]
        found = facts.sign(min(usable, key=lambda w: (len(facts.signs(w)), size(w)))) if usable else 0
        # A zero at one point says nothing; the leading term is 0 only if the whole expression is.
        return found or facts.sign(self._leading(expr, self.lo, 1))

    def _leading(self, expr: Expr, end: Expr, side: int) -> Expr:
        lead = Approach(self.x, end, side, self.inside).lead(expr)
        if lead.wave:
            raise Declined("a sign that is not known")
        return tidy(lead.coefficient, self.facts)


@dataclass(frozen=True)
class Integers(Interval):
    """The integers from `lo` to `hi`, both included."""

    @property
    def inside(self) -> Facts:
        return self.facts.among(self.x, self.lo, self.hi)

    def listed(self, most: int = MOST_LISTED) -> list[Expr] | None:
        count = self.hi - self.lo + 1
        return [self.lo + i for i in range(count)] if count.is_Integer and count <= most else None


def range_of(node: Binder, facts: Facts) -> Interval:
    return (Integers if isinstance(node, Sum) else Interval)(*node.span, facts)
