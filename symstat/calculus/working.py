"""A line of working, with the steps that led to it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import sympy as sp
from sympy import Basic, Dummy, Expr, I, Piecewise, Pow, besselk, expint, log, uppergamma

from symstat.calculus.gammas import risky_gammas
from symstat.calculus.refine import OPAQUE
from symstat.calculus.regions import specialised
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, symbols_in
from symstat.core.cases import Case, join, tried_by_cases
from symstat.core.errors import Declined
from symstat.core.facts import Facts, Split
from symstat.core.nodes import Factors, Quantity, Terms
from symstat.core.ring import expanded, factor_list, leaves, polynomial_in
from symstat.core.signs import POSITIVE, ZERO, Fact
from symstat.core.step import Message, Step

T = TypeVar("T")

MOST_WRITTEN = 6
_UNFINISHED = (*OPAQUE, *NOT_FINITE, Piecewise)


class Working:
    def __init__(self, line: Basic, facts: Facts) -> None:
        self.line, self.facts = line, facts
        self.steps: list[Step] = []

    def then(self, after: Basic, why: Message | str, /, **arguments: Basic) -> None:
        """Rewrite the line. This is the only way that it changes, so the steps are the computation."""
        if after != self.line:
            message = Message(why, **arguments) if isinstance(why, str) else why
            self.steps.append(Step(message, self.line, after, self.facts.conditions))
            self.line = after

    def add_up(self, terms: Sequence[Sequence[Expr]], why: str, /, **arguments: Basic) -> None:
        """Go on to a sum of products. If they are few, a step first shows them as they stand."""
        total = sp.Add(*(sp.Mul(*factors) for factors in terms))
        if sum(map(len, terms)) > 1 and len(terms) <= MOST_WRITTEN and not total.has(*_UNFINISHED):
            self.then(Terms(*(Factors(*factors) for factors in terms)), why, **arguments)
            why = "simplify"
        self.then(total, why, **arguments)

    def know(self, fact: Fact) -> None:
        """Use a fact that is true here by a theorem, and that the facts alone may not prove."""
        self.facts = self.facts.knowing(fact)

    def simplify(self) -> None:
        self.then(tidy(self.line, self.facts), "simplify")

    def look_up(self, value: Callable[[Facts], Expr], why: str, /, **arguments: Basic) -> None:
        """One step to a formula in cases, for cases too plain to need a step each."""
        self.then(join(self.in_every_case(value), self.facts, agrees), why, **arguments)

    def cases(self, method: Callable[["Working"], None]) -> None:
        """Apply a method, in as many cases as it needs. Where it declines, the line stays as it got it."""

        def attempt(facts: Facts) -> Working:
            branch = Working(self.line, facts)
            with suppress(Declined):
                if facts.values != self.facts.values and not self.line.has(Piecewise, Quantity):
                    branch.then(specialised(self.line, facts), "special value")
                method(branch)
            return branch

        try:
            found = self.in_every_case(attempt)
        except Declined:
            return
        branches = [case.value for case in found]
        if len(branches) == 1:
            self.steps += branches[0].steps
            self.line = branches[0].line
            return
        self._take_shared_steps(branches)
        joined = join([Case(case.facts, case.path, case.value.line) for case in found], self.facts, agrees)
        substeps = tuple(step for branch in branches for step in branch.steps)
        self.steps.append(Step(Message("cases"), self.line, joined, self.facts.conditions, substeps))
        self.line = joined

    def in_every_case(self, work: Callable[[Facts], T]) -> list[Case[T]]:
        """Work that makes sense in only some cases is split from the very start of the derivation."""
        done, failed = tried_by_cases(work, self.facts)
        if failed:
            raise Split(done[0].path[0])
        return done

    def _take_shared_steps(self, branches: list["Working"]) -> None:
        """A first step that is the same in every case is taken once, before the cases."""
        while all(len(branch.steps) > 1 for branch in branches):
            first, *others = (branch.steps[0] for branch in branches)
            same = (first.after, first.rule, first.message.arguments)
            if first.substeps or any((s.after, s.rule, s.message.arguments) != same for s in others):
                return
            self.then(first.after, first.message)
            for branch in branches:
                del branch.steps[0]


def agrees(formula: Expr, case: Case[Expr]) -> bool:
    """Whether a formula from another case is also right in this one."""
    if not isinstance(formula, Expr) or not isinstance(case.value, Expr):
        return False
    if formula in NOT_FINITE or case.value in NOT_FINITE:
        return False
    try:
        if not case.facts.values and not _is_rearranged(formula, case.value):
            return False
        if not all(case.facts.nonzero(case.facts.reduce(divisor)) for divisor in divisors(formula)):
            return False
        special = case.facts.reduce(formula)
        if not all(case.facts.nonnegative(case.facts.reduce(argument)) for argument in _one_sided(formula)):
            return False
        return not special.has(*NOT_FINITE) and tidy(special - case.value, case.facts) == 0
    except ZeroDivisionError:
        return False


def _is_rearranged(a: Expr, b: Expr) -> bool:
    """As (a - b)^2 and (b - a)^2, which tidying chooses between by the sign in each case."""
    return set(leaves(a)) == set(leaves(b)) and not a.has(*OPAQUE, *NOT_FINITE) and expanded(a - b) == 0


def _one_sided(formula: Expr) -> list[Expr]:
    """The arguments of functions that are real only on the positive side."""
    roots = [power.base for power in formula.atoms(Pow) if power.exp.is_Rational and not power.exp.is_Integer]
    return roots + [function.args[-1] for function in formula.atoms(log, expint, uppergamma, besselk)]


def divisors(expr: Basic) -> list[Expr]:
    found = [expr.base] if expr.is_Pow and expr.exp.as_coeff_Mul()[0].is_negative else []
    return found + [d for arg in expr.args if not isinstance(expr, OPAQUE) for d in divisors(arg)]


def split_at_poles(expr: Basic, facts: Facts) -> None:
    """Give its own case to each value of the parameters at which a formula would divide by zero."""
    for argument in risky_gammas(expr, facts):
        facts.decide(argument, POSITIVE)
    for divisor in (*divisors(expr), *(leaf.args[0] for leaf in leaves(expr) if isinstance(leaf, log))):
        vanishes(divisor, facts)


def vanishes(expr: Expr, facts: Facts) -> bool:
    """Whether `expr` is 0, splitting on each factor that is a polynomial in the parameters."""
    if facts.nonzero(expr):
        return False
    factors = factor_list(expr)[1] if expr.args else [(expr, 1)]
    for factor, n in factors:
        if n > 0 and not facts.nonzero(factor):
            simplest = facts.simplest(Fact(factor, ZERO)).expr
            plain = all(leaf.is_Symbol or leaf.is_number for leaf in leaves(simplest))
            if plain and not simplest.has(Dummy, I) and _is_zero(simplest, facts):
                return True
    return False


def _is_zero(polynomial: Expr, facts: Facts) -> bool:
    """A sum of squares is 0 only if each is, and those are equations that can be solved."""
    for symbol in sorted(symbols_in(polynomial), key=str):
        terms = polynomial_in(polynomial, symbol) or ()
        if len(terms) == 3 and facts.nonzero(terms[2]):
            gap = expanded(4 * terms[0] * terms[2] - terms[1] ** 2)
            if gap != 0 and facts.nonnegative(gap):
                return vanishes(gap, facts) and vanishes(2 * terms[2] * symbol + terms[1], facts)
    return facts.decide(polynomial, ZERO)
