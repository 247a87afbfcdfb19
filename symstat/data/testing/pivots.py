"""The pivots of the tests on normal samples. A pivot states no law: the engine is asked for that."""

from dataclasses import dataclass, field, replace

ONE = "X[1..n] ~ Normal(mean=mu, sd=sigma)"
TWO = "X[1..n_1] ~ Normal(mean=mu_1, sd=sigma_1); Y[1..n_2] ~ Normal(mean=mu_2, sd=sigma_2)"
ALIKE = "X[1..n_1] ~ Normal(mean=mu_1, var=w); Y[1..n_2] ~ Normal(mean=mu_2, var=w)"
UNPOOLED = "v_1/n_1 + v_2/n_2"
POOLED = "((n_1 - 1)*v_1 + (n_2 - 1)*v_2)/(n_1 + n_2 - 2)"


@dataclass(frozen=True)
class Pivot:
    """In a formula, m and v are a sample's mean and variance, numbered if there are two samples."""

    letter: str
    given: str
    formula: str
    unknown: str
    """The formula's symbol for the parameter under test."""
    meaning: str
    """That parameter, in the terms of the model."""
    estimate: str
    option: str = "mean"
    """The keyword for the value that the null hypothesis claims."""
    default: float | None = None
    positive: bool = False
    """Whether the parameter must be."""
    samples: dict[str, str] = field(default_factory=lambda: {"": "X"})
    """The suffix of each sample's symbols, and its variable."""
    known: dict[str, str] = field(default_factory=dict)
    """The keyword for each known standard deviation, and its symbol."""
    matched: str = ""
    """If the pivot is only approximate, the estimate of a variance that is taken as a scaled chi-squared."""

    @property
    def claimed(self) -> str:
        return f"{self.unknown}_0"


_MEAN = Pivot("T", ONE, "(m - mu)/sqrt(v/n)", "mu", "mu", "m")
_GAP = Pivot("T", TWO, "", "delta", "mu_1 - mu_2", "m_1 - m_2", default=0.0, samples={"_1": "X", "_2": "Y"})

PIVOTS = {
    "z": replace(_MEAN, letter="Z", formula="(m - mu)/(sigma/sqrt(n))", known={"sd": "sigma"}),
    "t": _MEAN,
    "paired": replace(_MEAN, given=ONE.replace("X", "D"), default=0.0, samples={"": "D"}),
    "z2": replace(
        _GAP,
        letter="Z",
        formula="(m_1 - m_2 - delta)/sqrt(sigma_1^2/n_1 + sigma_2^2/n_2)",
        known={"sd": "sigma_1", "sd2": "sigma_2"},
    ),
    "t2": replace(_GAP, given=ALIKE, formula=f"(m_1 - m_2 - delta)/sqrt({POOLED}*(1/n_1 + 1/n_2))"),
    "welch": replace(_GAP, formula=f"(m_1 - m_2 - delta)/sqrt({UNPOOLED})", matched=UNPOOLED),
    "variance": Pivot("C", ONE, "(n - 1)*v/theta", "theta", "sigma^2", "v", "var", positive=True),
    "f": Pivot(
        "F", TWO, "v_1/(v_2*rho)", "rho", "sigma_1^2/sigma_2^2", "v_1/v_2", "ratio", 1.0, True, _GAP.samples
    ),
}
