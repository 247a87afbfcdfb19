"""The greatest likelihood over some of the parameters: smooth ones are climbed, and the others scanned."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from symstat.core.errors import ModelError
from symstat.core.progress import with_progress
from symstat.data.fitting.mixtures import climbable, collapsed, em_starts
from symstat.data.fitting.model import Values, function
from symstat.data.fitting.newton import Peak, climb, summit
from symstat.data.fitting.problem import Problem
from symstat.data.fitting.starts import starts
from symstat.data.tables.cells import Floats

SMALL = 100
"""A sample of fewer may well have several peaks, so several starts are climbed."""
LARGE = 20_000
"""A sample of more is first searched on a part of it."""
PART = 4000
TIE = 1e-8
FIRST_LOOKS = 24
PLAUSIBLE = 1.0
"""How far below the best a corner's log-likelihood may be for its neighbours to be tried."""


def greatest(problem: Problem, theta: Values, free: Sequence[int], guess: Values | None = None) -> Peak:
    """`theta` has the values of the others. A `guess` is trusted if a climb from it converges."""
    plan = problem.model.plan
    if not (plan.integers or plan.corners):
        return _smooth(problem, theta, free, guess)
    rough = [i for i in free if i in plan.integers or i in plan.corners]
    if len(whole := [plan.unknown[i] for i in rough if i in plan.integers]) > 1:
        raise ModelError(f"only one integer can be searched for: give a value to {' or '.join(whole)}")
    if not rough:
        return _smooth(problem, theta, free, guess)
    smooth, moving = [i for i in free if i not in rough], climbable(problem, free)
    tries = [guess] if guess and problem.allows(guess) else _starts(problem, theta, free)
    near = (climb(problem.terrain, start, moving, 12) for start in tries)
    sound = (peak for peak in near if not (plan.mixture and collapsed(problem, peak.theta)))
    peak = max(sound, key=lambda peak: peak.value, default=Peak(theta, -math.inf))
    for _ in range(4 * len(rough) - 3):
        before = peak.value
        for i in rough:
            peak = _Scan(problem, peak.theta, i, smooth, guess is None and problem.size > LARGE).best()
        if peak.value <= before + TIE:
            break
    return peak


def _starts(problem: Problem, theta: Values, free: Sequence[int]) -> Iterable[Values]:
    return (em_starts if problem.model.plan.mixture else starts)(problem, theta, free)


