"""Tests of a mean or a variance, of one normal sample or of two."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Basic

from symstat.core.build import relation
from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.data.testing.laws import Law
from symstat.data.testing.method import Method, method_of, renamed
from symstat.data.testing.options import Setup, allow, number, positive
from symstat.data.testing.outcome import Outcome
from symstat.data.testing.pivots import PIVOTS
from symstat.data.testing.samples import (
    Summary,
    differences,
    need_two,
    one_sample,
    several_samples,
    summary_grid,
)
from symstat.data.testing.wording import digits_for, hypotheses, numeral, say
from symstat.derivation import Derivation
from symstat.notation.reader import read
from symstat.render.outline import Block, Equations, Heading, Prose


class PivotTest(Outcome):
    law: Law

    def __init__(self, setup: Setup, data: Sequence[Any], options: dict[str, Any]) -> None:
        self.setup, self.pivot = setup, (pivot := PIVOTS[setup.kind])
        allow(setup.kind, options, [pivot.option, *pivot.known, "column", *["by"] * (len(pivot.samples) - 1)])
        claim = options.get(pivot.option, pivot.default)
        self.claimed = (positive if pivot.positive else number)(pivot.option, claim)
        self.samples = self._samples(data, options.get("column"), options.get("by"))
        self._check_samples()
        self.values = {symbol: positive(word, options.get(word)) for word, symbol in pivot.known.items()}
        self.values[pivot.claimed] = self.claimed
        for suffix, sample in zip(pivot.samples, self.samples, strict=True):
            self.values |= {f"n{suffix}": sample.n, f"m{suffix}": sample.mean, f"v{suffix}": sample.var}
        method = self._method
        self.letter, self.dropped = pivot.letter, sum(sample.dropped for sample in self.samples)
        self.statistic, self.estimate = method.statistic(self.values), method.estimate(self.values)
        self.law = method.law(self.values)
        self.pvalue = setup.pvalue(self.law, self.statistic)

    def _samples(self, data: Sequence[Any], column: Any, by: str | None) -> list[Summary]:
        kind = self.setup.kind
        if kind == "paired":
            return [differences(data, column)]
        if len(self.pivot.samples) == 1:
            return [one_sample(kind, data, column)]
        samples = several_samples(kind, data, column, by)
        need_two(kind, [sample.name for sample in samples])
        return samples

    def _check_samples(self) -> None:
        if self.pivot.known:
            return
        for sample in self.samples:
            if sample.n < 2:
                raise DataError(f"{sample.name!r} has one value, and a variance needs at least 2")
        constant = [repr(sample.name) for sample in self.samples if not sample.squares]
        if len(constant) >= (1 if self.pivot.positive else len(self.samples)):
            raise DataError(
                f"the values of {' and of '.join(constant)} do not vary, so there is no spread to judge by"
            )

    @property
    def _method(self) -> Method:
        return method_of(self.setup.kind, self.setup.timeout)

    @property
    def derivation(self) -> Derivation:
        return self._method.derivation

    @cached_property
    def region(self) -> tuple[float, float]:
        return self.setup.region(self.law)

    @property
    def _levels(self) -> tuple[float, ...]:
        """The pivot's values at the lower end of the interval and at the upper."""
        return self.region if self._method.inversion.rising else self.region[::-1]

    @cached_property
    def interval(self) -> tuple[float, float]:
        ends = 0.0 if self.pivot.positive else -math.inf, math.inf
        low, high = (
            self._method.bound({**self.values, "q": level}) if math.isfinite(level) else end
            for level, end in zip(self._levels, ends, strict=True)
        )
        return low, high

    def _design(self) -> dict[str, Any]:
        """Where the standard deviations are not known, the samples' stand in for them."""
        pivot = self.pivot
        design: dict[str, Any] = dict(zip(("n", "n2"), (s.n for s in self.samples), strict=False))
        if pivot.known:
            design |= {word: self.values[symbol] for word, symbol in pivot.known.items()}
        elif pivot.matched:
            design |= {word: math.sqrt(s.var) for word, s in zip(("sd", "sd2"), self.samples, strict=True)}
        elif not pivot.positive:
            design["sd"] = math.sqrt(
                sum(s.squares for s in self.samples) / sum(s.n - 1 for s in self.samples)
            )
        return design | {pivot.option: self.claimed}

    def _hypotheses(self) -> Message:
        return hypotheses(read(self.pivot.meaning), self.claimed, self.setup.alternative, self.setup.alpha)

    def _given(self, *names: str) -> tuple[Basic, ...]:
        return tuple(relation(sp.Eq, sp.Symbol(name), numeral(self.values[name], 15)) for name in names)

    def _evidence(self) -> list[Block]:
        known = [say("test known", values=self._given(*self.pivot.known.values()))] * bool(self.pivot.known)
        return [summary_grid(self.samples), *known]

    def _theory(self) -> list[Block]:
        method, pivot = self._method, self.pivot
        claim = (read(pivot.meaning), sp.Symbol(pivot.claimed) if self.claimed else sp.S.Zero)
        claims = (relation(sp.Eq, *claim), *self._given(*[pivot.claimed] * bool(self.claimed)))
        statistic = renamed(method.statistic.expr, {} if self.claimed else {pivot.claimed: sp.S.Zero})
        blocks: list[Block] = [
            Prose(
                [
                    Message(f"test model {self.setup.kind}"),
                    Message("test at the claim", claims=claims),
                ]
            ),
            Equations(sp.Symbol(self.letter), [method.spelt_out(statistic)]),
        ]
        if not pivot.matched:
            return [*blocks, say("test has law", law=method.null.named)]
        freedom = Equations(sp.Symbol("nu"), [method.spelt_out(method.freedom.expr)])
        return [*blocks, say("test matched", law=method.null.named), freedom]

    def _interval_working(self) -> list[Block]:
        method, parameter = self._method, read(self.pivot.meaning)
        digits = digits_for(
            self.estimate or 0.0, min(abs(end - (self.estimate or 0.0)) for end in self.interval)
        )
        blocks: list[Block] = [
            Heading(2, Message("test part interval")),
            say("test interval", parameter=parameter, level=numeral(1 - self.setup.alpha, 15)),
        ]
        for i, (letter, level, end) in enumerate(zip("LU", self._levels, self.interval, strict=True)):
            if math.isfinite(level):
                q = sp.Symbol(f"q_{i + 1}")
                bound = renamed(method.spelt_out(method.inversion.bound), {"q": q})
                blocks += [
                    say(
                        "test upper end" if i else "test lower end", level=relation(sp.Eq, q, numeral(level))
                    ),
                    Equations(sp.Symbol(letter), [bound, numeral(end, digits)]),
                ]
        return blocks

    def _appendix(self) -> list[Block]:
        return self._method.appendix()

    def _details(self) -> dict[str, Any]:
        return {"claimed": self.claimed, "samples": [*map(asdict, self.samples)]}
