"""Ratios of gamma functions, and the beta functions, binomials and factorials that they make."""

from collections import defaultdict
from functools import partial
from itertools import combinations, permutations

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import Powers, merged, powers_of, scaled
from symstat.core.build import apply, gamma, substitute
from symstat.core.facts import Facts
from symstat.core.nodes import outermost
from symstat.core.ring import expanded, leaves

LONGEST_SHIFT = 40


def in_gammas(expr: Expr, facts: Facts) -> Expr:
    def rewritten(part: Expr) -> Expr:
        match part.func, part.args:
            case sp.factorial, (n,):
                return gamma(expanded(n + 1))
            case sp.beta, (a, b):
                return gamma(expanded(a)) * gamma(expanded(b)) / gamma(expanded(a + b))
            case sp.binomial, (n, k) if k.is_Integer and 0 <= k <= 8:
                return sp.Mul(*(n - i for i in range(k))) / sp.factorial(k)
            case sp.binomial, (n, k) if facts.positive(n + 1):
                return gamma(expanded(n + 1)) / gamma(expanded(k + 1)) / gamma(expanded(n - k + 1))
            case sp.gamma, (z,):
                return gamma(expanded(z))
        return part

    parts = outermost(expr, (sp.factorial, sp.beta, sp.binomial, sp.gamma))
    return substitute(expr, {part: rewritten(part) for part in parts}) if parts else expr


def in_polygammas(harmonic: Expr) -> Expr:
    n, s = (*harmonic.args, S.One)[:2]
    if not (s.is_Integer and s > 0) or n.is_Integer:
        return harmonic
    return _harmonic_offset(s) - sp.polygamma(s - 1, expanded(n + 1)) / _polygamma_scale(s)


def in_harmonics(expr: Expr, facts: Facts) -> Expr:
    """With each polygamma function of a symbolic whole number as a harmonic number. DLMF 5.4.14, 5.15.2."""
    changes = {}
    for part in outermost(expr, sp.polygamma):
        s, z = part.args[0] + 1, part.args[1]
        if s.is_Integer and s > 0 and not z.is_number and facts.integer(z) and facts.positive(z):
            harmonic = sp.harmonic(z - 1, s) if s > 1 else sp.harmonic(z - 1)
            changes[part] = _polygamma_scale(s) * (_harmonic_offset(s) - harmonic)
    return substitute(expr, changes) if changes else expr


def _harmonic_offset(s: Expr) -> Expr:
    return S.EulerGamma if s == 1 else sp.zeta(s)


def _polygamma_scale(s: Expr) -> Expr:
    return (-1) ** s * sp.factorial(s - 1)


def aligned(expr: Expr, facts: Facts) -> Expr:
    """With gamma and polygamma functions whose arguments differ by integers written in terms of one."""
    classes: dict[tuple[Expr, ...], list[Expr]] = defaultdict(list)
    for part in outermost(expr, (sp.gamma, sp.polygamma)):
        offset, rest = part.args[-1].as_coeff_Add()
        classes[(*part.args[:-1], rest, offset % 1)].append(part)
    changes = {}
    for members in (members for members in classes.values() if len(members) > 1):
        members.sort(key=lambda part: part.args[-1].as_coeff_Add()[0])
        # Shifting down from a higher argument can never put a pole times a zero in the formula.
        anchor = next((part for part in members if facts.positive(part.args[-1])), members[-1])
        for part in members:
            if abs(part.args[-1] - anchor.args[-1]) > LONGEST_SHIFT:
                anchor = part
            changes[part] = _shifted(anchor, int(part.args[-1] - anchor.args[-1]))
    return substitute(expr, changes) if changes else expr


def _shifted(anchor: Expr, shift: int) -> Expr:
    way = 1 if shift > 0 else -1
    between = [anchor.args[-1] + i for i in range(min(shift, 0), max(shift, 0))]
    if isinstance(anchor, sp.gamma):
        return sp.Mul(anchor, *(z**way for z in between))
    n = anchor.args[0]
    return anchor + way * (-1) ** n * sp.factorial(n) * sp.Add(*(z ** (-n - 1) for z in between))


def risky_gammas(expr: Expr, facts: Facts) -> list[Expr]:
    """The integer arguments of gamma functions and factorials that may be at a pole."""
    factors = (leaf for leaf in leaves(expr) if isinstance(leaf, sp.gamma | sp.factorial))
    arguments = (leaf.args[0] + int(isinstance(leaf, sp.factorial)) for leaf in factors)
    return [z for z in arguments if facts.integer(z) and not facts.positive(z)]


