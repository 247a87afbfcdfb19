"""A law whose parameters are to be estimated: its parts, their logarithms, and the parameters' ranges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.refine import refine
from symstat.core.build import INFINITE, conjuncts, depends, relation, substitute, symbols_in, whole_subject
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.facts import Facts, Split
from symstat.core.law import Atom, Law, Part, Stretch
from symstat.core.network import parents
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.ring import expanded, linear_in
from symstat.core.signs import NONZERO, ZERO, Fact
from symstat.core.step import Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.model.build import Model, build_model
from symstat.model.parts import hull, inside_of, present
from symstat.quantities import METHODS
from symstat.quantities.distribution import subject_law
from symstat.quantities.preparing import PREPARATIONS
from symstat.quantities.solver import Restart, Solver

POSITIVE_FUNCTIONS = (sp.gamma, sp.factorial, sp.binomial, sp.beta)
"""As factors of a density, on its support."""
CORNERS = (sp.Abs, sp.sign, sp.Max, sp.Min)


@dataclass(frozen=True, eq=False)
class Sample:
    given: str
    model: Model
    variable: RandomVariable
    law: Law
    size: Expr
    unknown: tuple[Expr, ...]
    known: tuple[Expr, ...]
    facts: Facts
    """They hold inside the parameters' range, and perhaps not on its edge."""

    @property
    def x(self) -> Expr:
        return self.law.x

    @cached_property
    def constraints(self) -> tuple[Basic, ...]:
        own = {*self.unknown, *self.known}
        return tuple(c for c in _constraints(self.model) if symbols_in(c) <= own)

    def varies(self, expr: Basic) -> bool:
        return not symbols_in(expr).isdisjoint(self.unknown)

    def inside(self, part: Part) -> Facts:
        return inside_of(part, self.x, self.facts)

    @cached_property
    def logarithms(self) -> tuple[Expr, ...]:
        """Of each part's formula."""
        return tuple(logarithm(part.formula, self.inside(part)) for part in self.law.parts)

    def region(self, part: Part) -> Basic:
        """Where a part counts. An observation at an atom is put down to the atom, and not to a density."""
        atoms = (p.lo for p in self.law.parts if isinstance(p, Atom) and isinstance(part, Stretch))
        return sp.And(part.support(self.x), *(relation(sp.Ne, self.x, atom) for atom in atoms))

    @cached_property
    def overlapping(self) -> bool:
        def before(a: Part, b: Part) -> bool:
            return self.facts.at_most(a.hi, b.lo) and (isinstance(a, Stretch) or a.hi != b.lo)

        return not all(
            isinstance(a, Stretch) != isinstance(b, Stretch) or before(a, b) or before(b, a)
            for a, b in combinations(self.law.parts, 2)
        )

    @cached_property
    def ends(self) -> tuple[Expr, Expr]:
        """Of the support, as far as they can be told."""
        return hull(self.law, self.facts)

    def moves_support(self, theta: Expr) -> bool:
        return depends(sp.Tuple(*self.ends), theta)

    @cached_property
    def corners(self) -> tuple[Expr, ...]:
        """Functions of x and the parameters at whose zeros the density has a corner or a jump."""
        found = [self.x - end for p in self.law.parts for end in (p.lo, p.hi) if end not in self.ends]
        for corner in sp.Tuple(*self.logarithms).atoms(*CORNERS):
            found += [a - b for a, b in combinations(corner.args, 2)] or corner.args
        kept = (corner for corner in found if depends(corner, self.x) and self.varies(corner))
        return tuple(sorted(set(kept), key=sp.default_sort_key))

    def is_smooth(self, theta: Expr) -> bool:
        return not (self.facts.integer(theta) or depends(sp.Tuple(*self.corners), theta))

    def bounds(self, theta: Expr, conditions: list[Basic]) -> tuple[list[Expr], list[Expr]]:
        """The lower and the upper bounds that inequalities put on a parameter."""
        lows: list[Expr] = []
        highs: list[Expr] = []
        for condition in filter(is_inequality, conditions):
            if line := linear_in(condition.gts - condition.lts, theta):
                for way, side in ((1, lows), (-1, highs)):
                    side += [-line[0] / line[1]] * self.facts.positive(way * line[1])
        return lows, highs

    def covering(self, least: Expr, greatest: Expr) -> Iterator[Basic]:
        """The conditions under which the support reaches these two observations."""
        lo, hi = self.ends
        for end in filter(self.varies, lo.args if isinstance(lo, sp.Max) else [lo]):
            yield relation(sp.Le, end, least)
        for end in filter(self.varies, hi.args if isinstance(hi, sp.Min) else [hi]):
            yield relation(sp.Ge, end, greatest)

    def quantity(self, name: str, *options: Expr) -> Quantity:
        return Quantity.of(name, self.variable, *options)

    def solver(self) -> Solver:
        laws = {self.variable: replace(self.law, size=None)}
        return Solver(replace(self.model, definitions={}), self.facts, laws, METHODS, PREPARATIONS, {})

    def trace(self, question: Basic, result: Basic, steps: list[Step], solved: bool = True) -> Trace:
        return Trace(
            question,
            result,
            (*self.model.steps, *steps),
            self.model.assumptions.shortened(),
            {self.variable: replace(self.law, size=self.size)},
            {},
            solved,
            estimated=self.unknown,
            source=self.given,
        )


