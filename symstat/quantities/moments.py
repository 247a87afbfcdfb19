"""Moments, and the variance, skewness, kurtosis and cumulants that are made of them."""

from functools import partial

import sympy as sp
from sympy import Expr, S, oo
from sympy.functions.combinatorial.numbers import stirling

from symstat.calculus.evaluate import is_closed
from symstat.calculus.integrals.substitution import centre_of
from symstat.calculus.regions import chosen
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, depends, parameter, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.law import Atom, Lattice, Law, Stretch
from symstat.core.nodes import Quantity, RandomVariable, outermost
from symstat.core.ring import leaves
from symstat.core.signs import POSITIVE, ZERO, Fact
from symstat.core.text import text
from symstat.quantities.association import BY_STRUCTURE
from symstat.quantities.expectation import conditional_law, expectation
from symstat.quantities.several.structure import about_the_mean, by_linearity, by_total_variance, linear_parts
from symstat.quantities.solver import Solver

HIGHEST_ORDER = 12
PLAIN_IN_THE_ORDER = (sp.gamma, sp.beta, sp.exp, sp.sin, sp.Piecewise)


def mean(solver: Solver, work: Working, quantity: Quantity) -> None:
    base, order = quantity.subject.as_base_exp()
    inner = [q for q in outermost(base, Quantity) if q == quantity.another("E", base + q)]
    unspecified = solver.is_unspecified(base)
    if inner and order.is_Integer and 1 < order <= HIGHEST_ORDER and not unspecified:
        _central(solver, work, quantity.another("E", inner[0].subject), int(order))
    elif (
        order.is_Integer
        and 1 < order <= HIGHEST_ORDER
        and _has_factorials(solver, quantity.another("E", base))
    ):
        _from_factorial_moments(solver, work, quantity)
    elif quantity.given is sp.true and _is_a_multiple(quantity.subject):
        solver.first_of([by_linearity, expectation], work, quantity)
    else:
        expectation(solver, work, quantity)


def _is_a_multiple(subject: Expr) -> bool:
    """Of a power of one variable."""
    first, *others = linear_parts(subject)
    return subject.is_Mul and not others and first != subject and first.as_base_exp()[0].is_Symbol


def _plain_law(solver: Solver, quantity: Quantity) -> Law | None:
    """The law of the subject, if that is a variable as it was declared, in one piece."""
    if (
        not isinstance(quantity.subject, RandomVariable)
        or quantity.given is not sp.true
        or solver.has_several(quantity)
    ):
        return None
    _, law = solver.variable(quantity)
    return law if len(law.parts) == 1 else None


def _has_factorials(solver: Solver, quantity: Quantity) -> bool:
    law = _plain_law(solver, quantity)
    if law is None or not isinstance(part := law.parts[0], Lattice) or not solver.facts.nonnegative(part.lo):
        return False
    geometric = part.hi is oo and any(
        depends(power.as_base_exp()[1], law.x) for power in leaves(part.formula)
    )
    return geometric or any(
        depends(f, law.x) for f in part.formula.atoms(sp.binomial, sp.factorial, sp.gamma, sp.beta)
    )


def _from_factorial_moments(solver: Solver, work: Working, quantity: Quantity) -> None:
    variable, order = quantity.subject.args
    moments = [quantity.another("E", sp.Mul(*(variable - i for i in range(n)))) for n in range(1, order + 1)]
    for moment in moments:
        solver.value(moment)
    work.then(
        sp.Add(*(stirling(order, n) * moment for n, moment in enumerate(moments, 1))), "factorial moments"
    )
    solver.use(work)


def _raw_moments(solver: Solver, first: Quantity, order: int) -> tuple[Expr, list[Quantity]]:
    """A convenient origin, and the moments about it from the 1st up, all derived."""
    law, origin = _plain_law(solver, first), S.Zero
    if law is not None and law.continuous:
        origin = centre_of(law.parts[0].formula, law.x, solver.facts) or S.Zero
    moments = [first.another("E", (first.subject - origin) ** n) for n in range(1, order + 1)]
    method = None
    if law is not None and _suits_a_general_order(solver, law, origin) and moments[-1] not in solver.known:
        r = parameter(solver.name("rsnj", first))
        general = first.another("E", (first.subject - origin) ** r)
        with solver.tentatively():
            value = solver.value(general, facts=solver.facts.add(Fact(r, POSITIVE)))
            if not is_closed(value) or any(
                depends(f, r) and not isinstance(f, PLAIN_IN_THE_ORDER) for f in value.atoms(sp.Function)
            ):
                raise Declined("no plain formula for a general order")
            method = partial(_of_one_order, value, r)
    for moment in moments:
        solver.value(moment, method)
    return origin, moments


def _suits_a_general_order(solver: Solver, law: Law, origin: Expr) -> bool:
    """Whether the density is of powers and exponentials on a half line or (0, 1), as kernels are."""
    (part,) = law.parts
    if (
        not isinstance(part, Stretch)
        or not solver.facts.at_most(origin, part.lo)
        or part.formula.is_polynomial(law.x)
    ):
        return False
    functions = [f for f in part.formula.atoms(sp.Function) if depends(f, law.x)]
    simple = len(functions) <= 1 or part.formula.has(sp.log(law.x))
    return (
        simple
        and (part.hi is oo or part.lo == origin)
        and all(isinstance(f, sp.exp | sp.log) for f in functions)
    )


