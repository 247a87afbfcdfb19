"""Means of polynomials in variables of which only some moments are known."""

from itertools import combinations

import sympy as sp
from sympy import Expr

from symstat.calculus.working import Working
from symstat.core.build import substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.network import sources, unrelated
from symstat.core.nodes import Quantity, random_variables
from symstat.core.ring import expanded
from symstat.core.text import text
from symstat.quantities.solver import Solver

KEYWORDS = {1: "mean", 2: "var", 3: "mu3", 4: "mu4"}


def _stated(solver: Solver, quantity: Quantity) -> dict[Expr, Expr]:
    variables = sources(sp.Tuple(quantity.subject, *quantity.options), solver.laws)
    laws = [solver.laws[variable] for variable in variables]
    if not all(law.moments and not any(random_variables(value) for _, value in law.moments) for law in laws):
        raise Declined("not only variables with stated moments")
    return {
        substitute(power, {law.x: variable}): value
        for variable, law in zip(variables, laws, strict=True)
        for power, value in law.moments
    }


def as_stated(solver: Solver, work: Working, quantity: Quantity) -> None:
    """A variance or a covariance that the model gives."""
    (second,) = quantity.options or (quantity.subject,)
    stated = _stated(solver, quantity)
    if not (quantity.subject.is_Symbol and second.is_Symbol and quantity.subject * second in stated):
        raise Declined("it is not stated")
    work.then(solver.facts.reduce(stated[quantity.subject * second]), "read off")


def from_moments(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Expand about the means."""
    stated, variables = _stated(solver, quantity), random_variables(quantity.subject)
    if not quantity.subject.is_polynomial(*variables):
        raise Declined("not a polynomial")
    if any(unrelated(a, b, solver.laws) for a, b in combinations(variables, 2)):
        raise Declined("independent variables, whose joint moments are products")

    def moment(power: Expr) -> Expr:
        if power not in stated:
            variable, order = power.as_base_exp()
            advice = (
                f"add {KEYWORDS[order]}=... to its Any(...)"
                if variable.is_Symbol and order < 5
                else "Any(...) cannot state it"
            )
            raise ModelError(
                f"{text(quantity)} depends on a moment of {text(power)} that is not known: {advice}"
            )
        return solver.facts.reduce(stated[power])

    terms = []
    for term in sp.Add.make_args(
        expanded(substitute(quantity.subject, {v: v + moment(v) for v in variables}))
    ):
        coefficient, power = term.as_independent(*variables, as_Add=False)
        if not power.is_Symbol:  # a deviation has the mean 0
            terms.append(coefficient if power == 1 else coefficient * moment(power))
    work.then(sp.Add(*terms), "read off" if quantity.subject.is_Symbol else "about the mean")
    work.simplify()
