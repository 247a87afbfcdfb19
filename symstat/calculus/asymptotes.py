"""The leading terms of the named functions."""

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S

from symstat.calculus.gammas import in_gammas
from symstat.calculus.lead import Lead, Wave
from symstat.calculus.refine import refine
from symstat.calculus.tidy import tidy
from symstat.core.build import (
    INFINITE,
    NOT_FINITE,
    apply,
    depends,
)
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import Binder
from symstat.core.ring import linear_in
from symstat.core.signs import ZERO
from symstat.core.special import Phi, betainc, gammainc

if TYPE_CHECKING:
    from symstat.calculus.growth import Approach

CONTINUOUS = (
    *(sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.atan, sp.asin, sp.acos),
    *(sp.Abs, sp.Max, sp.Min, sp.erf, sp.erfc, sp.erfi, Phi, gammainc, betainc, sp.lowergamma),
)
STEPPED = (sp.floor, sp.ceiling, sp.Mod, sp.sign)


def lead_of_function(approach: "Approach", expr: Expr) -> Lead:
    facts = approach.facts
    if (basic := _in_basic_functions(approach, expr)) != expr:
        return approach.lead(basic)
    varying = [arg for arg in expr.args if depends(arg, approach.x)]
    if len(varying) != 1 or isinstance(expr, Binder | sp.Piecewise):
        raise Declined("a function of unknown growth")
    (argument,) = varying
    inner = approach.lead(argument)
    if isinstance(expr, sp.Abs):
        wave = Wave.BOUNDED if inner.wave else Wave.NONE
        return replace(inner, coefficient=refine(apply(sp.Abs, inner.coefficient), facts), wave=wave)
    if isinstance(expr, sp.log) and not inner.wave and approach.trend(inner):
        return _logarithm(approach, inner)
    if inner.wave and approach.trend(inner) == 0 and isinstance(expr, CONTINUOUS):
        return Lead(wave=Wave.BOUNDED)
    target = approach.limit_of(inner)
    if isinstance(expr, sp.besseli | sp.besselk | sp.expint | sp.uppergamma) and argument != expr.args[1]:
        raise Declined("a function whose order varies")
    if target in INFINITE and (known := _far_out(approach, expr, argument, target)) is not None:
        return known
    if target is S.Zero and (form := _near_zero(expr, argument, facts)) is not None:
        return approach.lead(form)
    limits = [target if arg == argument else arg for arg in expr.args]
    value = tidy(apply(expr.func, *limits), facts)
    singular = value.has(*NOT_FINITE, sp.AccumBounds) or may_be_singular(approach, expr, limits)
    if singular or isinstance(expr, STEPPED):
        raise Declined("a function of unknown growth")
    return approach.vanishing(expr) if facts.decide(value, ZERO) else Lead(value)


def may_be_singular(approach: "Approach", expr: Expr, limits: list[Expr]) -> bool:
    """Whether the arguments may tend to a singularity that would not show if they were put in."""
    facts = approach.facts
    if isinstance(expr, gammainc | betainc | sp.lowergamma):  # gammainc(x, x) tends to 1, and not to 0
        shapes = zip(expr.args[:-1], limits[:-1], strict=True)
        return not facts.positive(*(limit for shape, limit in shapes if depends(shape, approach.x)))
    if isinstance(expr, sp.hyper) and len(expr.ap) > len(expr.bq):
        upper, lower, z = limits
        converges_at_one = facts.positive(sum(lower) - sum(upper))
        return not (facts.nonnegative(1 - z) if converges_at_one else facts.positive(1 - z))
    return False


def minus_one_to(approach: "Approach", exponent: Expr) -> Lead:
    """At the integers it alternates only if the exponent rises by odd steps."""
    if not approach.facts.integer(approach.x):
        return Lead(wave=Wave.SWINGS)
    line = linear_in(exponent, approach.x)
    if line and approach.facts.integer(line[1] / 2):
        return Lead(S.NegativeOne ** line[0])
    return Lead(wave=Wave.SWINGS if line and line[1].is_odd else Wave.BOUNDED)