def _of_one_order(formula: Expr, r: Expr, solver: Solver, work: Working, moment: Quantity) -> None:
    order = moment.subject.as_base_exp()[1]
    work.look_up(
        lambda facts: chosen(substitute(formula, {r: order}), facts),
        "put the order",
        change=relation(sp.Eq, r, order),
    )
    work.simplify()


def _central(solver: Solver, work: Working, first: Quantity, order: int) -> None:
    """The moment about the mean, by the binomial theorem."""
    origin, moments = _raw_moments(solver, first, order)
    powers = [S.One, *moments]
    line = sp.Add(
        *(sp.binomial(order, n) * powers[n] * (-moments[0]) ** (order - n) for n in range(order + 1))
    )

    def combine(work: Working) -> None:
        highest = solver.closed(moments[-1], work.facts)
        if highest not in NOT_FINITE:
            key = "variance" if order == 2 else "central moment"
            work.then(line, key if origin == 0 else f"shifted {key}", origin=origin)
            solver.use_in_case(work)
        elif (average := solver.closed(moments[0], work.facts)) is S.NaN or (
            average in NOT_FINITE and order % 2
        ):
            work.then(S.NaN, "no mean")
        else:
            work.then(
                highest,
                "moment does not exist" if highest is S.NaN else "infinite moment",
                moment=moments[-1],
            )

    work.cases(combine)


def variance(solver: Solver, work: Working, quantity: Quantity) -> None:
    def from_moments(solver: Solver, work: Working, quantity: Quantity) -> None:
        _central(solver, work, quantity.another("E", quantity.subject), 2)

    if quantity.given is sp.true and (
        solver.has_several(quantity) or quantity.subject not in linear_parts(quantity.subject)
    ):
        solver.first_of([*BY_STRUCTURE, by_total_variance, from_moments], work, quantity)
    else:
        from_moments(solver, work, quantity)


def standard_deviation(solver: Solver, work: Working, quantity: Quantity) -> None:
    work.then(sp.sqrt(quantity.another("Var", quantity.subject)), "standard deviation")
    solver.use(work)


def _derived_about_the_mean(solver: Solver, quantity: Quantity, order: int) -> Quantity:
    moment = about_the_mean(quantity, order)
    solver.value(moment)
    return moment


def standardised(solver: Solver, work: Working, quantity: Quantity) -> None:
    order = 3 if quantity.name == "Skew" else 4
    spread, moment = (_derived_about_the_mean(solver, quantity, n) for n in (2, order))

    def divide(work: Working) -> None:
        value = solver.closed(spread, work.facts)
        if value in NOT_FINITE:
            work.then(S.NaN, "no finite variance")
        elif _is_constant(solver, quantity, value, work):
            work.then(S.NaN, "zero variance")
        else:
            work.then(moment / spread ** sp.Rational(order, 2), "skewness" if order == 3 else "kurtosis")
            work.know(Fact(value, POSITIVE))
            solver.use_in_case(work)

    work.cases(divide)


def _is_constant(solver: Solver, quantity: Quantity, variance: Expr, work: Working) -> bool:
    facts = work.facts
    if facts.positive(variance) or variance == 0:
        return variance == 0
    if solver.has_several(quantity) or all(leaf.is_Symbol for leaf in leaves(variance)):
        return facts.decide(variance, ZERO)
    parts = conditional_law(solver, quantity, facts).parts
    return not any(
        not isinstance(part, Atom) and facts.less(part.lo, part.hi) for part in parts
    ) and facts.decide(variance, ZERO)


def excess_kurtosis(solver: Solver, work: Working, quantity: Quantity) -> None:
    work.then(quantity.another("Kurt", quantity.subject) - 3, "excess kurtosis")
    solver.use(work)


def cumulant(solver: Solver, work: Working, quantity: Quantity) -> None:
    (order,) = quantity.options
    if not (order.is_Integer and 1 <= order <= HIGHEST_ORDER):
        raise ModelError(f"the order of a cumulant must be one of 1 to {HIGHEST_ORDER}, not {text(order)}")
    if order == 1:
        work.then(quantity.another("E", quantity.subject), "cumulant")
        solver.use(work)
        return
    moments = {n: _derived_about_the_mean(solver, quantity, n) for n in range(2, order + 1) if n != order - 1}
    cumulants: dict[int, Expr] = {}
    for n in moments:
        lower = (sp.binomial(n - 1, m - 1) * cumulants[m] * moments[n - m] for m in range(2, n - 1))
        cumulants[n] = sp.expand(moments[n] - sp.Add(*lower), deep=False)

    def combine(work: Working) -> None:
        if order > 3 and solver.closed(moments[order - 2], work.facts) in NOT_FINITE:
            work.then(S.NaN, "moment does not exist", moment=moments[order - 2])
        else:
            work.then(cumulants[order], "cumulant")
            solver.use_in_case(work)

    work.cases(combine)
