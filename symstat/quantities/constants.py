"""The quantities of a subject that a condition or a special value has made constant."""

import sympy as sp
from sympy import Expr, S

from symstat.core.build import only_if, relation
from symstat.core.errors import ModelError
from symstat.core.nodes import Quantity
from symstat.core.text import text

COMPARISONS = {"cdf": sp.Le, "sf": sp.Gt, "pmf": sp.Eq}


def of_a_constant(quantity: Quantity) -> Expr:
    c = quantity.subject
    match quantity.name, quantity.options:
        case "P", _:
            return only_if(c)
        case "E" | "median" | "mode" | "quantile", _:
            return c
        case "Var" | "SD" | "entropy" | "Cov", _:
            return S.Zero
        case "Skew" | "Kurt" | "ExKurt" | "Corr", _:
            return S.NaN
        case "pgf", (z,):
            return z**c
        case "independent", _:
            return sp.true
        case "mgf" | "cf", (t,):
            return sp.exp((sp.I if quantity.name == "cf" else 1) * t * c)
        case name, (x,) if name in COMPARISONS:
            return only_if(relation(COMPARISONS[name], c, x))
    raise ModelError(f"the subject is the constant {text(c)} here, so it has no {quantity.name}")
