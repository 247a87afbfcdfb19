"""The engine's formulas and named laws, compiled to run on numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import sympy as sp
from sympy import Basic

from symstat import worker
from symstat.core.codec import decode
from symstat.core.memo import memo
from symstat.derivation import Derivation
from symstat.distributions import Functions, functions_of

Values = Mapping[str, Any]


class Formula:
    """One of symstat's own expressions, as a function of a mapping that has its symbols' values."""

    def __init__(self, expr: Basic) -> None:
        symbols = list(expr.free_symbols)
        self.expr, self.names = expr, [symbol.name for symbol in symbols]
        self._function = sp.lambdify(symbols, expr, "math", docstring_limit=0)

    def __call__(self, values: Values) -> Any:
        return self._function(*[values[name] for name in self.names])


@memo
def _family(name: str, keywords: tuple[str, ...], timeout: float | None) -> Functions:
    return functions_of(f"X ~ {name}({', '.join(f'{word}={word}' for word in keywords)})", None, timeout)


class NullLaw(Protocol):
    """What a rejection region and a plot need of a statistic's law."""

    def sf(self, x: Any) -> Any: ...

    def isf(self, chance: Any) -> Any: ...


@dataclass(frozen=True)
class Law:
    """A named family at given parameters."""

    family: str
    parameters: dict[str, Any]
    timeout: float | None

    @property
    def _functions(self) -> Functions:
        return _family(self.family, tuple(self.parameters), self.timeout)

    def pdf(self, x: Any) -> Any:
        return self._functions.pdf(x, **self.parameters)

    def logpmf(self, x: Any) -> Any:
        return self._functions.logpmf(x, **self.parameters)

    def cdf(self, x: Any) -> Any:
        return self._functions.cdf(x, **self.parameters)

    def sf(self, x: Any) -> Any:
        return self._functions.sf(x, **self.parameters)

    def ppf(self, chance: Any) -> Any:
        return self._functions.ppf(chance, **self.parameters)

    def isf(self, chance: Any) -> Any:
        return self._functions.isf(chance, **self.parameters)

    def but(self, **parameters: Any) -> "Law":
        return replace(self, parameters=self.parameters | parameters)

    def __str__(self) -> str:
        shown = (f"{word}={v:.{12 if v == int(v) else 6}g}" for word, v in self.parameters.items())
        return f"{self.family}({', '.join(shown)})"


class DerivedLaw:
    """The law that the engine finds for a function of a model's variables."""

    def __init__(self, subject: str, given: str, timeout: float | None) -> None:
        self.derivation, self.timeout = Derivation.of(f"law({subject})", given, timeout), timeout
        self.named = self.derivation.result
        self._parameters = {word: Formula(value) for word, value in self.named.law.parameters}
        self._family = self.named.family

    @cached_property
    def subject(self) -> Formula:
        return Formula(self.derivation.question.subject)

    def at(self, values: Values) -> Law:
        return Law(
            self._family, {word: float(f(values)) for word, f in self._parameters.items()}, self.timeout
        )


derived_law = memo(DerivedLaw)


def algebra(job: str, *arguments: Any, timeout: float | None) -> Any:
    (encoded,) = worker.stream(f"symstat.inference.pivots:{job}", *arguments, timeout=timeout)
    return decode(encoded)
