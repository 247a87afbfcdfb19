"""The functions of a distribution, for the points at which no closed form keeps its digits."""

from symstat.codegen.helpers.declared import (
    exp,
    floor,
    guess,
    highest,
    inf,
    log,
    log1p,
    log_density,
    log_tail,
    lowest,
    nan,
    quick_pmf,
    slope_at,
    sqrt,
    tail_at,
)
from symstat.codegen.helpers.wide import plain_exp


def careful_density(x: float, *law: float) -> float:
    return plain_exp(log_density(x, *law))


def careful_log_density(x: float, *law: float) -> float:
    return log_density(x, *law)[0]


def careful_tail(x: float, side: float, *law: float) -> float:
    return min(plain_exp(log_tail(x, side, -800.0, *law)), 1.0)


def summed_tail(x: float, side: float, *law: float) -> float:
    """Mass by mass, or NaN if 200 are too few. An endless tail must have no second hump."""
    k = min(max(floor(x), lowest(*law) - 1), highest(*law)) + (1.0 if side > 0 else 0.0)
    left = highest(*law) - k + 1 if side > 0 else k - lowest(*law) + 1
    found = 0.0 if (left <= 200 or left == inf) and abs(k) < 1e15 else nan
    mass = 1.0
    count = 0.0
    while count < left and found == found and (left < inf or mass > 1e-19 * found):
        mass = quick_pmf(k + side * count, *law)
        count = count + 1
        found = found + mass if count <= 200 else nan
    return min(found, 1.0)


def careful_log_tail(x: float, side: float, *law: float) -> float:
    value = log_tail(x, side, -1e17, *law)[0]
    if value > -0.1:
        return log1p(-tail_at(x, -side, *law))
    return value


def middle(a: float, b: float) -> float:
    """It halves the range of exponents first, so that some 70 halvings reach any float."""
    if a < 0 < b:
        return 0.0
    small = max(min(abs(a), abs(b)), 2.3e-308)
    large = min(max(abs(a), abs(b)), 1.7e308)
    return (
        (1.0 if b > 0 else -1.0) * sqrt(small) * sqrt(large)
        if large > 4 * small
        else max(a, -1.7e308) / 2 + min(b, 1.7e308) / 2
    )


def careful_quantile(level: float, side: float, *law: float) -> float:
    """Newton's method on the logarithm of the smaller tail, in a bracket that is halved when it stalls."""
    below = lowest(*law)
    above = highest(*law)
    if not 0 < level < 1:
        return nan if not 0 <= level <= 1 else below if (level == 0) == (side < 0) else above
    x = guess(level, side, *law)
    x = x if below < x < above else middle(below, above)
    side = -side if level > 0.5 else side
    level = 1 - level if level > 0.5 else level
    origin = below if abs(below) < inf else above
    below = below - 4e-16 * abs(below) - 2.3e-308  # so that an atom at the lowest point can be found
    previous = inf
    while below < x < above:
        tail = tail_at(x, side, *law)
        if tail != tail and not 1e-300 < abs(x) < 1e305:  # the quantile is beyond the floats
            tail = 0.5 + side * (0.5 if (x > 0) == (abs(x) > 1) else -0.5)
        excess = log(tail / level)
        step = side * excess * exp(log(tail) - slope_at(x, *law))
        reached = excess * side <= 0
        above = x if reached else above if excess == excess else nan
        below = below if reached else x
        newton = (
            origin + (x - origin) * exp(step / (x - origin))
            if abs(step) > 1e-3 * abs(x - origin)
            else x + step
        )
        done = (
            (abs(excess) < 1e-9 and abs(step) < 1e-9 * abs(x))
            or (abs(excess) < 2e-16 and abs(step) < inf)
            or abs(step) < 1e-16 * abs(x)
        )
        above = x + step if done else above
        useful = below < newton < above and abs(excess) < previous / 1.5
        x = (
            above
            if done or max(abs(below), abs(above)) < 5e-308
            else newton
            if useful
            else middle(below, above)
        )
        previous = abs(excess) if useful else inf
    return (
        -inf
        if above <= -1.6e308 and below == -inf
        else 0.0
        if abs(above) < 5e-308
        else max(above, lowest(*law))
    )


def integer_quantile(level: float, side: float, *law: float) -> float:
    """Strides away from a guess until it has a bracket, and then halves that."""
    below = lowest(*law) - 1
    above = highest(*law)
    if not 0 < level < 1:
        return nan if not 0 <= level <= 1 else below + 1 if (level == 0) == (side < 0) else above
    k = floor(guess(level, side, *law))
    k = max(min(k if abs(k) < inf else 0.0, above - 1), below + 1)
    stride = max(1.0, floor(abs(k) * 1e-15))
    while below < k < above:
        tail = tail_at(k, side, *law)
        reached = (tail - level) * side <= 0
        above = k if reached else above if tail == tail else nan
        below = below if reached else k
        k = k - stride if reached else k + stride
        k = k if below < k < above else floor(below / 2 + above / 2)
        stride = stride * 4
    return above
