"""Constructors that avoid SymPy's slow or runaway automatic evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from symstat.core.memo import memo
from symstat.core.nodes import Binder, Quantity, RandomVariable
from symstat.core.special import HeldPower

LONGEST_BITS = 130
LARGEST_FACTORIAL = 30
INFINITE = (S.Infinity, S.NegativeInfinity)
NOT_FINITE = (*INFINITE, S.NaN, S.ComplexInfinity)


def parameter(name: str) -> sp.Symbol:
    return sp.Symbol(name, real=True)


INDEX = parameter("i")
"""The place of an observation, in a sample's law or in a statistic."""


def bound(name: str) -> sp.Dummy:
    """The bound variable of that name: always the same one, so that results can be cached."""
    return sp.Dummy(name, dummy_index=0, real=True)


def unused(preferred: Sequence[str], taken: Iterable[str]) -> str:
    taken = set(taken)
    numbered = (f"{preferred[0]}_{n}" for n in count(1))
    return next(name for name in chain(preferred, numbered) if name not in taken)


@memo
def symbols_in(expr: Basic) -> frozenset[Basic]:
    if expr.is_Symbol or isinstance(expr, Binder):
        return frozenset(expr.free_symbols)
    return frozenset().union(*map(symbols_in, expr.args))


def parameters_in(expr: Basic) -> set[Basic]:
    """Its symbols that are not random."""
    return {symbol for symbol in symbols_in(expr) if not isinstance(symbol, RandomVariable)}


def depends(expr: Basic, variable: Basic) -> bool:
    return variable in symbols_in(expr)


def separate(parts: Iterable[Expr], variable: Basic) -> tuple[list[Expr], list[Expr]]:
    """The parts that are free of the variable, and the others."""
    constant: list[Expr] = []
    varying: list[Expr] = []
    for part in parts:
        (varying if depends(part, variable) else constant).append(part)
    return constant, varying


def split_product(expr: Expr, variable: Basic) -> tuple[Expr, Expr]:
    """The product of the factors that are free of the variable, and that of the others."""
    constant, varying = separate(sp.Mul.make_args(expr), variable)
    return sp.Mul(*constant), sp.Mul(*varying)


def raised(base: Expr, exponent: Expr) -> Expr:
    """A power, held unevaluated if its digits would fill a line."""
    if base is S.Exp1:
        return apply(sp.exp, exponent)
    if base.is_Rational and exponent.is_Rational and abs(exponent) > 1:
        bits = max(abs(base.p), base.q).bit_length() - 1
        if bits * abs(exponent) > LONGEST_BITS and abs(exponent) > 8:
            sign = S.One if base > 0 else S.NegativeOne**exponent
            return sign * HeldPower(abs(base), exponent)
    return base**exponent


def gamma(z: Expr) -> Expr:
    return sp.gamma(z, evaluate=not (z.is_Rational and z > LARGEST_FACTORIAL))


def relation(kind: type, left: Expr, right: Expr | int) -> Relational:
    return kind(left, right, evaluate=False)


def whole(expr: Expr) -> Relational:
    """The condition that `expr` is an integer."""
    return relation(sp.Eq, expr, sp.floor(expr, evaluate=False))


def whole_subject(condition: Basic) -> Expr | None:
    """The `expr` of a condition that is `whole(expr)` or its negation."""
    if isinstance(condition, sp.Eq | sp.Ne) and isinstance(condition.rhs, sp.floor):
        return condition.lhs if condition.rhs.args[0] == condition.lhs else None
    return None


def conjuncts(condition: Basic) -> tuple[Basic, ...]:
    if isinstance(condition, sp.And):
        return tuple(part for arg in condition.args for part in conjuncts(arg))
    return () if condition is sp.true else (condition,)


def piecewise(branches: Iterable[tuple[Basic, Basic]]) -> Expr:
    pairs = [Basic.__new__(ExprCondPair, value, condition) for value, condition in branches]
    return pairs[0].expr if pairs[0].cond is sp.true else Basic.__new__(sp.Piecewise, *pairs)


def arms(expr: Basic) -> Sequence[tuple[Expr, Basic]]:
    """Each value and its condition, of a formula that may be in cases."""
    return expr.args if isinstance(expr, sp.Piecewise) else [(expr, sp.true)]


def components(expr: Basic) -> tuple[Expr, ...]:
    """The members of a tuple; anything else has one."""
    return expr.args if isinstance(expr, sp.Tuple) else (expr,)


def only_if(condition: Basic, value: Expr = S.One) -> Expr:
    """The value where the condition holds, and 0 elsewhere."""
    return piecewise([(value, condition), (S.Zero, sp.true)])


def rebuild(node: Basic, args: Sequence[Basic]) -> Basic:
    """A node of the same kind with new arguments."""
    kind = node.func
    if all(new is old for new, old in zip(args, node.args, strict=True)):
        return node
    if kind is sp.Pow:
        return raised(*args)
    if kind in (sp.Piecewise, ExprCondPair):
        return Basic.__new__(kind, *args)
    return apply(kind, *args)


def apply(kind: type, *args: Basic) -> Basic:
    if kind in (sp.gamma, sp.factorial, sp.beta, sp.harmonic, sp.lowergamma, sp.uppergamma, sp.polygamma):
        held = any(arg.is_Rational and abs(arg) > LARGEST_FACTORIAL for arg in args)
    elif kind is sp.exp:
        held = bool(symbols_in(args[0])) and not args[0].has(sp.log, sp.I, *NOT_FINITE)
    elif kind is sp.binomial:
        held = all(size.is_Rational and size > LARGEST_FACTORIAL for size in (args[1], args[0] - args[1]))
    else:
        slow = issubclass(kind, Relational | sp.Max | sp.Min | sp.Abs | sp.floor | sp.ceiling | sp.Mod)
        held = slow and (issubclass(kind, Relational) or any(map(symbols_in, args)))
    return kind(*args, evaluate=False) if held else kind(*args)


def substitute(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace parts all at once, leaving alone a variable where it is bound."""
    if expr in values:
        return values[expr]
    if not expr.args:
        return expr
    if isinstance(expr, Quantity):
        values = {old: new for old, new in values.items() if not isinstance(old, RandomVariable)}
    elif isinstance(expr, Binder) and expr.span[0] in values:
        variable, lo, hi = expr.span
        others = {old: new for old, new in values.items() if old != variable}
        return expr.over(
            substitute(expr.body, others), variable, substitute(lo, values), substitute(hi, values)
        )
    return rebuild(expr, [substitute(arg, values) for arg in expr.args])
