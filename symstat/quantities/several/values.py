"""What is known of the values that random variables and their functions take."""

from collections.abc import Iterable

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import NOT_FINITE, arms, conjuncts, parameter, relation, substitute
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.network import sources
from symstat.core.nodes import Quantity, RandomVariable, Statistic, declared, outermost, random_variables
from symstat.core.signs import NONNEGATIVE, ZERO, Fact
from symstat.core.text import text
from symstat.model.parts import taking_a_value
from symstat.quantities.solver import Solver

STAIRS = (sp.floor, sp.ceiling, sp.sign)
CORNERS = (sp.Piecewise, sp.Max, sp.Min)


def symbol_for(solver: Solver, variable: Basic, facts: Facts, *avoid: Basic) -> Expr:
    letter = str(declared(variable)).lower()
    if (index := getattr(variable, "index", sp.S.Zero)).is_Integer and index:
        letter += str(index)
    natural = [letter] if variable.is_Symbol and letter.isalnum() and letter not in "dei" else []
    return parameter(facts.fresh([*natural, *"yvwz"], *avoid).name)


def as_parameters(
    solver: Solver, variables: Iterable[Basic], avoid: Basic
) -> tuple[dict[Basic, Basic], Facts]:
    """A plain symbol for the value of each variable, and what is known of those values."""
    symbols: dict[Basic, Basic] = {}
    facts = solver.facts
    for variable in variables:
        symbol = symbol_for(solver, variable, facts, avoid)
        facts = facts.naming(symbol)
        if variable in solver.laws:
            law = solver.laws[variable].substituted(symbols)
            if not any(random_variables(sp.Tuple(part.lo, part.hi)) for part in law.parts):
                facts = taking_a_value(law, symbol, facts)
        if not is_discrete(solver, variable) and not has_atoms(solver, variable):
            facts = facts.almost_everywhere(symbol)
        symbols[variable] = symbol
    return symbols, facts


def in_symbols(solver: Solver, expr: Expr) -> tuple[Expr, Facts]:
    """With a symbol for each variable and statistic, and what is known of those."""
    symbols, facts = as_parameters(solver, sources(expr, solver.laws), expr)
    for statistic in outermost(expr, Statistic):
        symbols[statistic] = symbol = parameter(f"#{len(symbols)}")
        body, known = in_symbols(solver, statistic.body)
        facts = facts.add(
            Fact(symbol, NONNEGATIVE if statistic.kind == "samplevar" else known.signs(body) | ZERO)
        )
        if known.integer(body) and statistic.kind not in ("mean", "samplevar"):
            facts = facts.among(symbol, -sp.oo, sp.oo)
    return substitute(expr, symbols), facts


def signs_of(solver: Solver, expr: Expr) -> frozenset[int]:
    value, facts = in_symbols(solver, expr)
    return facts.signs(value)


def is_whole(solver: Solver, expr: Expr) -> bool:
    value, facts = in_symbols(solver, expr)
    return all(facts.integer(branch) for branch, _ in arms(value))


def is_discrete(solver: Solver, expr: Basic) -> bool:
    """Whether it plainly has countably many values."""
    if isinstance(expr, RandomVariable):
        definition = solver.model.definitions.get(expr)
        return solver.laws[expr].discrete if definition is None else is_discrete(solver, definition)
    if isinstance(expr, sp.Piecewise):
        return all(is_discrete(solver, value) for value, _ in expr.args)
    return isinstance(expr, (*STAIRS, Quantity)) or all(is_discrete(solver, arg) for arg in expr.args)


def has_atoms(solver: Solver, expr: Basic) -> bool:
    """Whether some single value may have a positive probability."""
    laws = [solver.laws.get(variable) for variable in random_variables(expr)]
    continuous = all(law and law.continuous and not random_variables(law.count) for law in laws)
    return not continuous or expr.has(*STAIRS, *CORNERS) or _has_a_flat_piece(expr, solver.facts)


def _has_a_flat_piece(expr: Basic, facts: Facts) -> bool:
    """Whether it is constant on a side of a modulus or in a period of a remainder, as X + abs(X) is."""
    if isinstance(expr, sp.Tuple):
        return any(_has_a_flat_piece(side, facts) for side in expr)
    if isinstance(expr, sp.Eq):
        expr = expr.lhs - expr.rhs
    fold = next(filter(random_variables, outermost(expr, (sp.Abs, sp.Mod))), None)
    if fold is None:
        return False
    inner = fold.args[0]
    forms = (inner, -inner) if isinstance(fold, sp.Abs) else (inner - fold.args[1] * parameter("#periods"),)
    return any(
        not random_variables(tidy(piece, facts)) or _has_a_flat_piece(piece, facts)
        for piece in (substitute(expr, {fold: form}) for form in forms)
    )


def exact_part(solver: Solver, quantity: Quantity) -> tuple[list[Basic], Basic]:
    """The equations of a condition that have probability 0, and the event that the rest of it is."""
    equations, rest = list[Basic](), list[Basic]()
    for part in conjuncts(quantity.given):
        exact = isinstance(part, sp.Eq) and not is_discrete(solver, part.lhs - part.rhs)
        if exact and has_atoms(solver, part):
            exact = solver.aside().closed(Quantity.of("P", part), solver.facts) == 0
        if exact and not random_variables(part.lhs):
            part = relation(sp.Eq, part.rhs, part.lhs)
        (equations if exact else rest).append(part)
    return equations, sp.And(*rest)


def settled_inside(solver: Solver, expr: Basic, facts: Facts) -> Basic:
    """With the quantities inside a question's subject, such as the E[X] of E[abs(X - E[X])], put in."""
    values = {inner: solver.closed(inner, facts) for inner in outermost(expr, Quantity)}
    if any(value in NOT_FINITE for value in values.values()):
        raise ModelError(f"{text(expr)} has no value, since a quantity in it is not finite")
    return facts.reduce(substitute(expr, values))


def with_values_inside(solver: Solver, work: Working, quantity: Quantity) -> bool:
    """If there are quantities inside this one, put in their values and go on to derive it."""
    if not any(arg.has(Quantity) for arg in quantity.args):
        return False
    settled = quantity.each_argument(lambda argument: settled_inside(solver, argument, work.facts))
    work.then(settled, "known values")
    solver.derive(work, settled)
    return True
