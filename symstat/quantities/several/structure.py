"""What follows from linearity, independence and the tower rule, with no integral in several variables."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.regions import chosen, negation
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, vanishes
from symstat.core.build import NOT_FINITE, apply, conjuncts, rebuild, relation, substitute, symbols_in, whole
from symstat.core.errors import Declined
from symstat.core.network import parents, sources, unrelated
from symstat.core.nodes import Observation, Quantity, RandomVariable, Statistic, outermost, random_variables
from symstat.core.ring import expanded, linear_in
from symstat.quantities.several.values import as_parameters, is_whole, signs_of
from symstat.quantities.solver import Solver


def combine(solver: Solver, work: Working, line: Expr, why: str, nonnegative: bool = False) -> None:
    """Go on to a line of simpler quantities. Unless all are `nonnegative`, only one may be infinite."""
    parts = outermost(line, Quantity)
    if work.line in parts or not all(is_closed(solver.value(part)) for part in parts):
        raise Declined("it does not come apart")
    doubtful = [part for part in parts if not solver.is_finite(part)]
    if doubtful and not nonnegative:
        slope = linear_in(line, doubtful[0])
        if len(doubtful) > 1 or not slope or slope[1].has(Quantity) or not work.facts.nonzero(slope[1]):
            raise Declined("a part may not be finite")
        line = slope[0] + tidy(slope[1], work.facts) * doubtful[0]  # in one term, or it might cancel itself
    work.then(line, why)
    solver.use(work)


def by_linearity(solver: Solver, work: Working, quantity: Quantity) -> None:
    """The mean of a sum of products of independent factors."""
    terms = [
        list(_independent_factors(solver, term)) for term in sp.Add.make_args(expanded(quantity.subject))
    ]
    if len(terms) == len(terms[0]) == 1:
        raise Declined("it does not come apart")
    line = sp.Add(
        *(sp.Mul(*(Quantity.of("E", f) if random_variables(f) else f for f in term)) for term in terms)
    )
    means = outermost(line, Quantity)
    finite = all(map(solver.is_finite, means))
    if not finite and any(solver.is_finite(m) and _zeroes_a_product(solver, m, line) for m in means):
        raise Declined("0 times an infinite mean")
    nonnegative = not finite and all(-1 not in signs_of(solver, factor) for term in terms for factor in term)
    products = any(sum(bool(random_variables(factor)) for factor in term) > 1 for term in terms)
    key = "linear mean"
    if products:
        key = "linearity and independence" if terms[1:] else "independent factors"
    combine(solver, work, line, key, nonnegative)


def _zeroes_a_product(solver: Solver, mean: Quantity, line: Expr) -> bool:
    products = (term for term in sp.Add.make_args(line) if len(outermost(term, Quantity)) > 1)
    return any(term.has(mean) for term in products) and vanishes(solver.value(mean), solver.facts)


def _groups(solver: Solver, parts: list[Basic]) -> list[list[Basic]]:
    """The parts, gathered so that the groups are independent."""
    groups: list[list[Basic]] = []
    for part in parts:
        linked = [group for group in groups if not unrelated(sp.Tuple(*group), part, solver.laws)]
        groups = [
            *(group for group in groups if group not in linked),
            [*(p for g in linked for p in g), part],
        ]
    return groups


def _independent_factors(solver: Solver, term: Expr) -> Iterator[Expr]:
    factors: list[Expr] = []
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(term)):
        apart = random_variables(exponent) and not random_variables(base)
        if not apart and base.is_Mul and all(-1 not in signs_of(solver, part) for part in base.args):
            factors += [part**exponent for part in base.args]
        else:
            factors += [
                base**part for part in (sp.Add.make_args(expanded(exponent)) if apart else [exponent])
            ]
    return (sp.Mul(*group) for group in _groups(solver, factors))


def _spelt(event: Basic) -> Basic:
    """A bound on a maximum or a minimum as one on each of its arguments."""
    if isinstance(event, sp.And | sp.Or):
        return event.func(*map(_spelt, event.args))
    if isinstance(event, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        for side in (side for side in event.args if isinstance(side, sp.Max | sp.Min)):
            each = (rebuild(event, [arg if old is side else old for old in event.args]) for arg in side.args)
            return _spelt((sp.And if isinstance(side, sp.Max) == (side is event.lts) else sp.Or)(*each))
    return event


def by_independent_events(solver: Solver, work: Working, quantity: Quantity) -> None:
    event = _spelt(quantity.subject)
    either = isinstance(event, sp.Or)
    groups = _groups(solver, list(event.args if either else conjuncts(event)))
    if len(groups) < 2 or not all(random_variables(sp.Tuple(*group)) for group in groups):
        raise Declined("the event does not come apart")
    if either:
        line = 1 - sp.Mul(*(Quantity.of("P", negation(sp.Or(*group))) for group in groups))
    else:
        line = sp.Mul(*(Quantity.of("P", sp.And(*group)) for group in groups))
    combine(solver, work, line, "none of independent events" if either else "independent events")


def by_difference(solver: Solver, work: Working, quantity: Quantity) -> None:
    """The mass of a maximum or a minimum, whose bounds are simpler events than its values."""
    event = quantity.subject
    extreme = isinstance(event, sp.Eq) and isinstance(event.lhs, sp.Max | sp.Min)
    if not extreme or random_variables(event.rhs):
        raise Declined("not the mass of an extreme")
    kinds = (sp.Le, sp.Lt) if isinstance(event.lhs, sp.Max) else (sp.Ge, sp.Gt)
    reached, passed = (Quantity.of("P", relation(kind, *event.args)) for kind in kinds)

    def in_case(work: Working) -> None:
        if is_whole(solver, event.lhs) and not work.facts.settle(whole(event.rhs)):
            work.then(S.Zero, "impossible")
        else:
            work.then(reached - passed, "mass as a jump")
            solver.use_in_case(work)

    work.cases(in_case)


def _innermost(solver: Solver, subject: Basic) -> tuple[list[RandomVariable], list[RandomVariable]]:
    """The variables to average over first, and the others."""
    variables = sources(subject, solver.laws)
    sampled = [v for v in variables if isinstance(v, Observation) or solver.laws[v].size is not None]
    inner = sampled if subject.has(Statistic) else variables[-1:]
    return inner, [variable for variable in variables if variable not in inner]


def by_the_tower_rule(solver: Solver, work: Working, quantity: Quantity, checked: bool = False) -> None:
    """Hold all but the last variable fixed, and then average the result over them."""
    inner, others = _innermost(solver, quantity.subject)
    if not others or any(len(random_variables(power)) for v in inner for power, _ in solver.laws[v].moments):
        raise Declined("nothing can be held fixed")
    if not checked:
        _require_integrable(solver, quantity.subject)
    symbols, facts = as_parameters(solver, others, quantity)
    causes = {parent for variable in inner for parent in parents(solver.laws[variable])}
    given = sp.And(*(relation(sp.Eq, parent, symbols[parent]) for parent in causes))
    value = solver.apart(Quantity.of("E", substitute(quantity.subject, symbols), given=given), facts)
    if not is_closed(value) or value.has(S.NaN, sp.Sum):
        raise Declined("the inner mean has no closed form")
    if isinstance(value, sp.Piecewise) and not symbols_in(sp.Tuple(*(c for _, c in value.args))) & set(
        symbols.values()
    ):
        value = chosen(value, work.facts)
    function = substitute(value, {symbol: variable for variable, symbol in symbols.items()})
    work.then(
        Quantity.of("E", function) if random_variables(function) else function,
        "tower",
        variables=tuple(others),
    )
    if isinstance(work.line, Quantity):
        by_terms = [by_linearity] if function.is_polynomial(*others) else []
        solver.first_of([*by_terms, Solver.derive], work, work.line)


def _require_integrable(solver: Solver, subject: Expr) -> None:
    """Averaging in stages needs a function of one sign (Tonelli) or of finite mean size (Fubini)."""
    if not signs_of(solver, subject) >= {-1, 1}:
        return
    parts = outermost(subject, (Statistic, RandomVariable))
    if unspecified := [p for p in parts if solver.is_unspecified(p)]:
        # These have all the moments that are needed, so only their coefficients are in doubt.
        terms = (
            substitute(t, dict.fromkeys(unspecified, S.One)) for t in sp.Add.make_args(expanded(subject))
        )
        if all(
            solver.aside().is_finite(Quantity.of("E", term**2)) for term in terms if random_variables(term)
        ):
            return
        raise Declined("the mean may not converge absolutely")
    for size in (subject**2, apply(sp.Abs, subject)):
        trial = Working(Quantity.of("E", size), solver.facts)
        with suppress(Declined):
            by_the_tower_rule(solver.aside(), trial, trial.line, checked=True)
        if is_closed(trial.line) and not trial.line.has(*NOT_FINITE):
            return
    raise Declined("the mean may not converge absolutely")


def by_total_variance(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject = quantity.subject
    inner, others = _innermost(solver, subject)
    named = subject.has(Statistic) or solver.laws[inner[0]].family
    if len(others) != 1 or not named or not any(parents(solver.laws[variable]) for variable in inner):
        raise Declined("not a hierarchy of two levels")
    if solver.condition is not sp.true:
        raise Declined("E[X | Y] has no room for the given values, and would be taken for the plain one")
    mean, variance = (Quantity.of(name, subject, given=sp.Tuple(*others)) for name in ("E", "Var"))
    line = Quantity.of("E", variance) + Quantity.of("Var", mean)
    if not all(solver.is_finite(part) for part in (mean, variance, *line.args)):
        raise Declined("a part may not be finite")
    combine(solver, work, line, "total variance")


def linear_parts(expr: Expr) -> dict[Expr, Expr]:
    """Each random term of a linear combination, with its coefficient."""
    found: dict[Expr, Expr] = {}
    for term in (term for term in sp.Add.make_args(expr) if random_variables(term)):
        random = sp.Mul(*(factor for factor in sp.Mul.make_args(term) if random_variables(factor)))
        for part, coefficient in (linear_parts(random) if random.is_Add else {random: S.One}).items():
            found[part] = found.get(part, S.Zero) + coefficient * term / random
    return found


def about_the_mean(quantity: Quantity, order: int) -> Quantity:
    """A central moment of its subject, under its condition."""
    subject = quantity.subject
    if order == 2:
        return quantity.another("Var", subject)
    return quantity.another("E", (subject - quantity.another("E", subject)) ** order)


def spread(a: Expr, b: Expr) -> Quantity:
    return Quantity.of("Var", a) if a == b else Quantity.of("Cov", *sorted((a, b), key=sp.default_sort_key))


def by_bilinearity(solver: Solver, work: Working, quantity: Quantity) -> None:
    if quantity.subject.has(Quantity):
        raise Declined("a quantity inside a quantity")
    first, second = map(linear_parts, (quantity.subject, *(quantity.options or [quantity.subject])))
    if len(first) > 1 and quantity.name == "Var" and not solver.has_several(quantity):
        raise Declined("one integral is shorter")
    weights: dict[Quantity, Expr] = {}
    for a, b in ((a, b) for a in first for b in second if not unrelated(a, b, solver.laws)):
        weights[spread(a, b)] = weights.get(spread(a, b), S.Zero) + first[a] * second[b]
    line = sp.Add(*(tidy(weight, work.facts) * part for part, weight in weights.items()))
    # A term with no finite mean has no covariance, even with what is independent of it.
    for part in {*first, *second} if quantity.name == "Cov" else ():
        if not solver.is_unspecified(part) and not solver.aside().is_finite(Quantity.of("E", part)):
            raise Declined("a mean may not be finite")
    if not all(solver.aside().is_finite(part) for part in weights if not line.has(part)):
        raise Declined("what cancels may not be finite")
    combine(
        solver, work, line, "bilinearity" if len(first) > 1 or quantity.name == "Cov" else "scaled variance"
    )
