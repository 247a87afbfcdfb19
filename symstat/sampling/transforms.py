"""Samplers that apply a function to uniform numbers."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from symstat.core.errors import ModelError, NoClosedForm
from symstat.core.law import Distribution
from symstat.core.text import text
from symstat.numeric.floats import Array
from symstat.sampling.arguments import Signature, Values, keywords_in, number, taken_by
from symstat.sampling.base import Sampler, Target, compiled, free_name, sizes, uniform

PAIR = "(sqrt(-2*log(U))*cos(2*pi*V), sqrt(-2*log(U))*sin(2*pi*V))"


class Inverse(Sampler):
    """The quantile of a uniform number. `derivation` is that of the quantile function."""

    method = "inverse"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.law = compiled(target)
        self.derivation = self.derive(f"quantile({target.of}, {free_name(target, 'uqv')})")
        self.signature = Signature(self.law.parameters, self.derivation.assumptions)

    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        return (self.law.sample(size, rng, **taken_by(self.law, values)) for size in sizes(count))


class BoxMuller(Sampler):
    """Two normal numbers from two uniform ones. `derivation` is that of the pair's joint density."""

    method = "box-muller"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        if target.problem:
            raise NoClosedForm(target.problem)
        naming = self.derive(f"law({target.of})")
        if not isinstance(law := naming.result, Distribution) or law.family != "Normal":
            found = f"is {text(law)}" if naming.solved else "was not found to be one"
            raise ModelError(f"Box-Muller draws from a normal law, and the law of {target.of} {found}")
        self.mean, self.sd = law.parameters["mean"], law.parameters["sd"]
        self.derivation = self.derive(f"pdf({PAIR}, (x, y))", "U ~ Uniform(0, 1); V ~ Uniform(0, 1)")
        self.signature = Signature(keywords_in(self.mean, self.sd), naming.assumptions)

    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        mean, sd = number(self.mean, values), number(self.sd, values)
        for size in sizes(count):
            u, v = uniform(rng, size + size % 2).reshape(-1, 2).T
            radius, angle = sd * np.sqrt(-2 * np.log(u)), 2 * np.pi * v
            yield mean + np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).ravel()
