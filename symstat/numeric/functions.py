"""The notation's functions on balls."""

from collections.abc import Callable
from functools import reduce

from flint import acb, arb, fmpq

from symstat.numeric.numbers import INF, NAN, ZERO, Infinite, Unevaluable, Value, ball, infinity, real, sign
from symstat.numeric.peaked import beta_cdf, gamma_cdf, is_peaked
from symstat.numeric.search import crossing

EXACT_POWERS = 64
LARGEST_FLOOR = arb(2) ** 2**16


def power(base: Value, exponent: Value) -> Value:
    if isinstance(base, Infinite):
        whole = isinstance(exponent, fmpq) and exponent.q == 1
        if base is NAN or not (whole or base is INF):
            return NAN
        return ZERO if exponent < 0 else infinity(base.sign ** int(exponent) if whole else 1)
    if isinstance(exponent, fmpq) and exponent.q == 1:
        if isinstance(base, fmpq) and abs(exponent) <= EXACT_POWERS:
            return base ** int(exponent)
        base = ball(base)
        # Arb's power is undefined for a ball around 0, even its square.
        return reduce(lambda a, b: a * b, [base] * int(exponent)) if 0 < exponent <= 8 else base**exponent.p
    base = ball(base)
    if base.is_zero() and ball(exponent).real > 0:
        return ZERO
    return (acb(base) if isinstance(exponent, acb) else base) ** ball(exponent)


def floor(x: Value) -> Value:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    x = real(ball(x))
    if not x.is_finite() or x.rad() > 0.25:
        raise Unevaluable("the floor of an inexact value")
    if abs(x) > LARGEST_FLOOR:  # FLINT aborts the process on an integer too long to hold
        raise Unevaluable("the floor of a vast value")
    return fmpq(x.upper().floor().unique_fmpz())  # a ball around an integer counts as that integer


def binomial(n: Value, k: Value) -> Value:
    if isinstance(k, fmpq) and k.q == 1 and k < 1000:
        return ZERO if k < 0 else ball(n).bin(int(k))
    return ball(n + 1).gamma() * ball(k + 1).rgamma() * ball(n - k + 1).rgamma()


def harmonic(n: Value, s: Value = 1) -> Value:
    if s == 1:
        return ball(n + 1).digamma() + arb.const_euler()
    return _method("zeta")(s) - _method("zeta")(s, n + 1)


def _method(name: str, *order: int, **options: int) -> Callable[..., Value]:
    """A method of Arb's numbers, which takes the arguments in that order."""

    def call(*args: Value) -> Value:
        first, *rest = (ball(args[i]) for i in order or range(len(args)))
        if any(isinstance(arg, acb) for arg in rest):
            first = acb(first)
        return getattr(first, name)(*rest, **options)

    return call


def _through_complex(function: Callable[..., Value]) -> Callable[..., Value]:
    def call(*args: Value) -> Value:
        value = function(*map(acb, map(ball, args)))
        return value if any(isinstance(arg, acb) for arg in args) or not value.is_finite() else real(value)

    return call


def _inverse(function: Callable[..., Value], lo: Value, hi: Value) -> Callable[..., Value]:
    def inverse(*args: Value) -> Value:
        *shapes, level = args
        if isinstance(level, arb) and not level.is_exact() and (level.contains(0) or level.contains(1)):
            raise Unevaluable("a probability is too near 0 or 1 to be inverted")
        return crossing(lambda x: function(*shapes, x) - level, lo, hi, bits=100)

    return inverse


def _extreme(direction: int) -> Callable[..., Value]:
    return lambda *args: reduce(lambda a, b: a if sign(a - b) == direction else b, args)


def _hyper(upper: tuple[Value, ...], lower: tuple[Value, ...], z: Value) -> Value:
    def series(*args: acb) -> acb:
        a, b = list(args[: len(upper)]), list(args[len(upper) : -1])
        return args[-1].hypgeom(a, b)

    return _through_complex(series)(*upper, *lower, z)


def _logarithm(x: Value) -> Value:
    return x if x is INF else ball(x).log()


def _gammainc(*args: Value) -> Value:
    return (gamma_cdf if is_peaked(*args) else _method("gamma_lower", 1, 0, regularized=1))(*args)


def _betainc(*args: Value) -> Value:
    return (beta_cdf if is_peaked(*args) else _method("beta_lower", 2, 0, 1, regularized=1))(*args)


ELEMENTARY = "exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh gamma erf erfc erfi erfinv"

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: (lambda x, name=name: getattr(ball(x), name)()) for name in ELEMENTARY.split()},
    "log": _logarithm,
    "cot": _method("cot"),
    "Abs": abs,
    "sign": lambda x: fmpq(sign(x)),
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "Mod": lambda x, m: x - m * floor(x / m),
    "Max": _extreme(1),
    "Min": _extreme(-1),
    "factorial": lambda n: ball(n + 1).gamma(),
    "binomial": binomial,
    "beta": lambda a, b: ball(a).gamma() * ball(b).gamma() * ball(a + b).rgamma(),
    "polygamma": _through_complex(lambda n, x: x.polygamma(n)),
    "zeta": _method("zeta"),
    "harmonic": harmonic,
    "Phi": lambda z: (-ball(z) / arb(2).sqrt()).erfc() / 2,
    "Phiinv": lambda u: -arb(2).sqrt() * ball(2 * u).erfcinv(),
    "LambertW": lambda x, branch=0: ball(x).lambertw(int(branch)),
    "Ei": _method("ei"),
    "expint": _method("expint", 1, 0),
    "besselj": _method("bessel_j", 1, 0),
    "besseli": _through_complex(lambda order, x: x.bessel_i(order)),
    "besselk": _method("bessel_k", 1, 0),
    "lowergamma": _method("gamma_lower", 1, 0),
    "uppergamma": _method("gamma_upper", 1, 0),
    "gammainc": _gammainc,
    "betainc": _betainc,
    "gammaincinv": _inverse(_gammainc, ZERO, INF),
    "betaincinv": _inverse(_betainc, ZERO, fmpq(1)),
    "hyper": _hyper,
    "HeldPower": power,
    "Pow": power,
    "Unsolved": lambda value: value,
    "Tuple": lambda *items: items,
    "TupleArg": lambda *items: items,
}
