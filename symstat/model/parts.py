"""A law's parts, cut down to an event or cut up into smooth pieces that do not overlap."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cmp_to_key
from typing import TypeVar

import sympy as sp
from sympy import Basic, Expr, S, oo
from sympy.core.relational import Relational

from symstat.calculus.ranges import Integers, Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen, pieces, where_true
from symstat.calculus.stairs import period
from symstat.calculus.working import vanishes
from symstat.core.build import INFINITE, depends, only_if, relation, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part, Stretch
from symstat.core.nodes import Bracket
from symstat.core.ring import polynomial_in
from symstat.core.signs import ZERO

Ranged = TypeVar("Ranged", Part, Interval)


def span(part: Part, x: Expr, facts: Facts) -> Interval:
    return (Interval if isinstance(part, Stretch) else Integers)(x, part.lo, part.hi, facts)


def inside_of(part: Part, x: Expr, facts: Facts) -> Facts:
    """What is known while x is within a part."""
    return facts if isinstance(part, Atom) else span(part, x, facts).inside


def present(law: Law, facts: Facts) -> Iterator[Part]:
    """The parts that the law has in this case."""
    for part in law.substituted(dict(facts.values)).parts if facts.values else law.parts:
        if facts.settle(part.when) and not _is_empty(part.formula, law.x, facts):
            yield replace(part, when=sp.true)


def _is_empty(formula: Expr, x: Expr, facts: Facts) -> bool:
    """Whether the formula is 0 throughout, as a weight can make it at the edge of its range."""
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(formula)):
        if depends(exponent, x):
            vanishes(base, facts)  # 0^x is a case of its own too
        elif (
            not exponent.is_negative
            and (terms := polynomial_in(base, x))
            and all(vanishes(c, facts) for c in reversed(terms))
        ):
            return True
    return False


def restricted(law: Law, event: Basic, facts: Facts) -> Law:
    """The parts within an event, not rescaled."""
    x, event, kept = law.x, facts.reduce(event), list[Part]()
    for part in present(law, facts):
        if isinstance(part, Atom):
            if facts.settle(chosen(substitute(event, {x: part.lo}), facts)):
                kept.append(part)
            continue
        repeats = (
            period(event, x) > 1
            if isinstance(part, Lattice)
            else any(depends(m, x) for m in event.atoms(sp.Mod))
        )
        if repeats and not (isinstance(part, Lattice) and (part.hi - part.lo).is_Integer):
            kept.append(part.scaled(only_if(event)))
            continue
        for cell in where_true(event, span(part, x, facts)):
            ends = zip((cell.lo, cell.hi), (part.lo, part.hi), part.closed, strict=True)
            low, high = (
                isinstance(part, Lattice) or ((shut or new != old) and includes(event, x, new, facts))
                for new, old, shut in ends
            )
            kept.append(replace(part, lo=cell.lo, hi=cell.hi, closed=(low, high)))
    return Law(x, tuple(kept))


def includes(condition: Basic, x: Expr, point: Expr, facts: Facts) -> bool:
    sides = (side for comparison in condition.atoms(Relational) for side in comparison.args)
    if point in INFINITE or any(substitute(side, {x: point}) is S.NaN for side in sides):
        return False
    return facts.truth(refine(substitute(condition, {x: point}), facts)) is True


def mass(law: Law) -> Expr:
    """The total probability, by the distribution function where the model stated it."""
    return sp.Add(
        *(
            part.total(S.One, law.x)
            if part.primitive is None
            else Bracket.over(part.primitive, law.x, part.lo, part.hi)
            for part in law.parts
        )
    )


def in_order(ranges: list[Ranged], facts: Facts) -> list[Ranged]:
    def compare(a: Ranged, b: Ranged) -> int:
        return -1 if facts.less(a.lo, b.lo) else 1

    return sorted(ranges, key=cmp_to_key(compare))


def disjoint(law: Law, facts: Facts) -> list[Part]:
    """Smooth parts that do not overlap, for a law that is continuous or discrete."""
    law = Law(law.x, tuple(present(law, facts)))
    if all(isinstance(part, Atom) for part in law.parts):
        return _merged_atoms(law, facts)
    if not (
        law.continuous
        or (law.discrete and all(facts.integer(part.lo) for part in law.parts if isinstance(part, Atom)))
    ):
        raise Declined("a law that is neither continuous nor on the integers")
    kind = Stretch if law.continuous else Lattice
    whole = law.parts[0] if len(law.parts) == 1 else kind(law.density, -oo, oo)
    found = pieces(whole.formula, span(whole, law.x, facts))
    return in_order(
        [kind(formula, cell.lo, cell.hi) for formula, cell in found if not _is_empty(formula, law.x, facts)],
        facts,
    )


def _merged_atoms(law: Law, facts: Facts) -> list[Part]:
    masses: dict[Expr, Expr] = {}
    for atom in law.parts:
        point = next((old for old in masses if facts.decide(old - atom.lo, ZERO)), atom.lo)
        masses[point] = masses.get(point, S.Zero) + atom.formula
    return [Atom(weight, point, point) for point, weight in masses.items() if not facts.decide(weight, ZERO)]


def hull(law: Law, facts: Facts) -> tuple[Expr, Expr]:
    """Bounds on the support."""
    lows, highs = [part.lo for part in law.parts], [part.hi for part in law.parts]
    lo = next((a for a in lows if all(facts.at_most(a, b) for b in lows)), -oo)
    hi = next((a for a in highs if all(facts.at_most(b, a) for b in highs)), oo)
    return lo, hi


def on_the_integers(law: Law, facts: Facts) -> bool:
    return law.discrete and all(isinstance(part, Lattice) or facts.integer(part.lo) for part in law.parts)


def taking_a_value(law: Law, value: Expr, facts: Facts) -> Facts:
    """With what is known of a symbol that stands for a value of the law."""
    lo, hi = hull(law, facts)
    if law.continuous or law.moments:
        return facts.within(value, lo, hi).almost_everywhere(value)
    if on_the_integers(law, facts):
        return facts.among(value, lo, hi)
    return facts.assume(sp.And(relation(sp.Ge, value, lo), relation(sp.Le, value, hi)))
