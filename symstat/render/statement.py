"""The pieces with which a derivation states its model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import sympy as sp
from sympy import Basic

from symstat.core.build import piecewise, relation, substitute
from symstat.core.conventions import conventions
from symstat.core.law import Atom, Distribution, Follows, Law
from symstat.core.layout import chains, is_negative
from symstat.core.nodes import Quantity, RandomVariable, random_variables
from symstat.core.printer import KEYWORD, is_a_letter
from symstat.core.step import Message


def follows(variable: RandomVariable, law: Law) -> Message:
    if law.family in conventions().laws:
        return Message(
            "assume", conditions=Follows(variable, Distribution.named(law.family, dict(law.parameters)))
        )
    values = tuple(
        value
        if is_a_letter(keyword) or str(value) == keyword
        else relation(sp.Eq, sp.Symbol(KEYWORD + keyword), value)
        for keyword, value in law.parameters
    )
    return Message("follows", variable=variable, family=conventions().word(law.family), parameters=values)


def stated_moments(variable: RandomVariable, law: Law) -> Iterator[Basic]:
    for power, value in law.moments:
        product = substitute(power, {law.x: variable})
        if product.is_Mul:
            moment = Quantity.of("Cov", *product.args)
        elif (order := product.as_base_exp()[1]) < 3:
            moment = Quantity.of("E" if order == 1 else "Var", variable)
        else:
            moment = Quantity.of("E", (variable - Quantity.of("E", variable)) ** order)
        yield relation(sp.Eq, moment, value)


def parents_of(law: Law) -> Basic:
    first, *others = sorted(random_variables(law.formulas), key=str) or [sp.true]
    return sp.Tuple(first, *others) if others else first


def in_cases(law: Law) -> Basic:
    """One list of cases where the parts plainly do not overlap."""
    ends = [(part.lo, part.hi) for part in law.parts]
    in_a_row = all(a[1] == b[0] for a, b in pairwise(ends)) and len(set(ends)) == len(ends)
    if in_a_row or (len(set(ends)) == len(ends) and all(isinstance(part, Atom) for part in law.parts)):
        return piecewise(
            [*((p.formula, sp.And(p.when, p.support(law.x))) for p in law.parts), (sp.S.Zero, sp.true)]
        )
    return law.density


def listed(conditions: Sequence[Basic]) -> tuple[Basic, ...]:
    """One formula for each, so that a line may break between them."""
    parts = chains(sp.And(*map(_balanced, conditions)))
    return tuple(sp.And(*part) if isinstance(part, tuple) else part for part in parts)


def _balanced(condition: Basic) -> Basic:
    """1 - a - b >= 0 as a + b <= 1."""
    if not isinstance(condition, sp.Ge | sp.Gt) or condition.rhs != 0 or not condition.lhs.is_Add:
        return condition
    taken = -sp.Add(*filter(is_negative, condition.lhs.args))
    flipped = relation(sp.Le if isinstance(condition, sp.Ge) else sp.Lt, taken, condition.lhs + taken)
    return flipped.reversed if taken.is_Number else flipped
