"""What happens as a sample grows: limits, the central limit theorem and the delta method."""

from itertools import product

import sympy as sp
from sympy import Basic, Expr, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.growth import Approach
from symstat.calculus.limits import take_limit
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import where_true
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, agrees, divisors, vanishes
from symstat.core.build import (
    NOT_FINITE,
    bound,
    depends,
    parameter,
    rebuild,
    relation,
    substitute,
    symbols_in,
)
from symstat.core.cases import by_cases, join
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.network import parents
from symstat.core.nodes import Limit, Quantity, Statistic, loose_variables, outermost, random_variables
from symstat.core.ring import linear_in
from symstat.core.signs import POSITIVE, Fact
from symstat.core.special import Phi
from symstat.core.text import text
from symstat.model.named import Named
from symstat.model.recognition import distribution
from symstat.quantities.samples.order import is_identical
from symstat.quantities.samples.sums import as_sums, size_of
from symstat.quantities.several.regrouping import cores, one_sided, replaced
from symstat.quantities.several.structure import spread
from symstat.quantities.several.values import CORNERS, STAIRS, settled_inside
from symstat.quantities.solver import Solver

SIDES = {"cdf": sp.Le, "sf": sp.Gt}


def limit(solver: Solver, node: Limit) -> Expr:
    """Its value, as far as it could be derived."""
    work = Working(node, solver.facts)
    routes = (
        [_by_normal_approximation, _directly]
        if node.has(Statistic)
        else [_directly, _by_normal_approximation]
    )
    solver.first_of(routes, work, node)
    solver.record(work.steps)
    return work.line


def _directly(solver: Solver, work: Working, node: Limit) -> None:
    values = {q: solver.apart(q, solver.facts, wherever_defined=True) for q in outermost(node.body, Quantity)}
    if not is_closed(body := substitute(node.body, values)):
        raise Declined("the terms of the sequence have no closed form")
    work.then(node.over(body, *node.span), "known values")
    take_limit(work)


def _by_normal_approximation(solver: Solver, work: Working, node: Limit) -> None:
    """A distribution function that tends to Phi does so uniformly, so the event may move with n."""
    quantity, (n, end, _) = node.body, node.span
    if not (
        isinstance(quantity, Quantity)
        and quantity.name in ("P", *SIDES)
        and quantity.given is sp.true
        and end is oo
    ):
        raise Declined("not the limit of a probability")
    event = (
        quantity.subject
        if quantity.name == "P"
        else relation(SIDES[quantity.name], quantity.subject, *quantity.options)
    )
    event = one_sided(settled_inside(solver, solver.model.spelt_out(event), work.facts))
    if len(found := cores(event)) > 1 or event.has(
        sp.Mod, sp.floor, sp.ceiling, sp.sin, sp.cos, sp.Eq, sp.Ne
    ):
        raise Declined("not an interval of one variable")
    (core,) = found
    theorem = _is_a_growing_sum(solver, core, n)
    mean, variance = (Quantity.of(name, core) for name in ("E", "Var"))
    if not (
        solver.is_finite(mean) and solver.is_finite(variance) and work.facts.positive(solver.value(variance))
    ):
        raise Declined("no finite, positive variance")
    centre, unit = solver.value(mean), tidy(sp.sqrt(solver.value(variance)), work.facts)
    if not theorem:
        t = solver.symbol("tsv", node)
        standardised = Working(
            node.over(Quantity.of("mgf", (core - centre) / unit, t), *node.span), work.facts
        )
        _directly(solver, standardised, standardised.line)
        if standardised.line != sp.exp(t**2 / 2):
            raise Declined("the limit is not normal")
        solver.record(standardised.steps)
    z = bound(solver.name("zw", node))

    def chance(facts: Facts) -> Expr:
        cells = where_true(replaced(event, core, centre + unit * z), Interval(z, -oo, oo, facts))
        return tidy(sp.Add(*(Phi(cell.hi) - Phi(cell.lo) for cell in cells)), facts)

    normal = join(by_cases(chance, work.facts), work.facts, agrees)
    work.then(
        node.over(normal, *node.span),
        "central limit theorem" if theorem else "continuity theorem",
        variable=core,
    )
    take_limit(work)


