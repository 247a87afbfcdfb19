"""What a reader takes for granted of the parameters in a typed formula."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic
from sympy.core.relational import Relational

from symstat.core.build import parameter, relation, symbols_in, whole
from symstat.core.nodes import random_variables
from symstat.model.laws import variables_of
from symstat.model.statements import Statements


def customs(statements: Statements, all_of_them: bool) -> Iterator[Basic]:
    """Shapes and bases of powers are positive. With `all_of_them` so are divisors, and counts are whole."""
    reader = statements.spelt_out()
    for draw in statements.draws:
        if (form := draw.call.text.lower()) not in ("density", "kernel", "pmf", "cdf"):
            continue
        names = [x.name for x in (*draw.variables, *variables_of(draw, reader))]
        own = dict(zip(names, [parameter(name.lower()) for name in names], strict=True))
        typed = sp.Tuple(*map(reader.binding(own).anything, draw.call.children))
        found = [relation(sp.Gt, symbol, 0) for symbol in _positive(typed, all_of_them)]
        if all_of_them and form == "pmf":
            found += [whole(symbol) for part in typed.atoms(Relational) for symbol in symbols_in(part)]
            found += [
                relation(sp.Ge, part.args[0], k)
                for part in typed.atoms(sp.binomial)
                for k in (0, part.args[1])
            ]
        yield from (c for c in sorted(found, key=str) if not (c.has(*own.values()) or random_variables(c)))


def _positive(formula: Basic, divisors: bool) -> Iterator[Basic]:
    counting = (sp.factorial, sp.binomial) if divisors else ()
    for part in formula.atoms(sp.gamma, sp.beta, *counting):
        yield from (
            symbol for arg in part.args for symbol in _factors(arg) if divisors or symbols_in(arg) == {symbol}
        )
    for power in formula.atoms(sp.Pow):
        if divisors and not (power.exp.is_Integer and power.exp > 0):
            yield from _factors(power.base)
        elif power.base.is_Symbol and symbols_in(power.exp):
            yield power.base


def _factors(product: Basic) -> list[Basic]:
    return [base for base, _ in map(sp.Expr.as_base_exp, sp.Mul.make_args(product)) if base.is_Symbol]
