"""What naive Bayes takes from the engine."""

from collections.abc import Callable
from functools import cache

from sympy import Symbol, collect, expand

from symstat.data.lemmas import Lemma, elementary
from symstat.data.tables.cells import Floats

SMOOTHED = Lemma(
    "Laplace smoothing",
    "E[T | N = c]",
    "T ~ Beta(lambda, (S - 1)*lambda); N ~ Binomial(m, T); S > 1; lambda > 0; c integer; 0 <= c <= m",
)
ESTIMATES = Lemma("law of a numeric feature", "mle(X, v)", "X[1..n] ~ Normal(mean=mu, var=v)")
LOG_DENSITY = Lemma("factor of a numeric feature", "log(pdf(Z, mu + d))", "Z ~ Normal(mean=mu, var=v)")
POSTERIOR = Lemma(
    "posterior of a class",
    "P(C | A and B)",
    "A, B, C events; P(C) = p; P(A | C) = a; P(B | A and C) = b; P(A and B | not C) = r",
)
LEMMAS = (SMOOTHED, ESTIMATES, LOG_DENSITY, POSTERIOR)


@cache
def _coefficients() -> list[Callable[..., Floats]]:
    """The log density is a polynomial in d, with the powers 0 and 2 alone."""
    terms = collect(expand(LOG_DENSITY.derivation.result), d := Symbol("d"), evaluate=False)
    constant, weight = (terms.pop(d**power) for power in (0, 2))
    assert not terms
    return [elementary(constant), elementary(weight)]


def log_density_terms(variances: Floats) -> list[Floats]:
    """The constant, and the coefficient of the squared deviation."""
    return [term(v=variances) for term in _coefficients()]
