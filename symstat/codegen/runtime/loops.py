"""Loops for numba. Its own exp and log are calls, which prevent vectorising, so these are inline."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from symstat.codegen.runtime.calling import Function
from symstat.codegen.runtime.tables import COARSE, FINE, Guide, LookUp, Polynomials

compiled = numba.njit(error_model="numpy", fastmath={"contract"}, nogil=True)
inline = numba.njit(error_model="numpy", fastmath={"contract"}, forceinline=True)

LOG_2 = 6.93147180369123816490e-01, 1.90821492927058770002e-10
"""A part with trailing zeros, so that its multiples are exact, and the rest."""
ROUNDER = 1.5 * 2.0**52


@intrinsic
def bits_of(_: Any, x: Any) -> Any:
    return numba.int64(numba.float64), lambda _, builder, __, args: builder.bitcast(args[0], ir.IntType(64))


@intrinsic
def float_of(_: Any, bits: Any) -> Any:
    return numba.float64(numba.int64), lambda _, builder, __, args: builder.bitcast(args[0], ir.DoubleType())


@inline
def exp_parts(x: float) -> tuple[float, float]:
    """A power of two, and the p for which exp(x) is 1 + p times it. Outside the normal floats that is NaN."""
    shifted = x * 1.4426950408889634 + ROUNDER
    n = shifted - ROUNDER
    r = (x - n * LOG_2[0]) - n * LOG_2[1]
    p = 1 / 479001600 + r / 6227020800
    for factorial in (39916800.0, 3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0):
        p = 1 / factorial + r * p
    return float_of((bits_of(shifted) + 1023) << 52), r + r * r * p if abs(x) < 700 else np.nan


@inline
def inline_exp(x: float) -> float:
    scale, p = exp_parts(x)
    return 0.0 if x < -746 else scale + scale * p


@inline
def inline_expm1(x: float) -> float:
    scale, p = exp_parts(x)
    return -1.0 if x < -40 else (scale - 1) + scale * p


@inline
def inline_log(x: float) -> float:
    """By the series of 2*atanh(z). Outside the normal floats it is NaN."""
    shift = (bits_of(x) - 0x3FE6A09E667F3BCD) >> 52
    f = float_of(bits_of(x) - (shift << 52)) - 1
    z = f / (2 + f)
    series = 2 / 21
    for n in (19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0):
        series = 2 / n + z * z * series
    value = shift * LOG_2[0] + (f - (z * (f - z * z * series) - shift * LOG_2[1]))
    return value if (x > 1e-307) & (x < 1e308) else np.nan


@inline
def inline_log1p(x: float) -> float:
    return inline_log(1 + x) + (x - ((1 + x) - 1)) / (1 + x)


@inline
def inline_pow(x: float, y: float) -> float:
    power = y * inline_log(x)
    return inline_exp(power) if abs(power) < 50 else np.nan


def polynomial_loop(degree: int) -> Any:
    """One for each degree, so that Horner's rule is unrolled."""

    @compiled
    def loop(x: Any, out: Any, origin: float, shift: int, rows: Any, coefficients: Any) -> int:
        missed, folded, end = 0, origin != origin, 1 + 2.0 ** (shift - 52)
        for i in range(len(x)):
            bits = bits_of(x[i] - (np.float64(x[i] >= 0.5) if folded else origin))
            row = np.uint64(rows[np.uint64(bits) >> np.uint64(shift)])
            local = float_of((bits & ((1 << shift) - 1)) | (0x3FF << 52)) - end
            value = coefficients[row, degree]
            for power in range(degree - 1, -1, -1):
                value = value * local + coefficients[row, power]
            out[i] = value = np.nan if folded & ((x[i] > 1) | (x[i] < 0)) else value
            missed += value != value
        return missed

    return loop


@compiled
def look_up_loop(x: Any, out: Any, first: float, values: Any, between: float) -> int:
    for i in range(len(x)):
        whole = np.floor(x[i])
        value = values[np.uint64(np.int64(whole - first))]
        out[i] = between if (whole != x[i]) & (between == between) else value
    return 0


@compiled
def guide_loop(u: Any, out: Any, first: float, cells: Any, levels: Any, sign: float) -> int:
    missed = 0
    for i in range(len(u)):
        inside = (u[i] > 0) & (u[i] < 1)
        out[i] = cells[np.uint64(np.int64(u[i] * len(cells))) if inside else np.uint64(0)]
        if out[i] != out[i]:
            place = np.searchsorted(levels, sign * u[i])
            out[i] = first + place if inside and 0 < place < len(levels) else np.nan
            missed += out[i] != out[i]
    return missed


@compiled
def extremes_loop(x: Any) -> tuple[float, float]:
    """As integers in the same order, whose comparisons can be vectorised. A NaN is then an extreme."""
    least, most = 2**63 - 1, -(2**63)
    for i in range(len(x)):
        ordered = bits_of(x[i]) ^ (bits_of(x[i]) >> 63 & 2**63 - 1)
        least, most = min(least, ordered), max(most, ordered)
    return float_of(least ^ (least >> 63 & 2**63 - 1)), float_of(most ^ (most >> 63 & 2**63 - 1))


POLYNOMIAL_LOOPS = {52 - bits: polynomial_loop(degree) for bits, degree in (FINE, COARSE)}


def by_polynomials(table: Polynomials, x: Any, out: Any) -> int:
    origin = np.nan if table.origin is None else table.origin
    return POLYNOMIAL_LOOPS[table.shift](x, out, origin, table.shift, table.rows, table.coefficients)


for owner, name, replacement in (
    (Polynomials, "__call__", by_polynomials),
    (LookUp, "__call__", lambda t, x, out: look_up_loop(x, out, t.first, t.values, t.between)),
    (Guide, "__call__", lambda t, u, out: guide_loop(u, out, t.first, t.cells, t.levels, t.sign)),
    (Function, "extremes", staticmethod(extremes_loop)),
):
    setattr(owner, name, replacement)
