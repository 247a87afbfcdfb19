"""All that is needed to compute with the law of one variable, or of a function of the variables."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.evaluate import is_closed, value_of
from symstat.calculus.regions import pieces
from symstat.core.build import depends, parameter, substitute, symbols_in
from symstat.core.cases import Case, region
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.facts import Facts, Split
from symstat.core.law import Atom, Lattice, Part, Stretch
from symstat.core.memo import memo
from symstat.core.nodes import Quantity, Unsolved, outermost
from symstat.core.special import betaincinv, gammaincinv
from symstat.model.build import build_model
from symstat.model.parts import span
from symstat.quantities.distribution import cdf, subject_law
from symstat.quantities.solver import Restart, Solver
from symstat.questions.answer import Setting
from symstat.questions.reading import read_question, read_subject

POINT = parameter("#x")
"""The argument of each function: a value, or a level."""


@dataclass(frozen=True, eq=False)
class Formulas:
    subject: str
    parameters: tuple[Expr, ...]
    assumptions: tuple[Basic, ...]
    facts: Facts
    parts: tuple[Part, ...]
    """Each has a smooth formula in `POINT`."""
    masses: tuple[Expr | None, ...]
    """Of the parts, where they have closed forms."""
    unnormalised: bool
    """Whether the formulas lack a constant that has no closed form."""
    tails: dict[int, list[Expr]]
    """Closed forms of the distribution function, at -1, and of the survival function, at 1."""
    quantile: Expr | None
    moments: tuple[Expr, Expr] | None
    """The mean and the variance, where a target may have to search for quantiles."""

    @property
    def continuous(self) -> bool:
        return all(isinstance(part, Stretch) for part in self.parts)

    @property
    def discrete(self) -> bool:
        return not any(isinstance(part, Stretch) for part in self.parts)

    @property
    def integer(self) -> bool:
        return self.discrete and all(isinstance(p, Lattice) or self.facts.integer(p.lo) for p in self.parts)

    @property
    def overlapping(self) -> bool:
        def before(a: Part, b: Part) -> bool:
            known = self.facts.assume(sp.And(a.when, b.when))
            return known.at_most(a.hi, b.lo) and (self.continuous or a.hi != b.lo)

        return not all(before(a, b) or before(b, a) for a, b in combinations(self.parts, 2))


def subject_of(given: str, of: str | None) -> str:
    model = build_model(given)
    if of is None and not model.laws:
        raise ModelError("the model declares no random variable; write one, such as X ~ Poisson(lam)")
    return [*model.laws, *model.definitions][-1].name if of is None else of


@memo
def formulas_of(given: str, of: str) -> Formulas:
    model = build_model(given)
    if isinstance(read_subject(of, model).subject, sp.Tuple):
        raise NoClosedForm(f"{of} has several variables, so it can only be sampled")
    question = read_question(f"law({of})", model)
    if not isinstance(question, Quantity):
        raise ModelError(f"{of} is not a function of the variables")
    setting = Setting(model, question)

    def smooth_parts(facts: Facts) -> list[Part]:
        solver = setting.solver(facts)
        spelt = Quantity(question.args[0], *(facts.reduce(model.spelt_out(arg)) for arg in question.args[1:]))
        try:
            law = subject_law(solver, spelt, facts)
        except Restart as restart:
            raise Split(*restart.args) from None
        return [new.substituted({law.x: POINT}) for part in law.parts for new in _smooth(part, law.x, facts)]

    try:
        assumptions, cases = setting.assumptions.narrowed(smooth_parts, setting.names)
    except Declined:
        raise NoClosedForm(f"no closed form was found for the law of {of}") from None
    facts, parts = assumptions.facts.as_given(setting.names), _joined(cases, assumptions.facts)
    constants = {c for part in parts for c in outermost(part.formula, Unsolved) if symbols_in(c)}
    # Only a constant that scales the whole law alike can be left out, and found again as the total.
    scales = {sp.Mul(*(f for f in sp.Mul.make_args(part.formula) if f.has(*constants))) for part in parts}
    if any(depends(scale, POINT) for scale in scales) or len(scales) > 1:
        raise NoClosedForm(f"the density of {of} has no closed form")
    parts = [part.scaled(1 / scale) for scale in scales for part in parts] if constants else parts
    # Quadrature finds a constant more surely than a hypergeometric series does.
    factors = {sp.Mul(*(f for f in sp.Mul.make_args(p.formula) if f.has(sp.hyper))) for p in parts}
    if len(factors) == 1 and (factor := factors.pop()) != 1 and not depends(factor, POINT):
        parts, constants = [part.scaled(1 / factor) for part in parts], {factor}
    fields = sp.Tuple(*(sp.Tuple(p.formula, p.lo, p.hi, p.when) for p in parts))
    symbols = symbols_in(fields) - {POINT}
    derived = _Derived(setting.solver(facts), question)
    closed = not fields.has(Unsolved) and not constants
    tails = derived.tails() if closed else {-1: [], 1: []}
    quantile = derived.quantile() if tails[-1] else None
    moments = (
        (derived.closed("E"), derived.closed("Var"))
        if closed and (quantile is None or quantile.has(gammaincinv, betaincinv)) and tails[-1] + tails[1]
        else (None,)
    )
    return Formulas(
        of,
        tuple(sorted(symbols, key=lambda symbol: symbol.name)),
        tuple(c for c in assumptions.shortened() if symbols_in(c) <= symbols),
        facts,
        tuple(parts),
        tuple(S.One if len(parts) == 1 and not constants else _mass(part, facts) for part in parts),
        bool(constants),
        tails,
        quantile,
        None if None in moments else (moments[0], moments[-1]),
    )


def _smooth(part: Part, x: Expr, facts: Facts) -> list[Part]:
    if isinstance(part, Atom):
        return [part]
    cells = pieces(part.formula, span(part, x, facts))
    return [replace(part, formula=f, lo=cell.lo, hi=cell.hi, primitive=None) for f, cell in cells if f != 0]


def _joined(cases: list[Case[list[Part]]], facts: Facts) -> list[Part]:
    """A special value of a parameter needs no parts of its own where the general ones serve."""
    cases = sorted(cases, key=lambda case: len(case.facts.values))
    groups: dict[tuple[Part, ...], list[Case[list[Part]]]] = {}
    for case in cases:
        special = dict(case.facts.values)
        same = (old for old in groups if [part.substituted(special) for part in old] == case.value)
        groups.setdefault(next(same, tuple(case.value)), []).append(case)
    return [
        replace(part, when=region(group, [case for case in cases if case not in group], facts))
        for parts, group in groups.items()
        for part in parts
    ]


def _mass(part: Part, facts: Facts) -> Expr | None:
    x = facts.fresh("xyz", part.formula)
    with suppress(Declined, Split):
        total = value_of(part.substituted({POINT: x}).total(S.One, x), facts.assume(part.when))
        return total if is_closed(total) and not total.has(sp.Sum, sp.Piecewise, sp.hyper) else None
    return None


class _Derived:
    def __init__(self, solver: Solver, question: Quantity) -> None:
        self.solver, self.question, self.x = solver, question, solver.symbol("xyz", question)

    def closed(
        self, name: str, *options: Expr, facts: Facts | None = None, special: bool = False
    ) -> Expr | None:
        solver = (
            replace(self.solver, methods={**self.solver.methods, "cdf": partial(cdf, special=True)}, known={})
            if special
            else self.solver
        )
        with suppress(Declined, ModelError):
            value = solver.apart(
                self.question.another(name, self.question.subject, *options), facts or solver.facts
            )
            return (
                substitute(value, {self.x: POINT})
                if is_closed(value) and not value.has(sp.Sum, sp.hyper, sp.lerchphi)
                else None
            )
        return None

    def tails(self) -> dict[int, list[Expr]]:
        below, above = (self.closed(name, self.x) for name in ("cdf", "sf"))
        found = {-1: [below] * (below is not None), 1: [above] * (above is not None)}
        # Terms of an elementary form may cancel where one incomplete gamma or beta function would not.
        if below is not None and any(
            len(total.args) > 2 or (total.has(sp.exp) and len(total.atoms(sp.Add)) > 2)
            for total in below.atoms(sp.Add)
        ):
            special = self.closed("cdf", self.x, special=True)
            found[-1] += [special] * (special not in (None, below))
        return found

    def quantile(self) -> Expr | None:
        return self.closed(
            "quantile", self.x, facts=self.solver.facts.naming(self.x).within(self.x, S.Zero, S.One)
        )
