"""Results in a textbook's form: a few directed rewrites, of which the shortest is kept."""

from collections import defaultdict
from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.factors import (
    Powers,
    expand_logarithm,
    merged,
    polynomial_powers,
    powers_of,
    product,
    ring_of,
    scaled,
)
from symstat.calculus.gammas import aligned, in_gammas, recomposed
from symstat.calculus.refine import OPAQUE, refine
from symstat.core.build import NOT_FINITE, piecewise, raised, rebuild, substitute
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.ring import Polynomial, Ring, expanded, is_arithmetic, leaves
from symstat.core.special import Phi

MOST_TERMS = 400


@memo
def size(expr: Basic) -> float:
    """About how many operations a reader sees."""
    if expr.is_Rational:
        return (expr.p < 0) / 2 + (expr.q > 1) + (abs(expr.p) * expr.q).bit_length() / 64
    if expr.is_Add:
        signs = [getattr(term.as_coeff_Mul()[0], "p", 0) < 0 for term in expr.args]
        return len(signs) - 1 + sum(map(size, expr.args)) - (sum(signs) - all(signs)) / 2
    if expr.is_Mul:
        return len(expr.args) - 1 + sum(map(size, expr.args)) - (expr.args[0] is S.NegativeOne)
    if expr.is_Pow and expr.exp.is_Rational:
        return size(expr.base) + (0.1 if expr.exp == -1 else 1 + (expr.exp.q > 1) + (expr.exp.p < 0) / 10)
    return bool(expr.args) + sum(map(size, expr.args))


def shortest(*candidates: Expr) -> Expr:
    return min(candidates, key=size)


@memo
def tidy(expr: Basic, facts: Facts) -> Basic:
    expr = refine(expr, facts)
    if not expr.args or isinstance(expr, OPAQUE):
        return expr
    if isinstance(expr, sp.Piecewise):
        return piecewise((tidy(value, facts), condition) for value, condition in expr.args)
    if not isinstance(expr, Expr) or expr.has(*NOT_FINITE, sp.Piecewise):
        return rebuild(expr, [tidy(arg, facts) for arg in expr.args])
    inner = _with_tidy_arguments(expr, facts)
    if inner.is_Function and not isinstance(inner, sp.log | sp.beta | sp.binomial):
        return inner
    return shortest(inner, *_forms(_canonical(inner, facts), facts))


def _with_tidy_arguments(expr: Expr, facts: Facts) -> Expr:
    if is_arithmetic(expr):
        return substitute(expr, {leaf: _with_tidy_arguments(leaf, facts) for leaf in leaves(expr) if leaf.args})
    if isinstance(expr, OPAQUE):
        return expr
    return refine(rebuild(expr, [tidy(arg, facts) for arg in expr.args]), facts)


@memo
def _canonical(expr: Expr, facts: Facts) -> Expr:
    """With related functions written in terms of one another, so that they can cancel."""
    if not expr.atoms(sp.Function):
        return expr
    expr = _rewritten(expr, facts, len({type(part) for part in expr.atoms(Phi, sp.erf, sp.erfc)}) > 1)
    return aligned(expr, facts) if not expr.has(*OPAQUE) else expr


def _rewritten(expr: Expr, facts: Facts, to_phi: bool) -> Expr:
    if expr.is_Add or expr.is_Mul:
        return rebuild(expr, [_rewritten(arg, facts, to_phi) for arg in expr.args])
    if expr.is_Pow:
        return rebuild(expr, [_rewritten(expr.base, facts, to_phi), expr.exp])
    if isinstance(expr, sp.log):
        return expand_logarithm(_canonical(expr.args[0], facts), facts)
    if to_phi and isinstance(expr, sp.erf | sp.erfc):
        erf = 2 * _rewritten(Phi(tidy(sp.sqrt(2) * expr.args[0], facts)), facts, to_phi) - 1
        return erf if isinstance(expr, sp.erf) else 1 - erf
    if isinstance(expr, Phi):
        opposite = tidy(-expr.args[0], facts)
        backward = expanded(expr.args[0]).could_extract_minus_sign()
        return 1 - Phi(opposite) if backward else expr
    return in_gammas(expr, facts) if isinstance(expr, sp.gamma | sp.factorial | sp.beta | sp.binomial) else expr


def _forms(expr: Expr, facts: Facts) -> Iterator[Expr]:
    powers = powers_of(expr, facts)
    yield assemble(powers, facts)
    if not any(base.is_Add and n.is_Integer for base, n in powers.items()):
        return
    ring = ring_of(expr, facts)
    top, bottom = ring.fraction(expr)
    if len(top) > MOST_TERMS:
        return
    yield from _multiplied_out(powers, facts)
    if len(top) > 1 and (termwise := _termwise(ring, top, bottom, facts)) is not None:
        yield termwise
    if len(top) > 1 and not bottom.is_constant():
        quotient, remainder = divmod(top, bottom)
        if len(quotient) in (1, 2) and len(remainder) <= len(top):
            yield ring.expression(quotient) + _ratio(ring, remainder, bottom, facts)


