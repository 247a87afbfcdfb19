"""A mean over several variables as terms: a weight on a region, perhaps cut down by equations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import sympy as sp
from sympy import Basic, Expr, S, oo
from sympy.core.relational import Relational

from symstat.calculus.refine import refine
from symstat.core.build import (
    apply,
    bound,
    conjuncts,
    depends,
    only_if,
    relation,
    substitute,
    symbols_in,
    whole,
    whole_subject,
)
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice
from symstat.core.network import Laws
from symstat.core.nodes import Integral, RandomVariable, Sum
from symstat.core.relations import RELATIONS, fact_of
from symstat.core.ring import linear_in
from symstat.core.signs import NEGATIVE, POSITIVE

MOST_TERMS = 200
INEQUALITIES = (sp.Lt, sp.Le, sp.Gt, sp.Ge)


@dataclass(frozen=True)
class Term:
    weight: Expr
    conditions: tuple[Basic, ...]
    equations: tuple[tuple[Expr, Expr], ...]
    """Each pair is a function and the value at which its density is taken."""
    facts: Facts
    variables: tuple[Expr, ...] = ()
    """The symbols that are still to be integrated, or if the facts make them integers summed."""
    solved: tuple[tuple[Expr, Expr, Expr], ...] = ()
    """Each variable that an equation removed, with its value and the Jacobian."""

    def is_lattice(self, variable: Expr) -> bool:
        return self.facts.integer(variable)

    def continuous_in(self, expr: Basic) -> list[Expr]:
        return [v for v in self.variables if depends(expr, v) and not self.is_lattice(v)]

    @property
    def inside(self) -> Facts:
        return self.facts.assume(
            sp.And(
                *(
                    part
                    for part in self.conditions
                    if not isinstance(part, sp.Eq) or whole_subject(part) is not None
                )
            )
        )

    def substituted(self, values: dict[Basic, Basic]) -> Self:
        return replace(
            self,
            weight=substitute(self.weight, values),
            conditions=tuple(substitute(part, values) for part in self.conditions),
            equations=tuple((substitute(h, values), c) for h, c in self.equations),
            variables=tuple(variable for variable in self.variables if variable not in values),
        )

    def within(self, *conditions: Basic) -> Self:
        return replace(self, conditions=(*self.conditions, *conjuncts(sp.And(*conditions))))

    def pruned(self) -> Self | None:
        """Without the conditions that the others imply, and with the rest made plain; None if it is empty."""
        kept = list(dict.fromkeys(self.conditions))
        for condition in sorted(kept, key=sp.count_ops, reverse=True):
            others = replace(self, conditions=tuple(part for part in kept if part != condition)).inside
            place = kept.index(condition)
            if (truth := others.truth(condition)) is False:
                return None
            plain = () if truth else (_plain(condition, others),)
            kept[place : place + 1] = [part for part in plain if part == condition or part not in kept]
        return replace(self, conditions=tuple(kept))

    def limits(self, x: Expr, tight: bool = False) -> tuple[Expr, Expr, list[Basic], list[Basic]]:
        """The range of x, the conditions on x that it leaves out, and those on the other variables."""
        outer = [part for part in self.conditions if not depends(part, x)]
        facts, lattice = replace(self, conditions=tuple(outer)).inside, self.is_lattice(x)
        ends: dict[int, dict[Expr, Basic]] = {1: {}, -1: {}}
        for part in (part for part in self.conditions if isinstance(part, INEQUALITIES) and depends(part, x)):
            line = linear_in(part.gts - part.lts, x)
            if line and (signs := facts.signs(line[1])) in (POSITIVE, NEGATIVE):
                edge, (way,) = -line[0] / line[1], signs
                if not lattice or facts.integer(edge):
                    ends[way][edge + (way if lattice and "=" not in part.rel_op else 0)] = part
        lo, hi = (min(ends[way], key=lambda e: len(symbols_in(e)), default=-way * oo) for way in (1, -1))
        used = [ends[1].get(lo), ends[-1].get(hi)]
        if tight:
            lo, hi = (
                apply(kind, *ends[way]) if len(ends[way]) > 1 else end
                for kind, way, end in ((sp.Max, 1, lo), (sp.Min, -1, hi))
            )
            used = [*ends[1].values(), *ends[-1].values()]
        left = [part for part in self.conditions if depends(part, x) and part not in used]
        return (
            lo,
            hi,
            left,
            outer + [relation(sp.Le if lattice else sp.Lt, a, b) for a in ends[1] for b in ends[-1]],
        )

    def nested(self, order: Sequence[Expr], tight: bool = False) -> Expr:
        """As integrals and sums, with the first variable of `order` innermost.

        Of several bounds on a variable, one is its limit; or if `tight`, their maximum or minimum is.
        """
        term = self.pruned()
        if term is None or term.weight == 0:
            return S.Zero
        body = refine(term.weight, term.inside)
        for x in (x for x in order if x in self.variables):
            lo, hi, left, outer = term.limits(x, tight)
            body = substitute(only_if(sp.And(*left), body), {x: bound(x.name)})
            body = (Sum if self.is_lattice(x) else Integral).over(body, bound(x.name), lo, hi)
            if (term := replace(term, conditions=tuple(outer)).pruned()) is None:
                return S.Zero
        return only_if(sp.And(*term.conditions), body)


def _plain(condition: Basic, facts: Facts) -> Basic:
    """Without the factors of known sign, which clears denominators."""
    if isinstance(condition, sp.Eq) and (subject := whole_subject(condition)) is not None:
        rest = sp.Add(*(part for part in sp.Add.make_args(subject) if not facts.integer(part)))
        return whole(-rest if rest.could_extract_minus_sign() else rest)
    if not isinstance(condition, Relational) or whole_subject(condition) is not None:
        return condition
    fact = fact_of(condition)
    if (simpler := facts.simplest(fact)) == fact or all(map(sp.Expr.is_polynomial, condition.args)):
        return condition
    kind = next((kind for kind, signs in RELATIONS.items() if signs == simpler.signs), None)
    return condition if kind is None else relation(kind, simpler.expr, 0)


def spread_over(term: Term, symbols: dict[RandomVariable, Expr], laws: Laws) -> list[Term]:
    """One term for each choice of a part from each variable's law. `symbols` has parents first."""
    found: list[tuple[Term, dict[Basic, Basic]]] = [(term, {})]
    for variable, x in symbols.items():
        found = [new for old, values in found for new in _parts(old, values, variable, x, laws)]
        if len(found) > MOST_TERMS:
            raise Declined("too many parts")
    return [term.substituted(values) for term, values in found]


def _parts(
    term: Term, values: dict[Basic, Basic], variable: RandomVariable, x: Expr, laws: Laws
) -> Iterator[tuple[Term, dict[Basic, Basic]]]:
    for part in laws[variable].substituted({**values, laws[variable].x: x}).parts:
        if term.inside.truth(part.when) is False or part.formula == 0:
            continue
        new = replace(term.within(part.when), weight=term.weight * part.formula)
        if isinstance(part, Atom):
            yield new, {**values, variable: part.lo}
            continue
        facts = new.facts.assume(whole(x)) if isinstance(part, Lattice) else new.facts
        support = (condition for condition in conjuncts(part.interior(x)) if condition != whole(x))
        yield (
            replace(new.within(*support), facts=facts, variables=(*new.variables, x)),
            {**values, variable: x},
        )
