"""Picks the fastest way to each function's values that keeps their digits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from symstat.codegen.runtime.arguments import ArgumentError, Parameters, checked, over_arrays
from symstat.codegen.runtime.arrays import BLOCK, length, taken
from symstat.codegen.runtime.panels import Panels
from symstat.codegen.runtime.tables import COARSE, FINE, Guide, LookUp, Polynomials

REAL, DOUBLE = (float, int), np.dtype(float)
CHEAP, COSTLY, ITERATIVE = range(3)
RAREST_DRAW = 2.0**-54
SIDES = {"cdf": -1, "sf": 1, "logcdf": -1, "logsf": 1, "ppf": -1, "isf": 1}
FEWEST_FOR_FINE = {COSTLY: 200_000, ITERATIVE: 40_000}
FEWEST_FOR_COARSE = 800
FEWEST_FOR_LOOK_UP = 100
FEWEST_FOR_PANELS = 4
LONGEST_LOOK_UP = 2**17


def between(low: Any, value: Any, high: Any, strict: bool = False) -> bool:
    """Whether all of `value` lies within two bounds, either of which may be None."""
    return (low is None or ordered(low, value, strict)) and (high is None or ordered(value, high, strict))


def ordered(a: Any, b: Any, strict: bool) -> bool:
    if type(a) is np.ndarray:
        if type(b) is np.ndarray:
            return bool((a < b if strict else a <= b).all())
        a = np.maximum.reduce(a)
    elif type(b) is np.ndarray:
        b = np.minimum.reduce(b)
    return a < b if strict else a <= b


class Law:
    def __init__(
        self, parameters: Parameters, kind: str, ends: Callable[..., Any], guess: Callable[..., Any]
    ) -> None:
        self.parameters, self.kind, self.ends, self.guess = parameters, kind, ends, guess
        self.functions: dict[str, Function] = {}
        self.panels = lru_cache(maxsize=16)(self._panels)

    def function(self, name: str, *members: Any) -> "Function":
        self.functions[name] = Function(self, name, *members)
        return self.functions[name]

    def _panels(self, law: tuple[Any, ...]) -> Panels:
        def beyond(x: float, side: int) -> float:
            return self.functions["cdf" if side < 0 else "sf"].careful(np.float64(x), *law)

        return Panels(lambda x: self.functions["pdf"].exactly(x, *law), self.ends(*law), beyond)

    def sample(self, size: Any, rng: Any, *law: Any) -> Any:
        """By inversion, with one uniform number for each draw."""
        try:
            u = np.random.default_rng(rng).random(size)
        except (TypeError, ValueError) as error:
            raise ArgumentError(f"a sample needs a size, and a Generator or a seed: {error}") from None
        _, law = checked(self.parameters, 0.0, law)
        if np.ndim(u) and all(not value.ndim and value == value for value in law):
            draws = self.functions["ppf"].filled(u.reshape(-1), u.reshape(-1), law).reshape(u.shape)
        else:
            draws = np.asarray(self.functions["ppf"](np.maximum(u, RAREST_DRAW), *law))
        if draws.shape != np.shape(u):
            raise ArgumentError(f"the parameters do not broadcast to the size {np.shape(u)}")
        whole = self.kind == "integer" and (
            not draws.size or between(-(2.0**63), draws.reshape(-1), 2.0**63, True)
        )
        return (draws.astype(np.int64) if whole else draws)[()]


@dataclass(eq=False)
class Function:
    law: Law
    name: str
    public: Callable[..., Any]
    quick: Callable[..., Any]
    careful: Callable[..., Any]
    block: Callable[..., Any]
    loop: Callable[..., int] | None
    cost: int
    """Of its closed form: a table of polynomials is faster than all but a cheap one."""

    def __post_init__(self) -> None:
        self.side, self.inverse = SIDES.get(self.name, 0), self.name in ("ppf", "isf")
        self.table = lru_cache(maxsize=16)(self._table)
        self.direct = None if self.law.kind == "integer" else self.loop
        self.fewest_for_a_table = FEWEST_FOR_COARSE if self.cost == ITERATIVE else BLOCK
        if self.law.kind == "integer":
            self.fewest_for_a_table = FEWEST_FOR_LOOK_UP

    def __call__(self, point: Any, *values: Any) -> Any:
        x, law = checked(self.law.parameters, point, values)
        if not x.size or any(value.ndim for value in law):
            return over_arrays(lambda x, *law: self._of_a_block(x, law), x, law)
        if x.ndim:
            return self.of_an_array(np.ascontiguousarray(x).reshape(-1), *law).reshape(x.shape)
        named = dict(zip(self.law.parameters.names, map(float, law), strict=True))
        if not all(type(value) in REAL for value in (point, *values)):
            return self.public(float(x), **named)
        if (
            self.inverse
            and self.law.kind == "integer"
            and (near := self._near_the_guess(x, law, named)) is not None
        ):
            return near
        return over_arrays(self.exactly, x, law)

    def _near_the_guess(self, level: Any, law: tuple[Any, ...], named: dict[str, float]) -> float | None:
        tail, side = self.law.functions["cdf" if self.side < 0 else "sf"].public, self.side
        with np.errstate(all="ignore"):
            k = float(np.floor(self.law.guess(level, side, *law)))
        if not (0 < level < 1 and abs(k) < 2**52):
            return None
        way = -1 if (tail(k, **named) - level) * side <= 0 else 1
        for _ in range(4):
            if ((tail(k + way, **named) - level) * side <= 0) == (way > 0):
                return k + (way > 0)
            k += way
        return None

    def exactly(self, x: Any, *law: Any) -> Any:
        """With no table of this function's own."""
        value = self.quick(x, *law)
        if type(x) is not np.ndarray:
            return x if x != x else value if value == value else self._with_care(np.array([x]), law)[0]
        value = np.where(x == x, value, np.nan)
        if len(missed := np.flatnonzero((value != value) & (x == x))):
            value[missed] = self._with_care(x[missed], taken(law, missed))
        return value

    def _with_care(self, x: Any, law: tuple[Any, ...]) -> Any:
        value = np.full(len(x), np.nan)
        if (
            self.side
            and self.law.kind == "continuous"
            and len(x) >= FEWEST_FOR_PANELS
            and not length(law)
            and (panels := self.law.panels(law)).usable
        ):
            value = (panels.quantile if self.inverse else panels.tail)(x, self.side)
            if self.name.startswith("log"):
                value = np.where(value > 0.5, np.log1p(-panels.tail(x, -self.side)), np.log(value))
        if len(missed := np.flatnonzero(value != value)) == 1 and not length(law):
            value[missed] = self.careful(
                x[missed[0]], *law
            )  # NumPy's scalars are faster than its arrays of one
        elif len(missed):
            value[missed] = self.careful(x[missed], *taken(law, missed))
        return value

    def of_an_array(self, x: Any, *values: Any) -> Any:
        """The parameters are valid scalars."""
        if x.dtype is not DOUBLE or x.ndim != 1 or not len(x) or not x.flags.c_contiguous:
            return self(x, *values)
        if self.direct and not self.direct(x, out := np.empty(len(x)), *map(float, values)):
            return out
        law = tuple(map(np.float64, values))
        if len(x) < self.fewest_for_a_table:
            return self._of_a_block(x, law)
        return self.filled(x, np.empty(len(x)), law)

    def filled(self, x: Any, out: Any, law: tuple[Any, ...]) -> Any:
        """If `out` is `x`, those are uniform draws, of which 0 is raised a little."""
        places, missed = list[Any](), list[Any]()
        with np.errstate(all="ignore"):
            table = self._table_for(x, law) if len(x) >= self.fewest_for_a_table else None
            for start in range(0, len(x), BLOCK):
                points, values = x[start : start + BLOCK], out[start : start + BLOCK]
                points = np.maximum(points, RAREST_DRAW) if np.may_share_memory(x, out) else points
                if not table and not self.loop:
                    values[:] = self._of_a_block(points, law)
                elif table(points, values) if table else self.loop and self.loop(points, values, *law):
                    (lost,) = np.isnan(values).nonzero()
                    places, missed = [*places, start + lost], [*missed, points[lost]]
                if missed and (sum(map(len, missed)) > BLOCK or start + BLOCK >= len(x)):
                    out[np.concatenate(places)] = self._of_a_block(np.concatenate(missed), law)
                    places, missed = [], []
        return out

    def _of_a_block(self, x: Any, law: tuple[Any, ...]) -> Any:
        if (
            self.loop
            and not self.direct
            and not length(law)
            and not self.loop(x, out := np.empty(len(x)), *map(float, law))
        ):
            return out
        try:
            with np.errstate(all="raise"):
                if type(value := self.block(x, *law)) is np.ndarray:
                    return value
        except FloatingPointError:
            pass
        with np.errstate(all="ignore"):
            return self.exactly(x, *law)

    @staticmethod
    def extremes(x: Any) -> tuple[float, float]:
        return float(np.minimum.reduce(x)), float(np.maximum.reduce(x))

    def _table_for(self, x: Any, law: tuple[Any, ...]) -> Any:
        if self.law.kind == "continuous" and self.cost > CHEAP:
            fine = len(x) >= FEWEST_FOR_FINE[self.cost]
            if self.inverse and np.count_nonzero(np.abs(x[:: len(x) // 32] - 0.5) < 0.499) < 8:
                return None  # the levels are in the tails, beyond any table
            if self.cost == ITERATIVE or fine:
                octaves, grain = (15, FINE) if fine else (len(x).bit_length() - 6, COARSE)
                return (
                    self.table(law, octaves, grain) if self.inverse else self._about(x, law, octaves, grain)
                )
        if self.law.kind != "integer":
            return None
        if self.inverse:
            return self.table(law, len(x).bit_length())
        least, most = self.extremes(x)
        short = most - least < min(len(x), LONGEST_LOOK_UP) and abs(least) < 2**52
        return self.table(law, least // 1, most // 1 + 1) if short else None

    def _about(
        self, x: Any, law: tuple[Any, ...], octaves: int, grain: tuple[int, int]
    ) -> Polynomials | None:
        """The origin is an end of the range, unless the points keep far from that."""
        few = np.sort(x[:: len(x) // 500 + 1])
        low, middle, high = (float(few[len(few) * i // 4]) for i in (1, 2, 3))
        start, end = min(self.law.ends(*law)), max(self.law.ends(*law))
        origin = float(start) if middle - start < 4 * (high - low) else middle
        outer = 0 if grain == FINE else len(few) // 50
        reach = min(
            (2 if grain == FINE else 1.2) * max(few[-1 - outer] - origin, origin - few[outer]), end - start
        )
        if not 1e-290 < reach < 1e290 or abs(origin) > 1e6 * reach:
            return None
        return Polynomials(partial(self._of_a_block, law=law), origin, reach, octaves, grain, origin != start)

    def _table(self, law: tuple[Any, ...], *extent: Any) -> Any:
        if self.law.kind == "continuous":
            return Polynomials(partial(self._of_a_block, law=law), None, 0.5, *extent)
        if not self.inverse:
            between = np.nan if self.side else -np.inf if "log" in self.name else 0.0
            return LookUp(extent[0], self._of_a_block(np.arange(*extent), law), between)
        (bits,) = extent
        first, last = (self.law.guess(np.float64(2.0 ** -(bits + 6)), side, *law) for side in (-1, 1))
        if bits > 12 or not last - first < 2**bits:
            first, last = (self.law.functions[name](2.0 ** -(bits + 2), *law) for name in ("ppf", "isf"))
        start, end = min(self.law.ends(*law)), max(self.law.ends(*law))
        first = float(max(first // 1, start))
        last = min(last + 1, end, first + min(2**bits, LONGEST_LOOK_UP))
        if not abs(first) < 2**52:
            return None
        tail = self.law.functions["cdf" if self.side < 0 else "sf"]
        tails = tail._of_a_block(np.arange(first - 1, last + 1), law)
        return Guide(first - 1, tails, self.side, 2 ** min(max(bits - 2, 1), 12))
