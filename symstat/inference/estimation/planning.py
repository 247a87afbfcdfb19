"""From a sample's law to the plan for fitting it."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.tidy import tidy
from symstat.core.build import apply, depends, only_if, substitute, symbols_in, whole_subject
from symstat.core.codec import encode
from symstat.core.errors import Declined, ModelError, NoClosedForm
from symstat.core.law import Lattice, Part, Stretch
from symstat.core.nodes import Unsolved, outermost
from symstat.core.ring import linear_in
from symstat.core.text import text
from symstat.inference.estimation.averages import Averages
from symstat.inference.estimation.estimates import Estimates
from symstat.inference.estimation.kernels import of_each, piece, program
from symstat.inference.estimation.likelihood import Likelihood
from symstat.inference.estimation.maximum import Maximum
from symstat.inference.estimation.moments import Moments
from symstat.inference.estimation.pivots import Pivots
from symstat.inference.estimation.plan import Formulas, Piece, Plan
from symstat.inference.estimation.sample import Sample, is_inequality, logarithm
from symstat.inference.estimation.source import Program, is_computable
from symstat.model.parts import on_the_integers


def plan_of(sample: Sample, covering: bool) -> Plan:
    averages, parts = Averages(sample), sample.law.parts
    extremes = {"least": averages.least, "greatest": averages.greatest}
    conditions = [c for c in sample.constraints if whole_subject(c) not in sample.unknown]
    conditions += sample.covering(*extremes.values()) if covering else ()
    margins, box = program(sample, **extremes), program(sample, **extremes)
    ranges = ", ".join(box.listed(_range(sample, theta, conditions)) for theta in sample.unknown)
    support = sp.Or(*(_possible(sample, part) for part in parts))
    pieces, normalised = _pieces(sample)
    return Plan(
        variable=sample.variable.name,
        unknown=tuple(theta.name for theta in sample.unknown),
        known=tuple(theta.name for theta in sample.known),
        size=text(sample.size),
        pieces=pieces,
        discrete=sample.law.discrete,
        continuous=sample.law.continuous,
        mixture=sample.overlapping,
        normalised=normalised,
        support=None if support is sp.true else of_each(sample, support),
        first=_first(sample),
        support_text=text(support),
        conditions=tuple((text(averages.shown(c)), isinstance(c, sp.Le | sp.Ge)) for c in conditions),
        margins=margins.function("t, least, greatest", margins.listed(map(margin_of, conditions))),
        box=box.function("t, least, greatest", f"[{ranges}]"),
        integers=frozenset(i for i, theta in enumerate(sample.unknown) if sample.facts.integer(theta)),
        corners=_corners(sample),
        jumps=_jumps(sample),
        edges=frozenset(i for i, theta in enumerate(sample.unknown) if sample.moves_support(theta)),
        formulas=formulas_of(Estimates("mle", averages)),
    )


def maximised(found: Plan, sample: Sample) -> Plan:
    maximum = Maximum(Likelihood(sample))
    estimates, pivots, start = maximum.estimates, Pivots(maximum), None
    if estimates.equations and sample.law.family:  # whose moments the engine finds at once
        with suppress(ModelError, NoClosedForm, Declined):
            start = formulas_of(Moments(sample).estimates)
    estimates.steps += pivots.steps
    return replace(
        found,
        formulas=formulas_of(estimates),
        pivots={sample.unknown.index(theta): pivot for theta, pivot in pivots.found.items()},
        start=start if start and len(start.indices) == len(sample.unknown) else None,
        trace=encode(estimates.trace(sample.unknown)),
    )


def _constants(formula: Expr, x: Expr) -> set[Basic]:
    """Those that have no closed form, or none in floating point. The compiled law supplies them instead."""
    found = set(outermost(formula, Unsolved))
    for factor in sp.Mul.make_args(substitute(formula, dict.fromkeys(found, S.One))):
        if not depends(factor, x) and not is_computable(factor):
            found.add(factor)
    return found


def _pieces(sample: Sample) -> tuple[tuple[Piece, ...], bool]:
    parts = sample.law.parts
    constants = [_constants(part.formula, sample.x) for part in parts]
    if any(own != constants[0] for own in constants) or any(depends(c, sample.x) for c in constants[0]):
        raise Declined("the density has no closed form")
    found = []
    for part, log in zip(parts, sample.logarithms, strict=True):
        if constants[0]:
            log = logarithm(substitute(part.formula, dict.fromkeys(constants[0], S.One)), sample.inside(part))
        made = piece(
            sample, log, sample.inside(part), sample.region(part) if parts[1:] else None, not constants[0]
        )
        others = sp.Tuple(*(other.formula for other in parts if other is not part))
        own = [
            theta for theta in sample.unknown if depends(part.formula, theta) and not depends(others, theta)
        ]
        found.append(replace(made, needs=2 * len(own) if isinstance(part, Stretch) else 0))
    return tuple(found), not constants[0]


def _possible(sample: Sample, part: Part) -> Basic:
    """The part's support, without the ends that depend on unknown parameters."""
    lo, hi = (
        end if not sample.varies(end) else S.Zero if sample.facts.nonnegative(-way * end) else way * oo
        for way, end in ((-1, part.lo), (1, part.hi))
    )
    low, high = (
        shut if new == old else not sample.facts.nonzero(old)
        for new, old, shut in zip((lo, hi), (part.lo, part.hi), part.closed, strict=True)
    )
    kind = type(part) if lo == hi or isinstance(part, Lattice) else Stretch
    return kind(S.One, lo, hi, (low, high)).support(sample.x)


