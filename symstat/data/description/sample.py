"""The description of one column."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symstat.core.errors import DataError
from symstat.core.step import Message, caption, captions
from symstat.data.blocks import blocks
from symstat.data.description import formulas, plots
from symstat.data.lemmas import Lemmas
from symstat.data.result import Result
from symstat.data.tables import Column
from symstat.data.tables.cells import Floats
from symstat.data.values import confidence_level, finite, plain
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Heading, Prose

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUANTILE_METHODS = ("linear", "inverted_cdf", "averaged_inverted_cdf")
FENCE = 1.5
MOST_BINS = 100


@dataclass(frozen=True)
class Box:
    """Tukey's: each whisker ends at the last value within 1.5 interquartile ranges of the box."""

    low: float
    q1: float
    median: float
    q3: float
    high: float
    outliers: Floats


def _centred(values: Floats) -> tuple[float, Floats, float]:
    """The mean, the deviations from it, and their unit: a power of 2 in which no moment overflows."""
    unit = math.ldexp(0.5, math.frexp(max(values.max(), -values.min()))[1])
    deviations = values / unit
    rough = deviations.mean()
    deviations -= rough
    correction = deviations.mean()
    deviations -= correction
    return float(rough + correction) * unit, deviations, unit


class Description(Result):
    """What does not exist, such as the variance of one value, is NaN."""

    def __init__(self, column: Column, level: float) -> None:
        self.name, self.dropped, self.level = column.name, column.dropped, confidence_level(level)
        self._sorted = np.sort(column.values)
        self.n, self.min, self.max = len(self._sorted), float(self._sorted[0]), float(self._sorted[-1])
        self.mean, deviations, self.unit = _centred(self._sorted)
        sums = np.zeros(3)
        for part in blocks(deviations):
            squares = np.square(part)
            sums += squares.sum(), squares @ part, squares @ squares
        self._scaled = dict(zip(("B_2", "B_3", "B_4"), (sums / self.n).tolist(), strict=True))
        self._scaled_var = self._scaled["B_2"] * self.n / (self.n - 1) if self.n > 1 else math.nan
        self.var = self._scaled_var * self.unit * self.unit
        self.sd = math.sqrt(self._scaled_var) * self.unit

    def __getitem__(self, name: str) -> "Description":
        """So that a table of one column answers as other tables do."""
        if name != self.name:
            raise DataError(f"there is no column {name!r}, only {self.name!r}")
        return self

    @property
    def se(self) -> float:
        """The standard error of the mean."""
        return float(formulas.STANDARD_ERROR(v=self._scaled_var, n=self.n)) * self.unit

    @property
    def skewness(self) -> float:
        return float(formulas.SKEWNESS(**self._scaled))

    @property
    def kurtosis(self) -> float:
        """3 for a normal law."""
        return float(formulas.KURTOSIS(**self._scaled))

    @property
    def median(self) -> float:
        return self.quantile(0.5)

    @property
    def half_width(self) -> float:
        """Of the band around the ECDF."""
        return float(formulas.HALF_WIDTH(n=self.n, u=self.level))

    def moment(self, k: int) -> float:
        """A_k, the mean of the k-th powers."""
        return _mean_power(self._sorted, k, 1.0)

    def central(self, k: int) -> float:
        """B_k, the mean of the k-th powers of the deviations."""
        return _mean_power(_centred(self._sorted)[1], k, self.unit)

    def quantile(self, u: ArrayLike, method: str = "linear") -> Any:
        """The methods are NumPy's. "inverted_cdf" gives the least value at which the ECDF reaches u."""
        levels, ordered = _points(u), self._sorted
        if not ((levels >= 0) & (levels <= 1)).all():
            raise DataError(f"a quantile's level must lie between 0 and 1, not {u!r}")
        if method not in QUANTILE_METHODS:
            raise DataError(f"{method!r} is not a method: use one of {', '.join(QUANTILE_METHODS)}")
        if method == "linear":
            place = levels * (self.n - 1)
            lower, upper = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)]
            return plain(lower + 2 * (place % 1) * (upper / 2 - lower / 2))
        heights = np.arange(1, self.n) / self.n  # as `ecdf` rounds them
        lower, upper = (ordered[heights.searchsorted(levels, side)] for side in ("left", "right"))
        return plain(lower if method == "inverted_cdf" else lower / 2 + upper / 2)

    def ecdf(self, t: ArrayLike) -> Any:
        """The share of values that are at most t."""
        points = _points(t)
        return plain(np.where(np.isnan(points), np.nan, self._sorted.searchsorted(points, "right") / self.n))

    def band(self, t: ArrayLike) -> tuple[Any, Any]:
        """Bounds that hold the true CDF at every t at once, with probability `level` or more."""
        share, gap = self.ecdf(t), self.half_width
        return plain(np.maximum(share - gap, 0)), plain(np.minimum(share + gap, 1))

    def box(self) -> Box:
        q1, median, q3 = self.quantile([0.25, 0.5, 0.75]).tolist()
        start = self._sorted.searchsorted(q1 - FENCE * (q3 - q1), "left")
        stop = self._sorted.searchsorted(q3 + FENCE * (q3 - q1), "right")
        low, high = min(float(self._sorted[start]), q1), max(float(self._sorted[stop - 1]), q3)
        return Box(low, q1, median, q3, high, np.concatenate([self._sorted[:start], self._sorted[stop:]]))

    def histogram(self, bins: int | None = None) -> tuple[NDArray[np.intp], Floats]:
        """The counts and the edges. Each bin holds its left edge, and the last one both."""
        if bins is not None and (not isinstance(bins, int | np.integer) or not 1 <= bins <= 10**6):
            raise DataError(f"the number of bins must be a whole number from 1 to 10^6, not {bins!r}")
        low, high, count = self.min, self.max, bins or self._bins()
        if bins is None and high - low < 10 * MOST_BINS and not (self._sorted % 1).any():
            width = math.ceil((high - low + 1) / count)  # each bin holds as many whole numbers
            edges = low - 0.5 + width * np.arange((high - low) // width + 2)
        elif low == high:
            edges = low + max(1, abs(low) / 1e6) * np.linspace(-0.5, 0.5, count + 1)
        else:
            edges = np.linspace(low / 2, high / 2, count + 1) * 2
        return np.diff([0, *self._sorted.searchsorted(edges[1:-1]), self.n]), edges

    def _bins(self) -> int:
        """The finer of Sturges' rule and Freedman and Diaconis'."""
        q1, q3 = self.quantile([0.25, 0.75]).tolist()
        robust = (self.max / 2 - self.min / 2) / (q3 - q1) * self.n ** (1 / 3) if q3 > q1 else 0
        return math.ceil(min(max(robust, math.log2(self.n) + 1), MOST_BINS))

    @cached_property
    def derivation(self) -> Derivation:
        return Lemmas(formulas.OF_A_SAMPLE)

    def statistics(self) -> dict[str, float]:
        names = ("n", "dropped", "mean", "se", "var", "sd", "skewness", "kurtosis")
        five = self.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
        return {name: getattr(self, name) for name in names} | dict(
            zip(("min", "q1", "median", "q3", "max"), five, strict=True)
        )

    def findings(self) -> list[Block]:
        return [summary([self])]

    def outline(self) -> list[Block]:
        return [*worked([self]), *self.derivation.outline()]

    def data(self) -> dict[str, Any]:
        box, (counts, edges) = self.box(), self.histogram()
        return {
            "name": self.name,
            **{name: finite(value) for name, value in self.statistics().items()},
            "moments": {k: finite(self.moment(k)) for k in range(1, 5)},
            "central_moments": {k: finite(self.central(k)) for k in range(2, 5)},
            "whiskers": [box.low, box.high],
            "outliers": len(box.outliers),
            "band": {"level": self.level, "half_width": self.half_width},
            "histogram": {"counts": counts.tolist(), "edges": edges.tolist()},
        }

    def draw(self, figure: "Figure") -> None:
        plots.draw_samples(figure, [self])


def shown(value: float) -> float | str:
    return caption("undefined") if math.isnan(value) else value


def summary(samples: list[Description]) -> Grid:
    """A column for each sample, or a row if they are many."""
    statistics = [sample.statistics() for sample in samples]
    names = [name for name in statistics[0] if name != "dropped" or any(s.dropped for s in samples)]
    rows: list[list[Any]] = [["", *captions(*names)]]
    rows += [
        [s.name, *(shown(each[name]) for name in names)] for s, each in zip(samples, statistics, strict=True)
    ]
    header, *body = rows if len(samples) > len(names) else zip(*rows, strict=True)
    return Grid(header, body)


def worked(samples: list[Description]) -> list[Block]:
    """The definitions, and the values that go into each formula."""
    orders = range(1, 5)
    blocks: list[Block] = [
        Heading(1, Message("description")),
        summary(samples),
        Prose([Message("sample statistics defined"), Message("sample quantiles defined")]),
    ]
    for sample in samples:
        numbers = {"half_width": sample.half_width, "level": sample.level}
        numbers |= {name: getattr(sample, name) for name in ("var", "se", "skewness", "kurtosis")}
        words = {name: caption("undefined") if math.isnan(x) else f"{x:.6g}" for name, x in numbers.items()}
        blocks += [
            Heading(2, Message("text", text=sample.name)),
            Grid(
                ["k", *captions("moment A", "central moment B")],
                [[k, sample.moment(k), sample.central(k) if k > 1 else 0] for k in orders],
            ),
            Prose([Message("description worked", n=str(sample.n), **words)]),
        ]
    return blocks


def _mean_power(values: Floats, k: int, unit: float) -> float:
    if not isinstance(k, int | np.integer) or not 0 <= k <= 1000:
        raise DataError(f"a moment's order must be a whole number from 0 to 1000, not {k!r}")
    exponent = math.frexp(np.abs(values).max())[1]
    scaled = np.ldexp(values, -exponent)
    powers = np.abs(scaled) ** k  # far quicker than powers of negative numbers
    with np.errstate(over="ignore"):
        mean = (np.copysign(powers, scaled) if k % 2 else powers).mean()
        return float(np.ldexp(mean, int(k) * (exponent + math.frexp(unit)[1] - 1)))


def _points(values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{values!r} is not a number or an array of numbers") from None
