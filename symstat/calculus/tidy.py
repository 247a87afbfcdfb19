"""Results in a textbook's form: a few directed rewrites, of which the shortest is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.canonical import variants
from symstat.calculus.factors import (
    Powers,
    merged,
    polynomial_powers,
    powers_of,
    product,
    ring_of,
    scaled,
)
from symstat.calculus.gammas import recomposed, risky_gammas
from symstat.calculus.refine import OPAQUE, refine
from symstat.calculus.size import shortest, size
from symstat.core.build import NOT_FINITE, piecewise, raised, rebuild, substitute
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.ring import Polynomial, Ring, is_arithmetic, leaves, polynomial_in, to_rational

MOST_TERMS = 400
LEANING = 0.3


@memo
def tidy(expr: Basic, facts: Facts, leaning: float = LEANING) -> Basic:
    """`leaning` is how much longer than the others the factored form may be, and still be chosen."""
    if _is_plain(expr):
        return expr
    expr = refine(expr, facts)
    if not expr.args or isinstance(expr, OPAQUE):
        return expr
    if isinstance(expr, sp.Piecewise):
        return piecewise((tidy(value, facts), condition) for value, condition in expr.args)
    if not isinstance(expr, Expr) or expr.has(*NOT_FINITE, sp.Piecewise):
        return rebuild(expr, [tidy(arg, facts) for arg in expr.args])
    inner = _with_tidy_arguments(expr, facts)
    if not inner.args or (inner.is_Function and not isinstance(inner, sp.log | sp.beta | sp.binomial)):
        return inner
    candidates = {inner: size(inner)}
    for variant in variants(inner, facts):
        factored, *others = (_with_tidy_arguments(form, facts) for form in _forms(variant, facts))
        candidates |= {form: size(form) for form in others} | {factored: size(factored) - leaning}
    best = min(candidates, key=lambda form: (len(risky_gammas(form, facts)), candidates[form]))
    return shortest(_cancelled(inner, facts), inner) if best == inner else best


def _is_plain(expr: Basic) -> bool:
    """Whether it is a monomial, or a linear function with whole coefficients: nothing would be shorter."""
    if expr.is_Add:
        return all(c.is_Integer and rest.is_Atom for c, rest in (term.as_coeff_Mul() for term in expr.args))
    factors = expr.args if expr.is_Mul else (expr,)
    return all(f.is_Atom or (f.is_Pow and f.base.is_Symbol and f.exp.is_Integer) for f in factors)


@memo
def _with_tidy_arguments(expr: Expr, facts: Facts) -> Expr:
    if is_arithmetic(expr):
        return substitute(
            expr, {leaf: _with_tidy_arguments(leaf, facts) for leaf in leaves(expr) if leaf.args}
        )
    if isinstance(expr, OPAQUE):
        return expr
    if isinstance(expr, sp.exp):
        return refine(rebuild(expr, [_tidy_exponent(expr.args[0], facts)]), facts)
    return refine(rebuild(expr, [tidy(arg, facts, 0) for arg in expr.args]), facts)


def _tidy_exponent(exponent: Expr, facts: Facts) -> Expr:
    """As books have them: a polynomial term by term if that is no longer, and anything else factored."""
    if exponent.has(sp.exp):
        return tidy(exponent, facts)
    found = tidy(exponent, facts, 0)
    if not found.is_Mul or not any(factor.is_Add for factor in found.args):
        return found
    polynomials = ((t, polynomial_in(found, t)) for t in found.args if t.is_Symbol)
    termwise = (
        sp.Add(*(tidy(c, facts, 0) * t**n for n, c in enumerate(coefficients)))
        for t, coefficients in polynomials
        if coefficients and len(coefficients) > 2
    )
    return shortest(found, *termwise)


def _cancelled(expr: Expr, facts: Facts) -> Expr:
    """A product of sums as it stands, but for the powers of symbols that all of a sum's terms share."""
    factors = []
    for base, n in (factor.as_base_exp() for factor in sp.Mul.make_args(expr)):
        terms = [term.as_powers_dict() for term in sp.Add.make_args(base)] if base.is_Add else [{}]
        shared = [s**k for s, k in terms[0].items() if s.is_Symbol and all(t.get(s) == k for t in terms)]
        common = sp.Mul(*(power for power in shared if facts.positive(power)))
        factors += [
            refine(common**n, facts),
            sp.Add(*(term / common for term in sp.Add.make_args(base))) ** n,
        ]
    return sp.Mul(*factors)


