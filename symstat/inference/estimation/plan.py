"""All that fitting needs of a model, as plain data. Each function is the source of a `def f`.

`t` is the list of the parameters' values, the unknown ones first; `x` is an array of observations.
"""

from dataclasses import dataclass, field

Source = str


@dataclass(frozen=True)
class Kernel:
    """A sum over observations, followed by its gradient and the lower triangle of its Hessian."""

    prepare: Source
    """f(x): the columns that `terms` takes, and the terms that are free of the parameters."""
    terms: Source
    """f(t, weights, dot, *columns): the sums of the others; `dot` gives the weighted sum of a product."""
    combine: Source
    """f(t, count, *the sum of each term)."""
    slopes: Source
    """f(t, x): the gradient for each observation."""


@dataclass(frozen=True)
class Piece:
    """A part of a law, or its survival function."""

    logarithm: Source
    """f(t, x)."""
    region: Source | None
    """f(t, x): where it counts, if that is not on the whole support."""
    kernel: Kernel | None
    """None if some derivative has no formula."""
    needs: int = 0
    """How many observations it takes to keep this part of a mixture from collapsing."""


@dataclass(frozen=True)
class Pivot:
    law: str
    """"gamma" or "normal"."""
    function: Source
    """f(t, ratio): the parameter that multiplies the pivot's value at t by that; or f(t): the variance."""
    shape: float
    lost: int
    """How many observations go to the estimate of the other parameter."""


@dataclass(frozen=True)
class Formulas:
    """Estimates in closed form."""

    indices: tuple[int, ...]
    function: Source
    """f(t, x, least, greatest): `t` with these filled in."""


@dataclass(frozen=True)
class Matching:
    """The method of moments."""

    formulas: Formulas
    moments: Source
    """f(t): those of the law."""
    powers: Source
    """f(x): the functions whose means are the sample's moments."""
    margins: Source
    """f(t): positive where the moments exist."""
    trace: bytes


@dataclass(frozen=True)
class Plan:
    variable: str
    unknown: tuple[str, ...]
    known: tuple[str, ...]
    size: str
    """The name of the sample's size, which may be among the known parameters."""
    pieces: tuple[Piece, ...]
    discrete: bool
    continuous: bool
    mixture: bool
    normalised: bool
    """False if the pieces lack a constant that has no closed form."""
    support: Source | None
    """f(t, x): whether some value of the unknown parameters could give x."""
    support_text: str
    first: float | None
    """For a law on the integers, one below which it has no value."""
    conditions: tuple[tuple[str, bool], ...]
    """What the parameters must satisfy, and whether its margin may be 0."""
    margins: Source
    """f(t, least, greatest): one for each condition."""
    box: Source
    """f(t, least, greatest): a pair of bounds for each unknown parameter."""
    integers: frozenset[int]
    corners: dict[int, Source]
    """f(t, x): the values of a parameter at which the likelihood has corners."""
    jumps: bool
    """Whether it may jump there."""
    edges: frozenset[int]
    """The parameters that move an end of the support."""
    formulas: Formulas
    pivots: dict[int, Pivot] = field(default_factory=dict)
    start: Formulas | None = None
    trace: bytes = b""