def is_inequality(condition: Basic) -> bool:
    return isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge) and not condition.has(*INFINITE)


def logarithm(formula: Expr, facts: Facts) -> Expr:
    """Of a positive product, as a sum. Each sum inside it stays as the model wrote it."""
    terms, rest = [], S.One
    for factor in sp.Mul.make_args(refine(formula, facts)):
        base, n = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        if n.is_Integer and not facts.nonnegative(base) and facts.nonnegative(-base):
            terms.append(n * sp.log(-base))
            rest *= S.NegativeOne**n
        elif isinstance(base, POSITIVE_FUNCTIONS) or facts.nonnegative(base) or not n.is_Integer:
            terms.append(n * (logarithm(base, facts) if base.is_Mul or base.is_Pow else sp.log(base)))
        else:
            rest *= base**n
    return sp.Add(*terms, sp.log(rest))


def with_logarithms_apart(expr: Expr, facts: Facts) -> Expr:
    return substitute(expr, {log: logarithm(log.args[0], facts) for log in expr.atoms(sp.log)})


def sample_of(given: str, name: str | None = None) -> Sample:
    """For the named variable, or else the last one. Each parameter is unknown unless called `known`."""
    model = build_model(given)
    variables = [v for v in (*model.laws, *model.definitions) if name in (None, v.name)]
    if not variables or model.space:
        raise ModelError("the model declares no random variable; write one, such as X ~ Poisson(lam)")
    variable, stated = variables[-1], model.assumptions
    facts = interior(_constraints(model), stated.facts.names)
    law, facts = _generic_law(model, variable, facts)
    size = law.size or model.assumptions.facts.fresh("nNm", law.formulas)
    law = replace(law, size=None)
    symbols = sorted(law.symbols, key=lambda symbol: (_place(symbol.name, given), symbol.name))
    known = tuple(symbol for symbol in symbols if symbol in model.known or depends(size, symbol))
    if not (unknown := tuple(symbol for symbol in symbols if symbol not in known)):
        raise ModelError(f"the law of {variable.name} has no parameter to estimate")
    sample = Sample(given, model, variable, law, size, unknown, known, facts)
    if any(isinstance(part, Atom) and sample.varies(part.lo) for part in law.parts):
        raise ModelError("the place of an atom cannot be estimated: give it a value")
    return sample


def _constraints(model: Model) -> tuple[Basic, ...]:
    """With the values that the model fixes put in."""
    stated = (part for whole in model.assumptions.shortened() for part in conjuncts(whole))
    reduced = filter(symbols_in, map(model.assumptions.facts.reduce, stated))
    return tuple(c for c in reduced if not (isinstance(c, sp.Eq) and expanded(c.lhs - c.rhs) == 0))


def interior(conditions: tuple[Basic, ...], names: frozenset[str]) -> Facts:
    def strict(part: Basic) -> Basic:
        return relation(sp.Lt, part.lts, part.gts) if is_inequality(part) else part

    parts = sorted((p for c in conditions for p in conjuncts(c)), key=lambda p: whole_subject(p) is not None)
    return Facts(names).assume(sp.And(*map(strict, parts))).as_given()


def _place(name: str, given: str) -> int:
    found = re.search(rf"\b{re.escape(name)}\b(?!\s*[=(])", given.partition("~")[2])
    return found.start() if found else len(given)


def _generic_law(model: Model, variable: RandomVariable, facts: Facts) -> tuple[Law, Facts]:
    """The law for all but special values of the parameters."""
    own = model.laws.get(variable)
    if own and (own.moments or own.indexed or (own.size is not None and parents(own))):
        raise ModelError(f"estimation needs independent observations of {variable.name} from one stated law")
    question = Quantity.of("law", model.spelt_out(variable))
    while True:
        try:
            solver = Solver(model, facts, model.laws, METHODS, PREPARATIONS, {})
            law = own if own and not parents(own) else subject_law(solver, question, facts)
            return replace(law, parts=tuple(present(law, facts))), facts
        except (Split, Restart) as split:
            fact = split.args[0] if split.args else split.fact  # type: ignore[union-attr]
            if fact.signs not in (ZERO, NONZERO):
                raise ModelError(
                    f"the law of {variable.name} changes its form with {text(facts.condition(fact))}; "
                    "assume this, or its opposite"
                ) from None
            facts = facts.add(Fact(fact.expr, NONZERO)).as_given()
        except Declined:
            raise NoClosedForm(f"no closed form was found for the law of {variable.name}") from None
