"""Gives names to parts of a quantity, so that it is about fewer variables whose laws have been found."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr
from sympy.core.relational import Relational

from symstat.calculus.working import Working
from symstat.core.build import rebuild, relation, whole_subject
from symstat.core.law import Law
from symstat.core.network import parents, with_ancestors
from symstat.core.nodes import Quantity, RandomVariable, Statistic, random_variables
from symstat.quantities.solver import Solver


def regroup(
    solver: Solver,
    work: Working,
    quantity: Quantity,
    laws: Mapping[RandomVariable, Law],
    why: str,
    **more: Basic,
) -> None:
    """Go on to a quantity about the variables of `laws`, and about others that are independent of those."""
    meanings = {variable: meaning for meaning, variable in solver.introduced.items()}
    needed = random_variables(quantity.arguments).union(*map(parents, laws.values()))
    kept = {v: solver.laws[v] for v in with_ancestors(needed, solver.laws, laws)}
    definitions = tuple(relation(sp.Eq, v, meanings[v]) if v in meanings else v for v in laws)
    work.then(quantity, why, definitions=definitions, **more)
    replace(solver, laws={**kept, **laws}).derive(work, quantity)


def one_sided(expr: Basic) -> Basic:
    """With all that is random in a comparison on its left."""
    if isinstance(expr, Relational) and all(map(random_variables, expr.args)) and whole_subject(expr) is None:
        return relation(expr.func, one_sided(expr.lhs) - one_sided(expr.rhs), 0)
    return rebuild(expr, [*map(one_sided, expr.args)]) if random_variables(expr) and expr.args else expr


def replaced(expr: Basic, part: Expr, new: Expr) -> Basic:
    """The part may be some of the terms of a sum, or some of the factors of a product."""
    if expr == part or not expr.args or not random_variables(expr):
        return new if expr == part else expr
    if (expr.is_Add or expr.is_Mul) and expr.func is part.func and set(part.args) <= set(expr.args):
        return expr.func(new, *(replaced(arg, part, new) for arg in expr.args if arg not in part.args))
    return rebuild(expr, [replaced(arg, part, new) for arg in expr.args])


def cores(expr: Basic) -> set[Expr]:
    """The least parts through which alone an expression is random."""
    if isinstance(expr, RandomVariable | Statistic):
        return {expr}
    random = [arg for arg in expr.args if random_variables(arg)]
    inner = set().union(*map(cores, random))
    if len(inner) < 2 or not isinstance(expr, Expr) or isinstance(expr, sp.Piecewise):
        return inner
    return {expr.func(*random) if expr.is_Add or expr.is_Mul else expr}


def single_functions(expr: Basic) -> set[Expr]:
    """The greatest parts that are each a function of one variable, less constant terms and factors."""
    random = [arg for arg in expr.args if random_variables(arg)]
    outer = len(random) == 1 and (expr.is_Add or expr.is_Mul)
    if len(random_variables(expr)) == 1 and isinstance(expr, Expr) and not outer:
        return {expr}
    return set().union(*map(single_functions, random))
