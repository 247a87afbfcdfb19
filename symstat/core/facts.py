"""What is assumed, as one object that answers true, false or unknown. Unknown never counts as false."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.core import signs as sg
from symstat.core.build import (
    INFINITE,
    bound,
    conjuncts,
    substitute,
    symbols_in,
    unused,
    whole,
)
from symstat.core.errors import Declined
from symstat.core.integers import floor_facts, tightened, whole_of
from symstat.core.memo import memo
from symstat.core.nodes import Binder
from symstat.core.proofs import find_signs, simplest
from symstat.core.relations import as_relation, difference, fact_of
from symstat.core.ring import factor_list, leaves, linear_in
from symstat.core.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Fact, Signs


class Split(Exception):
    """The work cannot go on until `fact` is known to be true or false."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


@dataclass(frozen=True, eq=False)
class Facts:
    names: frozenset[str] = frozenset()
    """The names that the model uses."""
    asked: frozenset[str] = frozenset()
    """The names that the question adds. A new variable avoids both."""
    stated: tuple[Fact, ...] = ()
    """Each assumption as it was made."""
    known: tuple[Fact, ...] = ()
    """The assumptions in the form that proofs use."""
    integers: frozenset[Expr] = frozenset()
    fractional: frozenset[Expr] = frozenset()
    """What is known not to be an integer."""
    values: tuple[tuple[Expr, Expr], ...] = ()
    """The symbols that an equation fixes."""
    generic: frozenset[Expr] = frozenset()
    """The symbols whose single values do not matter, as those of a variable that will be integrated out."""
    parent: "Facts | None" = None
    """The facts before the latest assumption; None for those that a derivation starts from."""
    _signs: dict[Expr, Signs] = field(default_factory=dict, init=False, repr=False)

    def fresh(self, preferred: Sequence[str], *avoid: Basic) -> sp.Dummy:
        taken = {symbol.name for expr in avoid for symbol in expr.atoms(sp.Symbol)}
        return bound(unused(preferred, self.names | self.asked | taken))

    def reduce(self, expr: Basic) -> Basic:
        """Put in the values of the symbols that are fixed."""
        return substitute(expr, dict(self.values)) if self.values else expr

    # Adding to the facts

    def assume(self, condition: Basic) -> "Facts":
        """With a condition added. Only the relations joined by `and` are of use in proofs."""
        facts = self
        for part in conjuncts(condition):
            if isinstance(part, Relational) and not part.has(*INFINITE):
                facts = facts.add(fact_of(part))
        return facts

    def within(self, x: Expr, lo: Expr, hi: Expr) -> "Facts":
        """With lo < x < hi."""
        return self._range(x, lo, hi, POSITIVE)

    def among(self, k: Expr, lo: Expr, hi: Expr) -> "Facts":
        """With k an integer from lo to hi."""
        return self.add(fact_of(whole(k)))._range(k, lo, hi, NONNEGATIVE)

    def _range(self, x: Expr, lo: Expr, hi: Expr, signs: Signs) -> "Facts":
        facts = self if lo in INFINITE else self.add(Fact(x - lo, signs))
        return facts if hi in INFINITE else facts.add(Fact(hi - x, signs))

    @memo
    def add(self, fact: Fact) -> "Facts":
        facts = replace(self, stated=(*self.stated, fact), parent=self)
        if (subject := whole_of(fact)) is not None and fact.signs <= NONPOSITIVE:
            facts = replace(facts, integers=self.integers | {subject})
            return replace(facts, known=tuple(tightened(facts, old) for old in self.known))
        if subject is not None and 0 not in fact.signs:
            facts = replace(facts, fractional=self.fractional | {subject})
        expr, signs = tightened(self, self.simplest(Fact(self.reduce(fact.expr), fact.signs)))
        if signs & self.signs(expr) == ZERO and (solved := self._solve(expr)):
            return facts._fix(*solved)
        learnt = Fact(expr, sg.narrowed(signs, self.signs(expr)))
        return replace(facts, known=(*self.known, learnt, *floor_facts(self, learnt)))

    def knowing(self, theorem: Fact) -> "Facts":
        """With a consequence of the assumptions added, which is no new assumption."""
        if self.holds(theorem):
            return self
        return replace(self, known=(*self.known, self.simplest(theorem)))

    @memo
    def almost_everywhere(self, symbol: Expr) -> "Facts":
        return replace(self, generic=self.generic | {symbol})

    @memo
    def naming(self, symbol: Expr) -> "Facts":
        """With a new symbol's name taken."""
        return replace(self, asked=self.asked | {symbol.name})

    def _solve(self, zero: Expr) -> tuple[Expr, Expr] | None:
        for symbol in sorted(symbols_in(zero), key=lambda s: (s in self.integers, -self.age(s), s.name)):
            line = linear_in(zero, symbol)
            if line and self.nonzero(line[1]):
                return symbol, -line[0] / line[1]
        return None

    def _fix(self, symbol: Expr, value: Expr) -> "Facts":
        change = {symbol: value}
        values = (*((old, substitute(new, change)) for old, new in self.values), (symbol, value))
        known = (Fact(substitute(expr, change), signs) for expr, signs in self.known)
        usable = tuple(
            fact for fact in known if symbols_in(fact.expr) and not fact.expr.has(S.ComplexInfinity, S.NaN)
        )
        integers = frozenset(substitute(expr, change) for expr in self.integers)
        facts = replace(self, values=values, known=usable, integers=integers)
        for expr, signs in usable:
            if 0 in signs and Fact(-expr, signs) in usable and (squeezed := facts._solve(expr)):
                return facts._fix(*squeezed)
        return facts

    def age(self, symbol: Expr) -> int:
        """When a symbol was first constrained: a question's symbols come after the model's."""
        first = next((i for i, fact in enumerate(self.stated) if symbol in symbols_in(fact.expr)), -1)
        return first if symbol.name in self.names else first + 2 * len(self.stated) + 2

    # What can be proved

    def signs(self, expr: Expr) -> Signs:
        """The signs that `expr` may have, wherever it is defined."""
        if expr.is_Rational:
            return sg.sign_of(expr.p)
        if expr not in self._signs:
            inherited = self.parent._signs.get(expr, ANY) if self.parent else ANY
            if len(inherited) == 1:
                return inherited
            self._signs[expr] = ANY  # the answer to a proof that leads back to its own question
            self._signs[expr] = find_signs(self, self.reduce(expr))
        return self._signs[expr]

    @cached_property
    def by_leaf(self) -> dict[Expr, list[Fact]]:
        index: dict[Expr, list[Fact]] = {}
        for fact in self.known:
            for leaf in leaves(fact.expr):
                index.setdefault(leaf, []).append(fact)
        return index

    def positive(self, *exprs: Expr) -> bool:
        return all(self.signs(expr) == POSITIVE for expr in exprs)

    def nonnegative(self, *exprs: Expr) -> bool:
        return all(self.signs(expr) <= NONNEGATIVE for expr in exprs)

    def nonzero(self, expr: Expr) -> bool:
        return 0 not in self.signs(expr)

    def zero(self, expr: Expr) -> bool:
        return self.signs(expr) == ZERO

    def at_most(self, a: Expr, b: Expr) -> bool:
        return self.nonnegative(difference(b, a))

    def integer(self, expr: Expr) -> bool:
        if expr.is_Integer or expr in self.integers or isinstance(expr, sp.floor | sp.ceiling):
            return True
        if expr.is_Pow:
            return self.integer(expr.base) and self.integer(expr.exp) and self.nonnegative(expr.exp)
        if any((expr - other).is_Integer for other in self.integers):
            return True
        return isinstance(expr, sp.Add | sp.Mul | sp.Max | sp.Min | sp.Abs | sp.Mod) and all(
            map(self.integer, expr.args)
        )

    def holds(self, fact: Fact) -> bool | None:
        if (subject := whole_of(fact)) is not None and self.integer(self.reduce(subject)):
            return 0 in fact.signs
        signs = self.signs(fact.expr)
        if not signs <= fact.signs and signs & fact.signs:
            fact = tightened(self, self.simplest(fact))
            signs = self.signs(fact.expr)
        if signs <= fact.signs:
            return True
        return None if signs & fact.signs else False

    def truth(self, condition: Basic) -> bool | None:
        if isinstance(condition, Relational):
            return self.holds(fact_of(condition))
        answers = [self.truth(arg) for arg in condition.args]
        if isinstance(condition, sp.Not):
            return None if answers[0] is None else not answers[0]
        if isinstance(condition, sp.And | sp.Or):
            decisive = isinstance(condition, sp.Or)
            if decisive in answers:
                return decisive
            return None if None in answers else not decisive
        return bool(condition)

    # Questions that split the work into cases when the answer is unknown

    def decide(self, expr: Expr, signs: Signs) -> bool:
        """Whether the sign of `expr` is one of these."""
        answer = self.holds(Fact(expr, signs))
        if answer is not None:
            return answer
        fact = self.simplest(Fact(self.reduce(expr), signs))
        factors = [factor for factor, _ in factor_list(fact.expr)[1] if len(self.signs(factor)) > 1]
        if factors and factors[0] != fact.expr and whole_of(fact) is None:
            by_sign = self.signs(factors[0]) >= NONZERO and signs not in (ZERO, NONZERO)
            unsettled = next((f for f in factors if not self.nonzero(f)), factors[0])
            fact = self.simplest(Fact(factors[0], POSITIVE) if by_sign else Fact(unsettled, ZERO))
        symbols = symbols_in(fact.expr)
        if not symbols or any(isinstance(s, sp.Dummy) for s in symbols) or fact.expr.has(sp.I, Binder):
            raise Declined("a sign cannot be decided")
        if any(
            old.expr == fact.expr and (old.signs <= fact.signs or not old.signs & fact.signs)
            for old in self.stated
        ):
            raise Declined("splitting into cases does not settle a sign")
        raise Split(fact)

    def sign(self, expr: Expr) -> int:
        if self.decide(expr, POSITIVE):
            return 1
        return -1 if self.decide(expr, NEGATIVE) else 0

    def less(self, a: Expr, b: Expr) -> bool:
        return self.decide(difference(b, a), POSITIVE)

    def settle(self, condition: Basic) -> bool:
        if (answer := self.truth(condition)) is not None:
            return answer
        if isinstance(condition, Relational):
            return self.decide(*fact_of(condition))
        if isinstance(condition, sp.Not):
            return not self.settle(condition.args[0])
        return (any if isinstance(condition, sp.Or) else all)(map(self.settle, condition.args))

    def simplest(self, fact: Fact) -> Fact:
        """An equivalent fact, without the factors whose sign is known."""
        return simplest(self, fact)

    # The facts as people write them

    @memo
    def as_given(self, asked: frozenset[str] = frozenset()) -> "Facts":
        """The same facts as the start of a derivation."""
        return replace(self, parent=None, asked=asked)

    @property
    def given(self) -> "Facts":
        return self.parent.given if self.parent else self

    @cached_property
    def conditions(self) -> tuple[Basic, ...]:
        """What has been assumed since the facts that were given."""
        if self.parent is None:
            return ()
        newest = self.parent.condition(self.stated[-1])
        kept = (
            old
            for old in self.parent.conditions
            if old.lhs != newest.lhs or not self.given.assume(newest).truth(old)
        )
        return (*kept, newest)

    def condition(self, fact: Fact) -> Relational:
        """The fact as a relation, solved for its newest symbol if that is easy."""
        return as_relation(self, fact)