def _multiplied_out(powers: Powers, facts: Facts) -> Iterator[Expr]:
    """(a - b)*(a + b) as a^2 - b^2, where that is shorter."""
    for n in {n for base, n in powers.items() if base.is_Add}:
        sums = {base: S.One for base, exponent in powers.items() if base.is_Add and exponent == n}
        if len(sums) > 1 and (n.is_Integer or facts.positive(*sums)):
            ring = ring_of(product(sums), facts)
            top, bottom = ring.fraction(product(sums))
            if len(top) <= sum(len(base.args) for base in sums):
                powers = merged(powers.items(), scaled(sums, -n), [(ring.expression(top) / ring.expression(bottom), n)])
                yield assemble(powers, facts)


def _ratio(ring: Ring, top: Polynomial, bottom: Polynomial, facts: Facts) -> Expr:
    above, below = (polynomial_powers(ring, part, facts) for part in (top, bottom))
    return assemble(merged(above.items(), scaled(below, -1)), facts)


def _termwise(ring: Ring, top: Polynomial, bottom: Polynomial, facts: Facts) -> Expr | None:
    """One term for each product of functions, with its rational coefficient factored."""
    plain = [base.is_Symbol and symbolic is S.One for base, symbolic in ring.generators]
    groups: dict[tuple[int, ...], dict[tuple[int, ...], object]] = defaultdict(dict)
    for degrees, number in top.terms():
        groups[tuple(0 if simple else d for simple, d in zip(plain, degrees, strict=True))][degrees] = number
    if len(groups) == 1 and len(bottom) == 1 and len(top) <= 6:
        groups = {degrees: {degrees: number} for degrees, number in top.terms()}
    if len(groups) == 1 or (len(bottom) > 1 and len(groups) > 6):
        return None
    terms = [_ratio(ring, ring.context.from_dict(group), bottom, facts) for group in groups.values()]
    return shortest(sp.Add(*terms), _with_logarithms_joined(terms, facts))


def _with_logarithms_joined(terms: list[Expr], facts: Facts) -> Expr:
    groups: dict[Expr, Powers] = defaultdict(dict)
    joined = []
    for term in terms:
        logs = [f for f in sp.Mul.make_args(term) if isinstance(f, sp.log) and facts.positive(f.args[0])]
        if len(logs) == 1:
            weight, coefficient = (term / logs[0]).as_coeff_Mul()
            groups[coefficient][logs[0].args[0]] = weight
        else:
            joined.append(term)
    for coefficient, weights in groups.items():
        apart = sp.Add(*(weight * coefficient * sp.log(base) for base, weight in weights.items()))
        units = dict.fromkeys(weights.values()) if len(weights) > 1 else ()
        together = (u * coefficient * sp.log(assemble(merged(scaled(weights, 1 / u)), facts)) for u in units)
        joined.append(shortest(apart, *together))
    return sp.Add(*joined)


@memo
def _collected(total: Expr, facts: Facts) -> Expr:
    """An irreducible sum, with its like terms gathered."""
    if all(leaf.is_Symbol for leaf in leaves(total)):
        return total
    ring = ring_of(total, facts)
    top, bottom = ring.fraction(total)
    found = _termwise(ring, top, bottom, facts) if 1 < len(top) <= MOST_TERMS else None
    return total if found is None else shortest(total, found)


def assemble(powers: Powers, facts: Facts) -> Expr:
    """A product of powers, with those of one exponent under one sign: (x/a)^k, sqrt(n*p*(1 - p))."""
    factors: list[Expr] = []
    groups: dict[Expr, list[tuple[Expr, sp.Rational]]] = defaultdict(list)
    for base, exponent in recomposed(powers, facts).items():
        shown = _collected(base, facts) if base.is_Add else base
        if base is S.Exp1:
            factors.append(sp.exp(tidy(exponent, facts)))
        elif exponent.is_Integer or (exponent.is_Rational and base.is_number) or not facts.nonnegative(base):
            factors.append(raised(shown, tidy(exponent, facts)))
        elif base.is_Rational:
            multiple, symbolic = exponent.as_coeff_Mul()
            way = -1 if symbolic.could_extract_minus_sign() else 1
            groups[symbolic * way / multiple.q].append((base, sp.Integer(multiple.p * way)))
        else:
            way = -1 if exponent.could_extract_minus_sign() else 1
            groups[exponent * way].append((shown, sp.Integer(way)))
    for exponent, members in groups.items():
        way = -1 if all(n < 0 for _, n in members) else 1
        factors.append(sp.Mul(*(base ** (n * way) for base, n in members)) ** tidy(way * exponent, facts))
    return sp.Mul(*factors)
