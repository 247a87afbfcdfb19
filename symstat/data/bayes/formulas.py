"""What naive Bayes takes from the engine."""

from functools import cache

from symstat.data.lemmas import Lemma
from symstat.derivation import DEFAULT_TIMEOUT
from symstat.distributions import Distribution, Functions

NORMAL = "X ~ Normal(mean=mu, var=v)"

SMOOTHED = Lemma(
    "Laplace smoothing",
    "E[T | N = c]",
    "T ~ Beta(lambda, (S - 1)*lambda); N ~ Binomial(m, T); S > 1; lambda > 0",
)
LOG_DENSITY = Lemma("factor of a numeric feature", "log(pdf(X, x))", NORMAL)
POSTERIOR = Lemma(
    "posterior of a class",
    "P(C | A and B)",
    "A, B, C events; P(C) = p; P(A | C) = a; P(B | A and C) = b; P(A and B | not C) = r",
)
LEMMAS = (SMOOTHED, LOG_DENSITY, POSTERIOR)


@cache
def normal() -> Functions:
    return Distribution(NORMAL, None, DEFAULT_TIMEOUT).compile()