def _sine_of(approach: "Approach", angle: Expr) -> Lead:
    """At the integers a sine or a cosine may stand still, as that of pi*k^2 does."""
    if not approach.facts.integer(approach.x):
        return Lead(wave=Wave.SWINGS)
    line = linear_in(angle, approach.x)
    return Lead(wave=Wave.SWINGS if line and approach.facts.nonzero(sp.sin(line[1])) else Wave.BOUNDED)


def _in_basic_functions(approach: "Approach", expr: Expr) -> Expr:
    if isinstance(expr, sp.sinh | sp.cosh) or (isinstance(expr, sp.tanh) and approach.far):
        return expr.rewrite(sp.exp, deep=False)
    if isinstance(expr, sp.factorial | sp.binomial | sp.beta):
        return in_gammas(expr, approach.facts)
    return sp.sin(*expr.args) / sp.cos(*expr.args) if isinstance(expr, sp.tan) else expr


def _logarithm(approach: "Approach", inner: Lead) -> Lead:
    if inner.rate != 0:
        return approach.lead(inner.rate)
    if approach.facts.sign(inner.power):
        return Lead(inner.power, logs=S.One)
    return Lead(logs=sp.Rational(1, 64), wave=Wave.BOUNDED)  # log(log(w)) is below any power of log(w)


def _far_out(approach: "Approach", expr: Expr, z: Expr, target: Expr) -> Lead | None:
    """The classical forms, as the argument z tends to oo or to -oo."""
    kind, order, w = expr.func, expr.args[0], approach.w
    if kind in (sp.sin, sp.cos):
        return _sine_of(approach, z)
    if kind is sp.Mod:
        return Lead(wave=Wave.BOUNDED)
    if kind in (sp.floor, sp.ceiling):
        return approach.lead(z)
    if kind is sp.hyper:
        return None
    if target is S.NegativeInfinity:
        forms = {sp.asinh: -sp.log(-z), Phi: -sp.exp(-(z**2) / 2) / (z * sp.sqrt(2 * sp.pi))}
    elif kind is sp.gamma and (line := linear_in(z, approach.x)) and approach.far:  # Stirling's formula
        slope = -approach.side * line[1]
        rate = slope * w * sp.log(w) + slope * (sp.log(slope) - 1) * w
        return Lead(sp.sqrt(2 * sp.pi) * slope ** (line[0] - S.Half), line[0] - S.Half, rate=rate)
    elif kind is gammainc and z == order and approach.facts.positive(t := expr.args[1]):
        return approach.lead(t**z * sp.exp(-t) / sp.gamma(z + 1))
    else:
        forms = {
            sp.besseli: sp.exp(z) / sp.sqrt(2 * sp.pi * z),
            sp.besselk: sp.exp(-z) * sp.sqrt(sp.pi / (2 * z)),
            sp.expint: sp.exp(-z) / z,
            sp.uppergamma: z ** (order - 1) * sp.exp(-z),
            sp.asinh: sp.log(z),
        }
    return approach.lead(forms[kind]) if kind in forms else None


def _near_zero(expr: Expr, z: Expr, facts: Facts) -> Expr | None:
    """The classical forms at a singularity."""
    kind, order = expr.func, expr.args[0]
    if kind is sp.gamma:
        return 1 / z
    if kind in (gammainc, sp.lowergamma) and z == order and facts.positive(expr.args[1]):
        return S.One if kind is gammainc else 1 / z
    if kind is sp.besseli and facts.positive(order + 1):
        return (z / 2) ** order / sp.gamma(order + 1)
    if kind is sp.besselk:
        order *= facts.sign(order)
        return -sp.log(z) if order == 0 else sp.gamma(order) * (z / 2) ** -order / 2
    return -sp.log(z) if kind is sp.expint and order == 1 else None
