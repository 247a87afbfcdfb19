"""Names a law, by matching the shape of its formula against each family's and solving for the parameters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import Any

import sympy as sp
from sympy import Expr, S, oo

from symstat.calculus.evaluate import value_of
from symstat.calculus.factors import expand_logarithm, monomials, powers_of
from symstat.calculus.goal import term_of
from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.size import size
from symstat.calculus.tidy import tidy
from symstat.core.build import (
    INFINITE,
    NOT_FINITE,
    arms,
    bound,
    depends,
    parameter,
    split_product,
    substitute,
    symbols_in,
)
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.law import Atom, Distribution, Lattice, Law, Part
from symstat.core.memo import memo
from symstat.core.ring import linear_in
from symstat.model.families import BY_SPECIFICITY
from symstat.model.named import Named
from symstat.model.parts import disjoint, in_order, span

X = bound("#x")
FAILURES = (Declined, Split, ModelError, ZeroDivisionError)

Monomial = tuple[Expr, Expr, Expr, Expr]
"""The c, a, b and j of c * x^a * exp(b*x) * log(x)^j."""


@dataclass(frozen=True)
class Shape:
    """A constant, times powers of sums of monomials, times the exponential of such a sum."""

    constant: Expr
    powers: list[tuple[list[Monomial], Expr]]
    exponent: list[Monomial]


def shape_of(formula: Expr, facts: Facts) -> Shape:
    term = term_of(formula, X, facts)
    powers = [(_monomials(monomials(base, X, facts), facts), n) for base, n in term.powers.items()]
    if any(depends(n, X) for _, n in powers):
        raise Declined("a power that varies")
    return Shape(term.constant, powers, _monomials(term.phases, facts))


def _monomials(terms: dict[Expr, Expr], facts: Facts) -> list[Monomial]:
    found = []
    for function, coefficient in terms.items():
        powers = dict(powers_of(function, facts))
        a, rate, j = (powers.pop(base, S.Zero) for base in (X, S.Exp1, sp.log(X)))
        if powers or depends(sp.Tuple(a, b := tidy(rate / X, facts), j), X):
            raise Declined("a term of another kind")
        found.append((coefficient, a, b, j))
    return found


def _pairings(pattern: Sequence[Any], target: Sequence[Any]) -> Iterator[list[tuple[Any, Any]]]:
    """The ways to give each item of the target its own item of the pattern; the others get None."""
    for places in permutations(range(len(pattern)), len(target)):
        yield [(item, target[places.index(i)] if i in places else None) for i, item in enumerate(pattern)]


def _same_sum(
    pattern: list[Monomial], target: list[Monomial], scaled: bool
) -> Iterator[tuple[list[Expr], Expr]]:
    """The equations under which two sums are equal, or if `scaled` proportional; and their ratio."""
    for pairs in _pairings(pattern, target):
        equations = [a - b for p, t in pairs if t for a, b in zip(p[1:], t[1:], strict=True)]
        if not any(equation.is_number and equation != 0 for equation in equations):
            matched = sorted(((p[0], t[0]) for p, t in pairs if t), key=lambda pair: size(pair[0]))
            ratio = matched[0][0] / matched[0][1] if scaled else S.One
            yield equations + [p[0] / ratio - (t[0] if t else 0) for p, t in pairs], ratio


def _same_shape(pattern: Shape, target: Shape, exactly: bool) -> Iterator[list[Expr]]:
    for pairs in _pairings(pattern.powers, target.powers):
        exponents = [p[1] - (t[1] if t else 0) for p, t in pairs]
        if any(equation.is_number and equation != 0 for equation in exponents):
            continue
        matched = [(p, t) for p, t in pairs if t]
        ways = [_same_sum(p[0], t[0], True) for p, t in matched]
        for *bases, (phases, _) in product(*ways, _same_sum(pattern.exponent, target.exponent, False)):
            ratios = (ratio ** t[1] for (_, ratio), (_, t) in zip(bases, matched, strict=True))
            constant = [sp.Mul(pattern.constant, *ratios) - target.constant] if exactly else []
            yield [*exponents, *(equation for found, _ in bases for equation in found), *phases, *constant]


def _solved(equations: list[Expr], family: "Pattern", facts: Facts) -> dict[Expr, Expr]:
    """One equation in one unknown at a time. What this finds is only a candidate."""
    values: dict[Expr, Expr] = {}
    known = facts.assume(sp.And(*family.facts.conditions))
    equations = [
        part for e in equations for part in (e.as_independent(sp.I, as_Add=True) if e.has(sp.I) else [e])
    ]
    while True:
        left = [tidy(substitute(equation, values | {sp.I: S.One}), known) for equation in equations]
        if any(e.is_number and facts.nonzero(e) for e in left):
            raise Declined("the shapes differ")
        single = [(e, *free) for e in left if len(free := symbols_in(e) & family.unknowns) == 1]
        if not single:
            # A symmetric shape fits with its scale of either sign.
            return {
                u: -v if family.facts.positive(u) and facts.positive(-v) else v for u, v in values.items()
            }
        equation, unknown = min(single, key=lambda pair: size(pair[0]))
        positive = family.facts.positive(unknown)
        if line := linear_in(equation, unknown):
            value = -line[0] / line[1]
        else:
            value = inverse(equation, S.Zero, Interval(unknown, S.Zero if positive else -oo, oo, facts))
        if (value := tidy(value, facts)).has(*NOT_FINITE, sp.I):
            raise Declined("no real solution")
        values[unknown] = value


class Pattern:
    """A family whose parameters are unknowns."""

    def __init__(self, name: str) -> None:
        self.name, keywords = name, Named.of(name).family.parameters.split()
        self.symbols = {keyword: parameter(f"#{keyword}") for keyword in keywords}
        self.unknowns = set(self.symbols.values())
        named = Named.of(name, **self.symbols)
        self.facts = (
            Facts().assume(sp.And(*(c for c, _ in named.requirements()))).assume(sp.And(*named.conventions()))
        )
        self.law = named.law(X, self.facts)

    def member(self, values: dict[Expr, Expr], facts: Facts) -> Named:
        named = Named.of(
            self.name, **{word: values.get(symbol, S.NaN) for word, symbol in self.symbols.items()}
        )
        if S.NaN in named.given.values() or not all(facts.truth(c) for c, _ in named.requirements()):
            raise Declined("the parameters are out of range")
        return named


pattern_of = memo(Pattern)


def _signature(part: Part, facts: Facts) -> tuple[Expr, Facts]:
    """What fixes a part up to a constant: its density, or the ratio of its masses."""
    if isinstance(part, Lattice):
        inside = facts.among(X, part.lo, part.hi - 1)
        return tidy(substitute(part.formula, {X: X + 1}) / part.formula, inside), inside
    return part.formula, span(part, X, facts).inside


def _proportional(a: Expr, b: Expr, facts: Facts) -> bool:
    return tidy(expand_logarithm(split_product(a / b, X)[1], facts).diff(X), facts) == 0


def _candidates(pattern: Pattern, parts: list[Part], facts: Facts) -> Iterator[list[Expr]]:
    ours, ways, ends = list(pattern.law.parts), [], []
    outer = [(ours[0].lo, parts[0].lo), (ours[-1].hi, parts[-1].hi)]
    if type(ours[0]) is not type(parts[0]) or any(
        a != b and (not symbols_in(a) or b in INFINITE) for a, b in outer
    ):
        return
    if len(ours) != len(parts) and not ours[0].formula.has(sp.Abs):
        return
    if len(ours := disjoint(pattern.law, pattern.facts) if len(parts) > 1 else ours) != len(parts):
        return
    for own, part in zip(ours, parts, strict=True):
        ends += [
            a - b for a, b in ((own.lo, part.lo), (own.hi, part.hi)) if not a.has(sp.Max, sp.Min, *INFINITE)
        ]
        (formula, known), (target, inside) = _signature(own, pattern.facts), _signature(part, facts)
        # A factor with no unknowns may have cancelled in the target, so it is moved there.
        fixed = sp.Mul(
            *(f for f in sp.Mul.make_args(formula) if symbols_in(f) == {X} and isinstance(own, Lattice))
        )
        shapes = (
            shape_of(formula / fixed, known),
            shape_of(tidy(target / fixed, inside) if fixed != 1 else target, inside),
        )
        ways.append(_same_shape(*shapes, isinstance(own, Lattice)))
    yield from ([*ends, *(equation for found in way for equation in found)] for way in product(*ways))


def _is_the_same(named: Named, parts: list[Part], facts: Facts) -> bool:
    ours = disjoint(named.law(X, facts), facts) if len(parts) > 1 else named.law(X, facts).parts
    if len(ours) != len(parts):
        return False
    for own, part in zip(ours, parts, strict=True):
        if any(a != b and tidy(a - b, facts) != 0 for a, b in ((own.lo, part.lo), (own.hi, part.hi))):
            return False
        if part.lo == part.hi and len(parts) == 1:
            return True
        (a, _), (b, inside) = _signature(own, facts), _signature(part, facts)
        if len(parts) > 1 or isinstance(part, Lattice):
            if tidy(a / b, inside) != 1 or (len(parts) > 1 and isinstance(part, Lattice)):
                return False
        elif not _proportional(a, b, inside):
            return False
    return True


def has_law(named: Named, law: Law, facts: Facts) -> bool:
    with suppress(*FAILURES):
        return _is_the_same(named, list(law.substituted({law.x: X}).parts), facts)
    return False


def recognised(law: Law, facts: Facts, first: Sequence[str] = ()) -> Distribution | None:
    """The most specific family that has this law, whose parts are smooth and in order."""
    parts: list[Part] = list(law.substituted({law.x: X}).parts)
    if law.discrete and len(parts) > 1 and all(part.lo == part.hi for part in parts):
        parts = [Atom(substitute(part.formula, {X: part.lo}), part.lo, part.lo) for part in parts]
    if all(isinstance(part, Atom) for part in parts):
        parts = in_order(parts, facts)
        values, masses = [part.lo for part in parts], {tidy(part.formula, facts) for part in parts}
        if values == [0, 1]:
            return distribution(Named.of("Bernoulli", p=tidy(parts[1].formula, facts)), law.x, facts)
        if (
            len(masses) > 1
            or not facts.integer(values[0])
            or values != [values[0] + i for i in range(len(values))]
        ):
            return None
        parts = [Lattice(masses.pop(), values[0], values[-1])]
    for pattern in map(pattern_of, (*first, *BY_SPECIFICITY)):
        with suppress(*FAILURES):
            for equations in _candidates(pattern, parts, facts):
                with suppress(*FAILURES):
                    named = pattern.member(_solved(equations, pattern, facts), facts)
                    if _is_the_same(named, parts, facts):
                        return distribution(named, law.x, facts)
    return None


@memo
def _generating(name: str, unit: Expr) -> tuple[Expr, Facts]:
    """The family's mean of exp(unit*t*x) as a function of t, which `X` stands for, just above 0."""
    pattern, t, x = pattern_of(name), parameter("#t"), bound("x")
    law, facts = pattern.law.substituted({X: x}), pattern.facts.within(t, S.Zero, oo)
    if unit is sp.I:
        value = value_of(law.expectation(sp.cos(t * x)) + sp.I * law.expectation(sp.sin(t * x)), facts)
        value = tidy(value.rewrite((sp.cos, sp.sin), sp.exp), facts)
    else:
        value = value_of(law.expectation(sp.exp(t * x)), facts)
    formula, condition = (substitute(side, {t: X}) for side in arms(value)[0])
    return formula, pattern.facts.within(X, S.Zero, oo).assume(condition)


