"""The rewrites that come before any quantity's own method."""

from collections.abc import Iterable
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import is_closed
from symstat.calculus.working import Working
from symstat.core.build import conjuncts, relation, substitute, symbols_in
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Stretch
from symstat.core.network import fixed_values, gives_a_value, parents, sources
from symstat.core.nodes import Quantity, RandomVariable, outermost, random_variables
from symstat.core.text import text
from symstat.model.events import is_about_events
from symstat.quantities import events
from symstat.quantities.constants import of_a_constant
from symstat.quantities.several.values import as_parameters, with_values_inside
from symstat.quantities.solver import Method, Solver, conditioned, conditioned_steps

OF_TWO_LAWS = ("KL", "envelope")
"""A condition is on the first of their variables only."""


def about_events(solver: Solver, work: Working, quantity: Quantity, method: Method) -> bool:
    if solver.model.space is None or not is_about_events(quantity):
        return False
    events.derive(solver, work, quantity, solver.model.space)
    return True


def _go_on(solver: Solver, work: Working, quantity: Quantity, method: Method, why: str) -> None:
    if random_variables(quantity.subject):
        work.then(quantity, why)
        solver.derive(work, quantity, method)
    else:
        work.then(of_a_constant(quantity), why)
        solver.use(work)


def spell_out(solver: Solver, work: Working, quantity: Quantity, method: Method) -> bool:
    """Replace each variable that is a function of others, and each symbol that has a value."""
    if not random_variables(quantity.subject):
        names = ", ".join(sorted(solver.model.reader.meanings))
        raise ModelError(
            f"{text(quantity)} has no random variable in it; the model declares {names or 'none'}"
        )
    if (spelt := solver.model.in_full(quantity, solver.facts)) == quantity:
        return False
    special = spelt == work.facts.reduce(quantity)
    _go_on(solver, work, spelt, method, "special value" if special else "definition of a variable")
    return True


def conditional_variables(solver: Solver, work: Working, quantity: Quantity, method: Method) -> bool:
    """E[X | Y] is the function of Y that E[X | Y = y] is of y."""
    if isinstance(quantity.given, sp.Tuple):
        symbols, facts = as_parameters(solver, quantity.given, quantity)
        given = sp.And(*(relation(sp.Eq, *pair) for pair in symbols.items()))
        value = solver.apart(
            Quantity.of(quantity.name, quantity.subject, *quantity.options, given=given), facts, True
        )
        if not is_closed(value):
            raise Declined("the conditional quantity has no closed form")
        function = substitute(value, {symbol: variable for variable, symbol in symbols.items()})
        work.then(function, "conditional variable", variables=tuple(quantity.given))
        return True
    inner = [q for q in outermost(quantity.arguments, Quantity) if random_variables(q)]
    if not inner:
        return False
    values = {q: solver.value(q) for q in inner}
    if not all(map(is_closed, values.values())):
        raise Declined("a conditional quantity has no closed form")
    _go_on(solver, work, substitute(quantity, values), method, "known values")
    return True


def fix_values(solver: Solver, work: Working, quantity: Quantity, method: Method) -> bool:
    """Put given values into the laws that depend on them."""
    about = sp.Tuple(quantity.subject, *quantity.options)
    if quantity.given is sp.true or not (fixed := fixed_values(about, quantity.given, solver.laws)):
        return False
    if quantity.name in OF_TWO_LAWS and fixed.keys() & sources(quantity.options[0], solver.laws):
        return False
    if with_values_inside(solver, work, quantity):
        return True
    for variable in fixed:
        _require_possible(solver, variable, fixed, quantity)
    parts = conjuncts(quantity.given)
    condition = sp.And(*(part for part in parts if gives_a_value(part, fixed)))
    others = sp.And(*(part for part in parts if not gives_a_value(part, fixed)))
    subject, given, *options = (
        substitute(arg, fixed) for arg in (quantity.subject, others, *quantity.options)
    )
    if not random_variables(given):
        if not solver.facts.settle(given):
            raise ModelError(f"the condition {text(quantity.given)} has probability 0")
        given = sp.true
    plain = Quantity.of(quantity.name, subject, *options, given=given)
    laws = {
        v: law.substituted(fixed) if parents(law) else law for v, law in solver.laws.items() if v not in fixed
    }
    if any(law.formulas.has(sp.zoo, sp.nan) for v, law in laws.items() if v in random_variables(about)):
        raise ModelError(f"the condition {text(quantity.given)} leaves no law")
    inner = Working(plain if random_variables(subject) else of_a_constant(plain), work.facts)
    work.then(conditioned(inner.line, condition), "given values")
    narrower = replace(solver, laws=laws, condition=sp.And(solver.condition, condition))
    try:
        if random_variables(subject):
            narrower.derive(inner, plain, method)
        else:
            narrower.use(inner)
    finally:
        work.steps += conditioned_steps(inner.steps, condition)
        work.line = conditioned(inner.line, condition)
    return True


def _require_possible(
    solver: Solver, variable: RandomVariable, fixed: dict[Basic, Basic], quantity: Quantity
) -> None:
    for other, law in solver.laws.items():
        together = {other} | random_variables(sp.Tuple(*dict(law.moments)))
        if variable in together and len(together) > 1:
            raise ModelError(f"{text(quantity)} needs a joint law, and only its moments are known")
    law, value = solver.laws[variable].substituted(fixed), fixed[variable]
    # While averaging over the variable, a value between two of its parts does no harm.
    if not (solver.averaging or law.moments or _takes(law, value, solver.facts)):
        raise ModelError(f"{variable.name} cannot be {text(value)}, so the condition has probability 0")


def _takes(law: Law, value: Expr, facts: Facts) -> bool:
    """As far as the law itself tells. A symbol is kept off the ends of a density's range."""
    joins = {part.lo for part in law.parts} & {part.hi for part in law.parts}

    def settled(conditions: Iterable[Basic]) -> bool:
        return all(facts.settle(part) for part in conditions if not random_variables(part))

    for part in law.parts:
        if isinstance(part, Stretch) and symbols_in(value):
            part = replace(part, closed=(part.lo in joins, False))
        elif isinstance(part, Stretch) and part.lo in joins:
            part = replace(part, closed=(True, part.closed[1]))
        if settled(conjuncts(sp.And(part.when, substitute(part.support(law.x), {law.x: value})))):
            return True
    return False


PREPARATIONS = (about_events, spell_out, conditional_variables, fix_values)
