"""The first whole number at which a condition holds."""

from bisect import bisect_left
from collections.abc import Callable


def first(holds: Callable[[int], bool], counts: range, guess: float | None = None) -> int:
    """For a condition that goes on holding. If it never does, the count just past their end.

    It looks ever further from the guess, or else from their start, so a good guess needs few tries.
    """
    start = 0 if guess is None else min(max((int(guess) - counts.start) * counts.step, 0), len(counts))
    low, high = start, start
    while low > 0 and holds(counts[low - 1]):
        low, high = max(2 * low - start - 1, 0), low - 1
    while start <= high < len(counts) and not holds(counts[high]):
        low, high = high + 1, min(2 * high - start + 1, len(counts))
    return counts.start + counts.step * bisect_left(counts, True, low, high, key=holds)
