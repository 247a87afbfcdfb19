"""A distribution to compute with."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from os import PathLike
from typing import TYPE_CHECKING, Any

from symstat import worker
from symstat.codegen.loading import module_of
from symstat.core.errors import DataError, ModelError, NoClosedForm, SymstatError, TimeLimit
from symstat.core.extras import require
from symstat.core.memo import memo

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symstat.sampling.base import Sampler

BACKENDS = ("numpy", "numba")
FUNCTIONS = ("pdf", "logpdf", "pmf", "logpmf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf")
File = str | PathLike[str] | None


class Distribution:
    """The law of a variable of a model, or of a function of its variables."""

    def __init__(self, given: str, of: str | None, timeout: float | None) -> None:
        if not isinstance(of, str | None):
            raise SymstatError(f"`of` must be text, such as 'X + Y', not {type(of).__name__}")
        self.given, self.timeout = given, timeout
        found = worker.stream("describe", given, of, timeout=timeout)
        self.of: str = next(found)
        self.problem: str | None
        """Why the law has no formulas, if it has none. It can then only be sampled."""
        try:
            (self.problem,) = found
        except TimeLimit as limit:
            self.problem = f"the law of {self.of} was {limit}"
        self._sources: dict[tuple[str, str], str] = {}

    def export(self, target: str = "numpy", name: str = "law") -> str:
        """A stand-alone file for "numpy", "numba", "jax" or "c". In C, `name` begins each function."""
        if self.problem:
            raise NoClosedForm(self.problem)
        if (target, name) not in self._sources:
            (self._sources[target, name],) = worker.stream(
                "export_law", self.given, self.of, target, name, timeout=self.timeout
            )
        return self._sources[target, name]

    def compile(self, backend: str = "numpy") -> "Functions":
        if backend not in BACKENDS:
            raise SymstatError(f"{backend!r} is not a back end: use {' or '.join(map(repr, BACKENDS))}")
        if backend == "numba":
            require(backend)
        return Functions(self, backend)

    def sampler(self, method: str, **options: Any) -> "Sampler":
        """The method is inverse, box-muller, rejection (`proposal=`, `k=`), adaptive or ancestral."""
        from symstat.sampling import sampler  # NumPy and SciPy are slow to import

        return sampler(self, method, **options)

    def plot(self, path: File = None, /, against: str | None = None, rng: Any = 0, **values: Any) -> "Figure":
        """The density and the CDF, with a curve for each value in a list, and `against` a second law."""
        from symstat.plots.laws import law_chart

        return law_chart(self, values, against, rng).plot(path)

    def plot_means(self, size: int, path: File = None, /, rng: Any = 0, **values: float) -> "Figure":
        """The running means of several runs of draws."""
        from symstat.plots.limits import means_chart

        return means_chart(self, size, values, rng).plot(path)

    def plot_ecdf(
        self, sizes: Sequence[int], path: File = None, /, rng: Any = 0, **values: float
    ) -> "Figure":
        """The empirical distribution function of a sample at each size, against the CDF."""
        from symstat.plots.limits import ecdf_chart

        return ecdf_chart(self, sizes, values, rng).plot(path)

    def plot_draws(
        self, draws: Any, path: File = None, /, sampler: "Sampler | None" = None, **values: float
    ) -> "Figure":
        """Draws against the law. Given the `sampler` of a rejection method, it shows the envelope too."""
        from symstat.plots.draws import draws_chart

        return draws_chart(self, draws, values, sampler).plot(path)

    def another(self, given: str, of: str) -> "Distribution":
        """With the same time limit."""
        return Distribution(given, of, self.timeout)

    def __repr__(self) -> str:
        return f"<Distribution of {self.of}>"


class Functions:
    """Each function takes its point by position and the parameters by keyword."""

    def __init__(self, distribution: Distribution, backend: str) -> None:
        self.distribution, self.backend = distribution, backend
        self._module: dict[str, Any] = {}
        if not distribution.problem:
            self._module = module_of(distribution.export(backend), backend)
            self._module |= {"ParameterError": ModelError, "ArgumentError": DataError}
        self._sampler = lru_cache(maxsize=16)(distribution.sampler)
        vars(self).update({name: self._module[name] for name in FUNCTIONS if name in self._module})

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        if self.distribution.problem:
            return self._sampler("ancestral").parameters
        return self._module["PARAMETERS"].names

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in FUNCTIONS:
            raise AttributeError(name)
        if self.distribution.problem:
            raise _Unavailable(self.distribution.problem)
        other = name.replace("pdf", "pmf") if "pdf" in name else name.replace("pmf", "pdf")
        kind = "has atoms" if "pdf" in name else "is continuous"
        raise _WrongKind(f"{self.distribution.of} {kind}, so it has no {name}: use {other}")

    def sample(self, size: Any, /, rng: Any = None, method: str | None = None, **parameters: Any) -> Any:
        """With the method "rejection", `proposal` and `k` are its options, unless they are parameters."""
        if method is None and not self.distribution.problem:
            return self._module["sample"](size, rng, **parameters)
        words = {"proposal", "k"} - set(self.parameters) if method == "rejection" else set()
        options = {word: parameters.pop(word) for word in sorted(words) if word in parameters}
        method = "ancestral" if method is None else method
        hashable = all(isinstance(value, str | float | int) for value in (method, *options.values()))
        sampler = (self._sampler if hashable else self.distribution.sampler)(method, **options)
        return sampler.sample(size, rng, **parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Functions, (self.distribution, self.backend)

    def __repr__(self) -> str:
        return f"<Functions of {self.distribution.of}, with the parameters ({', '.join(self.parameters)})>"


@memo
def functions_of(given: str, of: str | None, timeout: float | None) -> Functions:
    """Derived and compiled once."""
    return Distribution(given, of, timeout).compile()


class _Unavailable(NoClosedForm, AttributeError):
    """An AttributeError too, so that `hasattr` works."""


class _WrongKind(ModelError, AttributeError):
    pass