def _forms(expr: Expr, facts: Facts) -> Iterator[Expr]:
    """The factored form, and then the others."""
    powers = powers_of(expr, facts)
    yield assemble(powers, facts)
    shifts = ((base, n.as_coeff_Add()[0]) for base, n in powers.items() if base.is_Integer and n.is_Add)
    if offsets := {base: k for base, k in shifts if k.is_Integer and 0 < abs(k) < 8}:  # 2^(a + 2)/4 as 2^a
        yield assemble(merged(powers.items(), scaled(offsets, -1)), facts) * product(offsets)
    if not any(base.is_Add and n.is_Integer for base, n in powers.items()):
        return
    ring = ring_of(expr, facts)
    top, bottom = ring.fraction(expr)
    if len(top) > MOST_TERMS:
        return
    yield from _multiplied_out(powers, facts)
    if len({n > 0 for base, n in powers.items() if base.is_Add and n.is_Integer}) > 1 and len(bottom) == 1:
        yield _ratio(ring, top, bottom, facts)  # sums that differ by a power cancel only in one ring
    if len(top) > 1 and (termwise := _termwise(ring, top, bottom, facts)) is not None:
        yield termwise
    if len(top) > 1 and not bottom.is_constant():
        shared = dict(top.terms())
        ratios = Counter(shared[degrees] / number for degrees, number in bottom.terms() if degrees in shared)
        for ratio, _ in ratios.most_common(3):
            yield to_rational(ratio) + _ratio(ring, top - ratio * bottom, bottom, facts)


def _multiplied_out(powers: Powers, facts: Facts) -> Iterator[Expr]:
    """(a - b)*(a + b) as a^2 - b^2, where that is shorter."""
    for n in {n for base, n in powers.items() if base.is_Add}:
        sums = {base: S.One for base, exponent in powers.items() if base.is_Add and exponent == n}
        if len(sums) > 1 and (n.is_Integer or facts.positive(*sums)):
            ring = ring_of(product(sums), facts)
            top, bottom = ring.fraction(product(sums))
            if len(top) <= sum(len(base.args) for base in sums):
                powers = merged(
                    powers.items(), scaled(sums, -n), [(ring.expression(top) / ring.expression(bottom), n)]
                )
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
    if len(groups) == 1 and len(bottom) == 1 and len(top) <= 4 and top.term_content().is_constant():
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
        units = dict.fromkeys(map(abs, weights.values())) if len(weights) > 1 else ()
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


def _without_leading_minus(powers: Powers, facts: Facts) -> Powers:
    """-a*(b - c) as a*(c - b), unless b - c is known to be positive; and -b - c as -(b + c)."""
    for base, n in powers.items():
        if base.is_Add and n.is_Integer and all(term.could_extract_minus_sign() for term in base.args):
            powers = merged(powers.items(), [(base, -n), (-base, n), (S.NegativeOne, n)])
    if sum(base.is_Rational and base.p < 0 and n.is_odd for base, n in powers.items() if n.is_Integer) % 2:
        for base, n in powers.items():
            if (
                base.is_Add
                and n.is_Integer
                and n.is_odd
                and size(-base) < size(base) + 0.1
                and -1 in facts.signs(base)
            ):
                return merged(powers.items(), [(base, -n), (-base, n), (S.NegativeOne, S.One)])
    return powers


def assemble(powers: Powers, facts: Facts) -> Expr:
    """A product of powers, with those of one exponent under one sign: (x/a)^k, sqrt(n*p*(1 - p))."""
    factors: list[Expr] = []
    groups: dict[Expr, list[tuple[Expr, sp.Rational]]] = defaultdict(list)
    for base, exponent in _without_leading_minus(recomposed(powers, facts), facts).items():
        shown = _collected(base, facts) if base.is_Add else base
        if base is S.Exp1:
            factors.append(raised(base, _tidy_exponent(exponent, facts)))
        elif exponent.is_Integer or (exponent.is_Rational and base.is_number) or not facts.nonnegative(base):
            factors.append(raised(shown, tidy(exponent, facts, 0)))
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
