"""Replaces the statistics in a quantity by variables whose laws have been derived, or by the observations."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, product

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import is_closed
from symstat.calculus.working import Working
from symstat.core.build import INDEX, apply, bound, depends, parameter, rebuild, relation, substitute
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.law import Atom, Distribution, Lattice, Law, Stretch
from symstat.core.network import parents, with_observations
from symstat.core.nodes import (
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    loose_variables,
    outermost,
    random_variables,
)
from symstat.core.ring import expanded
from symstat.core.text import text
from symstat.model.parts import hull, on_the_integers, taking_a_value
from symstat.model.transform import image
from symstat.quantities.samples.normal import by_cochran, is_normal
from symstat.quantities.samples.order import KINDS, in_rank_order, is_identical, rank_of
from symstat.quantities.samples.sums import as_sums, samples_in, size_of
from symstat.quantities.several.counting import MOST_OUTCOMES, atoms_of
from symstat.quantities.several.regrouping import regroup
from symstat.quantities.several.sums import standard_form
from symstat.quantities.several.values import as_parameters, is_discrete, signs_of
from symstat.quantities.solver import Solver

MOST_LISTED = 12
MOST_CONTINUOUS = 4
MOST_ATOMS = 2000

Found = tuple[dict[Basic, Basic], dict[RandomVariable, Law]]
"""What each statistic becomes, and the laws of the new variables in that."""


def _statistics(quantity: Quantity) -> list[Statistic]:
    return outermost(quantity.arguments, Statistic)


def _at(statistic: Statistic, body: Expr, index: Expr, solver: Solver) -> Expr:
    members = {
        v: Observation.of(v, index, f"{v.name}[{text(index)}]")
        for v in samples_in(statistic.body, solver.laws)
    }
    return substitute(body, {**members, INDEX: index})


def _go_on(solver: Solver, work: Working, quantity: Quantity, why: str) -> None:
    work.then(quantity, why)
    replace(solver, laws=with_observations(solver.laws, quantity.atoms(Observation))).derive(work, quantity)


def _listed(expr: Basic, solver: Solver) -> Basic:
    if not isinstance(expr, Statistic):
        return rebuild(expr, [_listed(arg, solver) for arg in expr.args]) if expr.has(Statistic) else expr
    n, skipped = size_of(expr, solver.laws) + len(expr.without), {member.index for member in expr.without}
    if not (n.is_Integer and n <= MOST_LISTED and expr.rank.is_Integer):
        raise Declined("too many observations to list")
    body = _listed(expr.body, solver)
    terms = [_at(expr, body, sp.Integer(i), solver) for i in range(1, n + 1) if i not in skipped]
    mean = sp.Add(*terms) / len(terms)
    if expr.kind in KINDS:
        least = (_extreme(sp.Max, group) for group in combinations(terms, rank_of(expr, solver.laws)))
        return _extreme(sp.Min, tuple(least))
    if expr.kind == "samplevar":
        return sp.Add(*((term - mean) ** 2 for term in terms)) / (len(terms) - 1)
    return mean if expr.kind == "mean" else sp.Add(*terms)


def _extreme(kind: type, terms: tuple[Expr, ...]) -> Expr:
    return apply(kind, *terms) if len(terms) > 1 else terms[0]


def by_listing(solver: Solver, work: Working, quantity: Quantity) -> None:
    unplaced = {member.sample for member in quantity.atoms(Observation) if not member.index.is_Integer}
    for statistic in _statistics(quantity):
        if unplaced & random_variables(statistic):
            raise Declined("an observation that may be any one of the list")
        if not is_discrete(solver, statistic.body) and not solver.facts.at_most(
            size_of(statistic, solver.laws), sp.Integer(MOST_CONTINUOUS)
        ):
            raise Declined("too many observations to integrate over")
    _go_on(solver, work, quantity.each_argument(partial(_listed, solver=solver)), "list the sample")


def by_listing_few(solver: Solver, work: Working, quantity: Quantity) -> None:
    """Counting comes first where it is quick, and no one formula would serve."""
    count = 1
    for sample in {v for statistic in _statistics(quantity) for v in samples_in(statistic.body, solver.laws)}:
        law = solver.laws[sample]
        if parents(law) or not law.count.is_Integer or law.count > MOST_LISTED:
            raise Declined("not a small sample")
        count *= len(atoms_of(law.at(S.One), solver.facts)) ** law.count
    if count > MOST_OUTCOMES or len(_statistics(quantity)) == 1:
        raise Declined("not worth counting")
    by_listing(solver, work, quantity)


def by_their_laws(solver: Solver, work: Working, quantity: Quantity) -> None:
    groups: dict[frozenset[RandomVariable], list[Statistic]] = {}
    for statistic in _statistics(quantity):
        groups.setdefault(frozenset(samples_in(statistic.body, solver.laws)), []).append(statistic)
    if any(a & b for a, b in combinations(groups, 2)):
        raise Declined("statistics that share some of their samples")
    if any(statistic.body.has(Observation) for statistic in _statistics(quantity)):
        raise Declined("an observation inside a statistic cannot be set apart")
    members = sorted((v for v in loose_variables(quantity.arguments) if isinstance(v, Observation)), key=str)
    changes: dict[Basic, Basic] = {}
    for samples, statistics in groups.items():
        own = tuple(member for member in members if member.sample in samples)
        changes |= {s: _set_apart(solver, s, own) for s in statistics if own and not s.without}
    if changes:
        _go_on(solver, work, substitute(quantity, changes), "set observations apart")
        return
    for samples, statistics in groups.items():
        if is_normal(solver, samples, statistics) and by_cochran(solver, work, quantity, statistics):
            return
    statistics = next(iter(groups.values()))
    ordered = all(statistic.kind in KINDS for statistic in statistics)
    changes, laws, why = _ordered(solver, statistics) if ordered else _summed(solver, statistics)
    regroup(solver, work, substitute(quantity, changes), laws, why)


def _set_apart(solver: Solver, statistic: Statistic, members: tuple[Observation, ...]) -> Expr:
    """The statistic in terms of some observations and of the same statistic of the others."""
    indices = {member.index for member in members}
    if (
        statistic.kind not in ("sum", "mean", "min", "max")
        or statistic.body.has(Statistic)
        or len(indices) < len(members)
    ):
        raise Declined("a statistic that does not come apart")
    n, kind = size_of(statistic, solver.laws), "sum" if statistic.kind == "mean" else statistic.kind
    terms = [_at(statistic, statistic.body, member.index, solver) for member in members]
    if solver.facts.less(sp.Integer(len(members)), n):
        terms.append(Statistic.of(kind, statistic.body, without=members))
    if kind == "sum":
        return sp.Add(*terms) / (n if statistic.kind == "mean" else 1)
    return _extreme(sp.Max if kind == "max" else sp.Min, tuple(terms))


class _GivenParents:
    """Derives quantities of a sample with its parents, and a size that is random, held at symbols."""

    def __init__(self, solver: Solver, statistic: Statistic) -> None:
        if statistic.body.has(Statistic) or set(samples_in(statistic.body, solver.laws)) != random_variables(
            statistic.body
        ):
            raise Declined("the terms are not independent")
        self.solver, self.size = solver, size_of(statistic, solver.laws)
        causes = {p for v in samples_in(statistic.body, solver.laws) for p in parents(solver.laws[v])}
        self.symbols, facts = as_parameters(solver, [v for v in solver.laws if v in causes], statistic)
        self.given = sp.And(*(relation(sp.Eq, *pair) for pair in self.symbols.items()))
        self.facts = (
            facts.assume(relation(sp.Ge, substitute(self.size, self.symbols), 1)) if self.symbols else facts
        )
        self.back = {symbol: variable for variable, symbol in self.symbols.items()}

    def value(self, name: str, subject: Basic, *options: Basic, facts: Facts | None = None) -> Basic:
        quantity = Quantity.of(name, subject, *options, given=self.given)
        return (
            self.solver.apart(quantity, facts or self.facts)
            if facts or self.symbols
            else self.solver.value(quantity)
        )

    def term_law(self, body: Expr) -> Law:
        """The law of one term, with the symbols for its parents."""
        (sample, *others) = random_variables(body)
        if others:
            raise Declined("a function of several samples")
        law = self.solver.laws[sample].substituted(self.symbols)
        if any(depends(sp.Tuple(body, part.lo, part.hi, part.when), INDEX) for part in law.parts):
            raise Declined("a range that differs between the observations")
        present = Law(law.x, tuple(part for part in law.parts if self.facts.settle(part.when)))
        return present if body == sample else image(present, substitute(body, {sample: law.x}), self.facts)


def _summed(
    solver: Solver, statistics: list[Statistic]
) -> tuple[dict[Basic, Basic], dict[RandomVariable, Law], str]:
    forms = ({s: as_sums(s, solver.laws, split) for s in statistics} for split in (False, True))
    changes = next((f for f in forms if len(sp.Tuple(*f.values()).atoms(Statistic)) == 1), None)
    if changes is None or (total := sp.Tuple(*changes.values()).atoms(Statistic).pop()).kind != "sum":
        raise Declined("several statistics of one sample")
    stage, why = _GivenParents(solver, total), "name the parts"
    origin, unit = S.Zero, S.One
    with suppress(Declined):
        origin, unit = standard_form(stage.term_law(total.body), stage.facts)
    origin, unit = (substitute(value, stage.back) for value in (origin, unit))
    plain = Statistic.of("sum", (total.body - origin) / unit, without=total.without)
    if random_variables(sp.Tuple(origin, unit)):
        raise Declined("a range that depends on a parent")
    if isinstance(named := stage.value("law", plain), Distribution):
        law = named.law.substituted(stage.back)
        if stage.symbols and not solver.facts.positive(stage.size) and 0 in signs_of(solver, stage.size):
            some = (replace(part, when=relation(sp.Ge, stage.size, 1)) for part in law.parts)
            law = Law(law.x, (*some, Atom(S.One, S.Zero, S.Zero, when=relation(sp.Eq, stage.size, 0))))
    else:
        law, why = _convolved(stage, plain), "convolution"
    variable = solver.introduce(plain)
    return (
        {s: substitute(v, {total: unit * variable + stage.size * origin}) for s, v in changes.items()},
        {variable: law},
        why,
    )


def _convolved(stage: _GivenParents, total: Statistic) -> Law:
    if stage.symbols or not stage.size.is_Integer or not is_identical(total.body, stage.solver.laws):
        raise Declined("the sum has no named law")
    law, masses = stage.term_law(total.body), Counter({S.Zero: S.One})
    for _ in range(stage.size):
        earlier, masses = masses, Counter()
        for (a, p), (b, q) in product(earlier.items(), atoms_of(law, stage.facts)):
            masses[a + b] = expanded(masses[a + b] + p * q)
        if len(masses) > MOST_ATOMS:
            raise Declined("too many values")
    return Law(law.x, tuple(Atom(mass, value, value) for value, mass in masses.items()))


def _ordered(
    solver: Solver, statistics: list[Statistic]
) -> tuple[dict[Basic, Basic], dict[RandomVariable, Law], str]:
    """Each order statistic, given those below it, has their joint density over the one before."""
    stage, body = _GivenParents(solver, statistics[0]), statistics[0].body
    if any((s.body, s.without) != (body, statistics[0].without) for s in statistics) or 0 in signs_of(
        solver, stage.size
    ):
        raise Declined("order statistics of different functions, or of a sample that may be empty")
    if not is_identical(body, solver.laws) and (
        statistics[1:] or statistics[0].without or statistics[0].kind == "order" or is_discrete(solver, body)
    ):
        raise Declined("no formula for observations that differ")
    ranks = {statistic: rank_of(statistic, solver.laws) for statistic in statistics}
    by_rank = in_rank_order(statistics, ranks.__getitem__, solver.facts)
    distinct = [
        s for i, s in enumerate(by_rank) if not i or solver.facts.less(ranks[by_rank[i - 1]], ranks[s])
    ]
    term, facts = stage.term_law(body), stage.facts
    (lo, hi), kind = hull(term, facts), Stretch if term.continuous else Lattice
    if kind is Lattice and (distinct[1:] or not on_the_integers(term, facts)):
        raise Declined("order statistics with ties")
    points: dict[Basic, Basic] = {}
    laws, before = {}, S.One
    for i, statistic in enumerate(distinct):
        x = parameter(facts.fresh("xyzw" if kind is Stretch else "kj").name)
        facts, variable = (
            taking_a_value(Law(x, (kind(S.One, lo, hi),)), x, facts.naming(x)),
            solver.introduce(statistic),
        )
        arguments = (sp.Tuple(*distinct[: i + 1]), sp.Tuple(*points, x)) if i else (statistic, x)
        if not is_closed(joint := stage.value("pdf" if kind is Stretch else "pmf", *arguments, facts=facts)):
            raise Declined("the density has no closed form")
        laws[variable] = Law(x, (kind(joint / before, lo, hi),)).substituted(
            {**stage.back, **points, x: bound(x.name)}
        )
        points[x], before, lo = variable, joint, x
    same = {
        s: max((d for d in distinct if by_rank.index(d) <= by_rank.index(s)), key=by_rank.index)
        for s in statistics
    }
    return {statistic: solver.introduce(same[statistic]) for statistic in statistics}, laws, "name the parts"
