"""What a description takes from the engine."""

from symstat.data.lemmas import Lemma

SAMPLE = "X[1..n] ~ Any(mean=mu, var=v)"
EMPIRICAL = "Z ~ Any(mean=A_1, var=B_2, mu3=B_3, mu4=B_4)"

UNBIASED = Lemma("divisor of the sample variance", "E[samplevar(X)]", SAMPLE)
STANDARD_ERROR = Lemma("error of the sample mean", "SD[mean(X)]", SAMPLE)
SKEWNESS = Lemma("sample skewness", "Skew[Z]", EMPIRICAL)
KURTOSIS = Lemma("sample kurtosis", "Kurt[Z]", EMPIRICAL)
HALF_WIDTH = Lemma(
    "band around the ECDF", "quantile(D, u)", "D ~ cdf(1 - 2*exp(-2*n*d^2), d >= sqrt(log(2)/(2*n))); n > 0"
)
CORRELATION = Lemma(
    "sample correlation", "Corr[U, W]", "(U, W) ~ Any(mean=[a, b], cov=[[s_11, s_12], [s_12, s_22]])"
)

OF_A_SAMPLE = (UNBIASED, STANDARD_ERROR, SKEWNESS, KURTOSIS, HALF_WIDTH)