def _smooth(problem: Problem, theta: Values, free: Sequence[int], guess: Values | None) -> Peak:
    mixture = problem.model.plan.mixture
    if not free:
        return climb(problem.terrain, theta, free)
    if guess is None and problem.size > LARGE and len(problem.tally[0]) > LARGE:
        part = problem.thinned(PART if problem.model.separable else max(PART, problem.size // 16))
        guess = None if part is problem else _smooth(part, theta, free, None).theta
    thorough = mixture or problem.size < SMALL
    found: list[Peak] = []
    for start in chain([guess] if guess else [], _starts(problem, theta, free)):
        peak = summit(problem.terrain, start, free)
        if mixture and peak.converged and collapsed(problem, peak.theta):
            peak = Peak(peak.theta, peak.value)
        if peak.converged and (start is guess or not (thorough or found)):
            return peak
        found.append(peak)
        if peak.converged and not mixture and (len(found) > 3 or not thorough):
            break
        if problem.size > LARGE and sum(peak.drift is not None for peak in found) > 1:
            break
    return _best(found, theta, mixture)


def _best(peaks: list[Peak], theta: Values, mixture: bool) -> Peak:
    """The first of the highest true peaks. A mixture's spikes are higher, but are not estimates."""
    highest = max(peaks, key=lambda peak: peak.value, default=Peak(theta, -math.inf))
    if not (sound := [peak for peak in peaks if peak.converged]):
        return highest
    top = max(peak.value for peak in sound)
    if not mixture and highest.value > top + 1e-4:
        return highest
    return next(peak for peak in sound if peak.value >= top - TIE * (1 + abs(top)))


class _Scan:
    """The profile of one parameter that is an integer, or that puts a corner at each observation."""

    def __init__(
        self, problem: Problem, theta: Values, index: int, smooth: Sequence[int], slow: bool
    ) -> None:
        self.slow = slow
        self.problem, self.theta, self.index, self.smooth = problem, theta, index, smooth
        self.peaks: dict[float, Peak] = {}

    def at(self, value: float) -> Peak:
        if value not in self.peaks:
            sound = [v for v, peak in self.peaks.items() if peak.converged]
            guess = self.peaks[min(sound, key=lambda v: abs(v - value))].theta if sound else self.theta
            guess = [*guess[: self.index], value, *guess[self.index + 1 :]]
            peak = summit(self.problem.terrain, guess, self.smooth)
            if self.problem.model.plan.mixture:
                peak = (
                    peak
                    if peak.converged and not collapsed(self.problem, peak.theta)
                    else Peak(guess, -math.inf)
                )
            elif not peak.converged and not peak.drift:
                peak = _smooth(self.problem, guess, self.smooth, None)
            self.peaks[value] = peak
        return self.peaks[value]

    def best(self) -> Peak:
        if self.index in self.problem.model.plan.integers:
            return self._among_integers()
        lo, hi = self.problem.box[self.index]
        corners = function(self.problem.model.plan.corners[self.index])(self.theta, self.problem.x)
        places = np.unique(np.concatenate([*corners, [lo, hi]]))
        places = places[(lo <= places) & (places <= hi) & np.isfinite(places)]
        last, reach = len(places) - 1, len(places)
        if self.problem.size > LARGE:  # the climb came within a few standard errors
            reach = 6 * math.isqrt(len(places))
        centre = min(int(np.searchsorted(places, self.theta[self.index])), last)
        first = (
            np.linspace(max(centre - reach, 0), min(centre + reach, last), FIRST_LOOKS).astype(int).tolist()
        )
        first.sort(key=lambda k: abs(k - centre))
        return self._beside(places, self._refined([centre, *first], lambda k: float(places[k]), PLAUSIBLE))

    def _refined(self, first: list[int], value_of: Callable[[int], float], margin: float) -> int:
        """Halves the gap beside the highest point, for as long as one is within a margin of the best."""
        heights = {k: self.at(value_of(k)).value for k in first}
        looks = range(max(40, min(400, 10**6 // len(self.problem.tally[0]))))
        for _ in with_progress(looks, "Scanning") if self.slow else looks:
            gaps = [
                (max(heights[a], heights[b]), (a + b) // 2) for a, b in pairwise(sorted(heights)) if b - a > 1
            ]
            height, middle = max(gaps, default=(-math.inf, 0))
            if height < max(heights.values()) - margin or height == -math.inf:
                break
            heights[middle] = self.at(value_of(middle)).value
        return max(sorted(heights), key=heights.__getitem__)

    def _beside(self, places: Floats, k: int) -> Peak:
        """The peak may lie between two corners, or beyond them all."""
        from scipy.optimize import minimize_scalar  # slow to import

        here, width = float(places[k]), float(places[-1] - places[0]) or 1.0
        for way in (-1, 1):
            end = float(places[k + way]) if 0 <= k + way < len(places) else here + way * width
            if self.at(here + (end - here) * 1e-3).value > self.at(here).value:
                minimize_scalar(
                    lambda share, end=end: -max(self.at(here + (end - here) * float(share)).value, -1e300),
                    bounds=(0, 1),
                    method="bounded",
                    options={"xatol": 1e-9},
                )
        best = max(self.peaks.values(), key=lambda peak: peak.value)
        return best if best.value > self.at(here).value + TIE / 100 else self.at(here)

    def _among_integers(self) -> Peak:
        lo, hi = self.problem.box[self.index]
        origin = math.ceil(lo) if math.isfinite(lo) else math.floor(hi) if math.isfinite(hi) else 0
        reach = max(10**7, 10**4 * abs(origin))
        offsets = np.unique(np.geomspace(1, min(reach, hi - lo + 1), FIRST_LOOKS).astype(int) - 1).tolist()
        first = [k for step in offsets for k in (origin + step, origin - step) if lo <= k <= hi]
        first += [math.floor(hi)] if math.isfinite(hi) else []
        k = self._refined(first, float, 0.0)
        peak = self.at(float(k))
        if abs(k - origin) > reach / 30:
            return peak._replace(converged=False, drift=(self.index, math.copysign(math.inf, k - origin)))
        return peak
