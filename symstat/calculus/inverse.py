"""Solving f(x) = y on an interval where f is monotone and y is one of its values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import monomials, ring_of
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import at
from symstat.calculus.tidy import tidy
from symstat.core.build import apply, depends, raised, separate, substitute
from symstat.core.errors import Declined
from symstat.core.signs import ZERO
from symstat.core.special import Phi, Phiinv, betainc, betaincinv, gammainc, gammaincinv
from symstat.core.step import Message

PAIRS = [(sp.exp, sp.log), (Phi, Phiinv), (sp.erf, sp.erfinv), (sp.sinh, sp.asinh), (sp.tanh, sp.atanh)]
INVERSES: dict[type, Callable[..., Expr]] = {
    **dict(PAIRS),
    **{inverse: function for function, inverse in PAIRS},
    sp.atan: sp.tan,
    sp.asin: sp.sin,
    sp.acos: sp.cos,
    sp.erfc: lambda y: sp.erfinv(1 - y),
    gammainc: gammaincinv,
    betainc: betaincinv,
    sp.lowergamma: lambda a, y: gammaincinv(a, y / sp.gamma(a)),
    sp.uppergamma: lambda a, y: gammaincinv(a, 1 - y / sp.gamma(a)),
}
TURNS = (0, 1, -1, 2, -2, 3, -3, 4, -4)

Stage = tuple[Expr, Expr, Message]


def inverse(f: Expr, y: Expr, where: Interval) -> Expr:
    found = list(stages(f, y, where))
    return found[-1][1] if found else y


def stages(left: Expr, right: Expr, where: Interval) -> Iterator[Stage]:
    """Equivalent equations, each with a layer fewer around x. The last is x = solution."""
    for _ in range(30):
        if left == where.x:
            return
        left, right, message = _peel(left, right, where)
        yield left, right, message
    raise Declined("the equation does not unwind")


def _peel(left: Expr, right: Expr, where: Interval) -> Stage:
    x = where.x
    constant, varying = separate(left.args, x)
    if (left.is_Add or left.is_Mul) and constant:
        moved = left.func(*constant)
        return left.func(*varying), right - moved if left.is_Add else right / moved, Message("rearrange")
    if (degree := _clearing_power(left, where)) > 1:
        return left**degree, right**degree, Message("rearrange")
    if len(varying) != 1:
        return _as_polynomial(left, right, where) or _as_lambert(left, right, where)
    (inner,) = varying
    if left.is_Pow and inner == left.exp:
        return inner, sp.log(right) / sp.log(left.base), Message("take logarithms")
    if left.is_Pow:
        key = "rearrange" if left.exp == -1 else "take the root"
        return inner, _root(inner, left.exp, right, where), Message(key)
    if isinstance(left, sp.sin | sp.cos | sp.tan):
        return inner, _angle(left, right, where), Message("invert")
    if isinstance(left, sp.Abs | sp.cosh):
        distance = right if left.func is sp.Abs else sp.acosh(right)
        return inner, where.sign(inner) * distance, Message("invert")
    if left.func not in INVERSES or inner != left.args[-1] or not where.facts.positive(*constant):
        raise Declined("a function with no known inverse")
    key = {sp.exp: "take logarithms", sp.log: "exponentiate"}.get(left.func, "invert")
    return inner, INVERSES[left.func](*constant, right), Message(key)


def _clearing_power(product: Expr, where: Interval) -> int:
    """The power that clears the roots from a product of one sign."""
    exponents = [factor.as_base_exp()[1] for factor in product.args] if product.is_Mul else []
    degree = math.lcm(*(n.q for n in exponents)) if all(n.is_Rational for n in exponents) else 1
    return degree if degree > 1 and len(where.inside.signs(product)) == 1 else 1


def _root(base: Expr, n: Expr, power: Expr, where: Interval) -> Expr:
    if n == -1 or where.inside.nonnegative(base) or not where.facts.integer(n):
        return raised(power, 1 / n)
    if n.is_even:
        return where.sign(base) * raised(power, 1 / n)
    if not n.is_odd:
        raise Declined("a power of unknown parity")
    if where.inside.nonnegative(-base):
        return -raised(-power, 1 / n)
    return sp.sign(power) * apply(sp.Abs, power) ** (1 / n)


def _angle(wave: Expr, value: Expr, where: Interval) -> Expr:
    """The branch of the inverse is that of the half turn in which the angle stays."""
    angle = wave.args[0]
    for n in TURNS:
        start = n * sp.pi - (0 if wave.func is sp.cos else sp.pi / 2)
        if where.inside.nonnegative(angle - start, start + sp.pi - angle):
            if wave.func is sp.tan:
                return n * sp.pi + sp.atan(value)
            return n * sp.pi + (sp.acos if wave.func is sp.cos else sp.asin)(S.NegativeOne**n * value)
    raise Declined("an angle that is not within one half turn")


def _as_polynomial(left: Expr, right: Expr, where: Interval) -> Stage | None:
    """An equation that is linear, quadratic or a perfect power in one function g of x."""
    x, facts = where.x, where.facts
    ring = ring_of(left, where.inside)
    top, bottom = ring.fraction(left)
    used = [i for i, pair in enumerate(ring.generators) if depends(sp.Tuple(*pair), x)]
    used = [i for i in used if top.degrees()[i] > 0 or bottom.degrees()[i] > 0]
    if len(used) != 1:
        return None
    (index,) = used
    g = ring.expression(ring.context.gen(index))
    above, below = ([*map(ring.expression, ring.coefficients(part, index))] for part in (top, bottom))
    stride = math.gcd(*(i for part in (above, below) for i, c in enumerate(part) if c != 0))
    g, above, below = g**stride, above[::stride], below[::stride]
    degree = max(len(above), len(below)) - 1
    above, below = (part + [S.Zero] * (degree + 1 - len(part)) for part in (above, below))
    terms = [tidy(a - right * b, facts) for a, b in zip(above, below, strict=True)]
    if below[degree] == 0 and degree > 1 and facts.decide(terms[degree], ZERO):
        raise Declined("the leading coefficient vanishes")
    if degree == 1:
        return g, -terms[0] / terms[1], Message("rearrange")
    if bottom.degrees()[index] <= 0:
        shifted = g + tidy(above[-2] / (degree * above[-1]), facts)
        rest = tidy(left - above[-1] / below[0] * shifted**degree, where.inside)
        if not depends(rest, x):
            key = "complete the square" if degree == 2 else "rearrange"
            return shifted**degree, (right - rest) * below[0] / above[-1], Message(key)
    if degree != 2:
        return None
    way = where.sign(left.diff(x) / g.diff(x)) * where.sign(ring.expression(bottom))
    c, b, a = terms
    root = sp.sqrt(tidy(b**2 - 4 * a * c, facts))
    if facts.nonzero(a):
        return g, (way * root - b) / (2 * a), Message("quadratic formula")
    if facts.nonzero(c):
        return g, -2 * c / (way * root + b), Message("quadratic formula")
    raise Declined("a quadratic whose degree may drop")


def _as_lambert(left: Expr, right: Expr, where: Interval) -> Stage:
    """(a + b*x)*exp(c*x) = y, or b*x + a*exp(c*x) = y, by Lambert's W."""
    if left.has(sp.log(where.x)) and where.facts.nonnegative(where.lo):
        low = -S.Infinity if where.lo == 0 else sp.log(where.lo)
        logarithm = replace(where, lo=low, hi=sp.log(where.hi))
        inner, value, message = _as_lambert(
            at(left, where.x, sp.exp(where.x), logarithm.inside), right, logarithm
        )
        return substitute(inner, {where.x: sp.log(where.x)}), value, message
    x, terms = where.x, dict(monomials(left, where.x, where.inside))
    right -= terms.pop(S.One, S.Zero)
    growing, *others = {wave for key in terms for wave in key.atoms(sp.exp)} or {S.One}
    if not others and growing.args and not depends(c := growing.args[0] / x, x):
        a = terms.pop(growing, S.Zero)
        if set(terms) == {x * growing} and where.facts.nonzero(b := terms[x * growing]):
            w = c * x + c * a / b
            for branch, side in ((0, w + 1), (-1, -w - 1)):
                if where.inside.nonnegative(side):
                    return w, sp.LambertW(c * right * sp.exp(c * a / b) / b, branch), Message("Lambert")
        elif set(terms) == {x} and where.facts.positive(a * c / (b := terms[x])):
            return x, right / b - sp.LambertW(a * c / b * sp.exp(c * right / b)) / c, Message("Lambert")
    raise Declined("an equation with no closed solution")
