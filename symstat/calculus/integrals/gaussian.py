"""Integrals with a factor exp(-x^2/2), or one that can be made so."""

from itertools import combinations

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.factors import product
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.integrals.kernel import recognised
from symstat.calculus.integrals.substitution import centre_of, change_variable
from symstat.calculus.tidy import tidy
from symstat.core.build import gamma
from symstat.core.nodes import Bracket
from symstat.core.ring import linear_in, polynomial_in
from symstat.core.special import Phi
from symstat.core.step import Message

ROOT_TWO_PI = sp.sqrt(2 * sp.pi)
HIGHEST_DEGREE = 12


def _is_standard(goal: Goal) -> bool:
    return goal.term.phases == {goal.x**2: -S.Half}


def _is_whole(n: Expr) -> bool:
    return bool(n.is_Integer and n >= 0)


def complete_the_square(goal: Goal) -> Rewrite | None:
    x, term = goal.x, goal.term
    if not {x**2} <= set(term.phases) <= {x, x**2} or _is_standard(goal):
        return None
    a, b = -2 * term.phases[x**2], term.phases.get(x, S.Zero)
    smooth = all(_is_whole(n) for n in term.powers.values()) and not any(
        base.has(sp.log) for base in term.powers
    )
    if (
        not smooth
        or not goal.positive(a)
        or (b == 0 and goal.spans(0, oo) and term.made_of(x, phases=[x**2]))
    ):
        return None
    if b == 0 and term.powers == {x: 1} and goal.facts.nonnegative(goal.lo) and not goal.special:
        return change_variable(goal, tidy(a * x**2 / 2, goal.facts), "uvw")
    centre, spread = tidy(b / a, goal.facts), tidy(1 / sp.sqrt(a), goal.facts)
    hidden = b != 0 and centre_of(goal.node.body, x, goal.facts) is None
    key = "complete the square and standardise" if hidden else "standardise"
    return change_variable(goal, (x - centre) / spread, "zwv", key)


def gaussian_integral(goal: Goal) -> Rewrite | None:
    """exp(-x^2/2) has the antiderivative sqrt(2*pi)*Phi(x); its even moments are double factorials."""
    x, n = goal.x, goal.term.power(goal.x)
    if not (_is_standard(goal) and goal.term.made_of(x, phases=[x**2])):
        return None
    if goal.spans(-oo, oo) and n.is_even and n >= 0:
        key = "Gaussian moment" if n else "Gaussian integral"
        return recognised(goal, ROOT_TWO_PI * sp.factorial2(n - 1), key, n=n)
    if n == 0:
        return recognised(goal, ROOT_TWO_PI * (Phi(goal.hi) - Phi(goal.lo)), "normal distribution function")
    return None


def gaussian_by_parts(goal: Goal) -> Rewrite | None:
    """x*exp(-x^2/2) is a derivative, so integrating by parts lowers the power of x."""
    x, term = goal.x, goal.term
    n = term.power(x)
    others = {base: k for base, k in term.powers.items() if base != x}
    if not (_is_standard(goal) and _is_whole(n) and 0 < n <= HIGHEST_DEGREE):
        return None
    if not all(isinstance(base, Phi | sp.sin | sp.cos) and _is_whole(k) for base, k in others.items()):
        return None
    if not others and (goal.special or (goal.spans(0, oo) and n > 1)):
        return None
    u, bell = x ** (n - 1) * product(others), sp.exp(-(x**2) / 2)
    rest = sp.Add(*(goal.like(part * bell) for part in sp.Add.make_args(u.diff(x))))
    after = term.constant * (Bracket.over(-u * bell, *goal.node.span) + rest)
    return Rewrite(after, Message("by parts", u=u, dv=x * bell) if u != 1 else Message("antiderivative"))


def gaussian_times_phi(goal: Goal) -> Rewrite | None:
    """The mean of Phi(a + b*Z) is Phi(a/sqrt(1 + b^2)). Products with a = 0, and half lines, give angles."""
    x, term = goal.x, goal.term
    if not _is_standard(goal) or not all(
        isinstance(f, Phi) and n in (1, 2, 3) for f, n in term.powers.items()
    ):
        return None
    found = [linear_in(factor.args[0], x) for factor, n in term.powers.items() for _ in range(n)]
    lines = [line for line in found if line]
    if not 0 < len(lines) == len(found) <= 3:
        return None
    if goal.spans(-oo, oo) and len(lines) == 1:
        ((a, b),) = lines
        return recognised(goal, ROOT_TWO_PI * Phi(a / sp.sqrt(1 + b**2)), "mean of Phi", a=a, b=b)
    if any(a != 0 for a, _ in lines):
        return None
    slopes = [b for _, b in lines]
    if goal.spans(-oo, oo):
        pairs = [_quadrant(b, c) for b, c in combinations(slopes, 2)]
    elif goal.spans(0, oo) and len(slopes) < 3:  # the range is one more condition, Z > 0
        pairs = [_quadrant(b, c) for b, c in combinations(slopes, 2)]
        pairs += [S.One / 4 + sp.atan(b) / (2 * sp.pi) for b in slopes]
    else:
        return None
    # For three centred normals, inclusion and exclusion leaves only the pairs.
    value = pairs[0] if len(pairs) == 1 else sp.Add(*pairs) / 2 - S.One / 4
    return recognised(goal, ROOT_TWO_PI * value, "orthant probability")


def _quadrant(b: Expr, c: Expr) -> Expr:
    """The mean of Phi(b*Z)*Phi(c*Z)."""
    angle = sp.atan(sp.sqrt(1 + 2 * b**2)) / sp.pi
    if b in (c, -c):
        return angle if b == c else S.Half - angle
    return S.One / 4 + sp.asin(b * c / sp.sqrt((1 + b**2) * (1 + c**2))) / (2 * sp.pi)


def parabolic_cylinder(goal: Goal) -> Rewrite | None:
    """x^(s - 1)*exp(-a*x^2 + t*x) over (0, oo): the even and odd powers of t each give a Kummer series."""
    x, term = goal.x, goal.term
    if not (goal.spans(0, oo) and term.made_of(x, phases=[x, x**2])):
        return None
    _, t, a = polynomial_in(term.exponent, x) or (0, 0, 0)
    s, a = tidy(term.power(x) + 1, goal.facts), -a
    if not goal.positive(s, a) or (s.is_Integer and s <= HIGHEST_DEGREE):
        return None
    z = t**2 / (4 * a)
    even = gamma(s / 2) * sp.hyper([s / 2], [S.Half], z)
    odd = t / sp.sqrt(a) * gamma((s + 1) / 2) * sp.hyper([(s + 1) / 2], [3 * S.Half], z)
    return recognised(
        goal, (even + odd) / (2 * a ** (s / 2)), "exponential series under the integral", t=t * x
    )
