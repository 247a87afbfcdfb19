"""Removes one variable for each equation of a term: by the Jacobian, or on the integers directly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import negation
from symstat.calculus.tidy import tidy
from symstat.core.build import (
    apply,
    bound,
    depends,
    parameter,
    relation,
    substitute,
    symbols_in,
    whole,
    whole_subject,
)
from symstat.core.cases import by_cases
from symstat.core.errors import Declined
from symstat.core.nodes import outermost
from symstat.core.ring import Ring, factor_list, linear_in
from symstat.model.transform import branches
from symstat.quantities.several.terms import Term

LEVEL = parameter("#level")


class HasAtoms(Declined):
    """The function whose density is wanted is constant with positive probability."""


def eliminated(term: Term, order: Sequence[Expr]) -> Iterator[Term]:
    """Of the variables that an equation gives equally easily, it removes the first in `order`."""
    if not term.equations:
        yield _on_the_integers(term, order)
        return
    if (pruned := term.pruned()) is None:
        return
    (h, c), *others = sorted(pruned.equations, key=lambda equation: _difficulty(pruned, equation[0]))
    h, term = refine(h, pruned.inside), replace(pruned, equations=tuple(others))
    candidates = sorted(term.continuous_in(h), key=order.index)
    if not candidates:
        raise HasAtoms
    if corners := outermost(h, (sp.Piecewise, sp.Abs, sp.Max, sp.Min)):
        found = _without_a_corner(term, h, c, corners[0])
    elif h.has(sp.floor, sp.ceiling, sp.Mod, sp.sign):
        raise Declined("a function with steps")
    else:
        found = _rationally(term, h, c, candidates) or _by_branches(term, h, c, candidates[0])
    for new in found:
        yield from eliminated(new, order)


def _difficulty(term: Term, h: Expr) -> tuple[bool, int]:
    return not any(linear_in(h, x) for x in term.continuous_in(h)), len(symbols_in(h))


def _without_a_corner(term: Term, h: Expr, c: Expr, corner: Expr) -> list[Term]:
    first, *rest = corner.args
    if isinstance(corner, sp.Piecewise):
        test, cases = first.cond, (first.expr, sp.Piecewise(*rest, evaluate=False))
    elif isinstance(corner, sp.Abs):
        test, cases = relation(sp.Gt, first, 0), (first, -first)
    else:
        other = apply(corner.func, *rest) if rest[1:] else rest[0]
        test, cases = relation(sp.Gt if isinstance(corner, sp.Max) else sp.Lt, first, other), (first, other)
    return [
        replace(term.within(condition), equations=((substitute(h, {corner: value}), c), *term.equations))
        for condition, value in zip((test, negation(test)), cases, strict=True)
    ]


def _solved(term: Term, x: Expr, root: Expr, jacobian: Expr, c: Expr) -> Term:
    root, jacobian = (substitute(side, {LEVEL: c}) for side in (root, jacobian))
    term = term.substituted({x: root})
    return replace(
        term, weight=term.weight * jacobian, solved=(*term.solved, (x, root, refine(jacobian, term.inside)))
    )


def _rationally(term: Term, h: Expr, c: Expr, candidates: list[Expr]) -> list[Term]:
    """If the equation is linear in a variable, as it stands or with its denominators cleared."""
    ring = Ring([h, LEVEL])
    top, bottom = map(ring.expression, ring.fraction(h))
    lines = [(x, line) for x in candidates if (line := linear_in(top - LEVEL * bottom, x))]
    if not lines:
        return []
    x, (offset, slope) = min(lines, key=lambda pair: depends(pair[1][1], LEVEL))
    root = tidy(-offset / slope, term.facts)
    jacobian = tidy(root.diff(LEVEL), term.facts)
    guards = []
    for factor in (
        f for part in (slope, jacobian) for f, _ in factor_list(part)[1] if not term.continuous_in(f)
    ):
        if depends(factor, LEVEL):
            guards.append(relation(sp.Ne, substitute(factor, {LEVEL: c}), 0))
        elif not term.inside.nonzero(factor) and (
            symbols_in(factor) & set(term.variables) or not term.facts.sign(factor)
        ):
            raise Declined("the function may not depend on the variable")
    return [_solved(term, x, root, apply(sp.Abs, jacobian), c).within(*guards)]


def _by_branches(term: Term, h: Expr, c: Expr, x: Expr) -> list[Term]:
    lo, hi, left, outer = term.limits(x)
    term, rest = replace(term, conditions=(*outer, *left)), replace(term, conditions=tuple(outer))
    facts, others = rest.inside, {variable for variable in term.variables if variable != x}
    for other in others - set(filter(term.is_lattice, others)):
        facts = facts.almost_everywhere(other)
    t, y = bound(x.name), bound(LEVEL.name)
    g = _in_tangents(substitute(h, {x: t}))
    found = []
    for case in by_cases(lambda f: list(branches(refine(g, f), y, Interval(t, lo, hi, f))), facts):
        for root, way, low, high in case.value:
            root = substitute(root, {y: LEVEL})
            image = (
                relation(sp.Lt, *pair)
                for pair in ((low, c), (c, high))
                if not sp.Tuple(*pair).has(sp.oo, -sp.oo)
            )
            new = _solved(term, x, root, way * root.diff(LEVEL), c).within(
                *map(facts.condition, case.path), *image
            )
            found.append(replace(new, equations=tuple((tidy(h, new.inside), c) for h, c in new.equations)))
    return found


def _in_tangents(g: Expr) -> Expr:
    """A ratio of a sine and a cosine as a tangent, which has an inverse."""
    ratios = {sp.sin(*wave.args): sp.tan(*wave.args) * wave for wave in g.atoms(sp.cos)}
    return g if (other := substitute(g, ratios)).has(sp.cos) else other


def _on_the_integers(term: Term, order: Sequence[Expr]) -> Term:
    for condition in (
        part for part in term.conditions if isinstance(part, sp.Eq) and whole_subject(part) is None
    ):
        for k in (k for k in order if k in term.variables and term.is_lattice(k)):
            line = linear_in(condition.lhs - condition.rhs, k)
            if line and line[1] in (1, -1) and not term.continuous_in(condition):
                root = -line[0] * line[1]
                rest = replace(term, conditions=tuple(part for part in term.conditions if part != condition))
                return _on_the_integers(rest.substituted({k: root}).within(whole(root)), order)
    return term
