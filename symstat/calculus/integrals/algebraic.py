"""Rational functions, and square roots of quadratics."""

import sympy as sp
from sympy import S

from symstat.calculus.factors import merged, product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.integrals.substitution import change_variable
from symstat.calculus.tidy import tidy
from symstat.core.build import depends
from symstat.core.ring import expanded, leaves, linear_in, polynomial_in
from symstat.core.step import Message

HIGHEST_DEGREE = 16


def as_partial_fractions(goal: Goal) -> sp.Expr | None:
    """The body without its constant, if it is a rational function that comes apart."""
    x, term = goal.x, goal.term
    degrees = [
        (len(polynomial_in(base, x) or ()) - 1) * abs(n) for base, n in term.powers.items() if n.is_Integer
    ]
    if (
        term.phases
        or len(degrees) < len(term.powers)
        or min(degrees, default=0) < 1
        or sum(degrees) > HIGHEST_DEGREE
    ):
        return None
    if all(n > 0 for n in term.powers.values()):
        return None
    try:
        parts = sp.apart(product(term.powers), x)
    except (sp.PolynomialError, NotImplementedError):
        return None
    return parts if parts.is_Add else None


def partial_fractions(goal: Goal) -> Rewrite | None:
    if goal.special or goal.node.body.is_Add or (parts := as_partial_fractions(goal)) is None:
        return None
    goals = [goal.with_body(part) for part in parts.args]
    body = sp.Add(*(part.term.constant * term for part in goals for term in part.multiplied_out()))
    return Rewrite(goal.term.constant * goal.node.over(body, *goal.node.span), Message("partial fractions"))


def rationalise(goal: Goal) -> Rewrite | None:
    """1/(a + b*sqrt(Q)) is (a - b*sqrt(Q))/(a^2 - b^2*Q), where that denominator is not 0."""
    x, term = goal.x, goal.term
    if goal.special or term.phases:
        return None
    for base, n in term.powers.items():
        roots = [leaf for leaf in leaves(base) if leaf.is_Pow and leaf.exp is S.Half and depends(leaf, x)]
        if n not in (-1, -2) or len(roots) != 1 or len(polynomial_in(roots[0].base, x) or ()) != 3:
            continue
        if not (line := linear_in(base, roots[0])) or not all(polynomial_in(part, x) for part in line):
            continue
        conjugate, norm = line[0] - line[1] * roots[0], expanded(line[0] ** 2 - (line[1] * roots[0]) ** 2)
        if goal.inside.nonzero(norm):
            body = product(merged(term.powers.items(), [(base, -n), (conjugate, -n), (norm, n)]))
            return Rewrite(term.constant * goal.like(body), Message("rationalise", conjugate=conjugate**-n))
    return None


def trigonometric_substitution(goal: Goal) -> Rewrite | None:
    """A sine clears the root of a quadratic that opens down; a tangent or a sinh, one with no zero."""
    x, term, facts = goal.x, goal.term, goal.facts
    roots = {base: n for base, n in term.powers.items() if not n.is_Integer}
    if (
        goal.special
        or term.phases
        or not roots
        or not all(n.is_Rational and n.q == 2 for n in roots.values())
    ):
        return None
    found = polynomial_in(sp.Mul(*roots), x) or ()
    if len(found) != 3 or not all(base in roots or polynomial_in(base, x) for base in term.powers):
        return None
    c, b, a = found
    centre, gap = tidy(-b / (2 * a), facts), tidy((b**2 - 4 * a * c) / (4 * a**2), facts)
    if facts.positive(-a, gap):
        angle = sp.asin((x - centre) / tidy(sp.sqrt(gap), facts))
    elif facts.positive(a, -gap):
        degrees = {b: 2 if b in roots else len(polynomial_in(b, x) or ()) - 1 for b in term.powers}
        steep = sum(n * degrees[base] for base, n in term.powers.items()) <= -2
        angle = (sp.atan if steep else sp.asinh)((x - centre) / tidy(sp.sqrt(-gap), facts))
    else:
        return None
    return change_variable(goal, angle, ["theta", "phi", "w"], monotone=True)
