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
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.facts import Facts, Split
from symstat.core.law import Atom, Law, Part, Stretch
from symstat.core.memo import memo
from symstat.core.nodes import Quantity, Unsolved, outermost
from symstat.core.special import betaincinv, gammaincinv
from symstat.model.build import build_model
from symstat.model.laws import one_law
from symstat.model.parts import on_the_integers, span
from symstat.quantities.distribution import cdf, subject_law
from symstat.quantities.solver import Solver, starting_point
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
    def integer(self) -> bool:
        return on_the_integers(Law(POINT, self.parts), self.facts)

    @property
    def overlapping(self) -> bool:
        def before(a: Part, b: Part) -> bool:
            known = self.facts.assume(sp.And(a.when, b.when))
            return known.at_most(a.hi, b.lo) and (self.continuous or a.hi != b.lo)

        return not all(before(a, b) or before(b, a) for a, b in combinations(self.parts, 2))


def subject_of(given: str, of: str | None) -> str:
    model = build_model(given)
    return model.last_variable.name if of is None else of


@memo
def formulas_of(given: str, of: str) -> Formulas:
    model = build_model(given)
    if isinstance(read_subject(of, model).subject, sp.Tuple):
        raise NoClosedForm(f"{of} has several variables, so it can only be sampled")
    question = read_question(f"law({of})", model)
    if not isinstance(question, Quantity):
        raise ModelError(f"{of} is not a function of the variables")
    setting = Setting(model, question)

    def smooth_law(facts: Facts) -> Law:
        with starting_point():
            law = subject_law(setting.solver(facts), model.in_full(question, facts), facts)
        parts = (new for part in law.parts for new in _smooth(part, law.x, facts))
        return Law(POINT, tuple(part.substituted({law.x: POINT}) for part in parts))

    try:
        assumptions, cases = setting.assumptions.narrowed(smooth_law, setting.names)
    except Declined:
        raise NoClosedForm(f"no closed form was found for the law of {of}") from None
    facts = assumptions.facts.as_given(setting.names)
    parts, unnormalised = _without_hard_constants(list(one_law(cases, assumptions.facts).parts), of)
    fields = sp.Tuple(*(sp.Tuple(p.formula, p.lo, p.hi, p.when) for p in parts))
    symbols = symbols_in(fields) - {POINT}
    derived = _Derived(setting.solver(facts), question)
    closed = not fields.has(Unsolved) and not unnormalised
    tails = derived.tails() if closed else {-1: [], 1: []}
    quantile = derived.quantile() if tails[-1] else None
    searched = quantile is None or quantile.has(gammaincinv, betaincinv)
    moments = derived.moments() if searched and any(tails.values()) else None
    return Formulas(
        of,
        tuple(sorted(symbols, key=lambda symbol: symbol.name)),
        tuple(c for c in assumptions.shortened() if symbols_in(c) <= symbols),
        facts,
        tuple(parts),
        tuple(S.One if len(parts) == 1 and not unnormalised else _mass(part, facts) for part in parts),
        unnormalised,
        tails,
        quantile,
        moments,
    )


def _smooth(part: Part, x: Expr, facts: Facts) -> list[Part]:
    if isinstance(part, Atom):
        return [part]
    cells = pieces(part.formula, span(part, x, facts))
    return [replace(part, formula=f, lo=cell.lo, hi=cell.hi, primitive=None) for f, cell in cells if f != 0]


def _without_hard_constants(parts: list[Part], of: str) -> tuple[list[Part], bool]:
    """And whether one was left out, to be found again as the total."""

    def factors_with(*kinds: Basic | type) -> set[Expr]:
        return {sp.Mul(*(f for f in sp.Mul.make_args(part.formula) if f.has(*kinds))) for part in parts}

    unsolved = {c for part in parts for c in outermost(part.formula, Unsolved) if symbols_in(c)}
    scale, *others = factors_with(*unsolved)
    if others or depends(scale, POINT):  # it must scale the whole law alike
        raise NoClosedForm(f"the density of {of} has no closed form")
    if unsolved:
        parts = [part.scaled(1 / scale) for part in parts]
    # Quadrature finds a constant more surely than a hypergeometric series does.
    series, *others = factors_with(sp.hyper)
    if series != 1 and not others and not depends(series, POINT):
        return [part.scaled(1 / series) for part in parts], True
    return parts, bool(unsolved)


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
        solver = self.solver
        if special:
            solver = replace(solver, methods={**solver.methods, "cdf": partial(cdf, special=True)}, known={})
        with suppress(Declined, ModelError):
            value = solver.apart(
                self.question.another(name, self.question.subject, *options), facts or solver.facts
            )
            if is_closed(value) and not value.has(sp.Sum, sp.hyper, sp.lerchphi):
                return substitute(value, {self.x: POINT})
        return None

    def tails(self) -> dict[int, list[Expr]]:
        below, above = (self.closed(name, self.x) for name in ("cdf", "sf"))
        found = {-1: [] if below is None else [below], 1: [] if above is None else [above]}
        # Terms of an elementary form may cancel where one incomplete gamma or beta function would not.
        if below is not None and any(
            len(total.args) > 2 or (total.has(sp.exp) and len(total.atoms(sp.Add)) > 2)
            for total in below.atoms(sp.Add)
        ):
            special = self.closed("cdf", self.x, special=True)
            if special not in (None, below):
                found[-1].append(special)
        return found

    def moments(self) -> tuple[Expr, Expr] | None:
        mean, variance = self.closed("E"), self.closed("Var")
        return None if mean is None or variance is None else (mean, variance)

    def quantile(self) -> Expr | None:
        return self.closed(
            "quantile", self.x, facts=self.solver.facts.naming(self.x).within(self.x, S.Zero, S.One)
        )
