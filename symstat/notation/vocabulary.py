"""The constants, functions and questions of the notation."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symstat.core import special
from symstat.core.build import apply

CONSTANTS = {
    "pi": S.Pi,
    "e": S.Exp1,
    "oo": S.Infinity,
    "inf": S.Infinity,
    "nan": S.NaN,
    "EulerGamma": S.EulerGamma,
    "True": sp.true,
    "otherwise": sp.true,
    "False": sp.false,
}

PROSE = {"for", "if", "else", "in", "on", "is", "of", "with", "where", "when", "given", "then"}
"""Words that would otherwise be read, silently, as factors of a product."""


class Function(NamedTuple):
    make: Callable[..., Expr]
    counts: range


def _takes(fewest: int, most: int, kinds: Iterable[type]) -> dict[str, Function]:
    return {kind.__name__: Function(partial(apply, kind), range(fewest, most + 1)) for kind in kinds}


FUNCTIONS = {
    **_takes(1, 1, [sp.exp, sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan, sp.sinh, sp.cosh, sp.tanh]),
    **_takes(1, 1, [sp.asinh, sp.acosh, sp.atanh, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.factorial]),
    **_takes(1, 1, [sp.gamma, sp.erf, sp.erfc, sp.erfi, sp.erfinv, sp.Ei, special.Phi, special.Phiinv]),
    **_takes(1, 2, [sp.log, sp.zeta, sp.harmonic, sp.LambertW]),
    **_takes(2, 2, [sp.binomial, sp.beta, sp.polygamma, sp.besselj, sp.besseli, sp.besselk, sp.expint]),
    **_takes(2, 2, [sp.lowergamma, sp.uppergamma, special.gammainc, special.gammaincinv, sp.Mod]),
    **_takes(3, 3, [special.betainc, special.betaincinv]),
    **_takes(2, 100, [sp.Max, sp.Min]),
    "sqrt": Function(sp.sqrt, range(1, 2)),
    "digamma": Function(partial(apply, sp.polygamma, S.Zero), range(1, 2)),
    "sech": Function(lambda x: 1 / sp.cosh(x), range(1, 2)),
    "sec": Function(lambda x: 1 / sp.cos(x), range(1, 2)),
    "Interval": Function(sp.Interval, range(2, 3)),
    "Range": Function(sp.Range, range(2, 3)),
}
SYNONYMS = {
    "abs": "Abs",
    "max": "Max",
    "min": "Min",
    "mod": "Mod",
    "ceil": "ceiling",
    "ln": "log",
    "Gamma": "gamma",
}
SYNONYMS |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTIONS |= {synonym: FUNCTIONS[name] for synonym, name in SYNONYMS.items()}
OF_REALS = {"floor", "ceil", "ceiling", "sign", "mod", "Mod", "max", "Max", "min", "Min"}
ORDINARY_UNLESS_CALLED = {"beta", "gamma", "Gamma", "zeta", "Phi"}

ESTIMATION = ("mle", "mom", "sufficient")
QUANTITIES = {
    **dict.fromkeys(["E", "P", "Var", "SD", "Skew", "Kurt", "ExKurt", "median", "mode", "entropy"], range(1)),
    **dict.fromkeys(["pdf", "pmf", "cdf", "sf", "hazard", "quantile"], range(1, 2)),
    **dict.fromkeys(["mgf", "cf", "pgf", "cumulant", "KL", "envelope", "Cov", "Corr"], range(1, 2)),
    **dict.fromkeys(["law", "asymptotic", "lyapunov"], range(1)),
    **dict.fromkeys(["independent", "markov", "chebyshev", "bias", "mse", "crlb"], range(1, 2)),
    "fisher": range(3),
    **dict.fromkeys(ESTIMATION, range(1, 21)),
}
"""How many arguments each takes after its subject."""
OF_TWO = ("Cov", "Corr", "KL", "envelope", "independent")
"""Those whose second argument is random too."""
JOINT = ("pdf", "pmf", "cdf")
"""Those whose subject may be a tuple."""
STATISTICS = ("sum", "mean", "samplevar", "min", "max", "order")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    spelling = {word.lower(): word for word in known}
    close = get_close_matches(name.lower(), spelling, n=1, cutoff=0.7)
    return f"; did you mean {spelling[close[0]]}?" if close else ""
