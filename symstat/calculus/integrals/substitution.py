"""Changes of variable."""

from collections.abc import Iterator, Sequence

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.factors import monomials, powers_of, product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import end_limits
from symstat.calculus.inverse import inverse
from symstat.calculus.refine import refine
from symstat.calculus.size import size
from symstat.calculus.tidy import tidy
from symstat.core.build import INFINITE, depends, relation, split_product, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import Integral
from symstat.core.ring import linear_in, polynomial_in
from symstat.core.signs import ZERO
from symstat.core.step import Message

ALLOWED_GROWTH = 8


@memo
def _changed(goal: Goal, g: Expr, u: Expr, monotone: bool) -> Expr | None:
    x, facts, inside = goal.x, goal.facts, goal.inside
    derivative = g.diff(x)
    slope = inside.signs(derivative) - ZERO
    if not monotone and (len(slope) != 1 or not facts.nonzero(split_product(derivative, x)[0])):
        return None
    way = 1 if monotone else min(slope)
    try:
        lo, hi = end_limits(g, x, goal.lo, goal.hi, facts)[::way]
        new = facts.within(u, lo, hi)
        body = substitute(goal.node.body, {g: u})
        # Where the derivative of g is a factor already, no inverse is needed.
        if g.count(x) == 1 or depends(ratio := product(powers_of(body / derivative, inside)), x):
            old = refine(inverse(g, u, goal.where), new)
            ratio = _clear_roots(refine(substitute(body, {x: old}) * old.diff(u), new), g, u, new)
        if ratio.has(sp.Derivative):
            return None
        return Goal(Integral.over(way * ratio, u, lo, hi), facts).normalised()
    except (Declined, ZeroDivisionError):
        return None


def _clear_roots(body: Expr, g: Expr, u: Expr, facts: Facts) -> Expr:
    """After u = asin(...), atan(...) or asinh(...), Pythagoras turns the quadratic into a square."""
    squares = {
        sp.asin: {1 - sp.sin(u) ** 2: sp.cos(u) ** 2},
        sp.acos: {1 - sp.cos(u) ** 2: sp.sin(u) ** 2},
        sp.atan: {1 + sp.tan(u) ** 2: sp.cos(u) ** -2, sp.tan(u): sp.sin(u) / sp.cos(u)},
        sp.asinh: {1 + sp.sinh(u) ** 2: sp.cosh(u) ** 2},
    }.get(g.func)
    if squares is None:
        return body
    powers = dict(powers_of(refine(substitute(body, squares), facts), facts, True))
    wave = sp.sin(u) if g.func is sp.asin else sp.cos(u)
    if g.func in (sp.asin, sp.acos) and (1 - wave) in powers and (1 + wave) in powers:
        shared = min(powers[1 - wave], powers[1 + wave], key=sp.default_sort_key)
        powers[1 - wave] -= shared
        powers[1 + wave] -= shared
        powers[1 - wave**2] = shared
    return refine(sp.Mul(*(substitute(base, squares) ** n for base, n in powers.items())), facts)


def change_variable(
    goal: Goal, g: Expr, names: Sequence[str], key: str = "substitute", monotone: bool = False
) -> Rewrite | None:
    """Substitute u = g(x). With `monotone`, g is known to increase."""
    u = goal.facts.fresh(names, goal.node)
    after = _changed(goal, g, u, monotone)
    return None if after is None else Rewrite(after, Message(key, change=relation(sp.Eq, u, g)))


def _awkward_forms(body: Expr, x: Expr) -> list[Expr]:
    """The linear functions of x inside the factors that are not polynomials."""
    factors = (factor for factor in sp.Mul.make_args(body) if not polynomial_in(factor, x))
    return list(dict.fromkeys(form for factor in factors for form in linear_forms(factor, x)))


def centre_of(body: Expr, x: Expr, facts: Facts) -> Expr | None:
    """The c, if x appears only as x - c, apart from in a polynomial factor."""
    lines = [linear_in(form, x) for form in _awkward_forms(body, x)]
    centres = {tidy(-line[0] / line[1], facts) for line in lines if line}
    if len(centres) != 1 or centres == {0} or not all(line and facts.nonzero(line[1]) for line in lines):
        return None
    bare = any(
        linear_in(base, x) and not n.is_Integer
        for base, n in (f.as_base_exp() for f in sp.Mul.make_args(body))
    )
    return None if bare and not body.has(sp.exp) else centres.pop()


def standardise(goal: Goal) -> Rewrite | None:
    x = goal.x
    if (centre := centre_of(goal.node.body, x, goal.facts)) is None:
        return None
    if not goal.term.phases and len(goal.term.powers) == 1 and linear_in(next(iter(goal.term.powers)), x):
        return None  # it has an antiderivative as it stands
    slope = _awkward_forms(goal.node.body, x)[0].diff(x)
    scale = next(filter(goal.facts.positive, (slope, -slope)), S.One)
    return change_variable(
        goal, tidy(scale * (x - centre), goal.facts), "zwv", "substitute" if scale == 1 else "standardise"
    )


