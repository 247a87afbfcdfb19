"""The simplifications that follow at once from the facts."""

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import apply, only_if, piecewise, raised, rebuild, relation, substitute
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import Binder, Quantity, Statistic, Unsolved
from symstat.core.ring import expanded, linear_in
from symstat.core.special import Phi, Phiinv, betainc, gammainc

OPAQUE = (Binder, Quantity, Statistic, Unsolved)
INVERSE_TRIGONOMETRIC = (sp.asin, sp.acos, sp.atan)


@memo
def refine(expr: Basic, facts: Facts) -> Basic:
    if not expr.args or isinstance(expr, OPAQUE):
        return expr
    if isinstance(expr, sp.Piecewise):
        return _branches(expr, facts)
    expr = rebuild(expr, [refine(arg, facts) for arg in expr.args])
    if expr.is_Add or expr.is_Mul or not expr.args:
        return expr
    simpler = _power(expr.base, expr.exp, facts) if expr.is_Pow else _function(expr, facts)
    return expr if simpler is None else refine(simpler, facts)


def at(expr: Expr, x: Expr, point: Expr, facts: Facts) -> Expr:
    return refine(substitute(expr, {x: point}), facts)


def _branches(expr: sp.Piecewise, facts: Facts) -> Expr:
    kept = []
    for value, condition in expr.args:
        truth = facts.truth(refine(condition, facts) if condition.has(sp.Mod, sp.floor) else condition)
        if truth is not False:
            kept.append((refine(value, facts), sp.true if truth else condition))
        if truth:
            break
    return piecewise(kept) if kept else S.NaN


def _power(base: Expr, exponent: Expr, facts: Facts) -> Expr | None:
    if base is S.Zero:
        return only_if(relation(sp.Eq, exponent, 0)) if facts.nonnegative(exponent) else None
    if isinstance(base, sp.exp) and not base.has(sp.I):
        return sp.exp(base.args[0] * exponent)
    if base.is_Pow and (facts.nonnegative(base.base) or facts.integer(exponent)):
        return base.base ** expanded(base.exp * exponent)
    if isinstance(base, sp.Abs) and exponent.is_even and not base.has(sp.I):
        return base.args[0] ** exponent
    return None


def _function(expr: Basic, facts: Facts) -> Expr | None:
    match expr.func, expr.args:
        case sp.Abs, (x,):
            return _complex_modulus(x) if x.has(sp.I) else _modulus(x, facts)
        case sp.sign, (x,) if len(facts.signs(x)) == 1:
            return sp.Integer(*facts.signs(x))
        case sp.floor | sp.ceiling, (x,) if any(map(facts.integer, sp.Add.make_args(x))):
            fraction = sp.Add(*(term for term in sp.Add.make_args(x) if not facts.integer(term)))
            return x - fraction + rebuild(expr, [fraction])
        case sp.floor | sp.ceiling, (x,) if x.is_Mul and x.could_extract_minus_sign():
            return -apply(sp.ceiling if expr.func is sp.floor else sp.floor, -x)
        case sp.floor, (x,) if facts.nonnegative(x) and facts.positive(1 - x):
            return S.Zero
        case sp.ceiling, (x,) if facts.positive(x) and facts.nonnegative(1 - x):
            return S.One
        case sp.Mod, (x, modulus) if any(facts.integer(term / modulus) for term in sp.Add.make_args(x)):
            rest = sp.Add(*(term for term in sp.Add.make_args(x) if not facts.integer(term / modulus)))
            return rebuild(expr, [rest, modulus]) if rest != 0 else rest
        case sp.uppergamma, (shape, S.Zero) if facts.positive(shape):
            return sp.gamma(shape)
        case sp.Max | sp.Min, args:
            way = 1 if expr.func is sp.Max else -1
            return next((a for a in args if all(facts.at_most(way * b, way * a) for b in args)), None)
        case sp.log, (sp.exp() as x,) if not x.has(sp.I):
            return x.args[0]
        case sp.exp, (x,) if x.has(sp.log):
            return _exponential(x, facts)
        case sp.sin | sp.cos, (x,) if x.has(*INVERSE_TRIGONOMETRIC):
            wide = sp.expand_trig(expr)
            return wide if wide != expr else None
        case kind, (x,) if (kind, x.func) in ((Phi, Phiinv), (Phiinv, Phi)):
            return x.args[0]
        case kind, (a, b, x) if kind is betainc and 1 in (a, b):
            return raised(x, a) if b == 1 else 1 - raised(1 - x, b)
        case sp.hyper, (upper, lower, x) if len(upper) == 1 and not lower and facts.positive(1 - x):
            return raised(1 - x, -upper[0])
        case kind, (shape, x) if kind is gammainc and shape is S.Half:
            return sp.erf(sp.sqrt(x))
    return None


def _modulus(x: Expr, facts: Facts) -> Expr | None:
    """Takes out of |x| the factors of known sign."""
    if facts.nonnegative(x):
        return x
    if facts.nonnegative(-x):
        return -x
    known = sp.Mul(*(f for f in sp.Mul.make_args(x) if facts.positive(f)))
    return None if known == 1 else known * sp.Abs(x / known, evaluate=False)


def _complex_modulus(z: Expr) -> Expr | None:
    """Factor by factor, if each is a whole power of a + b*i, or its exponential."""
    moduli = []
    for factor in sp.Mul.make_args(z):
        base, n = factor.as_base_exp()
        if not factor.has(sp.I):
            moduli.append(apply(sp.Abs, factor))
        elif base is S.Exp1 and (parts := linear_in(n, sp.I)):
            moduli.append(sp.exp(parts[0]))
        elif n.is_Integer and (parts := linear_in(base, sp.I)):
            moduli.append((parts[0] ** 2 + parts[1] ** 2) ** (n / 2))
        else:
            return None
    return sp.Mul(*moduli)


def _exponential(exponent: Expr, facts: Facts) -> Expr | None:
    """exp(a*log(b) + c) as b^a*exp(c)."""
    powers, rest = [], []
    for term in sp.Add.make_args(expanded(exponent)):
        logs = [factor for factor in sp.Mul.make_args(term) if factor.has(sp.log)]
        if len(logs) == 1 and isinstance(logs[0], sp.log):
            powers.append(logs[0].args[0] ** (term / logs[0]))
        elif logs:
            return None
        else:
            rest.append(term)
    return sp.Mul(*powers, sp.exp(sp.Add(*rest)))
