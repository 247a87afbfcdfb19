"""Means, probabilities and densities as iterated integrals and sums, in whichever order works."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice, permutations

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import evaluate_case, is_closed
from symstat.calculus.regions import chosen
from symstat.calculus.search import pending
from symstat.calculus.working import Working, vanishes
from symstat.core.build import (
    INFINITE,
    NOT_FINITE,
    apply,
    arms,
    components,
    conjuncts,
    parameter,
    relation,
    substitute,
    symbols_in,
)
from symstat.core.errors import Declined, ModelError, as_a_detour
from symstat.core.facts import Facts, Split
from symstat.core.network import sources
from symstat.core.nodes import Binder, Quantity, Sum, depth, random_variables
from symstat.core.step import Message, Step, almost_everywhere
from symstat.core.text import text
from symstat.quantities.several.elimination import HasAtoms, eliminated
from symstat.quantities.several.terms import Term, spread_over
from symstat.quantities.several.values import exact_part, signs_of, symbol_for
from symstat.quantities.solver import Solver

MOST_ORDERS = 4
MOST_VARIABLES = 6

Equations = Sequence[tuple[Expr, Expr]]


def evaluate_nested(work: Working) -> None:
    """From the inside out."""

    def in_case(work: Working) -> None:
        work.then(chosen(work.line, work.facts), "this case")
        inner = {node: _inside(node, work.facts) for node in pending(work.line) if pending(node.body)}
        if inner:
            line = substitute(work.line, {node: outer for node, (outer, _) in inner.items()})
            steps = tuple(step for _, steps in inner.values() for step in steps)
            work.steps.append(Step(Message("inner first"), work.line, line, work.facts.conditions, steps))
            work.line = line
        evaluate_case(work)

    work.cases(in_case)


def _inside(node: Binder, facts: Facts) -> tuple[Expr, list[Step]]:
    """The node with its body evaluated, and the steps of that."""
    (x, lo, hi), value = node.span, parameter(node.span[0].name)
    facts = facts.naming(value)
    facts = (
        facts.among(value, lo, hi)
        if isinstance(node, Sum)
        else facts.within(value, lo, hi).almost_everywhere(value)
    )
    work = Working(substitute(node.body, {x: value}), facts)
    try:
        evaluate_nested(work)
    except Split as split:
        if value in symbols_in(split.fact.expr):
            raise Declined("the body has no meaning in part of the range") from None
        raise
    if work.line.has(Binder):
        raise Declined("the inner total has no closed form")
    return node.over(substitute(work.line, {value: x}), x, lo, hi), almost_everywhere(
        work.steps, facts.generic
    )


class Totals:
    """Writes totals over the variables of one quantity."""

    def __init__(self, solver: Solver, facts: Facts, quantity: Quantity) -> None:
        solver.require_laws(quantity)
        self.solver, self.symbols = solver, {}
        for variable in sources(quantity.arguments, solver.laws):
            self.symbols[variable] = symbol_for(solver, variable, facts, quantity)
            facts = facts.naming(self.symbols[variable])
        self.facts = facts
        self.reason = Message("joint total")
        """For the last total that was written."""
        if len(self.symbols) > MOST_VARIABLES:
            raise Declined("too many variables")

    def orders(self) -> Iterator[Sequence[Expr]]:
        """The last variable innermost, then the first innermost, then others."""
        symbols = tuple(self.symbols.values())
        return islice(dict.fromkeys((symbols[::-1], symbols, *permutations(symbols[::-1]))), MOST_ORDERS)

    def of(
        self, weight: Expr, event: Basic, equations: Equations, order: Sequence[Expr], tight: bool = False
    ) -> Expr:
        """The mean of the weight within the event, times the density of the equations."""
        weight, within = _unmasked(weight)
        event = sp.And(event, within)
        needed = sources(sp.Tuple(weight, event, *(h for h, _ in equations)), self.solver.laws)
        whole = Term(weight, conjuncts(event), tuple(equations), self.facts)
        terms = spread_over(
            whole, {variable: self.symbols[variable] for variable in needed}, self.solver.laws
        )
        reduced = [new for term in terms for new in eliminated(term, order)]
        self.reason = _reason({term.solved for term in reduced})
        return sp.Add(*(term.nested(order, tight) for term in reduced))

    def require_integrable(self, weight: Expr, line: Expr, total: Callable[[Expr], Expr]) -> None:
        """Integrating in stages needs a function of one sign (Tonelli) or of finite mean size (Fubini)."""
        weight, _ = _unmasked(weight)
        bounded = weight.is_polynomial(*self.symbols) and not any(
            end.has(*INFINITE) for n in line.atoms(Binder) for end in n.span
        )
        if depth(line) < 2 or bounded or not signs_of(self.solver, weight) >= {-1, 1}:
            return
        for size in (weight**2, apply(sp.Abs, weight)):
            evaluate_nested(trial := Working(total(size), self.facts))
            if is_closed(trial.line) and not trial.line.has(*NOT_FINITE):
                return
        raise Declined("the mean may not converge absolutely")


def _reason(ways: set[tuple[tuple[Expr, Expr, Expr], ...]]) -> Message:
    """`ways` has what was solved for in each term."""
    solved = [entry for way in ways for entry in way]
    if not solved:
        return Message("joint total")
    if all(root.is_Atom and jacobian == 1 for _, root, jacobian in solved):
        return Message("total over the others")
    if len(solved) > 1:
        return Message("Jacobian")
    ((x, root, jacobian),) = solved
    key = "unit Jacobian" if jacobian == 1 else "one Jacobian"
    return Message(key, solution=relation(sp.Eq, x, root), jacobian=jacobian)


def _unmasked(weight: Expr) -> tuple[Expr, Basic]:
    """A formula, and the event outside which the weight is 0 instead."""
    first, *others = arms(weight)
    return tuple(first) if others == [(0, True)] else (weight, sp.true)


def _split(quantity: Quantity) -> tuple[Expr, Basic, Equations]:
    """The weight, the event and the equations that a quantity is the total of."""
    if quantity.name == "pdf":
        subjects, points = (components(side) for side in (quantity.subject, *quantity.options))
        return S.One, sp.true, list(zip(subjects, points, strict=True))
    return (quantity.subject, sp.true, []) if quantity.name == "E" else (S.One, quantity.subject, [])


def by_integrals(solver: Solver, work: Working, quantity: Quantity) -> None:
    totals, tried = Totals(solver, work.facts, quantity), set[Expr]()
    solver.first_of((partial(_in_order, totals, order, tried) for order in totals.orders()), work, quantity)


def _in_order(
    totals: Totals, order: Sequence[Expr], tried: set[Expr], solver: Solver, work: Working, quantity: Quantity
) -> None:
    weight, event, equations = _split(quantity)
    exact, given = exact_part(solver, quantity)
    fixed = [(e.lhs, e.rhs) if not random_variables(e.rhs) else (e.lhs - e.rhs, S.Zero) for e in exact]

    def total(weight: Expr) -> Expr:
        return totals.of(weight, sp.And(event, given), [*fixed, *equations], order)

    try:
        line, reason = total(weight), totals.reason
    except HasAtoms:
        if fixed or not equations:
            raise Declined("a condition on a variable with atoms") from None
        raise ModelError(
            f"{text(quantity.subject)} has atoms or lies on a curve, so it has no density: ask for its cdf"
        ) from None
    if line in tried:
        raise Declined("this order is the same as another")
    tried.add(line)
    totals.require_integrable(weight, line, total)
    defined = not weight.has(sp.log, sp.asin, sp.acos) and all(
        p.exp.is_Integer and p.exp > 0 for p in weight.atoms(sp.Pow)
    )

    def evaluate(work: Working) -> None:
        with as_a_detour() if defined else nullcontext():
            evaluate_nested(work)

    if quantity.given is sp.true:
        work.then(line, reason)
        evaluate(work)
        if (
            len(work.line.atoms(Sum)) > 1
            and is_closed(tight := totals.of(weight, event, equations, order, True))
            and depth(line) == 1
        ):
            # One sum, not one in each case.
            work.steps, work.line = [replace(work.steps[0], after=tight)], tight
        return
    evidence = _evidence(solver, totals, given, fixed, order)

    def divisor(facts: Facts) -> Expr:
        if (value := chosen(evidence, facts)) in NOT_FINITE or vanishes(value, facts):
            raise ModelError(f"the condition {text(quantity.given)} cannot happen")
        return value

    def divide(work: Working) -> None:
        work.then(chosen(line, work.facts) / divisor(work.facts), "joint over marginal", given=quantity.given)
        evaluate(work)

    work.in_every_case(divisor)
    work.cases(divide)


def _evidence(
    solver: Solver, totals: Totals, event: Basic, equations: Equations, order: Sequence[Expr]
) -> Expr:
    """The probability or the density of a condition.

    A density comes from the same change of variables as what it divides, so that they agree at every point.
    """
    if not equations:
        value = solver.value(Quantity.of("P", event))
    else:
        sides = [sp.Tuple(*side) if len(side) > 1 else side[0] for side in zip(*equations, strict=True)]
        line = totals.of(S.One, event, equations, order)
        work = Working(Quantity.of("pdf", *sides) if event is sp.true else line, solver.facts)
        work.then(line, totals.reason)
        evaluate_nested(work)
        solver.record(work.steps)
        value = work.line
    if not is_closed(value):
        raise Declined("the condition's probability has no closed form")
    return value
