"""The logarithm of a tail of any smooth density or masses, by quadrature outward from the point.

The way to an end is measured by s, in which the distances to both ends change on a logarithmic scale. So a
power of either distance is an exponential of s, and can be continued past the last point that floats hold.
"""

from symstat.codegen.helpers.declared import (
    Wide,
    cosh,
    exp,
    expm1,
    exponent,
    floor,
    inf,
    ldexp,
    log,
    log1p,
    nan,
    part_log_density,
    pi,
    sinh,
    total,
)
from symstat.codegen.helpers.wide import log_sum, minus, plain_exp, plain_log, plus


def log_element(s: float, part: float, x: float, behind: float, end: float, *law: float) -> Wide:
    """The log of the probability per unit of s. `behind` is how far the other end is; 0 makes s a length."""
    way = 1.0 if end > x else -1.0
    ahead = abs(end - x)
    ratio = ahead / behind
    share = expm1(s) / (ratio + exp(s))
    left = ahead * ((ratio + 1) / (ratio + exp(s)))
    offset = s if behind == 0 else ahead * share if ahead < inf else behind * expm1(s)
    speed = 1.0 if behind == 0 else left / (1 + ratio * exp(-s)) if ahead < inf else behind * exp(s)
    near_the_end = behind > 0 and ahead < inf and share > 0.5
    point = plus((end if near_the_end else x, 0.0), (-way * left if near_the_end else way * offset, 0.0))
    return plus(part_log_density(part, point, *law), plain_log(speed))


def change(s: float, start: Wide, part: float, x: float, behind: float, end: float, *law: float) -> float:
    return minus(log_element(s, part, x, behind, end, *law), start)[0]


def marks_a_change(
    i: float,
    first: float,
    stride: float,
    start: Wide,
    part: float,
    x: float,
    behind: float,
    end: float,
    *law: float,
) -> float:
    small = abs(change(ldexp(1.0, first + stride * i), start, part, x, behind, end, *law)) < 1
    return 0.0 if small else ldexp(1.0, -i)


def scale(start: Wide, part: float, x: float, behind: float, end: float, *law: float) -> float:
    """About the least s at which the element has changed by a factor e. The greatest mark tells where."""
    first = -1024.0 if behind == 0 else -116.0
    stride = 64.0 if behind == 0 else 4.0
    while stride >= 2:
        marks = total(marks_a_change, 32, first, stride, start, part, x, behind, end, *law)
        first = first + stride * (-exponent(marks) if marks > 0 else 31.0)
        stride = stride / 32
    return ldexp(1.0, first + 1)


def node(
    i: float,
    first: float,
    step: float,
    unit: float,
    last: float,
    slope: float,
    start: Wide,
    part: float,
    x: float,
    behind: float,
    end: float,
    *law: float,
) -> float:
    t = first + step * i
    s = unit * exp(pi / 2 * sinh(t))
    value = exp(
        change(min(s, last), start, part, x, behind, end, *law) + (slope * (s - last) if s > last else 0.0)
    )
    return value * s * pi / 2 * cosh(t) if value > 0 else 0.0


def outward(part: float, x: float, behind: float, end: float, rough: float, *law: float) -> Wide:
    """The logarithm of the integral from x to an end, by the double exponential rule."""
    if behind == inf and abs(end) == inf:
        behind = scale(log_element(0.0, part, x, 0.0, end, *law), part, x, 0.0, end, *law)
    start = log_element(0.0, part, x, behind, end, *law)
    if not start[0] > rough:
        return start
    unit = scale(start, part, x, behind, end, *law)
    ahead = abs(end - x)
    room = log(ahead) + log1p(ahead / behind) if ahead < inf else -log(behind)
    last = min(700.0, max(667 + room, min(8.0, 709.7 + room)))
    slope = change(last, start, part, x, behind, end, *law) - change(
        last * 0.75, start, part, x, behind, end, *law
    )
    slope = slope / (last / 4)
    step = 1 / 16
    area = total(node, 128, -4.0, step, unit, last, slope, start, part, x, behind, end, *law)
    area = step * area
    error = inf
    while error > 1e-10 * area and step > 1 / 2048:
        between = total(
            node, 8 / step, -4 + step / 2, step, unit, last, slope, start, part, x, behind, end, *law
        )
        error = abs(step * between - area)
        area = (area + step * between) / 2
        step = step / 2
    return plus(start, plain_log(area if error <= 1e-7 * area else nan))


def downhill(part: float, lo: float, hi: float, x: float, *law: float) -> float:
    """The side on which the element falls."""
    behind = 0.0 if hi - lo == inf and lo == -hi else x - lo
    start = log_element(0.0, part, x, behind, hi, *law)
    s = 1e-12
    if behind == 0:
        s = 2 * scale(start, part, x, behind, hi, *law)
    rises = change(s, start, part, x, behind, hi, *law) > 0
    return (
        -1.0
        if rises or (start[0] == -inf and x - lo < hi - x) or (start[0] == -inf and behind == 0 and x < 0)
        else 1.0
    )


