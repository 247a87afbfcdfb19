"""The named families. Each states a convention, in the notation that users type, and nothing derivable."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Family:
    name: str
    parameters: str
    """The keywords, in order. They are the symbols of the other fields."""
    law: str
    requires: str = ""
    """What the parameters must satisfy."""
    positive: str = ""
    """The parameters that must be positive."""
    generic: str = ""
    """What is also assumed of parameters that are symbols, to leave out degenerate laws."""
    alternatives: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Another keyword, with the parameter that it stands for and that parameter's value."""
    keywords_only: bool = False
    """Books disagree on the order or the meaning."""


RATE = {"rate": ("scale", "1/rate")}


def _shape_scale(name: str, law: str, keywords_only: bool = True, **alternatives: tuple[str, str]) -> Family:
    return Family(
        name,
        "shape scale",
        law,
        positive="shape scale",
        keywords_only=keywords_only,
        alternatives=alternatives,
    )


def _location_scale(name: str, standard: str) -> Family:
    """`standard` is the density of z = (x - loc)/scale."""
    return Family(
        name, "loc scale", f"density({standard.replace('z', '((x - loc)/scale)')}/scale)", positive="scale"
    )


def _positive(name: str, parameters: str, law: str) -> Family:
    return Family(name, parameters, law, positive=parameters)


