"""Sums of powers, geometric terms and rational functions."""

from itertools import permutations

import sympy as sp
from sympy import Expr, S, oo
from sympy.concrete.gosper import gosper_term

from symstat.calculus.factors import expand_logarithm, product
from symstat.calculus.gammas import in_gammas
from symstat.calculus.goal import Goal, Rewrite
from symstat.calculus.growth import Approach
from symstat.calculus.integrals.algebraic import as_partial_fractions
from symstat.calculus.refine import at
from symstat.calculus.sums.summand import summand_of
from symstat.calculus.tidy import tidy
from symstat.core.build import NOT_FINITE, apply, raised, split_product, substitute
from symstat.core.ring import expanded, linear_in, polynomial_in
from symstat.core.signs import ZERO
from symstat.core.special import gammainc
from symstat.core.step import Message

MOST_MISSING = 8


def converges(z: Expr, goal: Goal) -> bool:
    return goal.positive(1 - z, 1 + z)


def power_sums(goal: Goal) -> Rewrite | None:
    """Faulhaber's formula."""
    coefficients = polynomial_in(goal.node.body, goal.x)
    if not coefficients or not goal.bounded:
        return None
    if not goal.in_order():
        return Rewrite(S.Zero, Message("no terms"))
    k = goal.x
    total = sp.Add(*(c * sp.bernoulli(n + 1, k) / (n + 1) for n, c in enumerate(coefficients)))
    value = substitute(total, {k: goal.hi + 1}) - substitute(total, {k: goal.lo})
    return Rewrite(
        tidy(value, goal.facts), Message("power sums" if len(coefficients) > 1 else "count the terms")
    )


def geometric(goal: Goal) -> Rewrite | None:
    term = summand_of(goal)
    if not term.plain or term.others or goal.lo is -oo:
        return None
    z, facts = term.z, goal.facts
    first = tidy(at(goal.node.body, goal.x, goal.lo, facts), facts)
    if goal.hi is oo:
        return Rewrite(first / (1 - z), Message("geometric series", z=z)) if converges(z, goal) else None
    if not goal.in_order():
        return Rewrite(S.Zero, Message("no terms"))
    count = expanded(goal.hi - goal.lo + 1)
    if facts.decide(z - 1, ZERO):
        return Rewrite(first * count, Message("count the terms"))
    return Rewrite(first * (1 - raised(z, count)) / (1 - z), Message("geometric sum", z=z))


def summation_by_parts(goal: Goal) -> Rewrite | None:
    """p(k)*z^k is the difference of z^k times another polynomial."""
    term, k, facts = summand_of(goal), goal.x, goal.facts
    difference, z = term.polynomial, term.z
    if (
        not term.plain
        or difference is None
        or goal.lo is -oo
        or not goal.in_order()
        or facts.decide(z - 1, ZERO)
    ):
        return None
    if goal.hi is oo and not converges(z, goal):
        return None
    total, weight = S.Zero, 1 / (z - 1)
    while difference != 0:
        total += weight * difference
        difference, weight = expanded(substitute(difference, {k: k + 1}) - difference), -weight * z / (z - 1)
    return _telescoped(goal, tidy(term.constant * z**k * total, goal.inside))


def differences(goal: Goal) -> Rewrite | None:
    """A summand that is plainly T(k + 1) - T(k), such as log(1 + 1/k)."""
    k = goal.x
    constant, varying = split_product(goal.node.body, k)
    terms = sp.Add.make_args(
        expand_logarithm(varying.args[0], goal.inside) if isinstance(varying, sp.log) else varying
    )
    if len(terms) != 2 or goal.lo is -oo:
        return None
    for first, second in permutations(terms):
        if tidy(substitute(first, {k: k + 1}) + second, goal.inside) == 0 and goal.in_order():
            return _telescoped(goal, -constant * first)
    return None


def _telescoped(goal: Goal, total: Expr) -> Rewrite | None:
    k, facts = goal.x, goal.facts
    last = (
        Approach(k, oo, -1, goal.inside).limit(total) if goal.hi is oo else at(total, k, goal.hi + 1, facts)
    )
    value = last - at(total, k, goal.lo, facts)
    return None if value.has(*NOT_FINITE) else Rewrite(value, Message("telescoping", k=k, T=total))


def _single_power(goal: Goal) -> tuple[Expr, Expr, Expr] | None:
    """The c, s and constant of a summand constant*z^k/(k + c)^s, where k + c is positive."""
    term = summand_of(goal)
    if not term.plain or len(term.others) != 1:
        return None
    ((base, n),) = term.others.items()
    line = linear_in(base, goal.x)
    if not line or n.has(goal.x) or not goal.facts.positive(line[1], goal.lo + line[0] / line[1]):
        return None
    return line[0] / line[1], -n, term.constant * line[1] ** n


