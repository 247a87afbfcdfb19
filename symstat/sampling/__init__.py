"""The textbook's ways to draw from a distribution, and drawing from the model itself."""

from inspect import signature
from typing import Any

from symstat.core.errors import DataError
from symstat.notation.vocabulary import suggestion
from symstat.sampling.adaptive import Adaptive
from symstat.sampling.ancestral import Ancestral
from symstat.sampling.base import Sampler, Target
from symstat.sampling.rejection import Rejection
from symstat.sampling.transforms import BoxMuller, Inverse

METHODS: dict[str, type[Sampler]] = {
    kind.method: kind for kind in (Inverse, BoxMuller, Rejection, Adaptive, Ancestral)
}


def sampler(target: Target, method: str, **options: Any) -> Sampler:
    if not isinstance(method, str) or method not in METHODS:
        advice = suggestion(str(method), METHODS) or f"; use one of {', '.join(METHODS)}"
        raise DataError(f"{method!r} is not a sampling method{advice}")
    if unknown := sorted(set(options) - set(list(signature(METHODS[method]).parameters)[1:])):
        raise DataError(f"the method {method} takes no {unknown[0]}")
    return METHODS[method](target, **options)
