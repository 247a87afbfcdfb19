"""A line with its values put in, before the arithmetic is done."""

from collections.abc import Mapping

import sympy as sp
from sympy import Basic, Expr

from symstat.core.build import NOT_FINITE
from symstat.core.layout import as_fraction, ordered_terms
from symstat.core.nodes import Factors, Terms


def hides_arithmetic(line: Expr, values: Mapping[Basic, Expr], after: Expr) -> bool:
    """Whether several values, once put in, would merge into one term with no trace of how."""
    parts = (factor.as_base_exp() for term in sp.Add.make_args(line) for factor in sp.Mul.make_args(term))
    return (
        len(values) > 1
        and (after.is_Rational or (line.is_Add and not after.is_Add))
        and not any(value in (0, 1) or value.has(*NOT_FINITE, sp.Piecewise) for value in values.values())
        and all(n.is_Rational and (base in values or base.is_Atom) for base, n in parts)
    )


def written_out(line: Expr, values: Mapping[Basic, Expr]) -> Expr:
    def factor(old: Expr, way: int) -> Expr:
        base, n = (old, sp.S.One) if old.is_Atom else old.as_base_exp()
        new = values.get(base, base)
        return new if n * way == 1 else sp.Pow(new, n * way, evaluate=False)

    def term(negative: bool, above: list[Expr], below: list[Expr]) -> Expr:
        factors = [*(factor(f, 1) for f in above), *(factor(f, -1) for f in below)] or [sp.S.One]
        return Factors(sp.S.NegativeOne, *factors) if negative else Factors(*factors)

    return Terms(*(term(*as_fraction(t)) for t in (ordered_terms(line) if line.is_Add else [line])))
