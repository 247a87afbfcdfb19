"""Generating functions."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, bound, depends, parameter, piecewise, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.nodes import Quantity
from symstat.core.text import text
from symstat.quantities.continuation import continued
from symstat.quantities.expectation import expectation, is_possible
from symstat.quantities.several.structure import linear_parts
from symstat.quantities.several.values import is_discrete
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
    branches = value.args if isinstance(value, sp.Piecewise) else [(value, sp.true)]
    moved = ((f if f in NOT_FINITE else sp.exp(t * shift) * f, condition) for f, condition in branches)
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
