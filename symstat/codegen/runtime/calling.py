"""Picks the fastest way to each function's values that keeps their digits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from symstat.codegen.runtime.arguments import ArgumentError, Parameters, checked, over_arrays
from symstat.codegen.runtime.arrays import BLOCK, length, taken
from symstat.codegen.runtime.panels import Panels
from symstat.codegen.runtime.tables import Guide, LookUp, Polynomials

REAL = (float, int)
SIDES = {"cdf": -1, "sf": 1, "logcdf": -1, "logsf": 1, "ppf": -1, "isf": 1}
FEWEST_FOR_POLYNOMIALS = 20000
FEWEST_FOR_LOOK_UP = 100
FEWEST_FOR_PANELS = 4
LONGEST_LOOK_UP = 2**17


def between(low: Any, value: Any, high: Any, strict: bool = False) -> bool:
    """Whether all of `value` lies within two scalars, either of which may be None."""
    array = type(value) is np.ndarray
    if low is not None and not (
        (least := np.minimum.reduce(value) if array else value) > low or (least == low and not strict)
    ):
        return False
    return (
        high is None
        or (most := np.maximum.reduce(value) if array else value) < high
        or (most == high and not strict)
    )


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
        u = np.maximum(u, 2.0**-54, out=u) if np.ndim(u) else max(u, 2.0**-54)
        draws = np.asarray(self.functions["ppf"](u, *law))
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
    costly: bool
    """Whether a table of polynomials is faster than its closed form."""

    def __post_init__(self) -> None:
        self.side, self.inverse = SIDES.get(self.name, 0), self.name in ("ppf", "isf")
        self.table = lru_cache(maxsize=16)(self._table)

    def __call__(self, point: Any, *values: Any) -> Any:
        x, law = checked(self.law.parameters, point, values)
        if length(law) or not x.size or any(value.ndim for value in law):
            return over_arrays(self.exactly, x, law)
        if x.ndim:
            return self._of_an_array(x.reshape(-1), law).reshape(x.shape)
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
                value = np.where(value < 0.5, np.log(value), np.log1p(-panels.tail(x, -self.side)))
        if len(missed := np.flatnonzero(value != value)) == 1 and not length(law):
            value[missed] = self.careful(
                x[missed[0]], *law
            )  # NumPy's scalars are faster than its arrays of one
        elif len(missed):
            value[missed] = self.careful(x[missed], *taken(law, missed))
        return value

    def _of_an_array(self, x: Any, law: tuple[Any, ...]) -> Any:
        table = (
            self._table_for(x, law)
            if len(x) >= FEWEST_FOR_LOOK_UP and (self.costly or self.law.kind == "integer")
            else None
        )
        if table is None and self.loop is None:
            return self._by_blocks(x, law) if len(x) > BLOCK else self._of_a_block(x, law)
        out, missed = np.empty(len(x)), []
        with np.errstate(all="ignore"):
            for start in range(0, len(x), BLOCK):
                points, values = np.ascontiguousarray(x[start : start + BLOCK]), out[start : start + BLOCK]
                if table(points, values) if table else self.loop and self.loop(points, values, *law):
                    missed.append(start + np.flatnonzero(values != values))
        if missed:
            places = np.concatenate(missed)
            out[places] = self._by_blocks(x[places], law)
        return out

    def _by_blocks(self, x: Any, law: tuple[Any, ...]) -> Any:
        out = np.empty(len(x))
        for start in range(0, len(x), BLOCK):
            out[start : start + BLOCK] = self._of_a_block(x[start : start + BLOCK], law)
        return out

    def _of_a_block(self, x: Any, law: tuple[Any, ...]) -> Any:
        try:
            with np.errstate(all="raise"):
                if type(value := self.block(x, *law)) is np.ndarray:
                    return value
        except FloatingPointError:
            pass
        with np.errstate(all="ignore"):
            return self.exactly(x, *law)

    def _table_for(self, x: Any, law: tuple[Any, ...]) -> Any:
        if self.law.kind == "continuous" and len(x) >= FEWEST_FOR_POLYNOMIALS:
            return self.table(law) if self.inverse else self._about_the_points(x, law)
        if self.law.kind != "integer":
            return None
        if self.inverse:
            return self.table(law, len(x).bit_length())
        least, most = np.minimum.reduce(x), np.maximum.reduce(x)
        short = most - least < min(len(x), LONGEST_LOOK_UP) and abs(least) < 2**52
        return self.table(law, least // 32 * 32, most // 32 * 32 + 32) if short else None

    def _about_the_points(self, x: Any, law: tuple[Any, ...]) -> Polynomials | None:
        """The origin is an end of the range, unless the points keep far from that."""
        few = x[:: len(x) // 1000]
        if not len(few := few[np.isfinite(few)]):
            return None
        low, middle, high, top = np.quantile(few, [0.25, 0.5, 0.75, 0.999])
        start = min(self.law.ends(*law))
        origin = float(start if middle - start < 4 * (high - low) else middle)
        with np.errstate(all="ignore"):
            reach = 2 * max(top - origin, origin - few.min())
            return (
                Polynomials(partial(self._by_blocks, law=law), origin, reach)
                if 1e-290 < reach < 1e290
                else None
            )

    def _table(self, law: tuple[Any, ...], *extent: Any) -> Any:
        values: Callable[[Any], Any] = partial(self._by_blocks, law=law)
        if self.law.kind == "continuous":
            with np.errstate(all="ignore"):
                return Polynomials(values, 0.0, 0.5, folded=True)
        if not self.inverse:
            return LookUp(
                extent[0],
                values(np.arange(*extent)),
                None if self.side else -np.inf if "log" in self.name else 0.0,
            )
        rare = 2.0 ** -(extent[0] + 2)
        first, last = (self.law.functions[name](rare, *map(float, law)) for name in ("ppf", "isf"))
        last = min(last, first + min(2 ** extent[0], LONGEST_LOOK_UP))
        if not abs(first) < 2**52:
            return None
        tails = self.law.functions["cdf" if self.side < 0 else "sf"]._by_blocks(
            np.arange(first - 1, last + 1), law
        )
        return Guide(first - 1, tails, self.side)
