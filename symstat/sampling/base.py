"""What all samplers share."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.random import Generator

from symstat.core.build import unused
from symstat.core.errors import ModelError, NoClosedForm
from symstat.derivation import Derivation
from symstat.notation.syntax import parse
from symstat.numeric.floats import Array
from symstat.sampling.arguments import Signature, Values, generator, shape_of

BLOCK = 2**16
RAREST = 1e-7
"""The least share of tries that must be kept. Below it, drawing would seem to hang."""


class Target(Protocol):
    """A distribution. The samplers know it only by this, since it is what calls them."""

    given: str
    of: str
    timeout: float | None
    problem: str | None

    def compile(self) -> Any: ...

    def another(self, given: str, of: str) -> "Target": ...


class Sampler(ABC):
    method: ClassVar[str]
    signature: Signature

    def __init__(self, target: Target, *options: Any) -> None:
        self.target, self.options = target, options

    @property
    def parameters(self) -> tuple[str, ...]:
        """The keywords that `sample` needs."""
        return self.signature.needed

    def sample(self, size: int | tuple[int, ...], /, rng: Any = None, **parameters: float) -> Array:
        """`rng` is a NumPy Generator or a seed. The members of a tuple lie along a further, last axis."""
        shape, random = shape_of(size), generator(rng)
        count, filled = math.prod(shape), 0
        with np.errstate(all="ignore"):
            blocks = self.blocks(max(count, 1), random, self.signature.values(parameters))
            block = next(blocks)
            result = np.empty((count, *block.shape[1:]), block.dtype)
            while True:
                # Integers come as floats in a block where one is too large for 64 bits.
                result = result.astype(np.result_type(result, block), copy=False)
                result[filled : filled + len(block)] = block[: count - filled]
                if (filled := filled + len(block)) >= count:
                    return result.reshape(shape + result.shape[1:])
                block = next(blocks)

    @abstractmethod
    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        """Independent draws, a bounded number at a time, until there are at least `count`."""

    def derive(self, question: str, given: str | None = None) -> Derivation:
        return Derivation.of(question, given or self.target.given, self.target.timeout)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.target, *self.options)

    def __repr__(self) -> str:
        return f"<{self.method} sampler of {self.target.of}>"


def free_name(target: Target, preferred: str) -> str:
    """One that the model and the subject do not use, in upper or lower case."""
    words = re.findall(r"\w+", f"{target.given} {target.of}")
    return unused(preferred, {case(word) for word in words for case in (str.lower, str.upper)})


def beside(target: Target, law: str, role: str) -> tuple[str, str]:
    """The model with one more law in it, and the name of that law's variable."""
    kinds = [node.kind for node in parse(law)] if isinstance(law, str) else []
    if kinds == ["draw"] and (named := re.match(r"\s*(\w+)\s*~", law)):
        return f"{target.given}\n{law}", named[1]
    if kinds != ["call"]:
        raise ModelError(f"{role} is one law, such as Laplace(0, 1) or Y ~ density(exp(-y), y > 0)")
    name = free_name(target, "YZW")
    return f"{target.given}\n{name} ~ {law}", name


def compiled(target: Target) -> Any:
    """The functions of a law that has formulas."""
    if target.problem:
        raise NoClosedForm(target.problem)
    return target.compile()


def sizes(count: int) -> Iterator[int]:
    """Of the blocks that make up a count."""
    return (min(BLOCK, count - start) for start in range(0, count, BLOCK))


def uniform(rng: Generator, count: int) -> Array:
    """Never 0 or 1, where a quantile or a logarithm may be infinite."""
    return (rng.integers(2**52, size=count) + 0.5) * 2.0**-52
