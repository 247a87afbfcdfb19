"""A definite law for each variable of which only moments are stated."""

import sympy as sp
from sympy import Expr, S

from symstat.core.build import substitute
from symstat.core.law import Atom, Law
from symstat.core.network import Laws
from symstat.core.nodes import RandomVariable, random_variables


def with_witnesses(laws: Laws) -> Laws:
    """What is not stated gets an irregular value, so that a result cannot hold by accident."""
    stated = {substitute(power, {law.x: v}): value for v, law in laws.items() for power, value in law.moments}
    return {
        variable: _witness(variable, law, stated) if law.moments else law for variable, law in laws.items()
    }


def _witness(variable: RandomVariable, law: Law, stated: dict[Expr, Expr]) -> Law:
    """Three atoms about the regression on the variables that it is jointly stated with."""
    mean, variance = stated.get(variable, sp.Rational(3, 7)), stated.get(variable**2, sp.Rational(9, 5))
    if others := sorted(random_variables(sp.Tuple(*dict(law.moments))), key=str):
        cross = sp.Matrix([stated[variable * other] for other in others])
        slopes = sp.Matrix([[stated[a * b] for a in others] for b in others]).LUsolve(cross)
        mean += slopes.dot([other - stated[other] for other in others])
        variance -= slopes.dot(cross)
    unit = sp.Pow(variance, S.Half, evaluate=False)
    if variable**3 in stated:
        skew = stated[variable**3] / unit**3
    else:  # a stated kurtosis may leave no room for skewness
        skew = S.Zero if variable**4 in stated else S.Half
    # The outer atoms are the roots of z^2 - skew*z - spread.
    spread = stated[variable**4] / variance**2 - skew**2 if variable**4 in stated else sp.Rational(7, 3)
    root = sp.Pow(skew**2 + 4 * spread, S.Half, evaluate=False)
    outer = [((skew + way * root) / 2, 2 / (root * (root + way * skew))) for way in (-1, 1)]
    atoms = (Atom(mass, mean + unit * z, mean + unit * z) for z, mass in (*outer, (S.Zero, 1 - 1 / spread)))
    return Law(law.x, tuple(atoms), size=law.size)
