"""The order and grouping in which people write a formula, whatever it is printed in."""

from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symstat.core.build import conjuncts, symbols_in, whole_subject
from symstat.core.nodes import Binder, Quantity, RandomVariable, Statistic


class Fraction(NamedTuple):
    negative: bool
    above: list[Expr]
    below: list[Expr]


def is_negative(term: Expr) -> bool:
    coefficient = term.as_coeff_Mul()[0]
    return coefficient is not S.NaN and bool(coefficient < 0)


def is_reciprocal(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def denominator(reciprocal: Expr) -> Expr:
    base, exponent = reciprocal.args
    return base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False)


def _spelling(expr: Basic) -> str:
    return getattr(expr, "name", "") + "".join(map(_spelling, expr.args))


def _degree(expr: Expr) -> float:
    if expr.is_Mul:
        return sum(map(_degree, expr.args))
    if expr.is_Pow and expr.exp.is_Rational:
        return _degree(expr.base) * float(expr.exp)
    if isinstance(expr, Quantity) and isinstance(expr.subject, Expr):
        return _degree(expr.subject)
    if isinstance(expr, Statistic):
        return _degree(expr.body)
    if isinstance(expr, sp.exp | sp.gamma | sp.zeta):
        return _degree(expr.args[0])
    if expr.is_Add:
        return max(map(_degree, expr.args))
    return 1.0 if expr.is_Symbol or expr is sp.pi or isinstance(expr, sp.floor | sp.ceiling) else 0.0


def _is_monomial(term: Expr) -> bool:
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(term))
    return all(
        (base.is_Atom or isinstance(base, sp.floor | sp.ceiling)) and exponent.is_Rational
        for base, exponent in powers
    )


def ordered_terms(expr: Expr) -> list[Expr]:
    """Falling powers, then functions, then integrals; and a positive term to begin with."""

    rising = len(expr.args) == 2 and all(_degree(term) > 0 and _is_monomial(term) for term in expr.args)

    def key(term: Expr) -> tuple[object, ...]:
        factors = [factor for factor in sp.Mul.make_args(term) if not factor.is_Number]
        parts = [-_degree(factor.as_base_exp()[0]) for factor in factors if factor.has(Quantity)]
        return (
            term.has(Binder),
            max(map(_breadth, factors), default=0),
            term.is_Number and is_negative(term),
            not _is_monomial(term),
            _degree(term) if rising else -_degree(term),
            min(parts, default=0),
            [(_spelling(factor), -_degree(factor)) for factor in sorted(factors, key=_spelling)],
        )

    terms = sorted(expr.args, key=key)
    positive = [term for term in terms if not is_negative(term)]
    front, linear = positive[:1], all(term.as_coeff_Mul()[1].is_Atom for term in terms)
    if is_negative(terms[0]) and _is_monomial(terms[0]):  # a + b - a*b
        front = [*filter(_is_monomial, positive)] or front
    elif linear and sum(is_negative(term) and not term.is_Number for term in terms) == 1:  # b + n - k + 1
        front = [term for term in positive if not term.is_Number] or front
    return [*front, *(term for term in terms if term not in front)]


def _breadth(factor: Expr) -> int:
    """A covariance comes after variances, and an intersection of events after those of fewer."""
    if not isinstance(factor, Quantity):
        return 0
    return len(factor.subject.args) if isinstance(factor.subject, sp.And) else int(factor.name == "Cov")


def common_denominator(expr: Expr) -> tuple[Expr, Expr] | None:
    """a/2 + b/2 as (a + b, 2): SymPy cannot hold that form."""
    denominators = {getattr(term.as_coeff_Mul()[0], "q", 1) for term in expr.args}
    if len(denominators) > 1 or denominators == {1} or any(len(as_fraction(t).below) > 1 for t in expr.args):
        return None
    if expr.has(Binder):
        return None
    (q,) = denominators
    return sp.Add(*(term * q for term in expr.args)), sp.Integer(q)


def _factor_key(factor: Expr) -> tuple[object, ...]:
    base, plain = (factor.base, factor.exp.is_Number) if factor.is_Pow else (factor, True)
    kinds = (
        factor.is_Number,
        base.is_Atom and not symbols_in(factor),
        base.is_Symbol and plain,
        base.is_Add and plain,
        isinstance(base, sp.binomial),
        base.is_Atom,
        base.is_Add or base.is_Mul,
        not isinstance(base, sp.exp | Binder | sp.Piecewise),
    )
    varying = any(isinstance(symbol, sp.Dummy | RandomVariable) for symbol in symbols_in(factor))
    rank = next((i for i, kind in enumerate(kinds) if kind), len(kinds))
    offset = abs(base.as_coeff_Add()[0]) if base.is_Add else 0
    return isinstance(base, Binder), varying, rank, len(symbols_in(base)), _spelling(base), offset


def as_fraction(expr: Expr) -> Fraction:
    coefficient, factors = expr.as_coeff_mul()
    negative = coefficient.p < 0
    above, below = [sp.Integer(abs(coefficient.p))], [sp.Integer(coefficient.q)]
    for factor in factors:
        if factor.is_Add:
            total, divisor = common_denominator(factor) or (factor, S.One)
            flipped = all(map(is_negative, factor.args))
            above.append(-total if flipped else total)
            negative, below[0] = negative != flipped, below[0] * divisor
        elif is_reciprocal(factor):
            below.append(denominator(factor))
        else:
            above.append(factor)
    _merge_roots(above, below)
    above, below = (sorted((f for f in side if f != 1), key=_factor_key) for side in (above, below))
    return Fraction(negative, above, below)


def _merge_roots(above: list[Expr], below: list[Expr]) -> None:
    """The roots of positive constants under one sign with at most one other, in place: 1/sqrt(2*pi)."""
    roots = [
        (f, way) for side, way in ((above, 1), (below, -1)) for f in side if f.is_Pow and f.exp is S.Half
    ]
    chosen = [(root, way) for root, way in roots if root.base.is_Integer or root.base is sp.pi]
    others = [(root, way) for root, way in roots if symbols_in(root) and not root.base.is_Add]
    if len(chosen) == 1 and len(others) == 1:
        chosen += others
    if len(chosen) < 2:
        return
    radicand = S.One
    for root, way in chosen:
        (above if way > 0 else below).remove(root)
        if root.base.is_Integer and below[0] % root.base == 0:
            below[0], way = below[0] // root.base, -1
        radicand *= root.base**way
    flipped = sp.numer(radicand) == 1
    (below if flipped else above).append(
        sp.Pow(1 / radicand if flipped else radicand, S.Half, evaluate=False)
    )


def chains(condition: Basic) -> list[Basic | tuple[Relational, Relational]]:
    """The parts of an `and`, with a < x and x < b paired so that they print as a < x < b."""
    parts: list[Basic | tuple[Relational, Relational]] = []
    rest = sorted(conjuncts(condition), key=lambda part: (whole_subject(part) is not None, _spelling(part)))
    while rest:
        first = rest.pop(0)
        pairs = ((a, b, other) for other in rest for a, b in ((first, other), (other, first)))
        found = next((pair for pair in pairs if _links(pair[0], pair[1])), None)
        if found:
            rest.remove(found[2])
        parts.append(found[:2] if found else first)
    return parts


def _links(low: Basic, high: Basic) -> bool:
    order = sp.Lt | sp.Le | sp.Gt | sp.Ge
    return (
        isinstance(low, order)
        and isinstance(high, order)
        and low.gts == high.lts
        and bool(symbols_in(low.gts))
    )
