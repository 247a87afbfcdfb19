"""How good an estimator is, and bounds on probabilities."""

import sympy as sp
from sympy import Expr, S

from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, apply, relation, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.network import parents, sources
from symstat.core.nodes import Quantity, Statistic, random_variables
from symstat.core.signs import NEGATIVE
from symstat.core.text import text
from symstat.quantities.samples.moments import for_each
from symstat.quantities.several.values import signs_of
from symstat.quantities.solver import Solver


def bias(solver: Solver, work: Working, quantity: Quantity) -> None:
    work.then(quantity.another("E", quantity.subject) - quantity.options[0], "bias")
    solver.use(work)


def mean_squared_error(solver: Solver, work: Working, quantity: Quantity) -> None:
    mean, variance = (quantity.another(name, quantity.subject) for name in ("E", "Var"))

    def in_case(work: Working) -> None:
        if solver.closed(variance, work.facts) in NOT_FINITE:
            work.then(S.Infinity, "infinite moment", moment=quantity.another("E", quantity.subject**2))
        else:
            work.then(variance + (mean - quantity.options[0]) ** 2, "mean squared error")
            solver.use_in_case(work)

    work.cases(in_case)


def _sample_size(solver: Solver, quantity: Quantity) -> Expr:
    """A variable that is not a sample counts as a sample of one."""
    laws = [solver.laws[variable] for variable in random_variables(quantity.subject)]
    if quantity.subject.has(Statistic) or len(sizes := {law.count for law in laws}) > 1:
        raise ModelError(f"{quantity.name} takes a sample, or a function of one observation")
    if any(law.size is not None and parents(law) for law in laws) or quantity.given is not sp.true:
        raise Declined("the observations are not independent")
    return sizes.pop()


def cramer_rao(solver: Solver, work: Working, quantity: Quantity) -> None:
    """For a parameter, or a function of one."""
    sample, (target,), size = quantity.subject, quantity.options, _sample_size(solver, quantity)
    formulas = sp.Tuple(*(solver.laws[variable].formulas for variable in sources(sample, solver.laws)))
    if len(found := symbols_in(target) & symbols_in(formulas)) != 1:
        raise ModelError(f"{text(target)} is not a function of one parameter of the law of {text(sample)}")
    (theta,) = found
    work.then(
        target.diff(theta) ** 2 / for_each(solver, Quantity.of("fisher", sample, theta), size), "Cramer-Rao"
    )
    solver.use(work)


def markov(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject = quantity.subject
    unspecified = solver.is_unspecified(subject)
    negative = quantity.another("P", relation(sp.Lt, subject, 0))
    if (
        not unspecified
        and -1 in signs_of(solver, subject)
        and solver.aside().closed(negative, work.facts) != 0
    ):
        raise ModelError(
            f"Markov's bound needs a variable that is never negative: ask it of abs({text(subject)})"
        )
    mean = quantity.another("E", subject)
    if unspecified and work.facts.decide(solver.closed(mean, work.facts), NEGATIVE):
        raise ModelError(
            f"Markov's bound needs a variable that is never negative, and {text(mean)} is negative"
        )
    work.then(mean / quantity.options[0], "Markov")
    solver.use(work)


def chebyshev(solver: Solver, work: Working, quantity: Quantity) -> None:
    work.then(quantity.another("Var", quantity.subject) / quantity.options[0] ** 2, "Chebyshev")
    solver.use(work)


def lyapunov(solver: Solver, work: Working, quantity: Quantity) -> None:
    term, size = quantity.subject, _sample_size(solver, quantity)
    third = Quantity.of("E", apply(sp.Abs, term - Quantity.of("E", term)) ** 3)
    above, below = (for_each(solver, moment, size) for moment in (third, Quantity.of("Var", term)))
    work.then(above / below ** sp.Rational(3, 2), "Lyapunov")
    solver.use(work)