def other_side(mass: Wide, tail: Wide) -> Wide:
    return plus(mass, (log1p(-plain_exp(minus(tail, mass))), 0.0))


def stretch_tail(
    part: float, lo: float, hi: float, mass: Wide, x: float, side: float, rough: float, *law: float
) -> Wide:
    """The smaller tail is integrated, and the other is what that leaves of the part's mass."""
    if x <= lo or x >= hi:
        return mass if (x <= lo) == (side > 0) else (-inf, 0.0)
    way = -downhill(part, lo, hi, x, *law)
    tail = mass
    tries = 0.0
    while tries < 2 and tail[0] > mass[0] - 0.1:
        way = -way
        tail = outward(part, x, x - lo if way > 0 else hi - x, hi if way > 0 else lo, rough, *law)
        tries = tries + 1
    return tail if way == side else other_side(mass, tail)


def stretch_mass(part: float, lo: float, hi: float, *law: float) -> Wide:
    x = (lo + hi) / 2 if hi - lo < inf else lo + 1 if lo > -inf else hi - 1 if hi < inf else 0.0
    return log_sum(outward(part, x, x - lo, hi, -inf, *law), outward(part, x, hi - x, lo, -inf, *law))


def mass_term(
    i: float, start: Wide, part: float, first: float, way: float, count: float, *law: float
) -> float:
    """Past 1024 terms, the first 256, with the corrections that an integral of the others needs."""
    value = plain_exp(
        minus(part_log_density(part, plus((first, 0.0), (way * min(i, count - 1), 0.0)), *law), start)
    )
    gap = abs(i - 255.5)
    correction = (
        10 * 367 / 967680 + 3 * 17 / 5760 + 1 / 24
        if gap < 1
        else -5 * 367 / 967680 - 17 / 5760
        if gap < 2
        else 367 / 967680
    )
    weight = (1.0 if i < 256 else 0.0) + (0.0 if gap > 3 else correction if i > 255 else -correction)
    return value * (weight if count > 1024 else 1.0 if i < count else 0.0) if value > 0 else 0.0


def lattice_sum(part: float, first: float, behind: float, end: float, rough: float, *law: float) -> Wide:
    """The log of the masses from `first` to `end`: term by term near both, and between as an integral."""
    way = 1.0 if end > first else -1.0
    count = abs(end - first) + 1
    start = part_log_density(part, (first, 0.0), *law)
    if not start[0] > rough or count == 1:
        return start
    if count <= 1024:
        found = total(mass_term, count, start, part, first, way, count, *law)
        return plus(start, plain_log(found))
    found = total(mass_term, 259, start, part, first, way, count, *law)
    if count < inf:
        far = total(mass_term, 259, start, part, end, -way, count, *law)
        found = found + far
    middle = outward(part, first + way * 255.5, behind + 256, end - way * 255.5, start[0] - 100, *law)
    return plus(start, plain_log(found + plain_exp(minus(middle, start))))


def lattice_tail(
    part: float, lo: float, hi: float, mass: Wide, x: float, side: float, rough: float, *law: float
) -> Wide:
    k = floor(x)
    if k < lo or k >= hi:
        return mass if (k < lo) == (side > 0) else (-inf, 0.0)
    rise = minus(
        part_log_density(part, plus((k, 0.0), (1.0, 0.0)), *law), part_log_density(part, (k, 0.0), *law)
    )
    way = 1.0 if rise[0] > 0 else -1.0
    tail = mass
    tries = 0.0
    while tries < 2 and tail[0] > mass[0] - 0.1:
        way = -way
        tail = lattice_sum(
            part, k + 1 if way > 0 else k, k - lo if way > 0 else hi - k, hi if way > 0 else lo, rough, *law
        )
        tries = tries + 1
    return tail if way == side else other_side(mass, tail)


def lattice_mass(part: float, lo: float, hi: float, *law: float) -> Wide:
    if lo > -inf or hi < inf:
        return lattice_sum(part, lo if lo > -inf else hi, 0.0, hi if lo > -inf else lo, -inf, *law)
    return log_sum(
        lattice_sum(part, 0.0, inf, inf, -inf, *law), lattice_sum(part, -1.0, inf, -inf, -inf, *law)
    )


def stretch_height(part: float, lo: float, hi: float, x: float, *law: float) -> Wide:
    """At an end of the range it is the limit, which two points just inside show if the formula does not."""
    value = part_log_density(part, (x, 0.0), *law)
    if value[0] != value[0] and not lo < x < hi:
        way = 1.0 if x == lo else -1.0
        value = part_log_density(part, plus((x, 0.0), (way * 1e-290, 0.0)), *law)
        growth = minus(value, part_log_density(part, plus((x, 0.0), (way * 1e-280, 0.0)), *law))[0]
        value = (growth * inf, 0.0) if abs(growth) > 1e-12 else value
    return value
