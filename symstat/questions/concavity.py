"""Whether a density is log-concave, as adaptive rejection sampling needs."""

from functools import partial
from itertools import pairwise

import sympy as sp

from symstat.calculus.growth import end_limits
from symstat.calculus.regions import where_true
from symstat.calculus.tidy import tidy
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import parameter, relation
from symstat.core.cases import by_cases
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.nodes import Quantity
from symstat.core.text import text
from symstat.model.build import build_model
from symstat.model.parts import disjoint, span
from symstat.quantities.distribution import subject_law
from symstat.quantities.modes import log_slope
from symstat.quantities.solver import Restart, Solver
from symstat.questions.answer import Setting
from symstat.questions.reading import read_subject


def concavity_fault(given: str, of: str, values: dict[str, sp.Rational]) -> str | None:
    """Why the subject's density is not known to be log-concave at these values of the parameters."""
    model = build_model(given)
    asked = read_subject(of, model)
    setting = Setting(model, asked)
    assumptions = setting.assumptions
    for name, value in values.items():
        assumptions = assumptions.plus(relation(sp.Eq, parameter(name), value))
    question, solver = model.in_full(asked, assumptions.facts), setting.solver(assumptions.facts)
    try:
        cases = by_cases(partial(_fault, solver, question), assumptions.facts)
    except (Declined, Restart):
        return "the sign of its logarithm's second derivative could not be settled"
    return next((case.value for case in cases if case.value), None)


def _fault(solver: Solver, question: Quantity, facts: Facts) -> str | None:
    if not (law := subject_law(solver, question, facts)).continuous:
        return "it has atoms"
    x, parts = law.x, disjoint(law, facts)
    slopes = {part: log_slope(part, x, facts) for part in parts}
    for part, slope in slopes.items():
        where = span(part, x, facts)
        curvature = tidy(slope.diff(x), where.inside)
        if not where.inside.nonnegative(-curvature):
            for cell in where_true(relation(sp.Gt, curvature, 0), where):
                return f"its logarithm is convex from {text(cell.lo)} to {text(cell.hi)}"
        # The logarithm of x^2 curves down on both sides of 0, and still is not concave.
        breaks = [
            zero for edge in (part.formula, *singular_parts(slope, where)) for zero in zeros(edge, where)
        ]
        if len(cells := cut(where, breaks)) > 1:
            return f"it is 0, or not smooth, at {text(cells[0].hi)}"
    for left, right in pairwise(parts):
        if facts.less(left.hi, right.lo):
            return f"it is 0 from {text(left.hi)} to {text(right.lo)}"
        (below, entering), (above, leaving) = (
            [end_limits(f, x, part.lo, part.hi, facts)[end] for f in (part.formula, slopes[part])]
            for part, end in ((left, 1), (right, 0))
        )
        if not (facts.positive(below) and facts.zero(tidy(below - above, facts))):
            return f"it jumps or is 0 at {text(left.hi)}"
        if not facts.at_most(leaving, entering):
            return f"its logarithm bends upwards at {text(left.hi)}"
    return None
