"""Draws for a picture, which must not take long however large a sample each of them needs."""

from typing import Any

from symstat.core.errors import DataError, ModelError
from symstat.numeric.floats import Array
from symstat.sampling.ancestral import Ancestral
from symstat.sampling.arguments import Values, taken_by

MOST_DRAWS, FEWEST_DRAWS, MOST_OBSERVATIONS = 100_000, 1000, 10**8


def affordable(law: Any, every: list[Values], least: int = FEWEST_DRAWS) -> int:
    """How many draws of a compiled law to make for each curve: at least `least`, or it is refused."""
    if not law.distribution.problem:
        return max(least, MOST_DRAWS)
    sampler = Ancestral(law.distribution)
    size = max(sampler.observations(sampler.signature.values(taken_by(law, each))) for each in every)
    if size * least > MOST_OBSERVATIONS:
        raise DataError(
            f"the {least:,} draws of this plot would take over {MOST_OBSERVATIONS:,} observations"
        )
    return max(least, min(MOST_DRAWS, int(MOST_OBSERVATIONS / size)))


def single(draws: Array, of: str) -> Array:
    if draws.ndim > 1:
        raise ModelError(f"this plot is of one variable, and {of} has {draws.shape[1]}")
    return draws
