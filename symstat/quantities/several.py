"""Quantities of several variables, reduced to ones of a single variable."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, apply, parameter, relation, substitute, whole
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law
from symstat.core.network import fixed_values, observation, parents, with_ancestors
from symstat.core.nodes import Quantity, RandomVariable, random_variables
from symstat.core.ring import expanded
from symstat.quantities.solver import Restart, Solver


def has_several(solver: Solver, quantity: Quantity) -> bool:
    laws = solver.model.laws
    if observation(quantity.subject, quantity.given, laws):
        return False
    fixed = fixed_values(quantity.subject, quantity.given, laws)
    about = quantity.subject if fixed is not None else sp.Tuple(quantity.subject, quantity.given)
    return len(with_ancestors(random_variables(about), laws, fixed or ())) > 1


def average(solver: Solver, work: Working, quantity: Quantity) -> None:
    """An expectation, a probability or a density, with no condition."""
    if quantity.given is not sp.true or quantity.subject.has(Quantity):
        raise Declined("a condition, or a quantity inside a quantity, with several variables")
    if quantity.name == "E":
        with solver.tentatively():
            work.then(_by_structure(solver, quantity.subject), "linearity and independence")
            solver.use(work)
            return
        _require_integrable(solver, quantity.subject)
    _tower(solver, work, quantity)


def _by_structure(solver: Solver, subject: Expr) -> Expr:
    """The mean of a sum of products of independent factors, each of which has a finite mean."""
    terms = [sp.Mul(*_independent_means(solver, term)) for term in sp.Add.make_args(expanded(subject))]
    line = sp.Add(*terms)
    if Quantity.of("E", expanded(subject)) in line.atoms(Quantity) or Quantity.of("E", subject) in line.atoms(
        Quantity
    ):
        raise Declined("it does not come apart")
    values = [solver.value(mean) for mean in sorted(line.atoms(Quantity), key=sp.default_sort_key)]
    if not all(is_closed(value) and not value.has(*NOT_FINITE) for value in values):
        raise Declined("a part may have no finite mean")
    return line


def _independent_means(solver: Solver, term: Expr) -> Iterator[Expr]:
    factors: list[Expr] = []
    for factor in sp.Mul.make_args(term):
        exponents = sp.Add.make_args(expanded(factor.args[0])) if isinstance(factor, sp.exp) else None
        factors += map(sp.exp, exponents) if exponents else [factor]
    groups: list[tuple[set[RandomVariable], Expr]] = []
    for factor in factors:
        sources = set(with_ancestors(random_variables(factor), solver.model.laws))
        linked = [group for group in groups if group[0] & sources]
        groups = [group for group in groups if group not in linked]
        groups.append(
            (sources.union(*(group[0] for group in linked)), sp.Mul(factor, *(group[1] for group in linked)))
        )
    return (Quantity.of("E", product) if sources else product for sources, product in groups)


def _require_integrable(solver: Solver, subject: Expr) -> None:
    """Averaging in stages needs a function of one sign (Tonelli) or of finite mean size (Fubini)."""
    symbols, facts = _as_parameters(
        solver, with_ancestors(random_variables(subject), solver.model.laws), subject
    )
    if not facts.signs(substitute(subject, symbols)) >= {-1, 1}:
        return
    for size in (subject**2, apply(sp.Abs, subject)):
        aside = Solver(solver.model, solver.facts, solver.methods)
        value = aside.value(Quantity.of("E", size), _tower)
        if is_closed(value) and not value.has(*NOT_FINITE):
            return
    raise Declined("the mean may not converge absolutely")


def _tower(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Hold all but the last variable fixed, and then average the result over them."""
    laws = solver.model.laws
    *others, last = with_ancestors(random_variables(quantity.subject), laws)
    symbols, facts = _as_parameters(solver, others, quantity)
    given = sp.And(*(relation(sp.Eq, parent, symbols[parent]) for parent in parents(laws[last])))
    inner = Quantity.of(quantity.name, substitute(quantity.subject, symbols), *quantity.options, given=given)
    stage = Solver(solver.model, facts, solver.methods, averaging=True)
    try:
        value = stage.value(inner)
    except (ModelError, Restart):
        raise Declined("the inner quantity has no meaning for some values of the other variables") from None
    solver.steps += stage.steps
    if not is_closed(value) or value.has(S.NaN):
        raise Declined("the inner quantity has no closed form")
    function = substitute(value, {symbol: variable for variable, symbol in symbols.items()})
    work.then(
        Quantity.of("E", function) if random_variables(function) else function,
        "tower",
        variables=tuple(others),
    )
    if isinstance(work.line, Quantity):
        outer, line = Working(work.line, work.facts), work.line
        try:
            solver.derive(outer, line, _tower if has_several(solver, line) else solver.methods["E"])
        finally:
            work.steps, work.line = work.steps + outer.steps, outer.line


def _as_parameters(
    solver: Solver, variables: list[RandomVariable], avoid: Basic
) -> tuple[dict[Basic, Basic], Facts]:
    """A plain symbol for the value of each variable, and what is known of those values."""
    symbols: dict[Basic, Basic] = {}
    facts = solver.facts
    for variable in variables:
        law = solver.model.laws[variable]
        name = facts.fresh([law.x.name, *"vwyz"], avoid, *symbols.values()).name
        symbols[variable] = parameter(name)
        facts = _within(law.substituted(symbols), symbols[variable], facts)
    return symbols, facts


def _within(law: Law, value: Expr, facts: Facts) -> Facts:
    lo = next((p.lo for p in law.parts if all(facts.at_most(p.lo, other.lo) for other in law.parts)), -sp.oo)
    hi = next((p.hi for p in law.parts if all(facts.at_most(other.hi, p.hi) for other in law.parts)), sp.oo)
    if law.continuous:
        return facts.within(value, lo, hi)
    if law.discrete and all(part.lo is -sp.oo or facts.integer(part.lo) for part in law.parts):
        facts = facts.assume(whole(value))
    return facts.assume(sp.And(relation(sp.Ge, value, lo), relation(sp.Le, value, hi)))


def covariance(solver: Solver, work: Working, quantity: Quantity) -> None:
    first, (second,) = quantity.subject, quantity.options
    means = [
        quantity.another("E", factor) if random_variables(factor) else factor
        for factor in (first, second, first * second)
    ]
    if any(solver.value(mean).has(*NOT_FINITE) for mean in means if isinstance(mean, Quantity)):
        raise Declined("a mean may not be finite")
    work.then(means[2] - means[0] * means[1], "covariance")
    solver.use(work)


def correlation(solver: Solver, work: Working, quantity: Quantity) -> None:
    first, (second,) = quantity.subject, quantity.options
    spreads = [quantity.another("Var", variable) for variable in (first, second)]
    if any(solver.value(spread).has(*NOT_FINITE) for spread in spreads):
        raise Declined("a variance may not be finite")
    work.then(quantity.another("Cov", first, second) / sp.sqrt(sp.Mul(*spreads)), "correlation")
    solver.use(work)