FAMILIES = (
    Family("Uniform", "a b", "density(1/(b - a), a <= x <= b)", "a < b"),
    Family(
        "Exponential",
        "scale",
        "density(exp(-x/scale)/scale, x >= 0)",
        positive="scale",
        alternatives=RATE,
        keywords_only=True,
    ),
    Family(
        "Normal",
        "mean sd",
        "density(exp(-(x - mean)^2/(2*sd^2))/(sqrt(2*pi)*sd))",
        positive="sd",
        alternatives={"var": ("sd", "sqrt(var)")},
        keywords_only=True,
    ),
    _shape_scale(
        "Gamma", "density(x^(shape - 1)*exp(-x/scale)/(gamma(shape)*scale^shape), x > 0)", True, **RATE
    ),
    _positive("Beta", "a b", "density(x^(a - 1)*(1 - x)^(b - 1)/beta(a, b), 0 < x < 1)"),
    _positive("BetaPrime", "a b", "density(x^(a - 1)*(1 + x)^(-a - b)/beta(a, b), x > 0)"),
    _positive("ChiSquared", "df", "density(x^(df/2 - 1)*exp(-x/2)/(2^(df/2)*gamma(df/2)), x > 0)"),
    _positive("Chi", "df", "density(x^(df - 1)*exp(-x^2/2)/(2^(df/2 - 1)*gamma(df/2)), x > 0)"),
    _positive(
        "StudentT", "df", "density(gamma((df + 1)/2)/(sqrt(df*pi)*gamma(df/2))*(1 + x^2/df)^(-(df + 1)/2))"
    ),
    _positive(
        "F",
        "df1 df2",
        "density((df1/df2)^(df1/2)*x^(df1/2 - 1)*(1 + df1*x/df2)^(-(df1 + df2)/2)/beta(df1/2, df2/2), x > 0)",
    ),
    Family(
        "LogNormal",
        "mu sigma",
        "density(exp(-(log(x) - mu)^2/(2*sigma^2))/(sqrt(2*pi)*sigma*x), x > 0)",
        positive="sigma",
    ),
    _shape_scale("Weibull", "density(shape/scale*(x/scale)^(shape - 1)*exp(-(x/scale)^shape), x > 0)"),
    _shape_scale("Frechet", "density(shape/scale*(x/scale)^(-shape - 1)*exp(-(x/scale)^(-shape)), x > 0)"),
    _shape_scale("Pareto", "density(shape*scale^shape/x^(shape + 1), x >= scale)"),
    _shape_scale("Lomax", "density(shape/scale*(1 + x/scale)^(-shape - 1), x >= 0)"),
    _shape_scale("LogLogistic", "density(shape/scale*(x/scale)^(shape - 1)/(1 + (x/scale)^shape)^2, x > 0)"),
    _location_scale("Cauchy", "1/(pi*(1 + z^2))"),
    _location_scale("Laplace", "exp(-abs(z))/2"),
    _location_scale("Logistic", "exp(-z)/(1 + exp(-z))^2"),
    _location_scale("Gumbel", "exp(-z - exp(-z))"),
    _positive("Rayleigh", "scale", "density(x/scale^2*exp(-x^2/(2*scale^2)), x >= 0)"),
    _positive("Maxwell", "scale", "density(sqrt(2/pi)*x^2/scale^3*exp(-x^2/(2*scale^2)), x >= 0)"),
    _positive("HalfNormal", "scale", "density(sqrt(2/pi)/scale*exp(-x^2/(2*scale^2)), x >= 0)"),
    _positive("Levy", "scale", "density(sqrt(scale/(2*pi))*x^(-3/2)*exp(-scale/(2*x)), x > 0)"),
    _shape_scale(
        "InverseGamma", "density(scale^shape/gamma(shape)*x^(-shape - 1)*exp(-scale/x), x > 0)", False
    ),
    _shape_scale("Gompertz", "density(shape/scale*exp(x/scale - shape*(exp(x/scale) - 1)), x >= 0)"),
    _positive(
        "InverseGaussian",
        "mean shape",
        "density(sqrt(shape/(2*pi))*x^(-3/2)*exp(-shape*(x - mean)^2/(2*mean^2*x)), x > 0)",
    ),
    Family(
        "Triangular",
        "a b mode",
        "density(2*(x - a)/((b - a)*(mode - a)), a <= x <= mode,"
        " 2*(b - x)/((b - a)*(b - mode)), mode <= x <= b)",
        "a < b and a <= mode <= b",
        generic="a < mode < b",
    ),
    _positive("Nakagami", "m omega", "density(2*(m/omega)^m/gamma(m)*x^(2*m - 1)*exp(-m*x^2/omega), x > 0)"),
    _positive("Kumaraswamy", "a b", "density(a*b*x^(a - 1)*(1 - x^a)^(b - 1), 0 < x < 1)"),
    Family("Bernoulli", "p", "table(0: 1 - p, 1: p)", "0 <= p <= 1", generic="0 < p < 1"),
    Family(
        "Binomial",
        "n p",
        "pmf(binomial(n, x)*p^x*(1 - p)^(n - x), 0 <= x <= n)",
        "n integer and n >= 0 and 0 <= p <= 1",
        generic="n >= 1 and 0 < p < 1",
    ),
    Family("Poisson", "lam", "pmf(lam^x*exp(-lam)/x!, x >= 0)", "lam >= 0", generic="lam > 0"),
    Family("Geometric", "p", "pmf(p*(1 - p)^(x - 1), x >= 1)", "0 < p <= 1", generic="p < 1"),
    Family(
        "NegativeBinomial",
        "r p",
        "pmf(binomial(x + r - 1, x)*p^r*(1 - p)^x, x >= 0)",
        "r > 0 and 0 < p <= 1",
        generic="p < 1",
    ),
    Family("DiscreteUniform", "a b", "pmf(1/(b - a + 1), a <= x <= b)", "a integer and b integer and a <= b"),
    Family(
        "Hypergeometric",
        "total good draws",
        "pmf(binomial(good, x)*binomial(total - good, draws - x)/binomial(total, draws),"
        " max(0, draws + good - total) <= x <= min(draws, good))",
        "total integer and good integer and draws integer and 0 <= good <= total and 0 <= draws <= total",
        generic="1 <= good <= total - 1 and 1 <= draws <= total - 1",
    ),
    Family(
        "BetaBinomial",
        "n a b",
        "pmf(binomial(n, x)*beta(x + a, n - x + b)/beta(a, b), 0 <= x <= n)",
        "n integer and n >= 0",
        positive="a b",
        generic="n >= 1",
    ),
    Family("Logarithmic", "p", "pmf(-p^x/(x*log(1 - p)), x >= 1)", "0 < p < 1"),
    Family("Zipf", "s", "pmf(x^(-s)/zeta(s), x >= 1)", "s > 1"),
)

SHORT_NAMES = {
    "U": "Uniform",
    "Exp": "Exponential",
    "Gaussian": "Normal",
    "Chi2": "ChiSquared",
    "ChiSquare": "ChiSquared",
    "t": "StudentT",
    "Bin": "Binomial",
}

ADDITIVE = {
    "Normal": ("Normal",),
    "Gamma": ("Gamma", "Exponential", "ChiSquared"),
    "Cauchy": ("Cauchy",),
    "Poisson": ("Poisson",),
    "Binomial": ("Binomial", "Bernoulli"),
    "NegativeBinomial": ("NegativeBinomial", "Geometric"),
}
"""The families among which the law of a sum is sought, each with its special cases."""

_SPECIAL = "Uniform Exponential Normal ChiSquared Gamma Cauchy Rayleigh HalfNormal Maxwell Chi Levy F Beta"
BY_SPECIFICITY = tuple(dict.fromkeys([*_SPECIAL.split(), *(family.name for family in FAMILIES)]))
"""A family comes before any of which it is a special case."""
