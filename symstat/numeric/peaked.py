"""The incomplete gamma and beta functions at shapes so large that Arb's series fail."""

from flint import arb, ctx

from symstat.numeric.numbers import INF, WORKING_BITS, ZERO, Function, Value, ball, size
from symstat.numeric.quadrature import integrate

LARGE = 2**15


def is_peaked(*args: Value) -> bool:
    """Whether the shapes and the point are real and inside their ranges, and a shape is large."""
    *shapes, x = balls = [ball(arg) for arg in args]
    if not all(isinstance(arg, arb) and arg.is_finite() and arg > 0 for arg in balls):
        return False
    return any(shape > LARGE for shape in shapes) and (len(shapes) == 1 or x < 1)


def gamma_cdf(a: Value, x: Value) -> Value:
    a, x = ball(a), ball(x)
    scale = a.lgamma()
    return _cdf(lambda y: a * y - y.exp() - scale, x.log(), a - x, a.sqrt())


def beta_cdf(a: Value, b: Value, x: Value) -> Value:
    a, b, x = ball(a), ball(b), ball(x)
    scale = a.lgamma() + b.lgamma() - (a + b).lgamma()

    def log_density(y: arb) -> arb:
        return -a * (-y).exp().log1p() - b * y.exp().log1p() - scale

    return _cdf(log_density, (x / (1 - x)).log(), a - (a + b) * x, (a * b / (a + b)).sqrt())


def _cdf(log_density: Function, y: arb, slope: arb, sharpness: arb) -> Value:
    """The logarithm or the log odds has a log-concave density, integrated here away from its peak."""
    way, step = -1 if slope.mid() > 0 else 1, (1 / (size(slope) + sharpness)).mid()
    bits, top = max(ctx.prec, WORKING_BITS), log_density(y)

    def falling(s: Value) -> Value:
        with ctx.workprec(bits):
            return (log_density(y + way * step * s) - top).exp()

    with ctx.workprec(WORKING_BITS):
        area = integrate(falling, [ZERO, INF])
    tail = top.exp() * step * area
    return tail if way < 0 else 1 - tail