def _first(sample: Sample) -> float | None:
    lo = sample.ends[0]
    if not on_the_integers(sample.law, sample.facts) or not (lo.is_Integer or sample.facts.nonnegative(lo)):
        return None
    return float(lo) if lo.is_Integer else 0.0


def margin_of(condition: Basic) -> Expr:
    return condition.gts - condition.lts if is_inequality(condition) else only_if(condition)


def _range(sample: Sample, theta: Expr, conditions: list[Basic]) -> list[Expr]:
    sides = ([end for end in side if not sample.varies(end)] for side in sample.bounds(theta, conditions))
    return [
        apply(kind, *side) if side[1:] else [*side, far][0]
        for kind, side, far in zip((sp.Max, sp.Min), sides, (-oo, oo), strict=True)
    ]


def _corners(sample: Sample) -> dict[int, str]:
    found = {}
    for i, theta in enumerate(sample.unknown):
        if lines := [linear_in(corner, theta) for corner in sample.corners if depends(corner, theta)]:
            places = sp.Tuple(*(-line[0] / line[1] for line in lines if line))
            if None in lines or sample.varies(places):
                raise ModelError(
                    f"the density has a corner that {theta.name} does not place alone; give its place a "
                    "parameter of its own"
                )
            found[i] = of_each(sample, places)
    return found


def _jumps(sample: Sample) -> bool:
    """Whether the density is not plainly continuous where a parameter ends one of its parts."""
    parts, x = sample.law.parts, sample.x
    for end in {end for part in parts for end in (part.lo, part.hi) if end not in sample.ends}:
        rise = sp.Add(*(((p.lo == end) - (p.hi == end)) * substitute(p.formula, {x: end}) for p in parts))
        if sample.varies(end) and tidy(rise, sample.facts) != 0:
            return True
    return any(sample.varies(step) for step in sp.Tuple(*sample.logarithms).atoms(sp.sign))


def formulas_of(estimates: Estimates) -> Formulas:
    averages, sample, settled = estimates.averages, estimates.averages.sample, estimates.settled()
    body = program(sample, least=averages.least, greatest=averages.greatest)

    def ready(expr: Expr) -> Expr:
        """Computes the statistics in it, each over one block of the data at a time."""
        for symbol in sorted(symbols_in(expr) & set(averages.meanings), key=str):
            if symbol not in body.names:
                kind, function = averages.meanings[symbol]
                function = averages.spelt(ready(function))
                inner = Program((), sample.x, body.names)
                inner.prefix = "w"
                spelt = (
                    ("x, weights", inner.summed(function)) if kind == "mean" else ("x", inner.name(function))
                )
                body.lines += inner.function(*spelt).split("\n")
                body.names[symbol] = f"s{len(body.lines)}"
                body.lines.append(f"{body.names[symbol]} = {kind}(f, x)")
        return expr

    for theta, formula in settled.items():
        name = body.name(ready(formula))
        body.lines.append(f"{body.names[theta]} = float({name})")
    result = body.listed((*sample.unknown, *sample.known))
    return Formulas(tuple(map(sample.unknown.index, settled)), body.function("t, x, least, greatest", result))
