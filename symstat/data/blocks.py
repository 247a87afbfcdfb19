"""Long arrays a block at a time, so that the intermediate arrays stay in the processor's cache."""

from collections.abc import Iterator

from symstat.data.tables.cells import Floats

BLOCK = 2**13


def blocks(x: Floats, size: int = BLOCK) -> Iterator[Floats]:
    return (x[start : start + size] for start in range(0, len(x), size))
