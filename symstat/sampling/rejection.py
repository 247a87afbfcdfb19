"""Rejection sampling under a multiple of a proposal's density."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from sympy import S

from symstat.core.build import substitute
from symstat.core.errors import DataError, ModelError
from symstat.core.network import sources, typed_kernel
from symstat.core.nodes import RandomVariable
from symstat.numeric.floats import Array
from symstat.sampling.arguments import Signature, Values, keywords_in, number, taken_by
from symstat.sampling.base import BLOCK, RAREST, Sampler, Target, beside, compiled, uniform

SLACK = 1e-9
"""How far rounding may lift the target above its envelope, as a share."""


class Envelope(NamedTuple):
    k: float
    acceptance: float


class Rejection(Sampler):
    """Keeps a proposed x with probability f(x)/(k*g(x)). `derivation` is that of the least k."""

    method = "rejection"

    def __init__(self, target: Target, proposal: str | None = None, k: float | None = None) -> None:
        super().__init__(target, proposal, k)
        if k is not None and not (isinstance(k, Real) and 0 < k < math.inf):
            raise DataError(f"k must be a positive number, not {k!r}")
        self.law = compiled(target)
        if proposal is None:
            raise DataError('rejection needs a proposal in the notation, such as proposal="Laplace(0, 1)"')
        given, name = beside(target, proposal, "a proposal")
        self.derivation = self.derive(f"envelope({target.of}, {name})", given)
        trace = self.derivation.trace
        if len(sources(trace.question.options[0], trace.laws)) > 1:
            raise ModelError("a proposal cannot depend on the model's variables")
        subject = trace.question.subject
        while isinstance(subject, RandomVariable) and subject in trace.definitions:
            subject = substitute(subject, trace.definitions)
        kernel = typed_kernel(subject, trace.question.given, trace.laws)
        self.total = kernel.expectation(S.One) if kernel else S.One
        self.chosen = k
        self.least: Any = self.derivation.compile()
        self.envelopes: dict[frozenset[tuple[str, float]], Envelope] = {}
        if trace.result is S.Infinity:
            raise self._uncovered()
        self.proposal = compiled(target.another(given, name))
        needed = {*self.law.parameters, *self.proposal.parameters, *keywords_in(self.total)}
        self.signature = Signature(needed, trace.assumptions)
        if not self.parameters:
            self.envelope()

    def _uncovered(self) -> ModelError:
        return ModelError(
            f"no multiple of this proposal's density covers that of {self.target.of}; "
            "it needs tails and poles that are no lighter, and a range that is no narrower"
        )

    def envelope(self, **parameters: float) -> Envelope:
        """The constant and the share of proposals that are kept, at these values of the parameters."""
        values = self.signature.values(parameters)
        if (key := frozenset(values.items())) not in self.envelopes:
            least = float(self.least(**{w: v for w, v in values.items() if w in self.least.keywords}))
            if not least < math.inf:
                raise self._uncovered()
            k = least if self.chosen is None else float(self.chosen)
            if k < least * (1 - 1e-14):
                raise ModelError(f"k = {k} does not cover the target: the least that does is {least}")
            self.envelopes[key] = Envelope(k, min(number(self.total, values) / k, 1.0))
        return self.envelopes[key]

    @property
    def k(self) -> float:
        return self._fixed().k

    @property
    def acceptance(self) -> float:
        return self._fixed().acceptance

    def _fixed(self) -> Envelope:
        if self.parameters:
            raise DataError(
                f"this depends on parameters: call envelope({'=..., '.join(self.parameters)}=...)"
            )
        return self.envelope()

    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        rate = self.envelope(**values).acceptance
        if rate < RAREST:
            raise ModelError(f"only {rate:.2g} of the proposals would be kept; choose a closer proposal")
        while True:
            size = min(BLOCK, int(1.05 * count / rate) + 16)
            x = self.proposal.sample(size, rng=rng, **taken_by(self.proposal, values))
            chance = self._log_ratio(x, values) + math.log(rate)
            # A k that was found by search is thus tested again at every draw.
            if (above := ~(chance <= SLACK)).any():
                raise ModelError(f"the envelope could not be confirmed to cover the target at {x[above][0]}")
            yield (kept := x[np.log(uniform(rng, size)) < chance])
            count -= len(kept)

    def _log_ratio(self, x: Array, values: Values) -> Array:
        def at(points: Array) -> Array:
            f, g = (law.logpdf(points, **taken_by(law, values)) for law in (self.law, self.proposal))
            return f - g

        ratio = at(x)
        # A draw may round onto an end of the range, where both densities can be 0 or infinite.
        if (ends := ~(ratio < np.inf)).any():
            ratio[ends] = at(np.nextafter(x[ends], self.proposal.ppf(0.5, **taken_by(self.proposal, values))))
        return ratio