def linear_forms(expr: Expr, x: Expr) -> Iterator[Expr]:
    """The largest parts that are linear in x."""
    if depends(expr, x):
        if isinstance(expr, Expr) and linear_in(expr, x):
            yield expr
        else:
            for arg in expr.args:
                yield from linear_forms(arg, x)


def reflect(goal: Goal) -> Rewrite | None:
    if not goal.spans(-oo, 0):
        return None
    return change_variable(goal, -goal.x, "uvw")


def substitutions(goal: Goal) -> Iterator[Rewrite]:
    """Each promising substitution that leaves the integrand not much longer."""
    for g in _candidates_of(goal):
        rewrite = change_variable(goal, g, "uvwy")
        if rewrite and all(
            size(i.body) <= size(goal.node.body) + ALLOWED_GROWTH for i in rewrite.after.atoms(Integral)
        ):
            yield rewrite


@memo
def _candidates_of(goal: Goal) -> list[Expr]:
    found = (
        g if g.count(goal.x) > 1 and goal.node.body.has(g) else tidy(g, goal.inside)
        for g in _candidates(goal)
    )
    return [g for g in dict.fromkeys(found) if g != goal.x and depends(g, goal.x)]


def _candidates(goal: Goal) -> Iterator[Expr]:
    x, term = goal.x, goal.term

    def positive(g: Expr) -> Expr:
        return -g if goal.inside.nonnegative(-g) else g

    def rescaled(scale: Expr, g: Expr) -> Expr:
        return positive(scale * g if len(goal.facts.signs(scale)) == 1 else g)

    functions = [f for f in sorted(goal.node.body.atoms(sp.Function), key=size) if depends(f, x)]
    logs = [f for f in functions if isinstance(f, sp.log)]
    inner = [
        base
        for base, n in term.powers.items()
        if base.is_Add and (goal.special or not (n.is_Integer and n > 0))
    ]
    inner += [log.args[0] for log in logs if log.args[0].is_Add]
    powers = sorted((power for power in goal.node.body.atoms(sp.Pow) if depends(power.base, x)), key=size)
    yield from (power.base for power in powers if power.base.count(x) > 1 and power.exp != -1)
    if term.phases and any(power.base == 1 + x**2 and not power.exp.is_Integer for power in powers):
        yield sp.asinh(x)
    for phase, coefficient in term.phases.items():
        if phase != x:
            yield from (f for f in logs if phase.has(f))
            yield rescaled(coefficient, phase)
    for base in inner:
        parts = dict(monomials(base, x, goal.inside))
        if len(parts) == 2 and (unit := parts.pop(S.One, None)) is not None:
            ((g, coefficient),) = parts.items()
            if g == x and goal.bounded and len(inner) == 1 and not term.phases:
                yield positive(base / unit) if goal.facts.nonzero(unit) else base
            yield rescaled(coefficient / unit, g) if goal.facts.nonzero(unit) else g
        elif len(terms := polynomial_in(base, x) or ()) == 3 and goal.facts.nonzero(terms[2]):
            yield x + terms[1] / (2 * terms[2])
    yield from _affine(goal, inner)
    yield from inner
    yield from (power.base for power in powers if power.base.is_Add and not power.exp.is_Number)
    yield from map(positive, logs)
    for function in functions:
        yield function
        if isinstance(function, sp.sin | sp.cos):
            yield (sp.cos if isinstance(function, sp.sin) else sp.sin)(function.args[0])
        if not isinstance(function, sp.exp | sp.log):
            yield function.args[-1]
    if not (n := term.power(x)).is_Integer:
        yield x ** (sp.Rational(1, n.q) if n.is_Rational else n + 1)
    if goal.hi is oo and goal.facts.nonnegative(goal.lo) and inner:
        yield x / (1 + x) if goal.lo == 0 else goal.lo / x


def _affine(goal: Goal, bases: list[Expr]) -> Iterator[Expr]:
    """Maps onto (0, 1): of the span between two zeros of the integrand, or of the interval itself."""
    x = goal.x
    lines = (linear_in(factor, x) for base in (x, *bases) for factor in powers_of(base, goal.inside))
    roots = [tidy(-line[0] / line[1], goal.facts) for line in lines if line and goal.facts.nonzero(line[1])]
    below = [root for root in reversed(roots) if goal.facts.at_most(root, goal.lo)]
    above = [root for root in reversed(roots) if goal.facts.at_most(goal.hi, root)]
    if below and above:
        yield (x - below[0]) / (above[0] - below[0])
    if goal.bounded:
        yield (x - goal.lo) / (goal.hi - goal.lo)
    elif goal.lo not in INFINITE or goal.hi not in INFINITE:
        yield x - goal.lo if goal.hi is oo else goal.hi - x
