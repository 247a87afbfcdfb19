"""Generating functions."""

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.factors import powers_of
from symstat.calculus.inverse import Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, divisors
from symstat.core.build import NOT_FINITE, bound, depends, parameter, piecewise, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.nodes import Quantity
from symstat.core.ring import linear_in
from symstat.core.special import Phi
from symstat.core.text import text
from symstat.quantities.expectation import expectation
from symstat.quantities.solver import Solver

ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc, Phi)


def mgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    _as_mean(solver, work, quantity, sp.exp(quantity.options[0] * quantity.subject))


def pgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    if not solver.variable(quantity)[1].discrete:
        raise ModelError(f"{text(quantity.subject)} is not discrete, so it has no pgf: ask for its mgf")
    (z,) = quantity.options
    if z == 0:
        work.then(quantity.another("P", relation(sp.Eq, quantity.subject, 0)), "pgf")
        solver.use(work)
    else:
        _as_mean(solver, work, quantity, z**quantity.subject)


def _as_mean(solver: Solver, work: Working, quantity: Quantity, weight: Expr) -> None:
    if weight == 1:
        work.then(S.One, "certain")
        return
    work.then(mean := quantity.another("E", weight), quantity.name)
    expectation(solver, work, mean)


def cf(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject, (t,) = quantity.subject, quantity.options
    if t == 0:
        work.then(S.One, "certain")
        return
    s = parameter(solver.name("svw", quantity))
    with solver.tentatively():
        real = substitute(solver.value(quantity.another("mgf", subject, s)), {s: bound(s.name)})
        work.look_up(lambda facts: _continued(real, bound(s.name), t, facts), "continuation", change=relation(sp.Eq, s, sp.I * t))
        return
    cosine, sine = (quantity.another("E", wave(t * subject)) for wave in (sp.cos, sp.sin))
    work.then(cosine + sp.I * sine, "cf")
    solver.use(work)
    angles = {wave.args[0] for wave in work.line.atoms(sp.cos)}
    work.then(substitute(work.line, {sp.cos(a) + sp.I * sp.sin(a): sp.exp(sp.I * a) for a in angles}), "Euler")


def _continued(mgf: Expr, s: Expr, t: Expr, facts: Facts) -> Expr:
    """The mgf is analytic on any strip where it is finite, and continuous up to the imaginary axis."""
    t = facts.reduce(t)
    for formula, cell in pieces(facts.reduce(mgf), Interval(s, -oo, oo, facts)):
        if formula in NOT_FINITE or not is_closed(formula) or not (facts.at_most(cell.lo, S.Zero) and facts.at_most(S.Zero, cell.hi)):
            continue
        if not _single_valued(formula, s, cell.inside):
            break
        value = substitute(formula, {s: sp.I * t})
        vanishing = [d for d in divisors(formula) if tidy(substitute(d, {s: S.Zero}), facts) == 0]
        special = vanishing or substitute(formula, {s: S.Zero}).has(*NOT_FINITE)
        if any(d.has(sp.exp) for d in vanishing):
            if not all(_is_unit_period(d, s, facts) for d in vanishing):
                break
            return piecewise([(S.One, relation(sp.Eq, sp.cos(t), 1)), (value, sp.true)]) if not t.is_Rational else value
        return S.One if special and facts.decide(t, frozenset({0})) else refine(value, facts)
    raise Declined("the mgf does not give the characteristic function")


def _is_unit_period(divisor: Expr, s: Expr, facts: Facts) -> bool:
    return all(base in (sp.exp(s) - 1, 1 - sp.exp(s)) or not base.is_Add or not depends(base, s) for base in powers_of(divisor, facts))


def _single_valued(expr: Basic, s: Expr, facts: Facts) -> bool:
    """Whether no branch cut or pole can lie between the real values of s near 0 and the imaginary axis.

    That is so if each base of a root, a logarithm or a quotient is a product of at most two factors
    that are linear in s or in exp(s), since each of them then stays in one half plane.
    """
    if not depends(expr, s) or expr == s:
        return True
    if not all(_single_valued(arg, s, facts) for arg in expr.args):
        return False
    if expr.is_Add or expr.is_Mul or isinstance(expr, ENTIRE) or (expr.is_Pow and not depends(expr.base, s)):
        return True
    if isinstance(expr, sp.hyper):
        return len(expr.ap) <= len(expr.bq)
    if isinstance(expr, sp.besseli) and expr.args[0].is_Integer:
        return True
    whole = expr.is_Pow and facts.integer(expr.exp)
    if whole and facts.nonnegative(expr.exp):
        return True
    if not (expr.is_Pow or isinstance(expr, sp.log | sp.gamma | sp.beta | sp.uppergamma | sp.expint | sp.besselk)):
        return False
    for argument in expr.args[:1] if expr.is_Pow else expr.args:
        factors = {base: n for base, n in powers_of(argument, facts).items() if depends(base, s)}
        turns = sum(abs(n) for n in factors.values()) + 3 * depends(powers_of(argument, facts).get(S.Exp1, S.Zero), s)
        if not all(_is_straight(base, s, whole) for base in factors) or not (whole or (turns.is_Number if factors else True) and turns <= 2):
            return False
    return True


def _is_straight(base: Expr, s: Expr, in_quotient: bool) -> bool:
    if in_quotient and isinstance(base, sp.sin | sp.cos | sp.gamma):
        return bool(linear_in(base.args[0], s))
    return any(linear_in(substitute(base, {wave: s}), s) and not substitute(base, {wave: S.One / 7}).has(s) for wave in (s, *base.atoms(sp.exp)))
