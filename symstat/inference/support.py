"""The values that a discrete law takes, whatever its parameters are."""

from collections.abc import Iterator

from symstat.core.law import Lattice
from symstat.model.build import build_model


def first_values(given: str, name: str, count: int) -> Iterator[float]:
    """The least `count` values of a declared variable, or all if it has fewer; none if they are not fixed."""
    parts = [part for v, law in build_model(given).laws.items() if v.name == name for part in law.parts]
    if any(not part.lo.is_number or not part.lo.is_finite for part in parts):
        return
    values = {
        float(part.lo + i)
        for part in parts
        for i in range(count if isinstance(part, Lattice) else 1)
        if not (part.hi.is_number and part.lo + i > part.hi)
    }
    yield from sorted(values)[:count]
