"""A log-density in a form that keeps its digits, and still does once it has been differentiated."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, S

from symstat.core.build import depends, rebuild, symbols_in
from symstat.core.facts import Facts
from symstat.core.special import Phi
from symstat.inference.estimation.sample import logarithm


def _function(name: str, derivative: Callable[[Expr], Expr]) -> Any:
    """One that SymPy differentiates, and never rearranges."""
    return type(name, (sp.Function,), {"fdiff": lambda self, _=1: derivative(self.args[0])})


Held: Any = _function("Held", lambda u: S.One)
"""A sum that is not to be multiplied out, such as x - m."""
Exp: Any = _function("Exp", lambda u: Exp(u))
Log1p: Any = _function("Log1p", lambda u: 1 / Held(1 + u))
Softplus: Any = _function("Softplus", lambda u: Expit(u))
Expit: Any = _function("Expit", lambda u: Expit(u) * Held(1 - Expit(u)))
LogPhi: Any = _function("LogPhi", lambda u: Exp(-(u**2) / 2 - LogPhi(u)) / sp.sqrt(2 * sp.pi))
LogGamma: Any = _function("LogGamma", lambda u: Digamma(u))
LogGammaOfData: Any = _function("LogGammaOfData", lambda u: Digamma(u))
Digamma: Any = _function("Digamma", lambda u: Trigamma(u))
Trigamma: Any = _function("Trigamma", lambda u: sp.polygamma(2, u))
Size: Any = _function("Size", lambda u: Side(u))
Side: Any = _function("Side", lambda u: S.Zero)
STEADY = (Exp, Log1p, Softplus, Expit, LogPhi, LogGamma, LogGammaOfData, Digamma, Trigamma, Size, Side)


def steady(expr: Expr, x: Expr, facts: Facts) -> Expr:
    def inner(part: Expr) -> Expr:
        if not part.args or not symbols_in(part):
            return part
        match part.func, part.args:
            case sp.log, (argument,):
                return log(argument)
            case sp.exp, (u,):
                return Exp(inner(u))
            case sp.Abs, (u,):
                return Size(inner(u))
            case sp.Pow, (base, n) if symbols_in(n) and depends(part, x) and facts.nonnegative(base):
                return Exp(inner(n) * inner(logarithm(base, facts)))
        made = rebuild(part, [*map(inner, part.args)])
        return Held(made) if made.is_Add and depends(made, x) else made

    def log_gamma(z: Expr) -> Expr:
        return (LogGammaOfData if symbols_in(z) <= {x} else LogGamma)(inner(z))

    def log(argument: Expr) -> Expr:
        match argument.func, argument.args:
            case sp.gamma, (z,):
                return log_gamma(z)
            case sp.factorial, (n,):
                return log_gamma(n + 1)
            case sp.binomial, (n, k):
                return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1)
            case sp.beta, (a, b):
                return log_gamma(a) + log_gamma(b) - log_gamma(a + b)
            case kind, (z,) if kind is Phi:
                return LogPhi(inner(z))
            case sp.Add, (S.One, *_):
                rest = inner(argument - 1)
                return Softplus(rest.args[0]) if isinstance(rest, Exp) else Log1p(rest)
        return sp.log(inner(argument))

    return sp.Add(*map(inner, sp.Add.make_args(expr)))
