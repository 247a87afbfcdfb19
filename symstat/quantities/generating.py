"""Generating functions."""

from itertools import combinations

import sympy as sp
from sympy import Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import (
    NOT_FINITE,
    apply,
    arms,
    bound,
    depends,
    parameter,
    piecewise,
    relation,
    substitute,
)
from symstat.core.errors import Declined, ModelError
from symstat.core.network import parents, unrelated
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.core.text import text
from symstat.quantities.continuation import continued
from symstat.quantities.expectation import expectation, is_possible
from symstat.quantities.samples.order import is_identical
from symstat.quantities.samples.sums import as_sums, size_of
from symstat.quantities.several.structure import linear_parts
from symstat.quantities.several.values import is_discrete, is_whole, signs_of
from symstat.quantities.solver import Solver


def mgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject, (t,) = quantity.subject, quantity.options
    parts = linear_parts(subject)
    core, slope = next(iter(parts.items()))
    if len(parts) > 1 or core == subject or t == 0 or subject.has(Quantity):
        _as_mean(solver, work, quantity, sp.exp(t * subject))
        return
    s = solver.symbol("svw", quantity)
    if not is_closed(value := solver.apart(quantity.another("mgf", core, s), solver.facts.naming(s))):
        raise Declined("no closed form")
    shift = tidy(subject - slope * core, work.facts)
    moved = ((f if f in NOT_FINITE else sp.exp(t * shift) * f, condition) for f, condition in arms(value))
    work.then(
        substitute(piecewise(moved), {s: slope * t}), "linear change", change=relation(sp.Eq, s, slope * t)
    )
    work.simplify()


def pgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    if not is_discrete(solver, quantity.subject):
        raise ModelError(f"{text(quantity.subject)} is not discrete, so it has no pgf: ask for its mgf")
    (z,) = quantity.options
    if z == 0:
        if is_possible(solver, sp.And(relation(sp.Lt, quantity.subject, 0), quantity.given), work.facts):
            raise ModelError(f"{text(quantity.subject)} can be negative, so its pgf has no value at 0")
        work.then(quantity.another("P", relation(sp.Eq, quantity.subject, 0)), "pgf")
        solver.use(work)
    else:
        count = solver.has_several(quantity) and is_whole(solver, quantity.subject)
        if count and -1 not in signs_of(solver, quantity.subject):
            solver.first_of([_as_a_series, _as_a_power], work, quantity)
        else:
            solver.first_of([_as_a_power], work, quantity)


def _as_a_power(solver: Solver, work: Working, quantity: Quantity) -> None:
    _as_mean(solver, work, quantity, quantity.options[0] ** quantity.subject)


def _as_a_series(solver: Solver, work: Working, quantity: Quantity) -> None:
    """The pgf of a count is a power series, so its formula for positive values serves for all."""
    (z,), s = quantity.options, solver.symbol("svw", quantity)
    if work.facts.nonnegative(z):
        raise Declined("there are no negative values")
    value = solver.apart(
        quantity.another("pgf", quantity.subject, s), solver.facts.naming(s).within(s, S.Zero, sp.oo)
    )
    (formula, converges), *rest = arms(value)
    if (
        not is_closed(value)
        or [beyond for beyond, _ in rest] not in ([], [sp.oo])
        or formula.has(sp.Piecewise, sp.log)
        or substitute(formula, {s: S.Zero}).has(*NOT_FINITE)
    ):
        raise Declined("not one series")
    inside = substitute(formula, {s: z}), substitute(converges, {s: apply(sp.Abs, z)})
    work.then(piecewise([inside, (sp.oo, relation(sp.Gt, z, 0)), (S.NaN, sp.true)]), "power series")


def _as_mean(solver: Solver, work: Working, quantity: Quantity, weight: Expr) -> None:
    if weight == 1:
        work.then(S.One, "certain")
        return
    work.then(mean := quantity.another("E", weight), quantity.name)
    expectation(solver, work, mean)


def _factors(solver: Solver, subject: Expr, t: Expr) -> Expr | None:
    """The characteristic function of a sum of independent terms, from theirs."""
    subject = as_sums(subject, solver.laws, False)
    parts, found = linear_parts(subject), []
    if subject.has(Quantity) or not all(unrelated(a, b, solver.laws) for a, b in combinations(parts, 2)):
        return None
    for part, weight in parts.items():
        summed = isinstance(part, Statistic) and part.kind == "sum" and is_identical(part.body, solver.laws)
        summed = summed and not any(parents(solver.laws[variable]) for variable in random_variables(part))
        found.append(
            Quantity.of("cf", part.body, weight * t) ** size_of(part, solver.laws)
            if summed
            else Quantity.of("cf", part, weight * t)
        )
    shift = sp.exp(sp.I * t * substitute(subject, dict.fromkeys(parts, S.Zero)))
    return shift * sp.Mul(*found) if len(found) > 1 or summed else None


def cf(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject, (t,) = quantity.subject, quantity.options
    if t == 0:
        work.then(S.One, "certain")
        return
    if quantity.given is sp.true and (factors := _factors(solver, subject, t)) is not None:
        work.then(factors, "product of characteristic functions")
        solver.use(work)
        return
    unconstrained = (
        t.is_Symbol and t.name not in solver.facts.names and not depends(sp.Tuple(subject, quantity.given), t)
    )
    s = t if unconstrained else parameter(solver.name("svw", quantity))
    with solver.tentatively():
        real = substitute(solver.value(quantity.another("mgf", subject, s)), {s: bound(s.name)})
        work.look_up(
            lambda facts: continued(real, bound(s.name), t, facts),
            "continuation",
            s=s,
            imaginary=sp.I * t,
        )
        return
    cosine, sine = (quantity.another("E", wave(t * subject)) for wave in (sp.cos, sp.sin))
    work.then(cosine + sp.I * sine, "cf")
    solver.use(work)
    angles = {wave.args[0] for wave in work.line.atoms(sp.cos)}
    work.then(
        substitute(work.line, {sp.cos(a) + sp.I * sp.sin(a): sp.exp(sp.I * a) for a in angles}), "Euler"
    )