def _power_sum(s: Expr, first: Expr, last: Expr) -> Expr:
    """The sum of j^(-s) as j goes by ones from `first` to `last`."""
    if last is oo:
        return sp.zeta(s) if first == 1 else sp.zeta(s, first)
    upper, lower = ((n, s) if s != 1 else (n,) for n in (last, first - 1))
    return apply(sp.harmonic, *upper) - apply(sp.harmonic, *lower)


def zeta_series(goal: Goal) -> Rewrite | None:
    if summand_of(goal).z != 1 or not (found := _single_power(goal)) or not goal.in_order():
        return None
    c, s, constant = found
    whole = goal.facts.integer(c) or (s.is_Integer and s > 0)
    if not (goal.facts.positive(s - 1) if goal.hi is oo else whole):
        return None
    value = constant * _power_sum(tidy(s, goal.facts), goal.lo + c, oo if goal.hi is oo else goal.hi + c)
    return Rewrite(
        value, Message("zeta series" if goal.hi is oo else "harmonic number", s=tidy(s, goal.facts))
    )


def logarithmic_series(goal: Goal) -> Rewrite | None:
    """z^j/j over j >= 1 is -log(1 - z)."""
    z, found = summand_of(goal).z, _single_power(goal)
    if (
        not found
        or found[1] != 1
        or goal.hi is not oo
        or not (goal.facts.nonnegative(1 + z) and goal.positive(1 - z))
    ):
        return None
    c, _, constant = found
    if not ((first := goal.lo + c).is_Integer and first <= MOST_MISSING):
        return None
    series = -sp.log(1 - z) - sp.Add(*(z**j / j for j in range(1, first)))
    return Rewrite(constant * z**-c * series, Message("logarithmic series", z=z))


def poisson_tails(goal: Goal) -> Rewrite | None:
    """The sum of z^k*P(k, t) over k >= 1 is the integral of z*exp((z - 1)*s) up to t."""
    term = summand_of(goal)
    tail = product(term.others)
    if not (
        term.plain and isinstance(tail, gammainc) and goal.hi is oo and goal.facts.positive(tail.args[1])
    ):
        return None
    (shape, t), z = tail.args, term.z
    if t.has(goal.x) or expanded(shape - goal.x + goal.lo) != 1:
        return None
    total = t if goal.facts.decide(z - 1, ZERO) else (1 - sp.exp((z - 1) * t)) / (1 - z)
    return Rewrite(term.constant * z**goal.lo * total, Message("Poisson tails"))


def rational_series(goal: Goal) -> Rewrite | None:
    """Each partial fraction sums to a digamma or a zeta function."""
    k, facts = goal.x, goal.facts
    if goal.lo is -oo or (parts := as_partial_fractions(goal)) is None or not goal.in_order():
        return None
    value, residues = S.Zero, S.Zero
    for part in parts.args:
        piece = goal.with_body(part)
        if goal.hi is not oo and (whole := power_sums(piece)):
            value += whole.after
            continue
        if not (found := _single_power(piece)):
            return None
        c, s, constant = found
        if goal.hi is not oo and facts.integer(c):
            value += constant * _power_sum(s, goal.lo + c, goal.hi + c)
            continue
        ends = [goal.lo + c] if goal.hi is oo else [goal.lo + c, goal.hi + c + 1]
        tails = [-sp.polygamma(0, end) if s == 1 else sp.zeta(s, end) for end in ends]
        value += constant * (tails[0] - sum(tails[1:]))
        residues += constant if s == 1 else 0
    if goal.hi is oo and tidy(residues, facts) != 0:
        return None
    return Rewrite(
        tidy(goal.term.constant * value, facts), Message("partial fractions of a series", k=k, parts=parts)
    )


def power_series_of_fractions(goal: Goal) -> Rewrite | None:
    term, k = summand_of(goal), goal.x
    if (
        not term.plain
        or (term.z == 1 and goal.hi is oo)
        or (parts := as_partial_fractions(goal.with_body(product(term.others)))) is None
    ):
        return None
    constant = term.constant * goal.with_body(product(term.others)).term.constant
    sums = (goal.node.over(part * term.z**k, *goal.node.span) for part in parts.args)
    return Rewrite(constant * sp.Add(*sums), Message("partial fractions"))


def telescoping(goal: Goal) -> Rewrite | None:
    """Gosper's algorithm finds a T with T(k + 1) - T(k) equal to the summand, if there is one."""
    term, k = summand_of(goal), goal.x
    rest = product(term.others)
    if (
        goal.lo is -oo
        or len(term.above) != len(term.below)
        or len(term.above) > 2
        or not rest.is_rational_function(k)
    ):
        return None
    if not goal.inside.positive(*term.above, *term.below) or not goal.in_order():
        return None
    shape = term.z**k * rest * sp.Mul(*map(sp.gamma, term.above)) / sp.Mul(*map(sp.gamma, term.below))
    if (ratio := gosper_term(shape, k)) is None:
        return None
    return _telescoped(goal, tidy(in_gammas(goal.node.body, goal.inside) * ratio, goal.inside))
