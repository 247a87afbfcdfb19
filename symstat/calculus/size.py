"""How long a formula looks to a reader, in operations. A minus sign counts as half of one."""

from sympy import Basic, Expr, S

from symstat.core.memo import memo


@memo
def size(expr: Basic) -> float:
    if expr.is_Rational:
        minus, bar = 0.5 if expr.p < 0 else 0, 1 if expr.q > 1 else 0
        return minus + bar + (abs(expr.p) * expr.q).bit_length() / 64
    if expr.is_Pow and expr.exp.is_Rational:
        return size(expr.base) + _of_exponent(expr.exp)
    parts = sum(map(size, expr.args))
    if expr.is_Add:
        count = len(expr.args)
        negative = len([term for term in expr.args if _is_negative(term.as_coeff_Mul()[0])])
        reciprocals = len([term for term in expr.args if term.is_Pow and _is_negative(term.exp)])
        subtracted = min(negative, count - 1)  # their signs are counted already, as operations
        return count - 1 + reciprocals + parts - subtracted / 2
    if expr.is_Mul:
        brackets = sum(1 / 7 - (0.6 if _is_complement(f) else 0) for f in expr.args if f.is_Add)
        only_a_sign = 1 if expr.args[0] is S.NegativeOne else 0
        return len(expr.args) - 1 + parts - only_a_sign + brackets
    if expr.args:
        return 1 + parts
    return 0.5 if expr is S.EulerGamma else 0


def shortest(*candidates: Expr) -> Expr:
    return min(candidates, key=size)


def _of_exponent(exponent: Expr) -> float:
    if exponent == -1:
        return 0.1
    return (2 if exponent.q > 1 else 1) + (0.1 if exponent.p < 0 else 0)


def _is_negative(number: Expr) -> bool:
    return bool(number.is_Rational and number.p < 0)


def _is_complement(total: Expr) -> bool:
    """As a factor, 1 - p reads as one thing."""
    return len(total.args) == 2 and total.args[0] is S.One and (-total.args[1]).is_Symbol
