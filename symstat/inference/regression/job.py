"""The work that runs under the time limit."""

from collections.abc import Iterator

import sympy as sp

from symstat.core.build import relation, whole
from symstat.core.codec import decode, encode
from symstat.core.trace import Trace
from symstat.inference.regression import linear, logistic
from symstat.inference.regression.terms import Terms

FAMILIES = {"normal": linear.derive, "bernoulli": logistic.derive}


def derive(family: str, formula: bytes) -> Iterator[bytes]:
    """A trace with no steps yet, the pages that hold them, any formulas of estimates, and the terms."""
    terms = Terms(*decode(formula))
    pages, result, estimates = FAMILIES[family](terms)
    assumptions = (*terms.assumptions, relation(sp.Gt, terms.size, len(terms.terms)), whole(terms.size))
    trace = Trace(sp.Tuple(*terms.terms), result, (), assumptions, {}, {}, True)
    yield encode(
        (trace, pages, estimates, (*terms.terms.values(), terms.response - terms.offset, terms.residual))
    )
