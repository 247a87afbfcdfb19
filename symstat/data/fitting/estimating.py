"""The estimates for a problem by either method, or the reason why there are none."""

import math
from itertools import islice

import numpy as np

from symstat.core.errors import DataError
from symstat.data.fitting.model import Values, function
from symstat.data.fitting.newton import Peak
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.search import greatest
from symstat.data.fitting.starts import starts
from symstat.data.tables.cells import Floats

MATCHED = 1e-10


@np.errstate(all="ignore")
def estimated(problem: Problem) -> Peak:
    model, count = problem.model, len(problem.x)
    if count < model.count:
        kind = "uncensored " * (problem.tails is not None)
        raise DataError(
            f"{model.count} parameters need at least {model.count} {kind}observations, not {count}"
        )
    if (
        problem.least == problem.greatest
        and model.count > 1
        and model.plan.continuous
        and problem.tails is None
    ):
        raise DataError(f"every value is {problem.least:g}, so the spread cannot be estimated")
    return _likeliest(problem) if model.method == "mle" else _matched(problem)


def _likeliest(problem: Problem) -> Peak:
    model, theta, free = problem.model, problem.blank, range(problem.model.count)
    settled = model.plan.formulas.indices if problem.tails is None else ()
    if settled:
        theta = model.formulas(theta, problem.x, problem.least, problem.greatest)
    if len(settled) == model.count:
        _require_range(problem, theta, "the likelihood would be greatest")
        if 0.0 in (problem.least, problem.greatest) and not math.isfinite(
            problem.terrain.objective(theta, ())[0]
        ):
            raise _failure(problem, Peak(theta, -math.inf))
        return Peak(theta, math.nan, True)
    peak = greatest(problem, theta, [i for i in free if i not in settled])
    if not peak.converged:
        raise _failure(problem, peak)
    return peak


def _require_range(problem: Problem, theta: Values, how: str) -> None:
    if not problem.allows(theta):
        at = ", ".join(f"{name} = {value:g}" for name, value in zip(problem.model.names, theta, strict=False))
        broken = problem.broken(theta)
        raise DataError(
            f"these data give no estimate: {how} at {at}" + f", but the model needs {broken}" * bool(broken)
        )


def _failure(problem: Problem, peak: Peak) -> DataError:
    model = problem.model
    if peak.value == -math.inf:
        faulty = (
            ~np.isfinite(model.log_density(peak.theta, problem.x)) if problem.allows(peak.theta) else None
        )
        if faulty is not None and faulty.any():
            return problem.data.blame(
                faulty, f"a value at which the density of {model.plan.variable} is 0 or infinite"
            )
        if (
            problem.tails is not None
            and faulty is not None
            and model.call("sf", peak.theta, problem.tails.max()) == 0
        ):
            return DataError(
                f"a value is censored at {problem.tails.max():g}, which {model.plan.variable} cannot exceed"
            )
        return DataError("no values of the parameters were found under which these data are possible")
    if model.plan.mixture:
        return DataError(
            "no sound fit of this mixture was found: from every start a part vanished, merged with another "
            "or collapsed onto a few values. Try fewer parts, or let them share a parameter"
        )
    if peak.drift:
        name, bound = model.names[peak.drift[0]], f"{peak.drift[1]:g}".replace("inf", "oo")
        return DataError(
            f"the likelihood has no maximum: it keeps rising as {name} tends to {bound}, so a limit of this "
            "model suits the data better"
        )
    return DataError(
        f"the likelihood has no single maximum that could be found: these data may not determine "
        f"{', '.join(model.names)}, or it may be greatest on an edge of their range"
    )


def _matched(problem: Problem) -> Peak:
    model, matching = problem.model, problem.model.matching
    if len(matching.formulas.indices) == model.count:
        theta = function(matching.formulas.function)(
            problem.blank, problem.x, problem.least, problem.greatest
        )
    else:
        theta = _solved(problem)
    _require_range(problem, theta, "the moments would match")
    if not all(margin > 0 for margin in function(matching.margins)(theta)):
        raise DataError("these data give no estimate: the moments would match only where the law has none")
    return Peak(theta, math.nan, True)


def _solved(problem: Problem) -> Values:
    """Of several roots, the likeliest."""
    from scipy.optimize import least_squares  # slow to import

    model, count = problem.model, problem.model.count
    powers = np.array(function(model.matching.powers)(problem.x))
    target, scale = powers.mean(axis=1), powers.std(axis=1) + 1e-6 * np.abs(powers).mean(axis=1)
    moments, exist = function(model.matching.moments), function(model.matching.margins)

    def gaps(values: Floats) -> Floats:
        theta = [*values, *problem.blank[count:]]
        found = (np.array(moments(theta)) - target) / scale
        return (
            found if min(exist(theta), default=1) > 0 and np.isfinite(found).all() else np.full(count, 1e30)
        )

    tries = [*islice(starts(problem, problem.blank, range(count)), 8)]
    peak = greatest(problem, problem.blank, range(count)) if len(model.plan.integers) < 2 else None
    roots = []
    for start in [peak.theta, *tries] if peak and problem.allows(peak.theta) else tries:
        tolerances = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
        found = least_squares(
            gaps, start[:count], "3-point", np.transpose(problem.box), x_scale="jac", **tolerances
        )
        if np.abs(found.fun).max() < MATCHED:
            roots.append([*found.x.tolist(), *problem.blank[count:]])
    if not roots:
        raise DataError("these data give no estimate: no parameters were found that match their moments")
    return max(roots, key=lambda theta: model.log_density(theta, problem.x).sum())
