"""Generating functions."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.working import Working
from symstat.core.build import bound, depends, parameter, relation, substitute
from symstat.core.errors import ModelError
from symstat.core.nodes import Quantity, random_variables
from symstat.core.text import text
from symstat.quantities.continuation import continued
from symstat.quantities.expectation import expectation, is_possible
from symstat.quantities.solver import Solver


def mgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    _as_mean(solver, work, quantity, sp.exp(quantity.options[0] * quantity.subject))


def pgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    if not all(solver.model.laws[variable].discrete for variable in random_variables(quantity.subject)):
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
