"""An integral or a sum as the rules see it, and what a rule returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import Powers, expand_logarithm, merged, monomials, powers_of, product
from symstat.calculus.ranges import Interval, range_of
from symstat.calculus.refine import refine
from symstat.calculus.size import shortest
from symstat.calculus.tidy import assemble, tidy
from symstat.core.build import INFINITE, depends, raised, separate, substitute
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import Binder, outermost
from symstat.core.signs import POSITIVE
from symstat.core.step import Message

HIGHEST_EXPANDED = 40


@dataclass(frozen=True)
class Term:
    """constant * (a product of powers) * exp(a sum of phases, each times its coefficient)."""

    constant: Expr
    powers: Powers
    phases: dict[Expr, Expr]

    @property
    def exponent(self) -> Expr:
        return sp.Add(*(coefficient * phase for phase, coefficient in self.phases.items()))

    def power(self, base: Expr) -> Expr:
        return self.powers.get(base, S.Zero)

    def made_of(self, *bases: Expr, phases: Iterable[Expr] = ()) -> bool:
        """Whether it has no other bases than these, and just these phases."""
        return set(self.powers) <= set(bases) and set(self.phases) == set(phases)


@memo
def term_of(expr: Expr, x: Expr, inside: Facts) -> Term:
    logs = {log: expand_logarithm(log.args[0], inside) for log in outermost(expr, sp.log) if depends(log, x)}
    constants, powers, exponent = [], {}, S.Zero
    for base, n in powers_of(refine(substitute(expr, logs), inside), inside, True).items():
        if depends(n, x) and inside.positive(base):
            exponent += n * sp.log(base)
        elif depends(base, x) or depends(n, x):
            powers[base] = n
        else:
            constants.append((base, n))
    phases = {phase: tidy(c, inside) for phase, c in monomials(exponent, x, inside).items()}
    constant = product(merged(constants, [(S.Exp1, phases.pop(S.One, S.Zero))]))
    return Term(constant, powers, {phase: c for phase, c in phases.items() if c != 0})


@dataclass(frozen=True)
class Rewrite:
    """A rule's result, and what follows from it if the rule knows."""

    after: Expr
    message: Message
    then: "Rewrite | None" = None


@dataclass(frozen=True)
class Goal:
    node: Binder
    facts: Facts
    special: bool = False
    """Whether to use a special function even where there is an elementary form."""

    @cached_property
    def where(self) -> Interval:
        return range_of(self.node, self.facts)

    @property
    def x(self) -> Expr:
        return self.node.span[0]

    @property
    def lo(self) -> Expr:
        return self.node.span[1]

    @property
    def hi(self) -> Expr:
        return self.node.span[2]

    @cached_property
    def inside(self) -> Facts:
        return self.where.inside

    @cached_property
    def term(self) -> Term:
        return term_of(self.node.body, self.x, self.inside)

    @property
    def bounded(self) -> bool:
        return self.lo not in INFINITE and self.hi not in INFINITE

    def positive(self, *exprs: Expr) -> bool:
        """Whether all are positive. The edge at which one of them is 0 gets a case of its own."""
        return self.facts.nonnegative(*exprs) and all(self.facts.decide(expr, POSITIVE) for expr in exprs)

    def spans(self, lo: Expr | int, hi: Expr | int) -> bool:
        return self.lo == lo and self.hi == hi

    def in_order(self) -> bool:
        """Whether a sum's upper limit is at least one less than its lower, as formulas for sums assume."""
        return self.hi is S.Infinity or not self.facts.less(self.hi + 1, self.lo)

    def with_body(self, body: Expr) -> "Goal":
        return Goal(self.node.over(body, *self.node.span), self.facts)

    def like(self, body: Expr, lo: Expr | None = None, hi: Expr | None = None) -> Expr:
        """Another body or range, with the constants taken outside."""
        node = self.node.over(body, self.x, self.lo if lo is None else lo, self.hi if hi is None else hi)
        return Goal(node, self.facts).normalised()

    def normalised(self) -> Expr:
        """With the powers collected and the constants outside."""
        x, term = self.x, self.term
        if term.constant == 0:
            return S.Zero
        given = powers_of(self.node.body, self.inside, True).get(S.Exp1, S.Zero)
        kept = sp.Add(*separate(sp.Add.make_args(given), x)[1])
        offset = tidy(kept - term.exponent, self.inside) if kept != term.exponent else S.Zero
        if depends(offset, x) or shortest(term.exponent, kept) is not kept:
            kept, offset = term.exponent, S.Zero
        body = assemble(term.powers, self.inside) * raised(S.Exp1, kept)
        return tidy(term.constant * sp.exp(-offset), self.facts) * self.node.over(body, *self.node.span)

    def multiplied_out(self) -> list[Expr]:
        """The body as a sum of terms, without its constant."""
        term = self.term
        sums = {
            b: n for b, n in term.powers.items() if b.is_Add and n.is_Integer and 0 < n <= HIGHEST_EXPANDED
        }
        rest = product({b: n for b, n in term.powers.items() if b not in sums}) * raised(
            S.Exp1, term.exponent
        )
        return [
            tidy(c, self.facts) * f * rest for f, c in monomials(product(sums), self.x, self.inside).items()
        ]


Rule = Callable[[Goal], Rewrite | None]
