"""Solving for the constants that a model marks as unknown."""

from collections.abc import Iterator, Sequence

from sympy import Expr, oo

from symstat.calculus.inverse import Interval
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import zeros
from symstat.core.build import NOT_FINITE, depends, substitute
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.ring import linear_in

Solution = dict[Expr, Expr]


def solutions(equations: Sequence[Expr], unknowns: Sequence[Expr], facts: Facts) -> Iterator[Solution]:
    """Candidates that make the expressions 0, using as many of them as there are unknowns."""
    if not unknowns:
        yield {}
        return
    pairs = [(equation, c) for equation in equations for c in unknowns if depends(equation, c)]
    if not pairs:
        raise ModelError(f"the model does not determine the unknown {unknowns[0].name}")
    equation, c = next((pair for pair in pairs if pair[0] == pairs[0][0] and linear_in(*pair)), pairs[0])
    line = linear_in(equation, c)
    for root in [-line[0] / line[1]] if line else dict.fromkeys(zeros(equation, _range_of(c, facts))):
        rest = [tidy(substitute(other, {c: root}), facts) for other in equations if other != equation]
        for found in solutions(rest, [other for other in unknowns if other != c], facts):
            if not (value := tidy(substitute(root, found), facts)).has(*NOT_FINITE):
                yield {c: value, **found}


def _range_of(c: Expr, facts: Facts) -> Interval:
    return Interval(c, -oo if -1 in facts.signs(c) else c - c, oo, facts)