def _is_a_growing_sum(solver: Solver, expr: Expr, n: Expr) -> bool:
    """Of independent terms with one law, which does not change with n."""
    if not (
        isinstance(expr, Statistic) and expr.kind in ("sum", "mean") and is_identical(expr.body, solver.laws)
    ):
        return False
    laws = [solver.laws[variable] for variable in random_variables(expr)]
    steady = not depends(expr.body, n) and not any(parents(law) or depends(law.formulas, n) for law in laws)
    line = linear_in(size_of(expr, solver.laws), n)
    return steady and line is not None and solver.facts.positive(line[1])


def _in_means(expr: Basic) -> Basic:
    """The divisor of a variance makes no difference in the limit."""
    if isinstance(expr, Statistic) and expr.kind == "samplevar":
        return Statistic.of("mean", expr.body**2) - Statistic.of("mean", expr.body) ** 2
    return rebuild(expr, [*map(_in_means, expr.args)]) if expr.has(Statistic) else expr


def delta_method(solver: Solver, work: Working, quantity: Quantity) -> None:
    facts = work.facts
    subject = as_sums(_in_means(settled_inside(solver, quantity.subject, facts)), solver.laws)
    sums = outermost(subject, Statistic)
    if loose_variables(subject) or not sums or quantity.given is not sp.true:
        raise ModelError("asymptotic(...) takes a function of sums or means over samples, such as 1/mean(X)")
    if any(s.kind != "sum" or not is_identical(s.body, solver.laws) for s in sums) or any(
        parents(solver.laws[v]) for v in random_variables(subject)
    ):
        raise Declined("not sums of independent terms with one law")
    sizes = {s: size_of(s, solver.laws) for s in sums}
    symbols = {s: parameter(f"#{i}") for i, s in enumerate(sums)}
    g = substitute(subject, {s: sizes[s] * symbols[s] for s in sums})
    if g.has(*CORNERS, *STAIRS, sp.Mod):
        raise Declined("a function that may not be smooth")

    bends = sp.Tuple(*(tidy(g.diff(y, 2) / g.diff(y), facts) for y in symbols.values() if g.diff(y) != 0))
    for n in symbols_in(sp.Tuple(*sizes.values())):
        if any(Approach(n, oo, -1, facts).limit(bend) in NOT_FINITE for bend in bends if depends(bend, n)):
            raise ModelError(
                f"{text(quantity.subject)} bends more as {n.name} grows, so the delta method does not apply"
            )

    def moment(quantity: Quantity) -> Expr:
        if (value := solver.closed(quantity, facts)) in NOT_FINITE:
            raise ModelError(f"the central limit theorem needs {text(quantity)} to be finite")
        return value

    at = {symbols[s]: moment(Quantity.of("E", s.body)) for s in sums}
    centre, *slopes = (refine(substitute(f, at), facts) for f in (g, *map(g.diff, symbols.values())))
    kinks = [substitute(kink.args[0], at) for kink in g.atoms(sp.Abs) if kink.has(*at)]
    values = (centre, *slopes)
    if any(value.has(*NOT_FINITE, sp.I) for value in values) or any(
        vanishes(part, facts) for part in (*kinks, *(d for value in values for d in divisors(value)))
    ):
        raise ModelError(
            f"{text(quantity.subject)} is not smooth at the mean, so the delta method does not apply"
        )
    pairs = product(zip(sums, slopes, strict=True), repeat=2)
    related = ((a, b, p * q) for (a, p), (b, q) in pairs if random_variables(a) & random_variables(b))
    variance = tidy(
        sp.Add(*(weight * moment(spread(a.body, b.body)) / sizes[a] for a, b, weight in related)), facts
    )
    if vanishes(variance, facts):
        raise ModelError(f"{text(quantity.subject)} has the slope 0 at the mean, so its limit is not normal")
    normal = Named.of("Normal", mean=tidy(centre, facts), var=variance)
    named = distribution(normal, bound(solver.name("xyw", quantity)), facts.knowing(Fact(variance, POSITIVE)))
    work.then(named, "delta method", slopes=tuple(tidy(slope, facts) for slope in slopes))