def by_generating_function(formula: Expr, where: Interval, names: Sequence[str], unit: Expr) -> Law | None:
    """The law whose mgf, or with `unit` 1j whose cf, is this formula just above 0."""
    formula, facts, inside = substitute(formula, {where.x: X}), where.facts, replace(where, x=X).inside
    for pattern in map(pattern_of, names):
        own, known = _generating(pattern.name, unit)
        with suppress(*FAILURES):
            for equations in _same_shape(shape_of(own, known), shape_of(formula, inside), False):
                with suppress(*FAILURES):
                    values = _solved(equations, pattern, facts)
                    named, ratio = pattern.member(values, facts), substitute(own, values) / formula
                    if tidy(ratio.diff(X) / ratio, inside) == 0:
                        return named.law(where.x, facts)
    return None


def distribution(named: Named, x: Expr, facts: Facts) -> Distribution:
    """With each keyword's value, and printed with the ones that are shortest."""
    family = named.family
    values = {keyword: tidy(named.values[parameter(keyword)], facts) for keyword in family.parameters.split()}
    shown = dict(values)
    for keyword, (stands_for, _) in family.alternatives.items():
        values[keyword] = tidy(named.given.get(keyword) or named.alternative(keyword, facts), facts)
        if size(values[keyword]) < size(values[stands_for]):
            words = (keyword if word == stands_for else word for word in shown)
            shown = {word: values[word] for word in words}
    return Distribution.of(Named(family, shown).law(x, facts), values)
