"""Related functions written in terms of one another, so that they can cancel."""

import sympy as sp
from sympy import Expr

from symstat.calculus.factors import expand_logarithm, powers_of, product
from symstat.calculus.gammas import aligned, in_gammas, in_harmonics, in_polygammas
from symstat.calculus.refine import OPAQUE
from symstat.core.build import rebuild, substitute
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.ring import leaves
from symstat.core.special import Phi, betainc


def variants(expr: Expr, facts: Facts) -> list[Expr]:
    """The canonical form; and that in harmonic numbers, cosines or complementary distribution functions."""
    if not expr.atoms(sp.Function):
        return [expr]
    first = _canonical(expr, facts)
    if (counted := in_harmonics(first, facts)) != first:
        return [counted, first]
    squares = {
        p: 1 - sp.cos(*p.base.args) ** 2 for p in first.atoms(sp.Pow) if p.base.func is sp.sin and p.exp == 2
    }
    if squares and any(first.has(sp.cos(*square.base.args)) for square in squares):
        return [first, substitute(first, squares)]
    complements = {}
    for leaf in leaves(first):
        if isinstance(leaf, Phi) and not (leaf.args[0].is_number and facts.positive(leaf.args[0])):
            complements[leaf] = 1 - Phi(_opposite(leaf.args[0]))
        elif isinstance(leaf, betainc):
            a, b, x = leaf.args
            complements[leaf] = 1 - betainc(b, a, product(powers_of(1 - x, facts)))
    backward = [leaf for leaf in complements if isinstance(leaf, Phi) and leaf.args[0].is_number]
    if backward:
        return [substitute(first, {leaf: complements[leaf] for leaf in backward})]
    choices = [{leaf: complement} for leaf, complement in complements.items()]
    return [first, *(substitute(first, choice) for choice in (*choices[:4], complements) if choice)]


def _opposite(z: Expr) -> Expr:
    """-z, with the sign taken into a difference: -(a - b)/c as (b - a)/c."""
    difference = next((f for f in sp.Mul.make_args(z) if f.is_Add and _has_minus(f)), None)
    return -z if difference is None or z.could_extract_minus_sign() else z / difference * -difference


def _has_minus(total: Expr) -> bool:
    return any(term.could_extract_minus_sign() for term in total.args)


@memo
def _canonical(expr: Expr, facts: Facts) -> Expr:
    mixed = len({type(part) for part in expr.atoms(Phi, sp.erf, sp.erfc)}) > 1
    expr = _rewritten(expr, facts, mixed)
    if expr.has(*OPAQUE):
        return expr
    normal = [leaf for leaf in leaves(expr) if isinstance(leaf, Phi)]
    same: dict[Expr, Expr] = {}
    for i, leaf in enumerate(normal):
        for other in normal[:i]:
            for way in (1, -1):
                if other not in same and product(powers_of(leaf.args[0] - way * other.args[0], facts)) == 0:
                    same[leaf] = other if way > 0 else 1 - other
    return aligned(substitute(expr, same), facts)


def _rewritten(expr: Expr, facts: Facts, to_phi: bool) -> Expr:
    if expr.is_Add or expr.is_Mul:
        return rebuild(expr, [_rewritten(arg, facts, to_phi) for arg in expr.args])
    if expr.is_Pow:
        return rebuild(expr, [_rewritten(expr.base, facts, to_phi), expr.exp])
    if isinstance(expr, sp.log):
        return expand_logarithm(_canonical(expr.args[0], facts), facts)
    if isinstance(expr, sp.harmonic):
        return in_polygammas(expr)
    if to_phi and isinstance(expr, sp.erf | sp.erfc):
        erf = 2 * Phi(sp.sqrt(2) * expr.args[0]) - 1
        return erf if isinstance(expr, sp.erf) else 1 - erf
    return (
        in_gammas(expr, facts) if isinstance(expr, sp.gamma | sp.factorial | sp.beta | sp.binomial) else expr
    )