def recomposed(powers: Powers, facts: Facts) -> Powers:
    """With the gamma functions of a product written as books write them."""
    if not any(isinstance(base, sp.gamma) for base in powers):
        return powers
    for rewrite in (_reflected, _absorbed, partial(_as_beta, counts=False), _as_binomial, _as_beta):
        while (changed := rewrite(powers, _gammas(powers), facts)) is not None:
            powers = changed
    factorials = {gamma(z): apply(sp.factorial, z - 1) for z in _gammas(powers) if _counts(z, facts)}
    return merged((factorials.get(base, base), exponent) for base, exponent in powers.items())


def _counts(z: Expr, facts: Facts) -> bool:
    return facts.integer(z) and not z.is_Symbol


def _gammas(powers: Powers) -> Powers:
    return {base.args[0]: n for base, n in powers.items() if isinstance(base, sp.gamma) and n.is_Integer}


def _replaced(powers: Powers, old: list[tuple[Expr, int]], new: Expr, n: Expr, facts: Facts) -> Powers:
    """With the n-th power of a product of gamma functions replaced by that of `new`."""
    removed = [(gamma(z), -n * way) for z, way in old]
    return merged(powers.items(), removed, scaled(powers_of(new, facts), n))


def _reflected(powers: Powers, gammas: Powers, facts: Facts) -> Powers | None:
    """gamma(z)*gamma(1 - z) = pi/sin(pi*z)."""
    for (a, m), (b, n) in combinations(gammas.items(), 2):
        total = expanded(a + b)
        if m == n and total.is_Integer and abs(total) < 8:
            if a.as_coeff_Add()[1].could_extract_minus_sign():
                z = b - b.as_coeff_Add()[0]
            else:
                z = a - a.as_coeff_Add()[0]
            a, b = (a, b) if (a - z).is_Number else (b, a)
            z = z + (a - z) % 1
            if facts.nonzero(sp.sin(sp.pi * z)):
                low, high = sp.gamma(z, evaluate=False), sp.gamma(1 - z, evaluate=False)
                ratio = _shifted(low, int(a - z)) * _shifted(high, int(expanded(b - 1 + z))) / low / high
                return _replaced(powers, [(a, 1), (b, 1)], ratio * sp.pi / sp.sin(sp.pi * z), n, facts)
    return None


def _absorbed(powers: Powers, gammas: Powers, facts: Facts) -> Powers | None:
    """z*gamma(z) = gamma(z + 1), in whichever direction leaves fewer factors."""

    def count(candidate: Powers) -> int:
        return sum(not base.is_Number for base in candidate)

    if count(powers) <= len(gammas):
        return None
    for z, n in gammas.items():
        for new, factor in ((z + 1, 1 / z), (z - 1, z - 1)):
            if not z.is_Number and facts.positive(z, new):
                candidate = _replaced(powers, [(z, 1)], gamma(new) * factor, n, facts)
                if count(candidate) < count(powers):
                    return candidate
    return None


def _as_binomial(powers: Powers, gammas: Powers, facts: Facts) -> Powers | None:
    for (whole, n), (a, i), (b, j) in permutations(gammas.items(), 3):
        if (
            n * i < 0
            and n * j < 0
            and expanded(a + b - whole) == 1
            and facts.integer(a)
            and facts.positive(whole)
        ):
            part = min((a, b), key=sp.count_ops) if facts.integer(b) else a
            new = sp.binomial(whole - 1, part - 1, evaluate=False)
            return _replaced(powers, [(whole, 1), (a, -1), (b, -1)], new, sp.sign(n), facts)
    return None


def _as_beta(powers: Powers, gammas: Powers, facts: Facts, counts: bool = True) -> Powers | None:
    """With `counts`, also of the gamma functions of integers."""
    allowed = [(z, n) for z, n in gammas.items() if counts or not facts.integer(z)]
    for (whole, n), (a, i), (b, j) in permutations(allowed, 3):
        if i == j == -n and expanded(a + b - whole) is S.Zero and facts.positive(a, b):
            new = sp.beta(*sorted((a, b), key=str), evaluate=False)
            return _replaced(powers, [(a, 1), (b, 1), (whole, -1)], new, i, facts)
    return None
