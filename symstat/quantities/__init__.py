"""How each quantity is derived from a law."""

from symstat.quantities import (
    distribution,
    expectation,
    generating,
    information,
    modes,
    moments,
    quantiles,
    several,
)
from symstat.quantities.solver import Method

METHODS: dict[str, Method] = {
    "E": moments.mean,
    "P": expectation.probability,
    "Var": moments.variance,
    "SD": moments.standard_deviation,
    "Skew": moments.standardised,
    "Kurt": moments.standardised,
    "ExKurt": moments.excess_kurtosis,
    "cumulant": moments.cumulant,
    "Cov": several.covariance,
    "Corr": several.correlation,
    "pdf": distribution.pdf,
    "pmf": distribution.pmf,
    "cdf": distribution.cdf,
    "sf": distribution.sf,
    "hazard": distribution.hazard,
    "quantile": quantiles.quantile,
    "median": quantiles.median,
    "mode": modes.mode,
    "mgf": generating.mgf,
    "pgf": generating.pgf,
    "cf": generating.cf,
    "entropy": information.entropy,
    "KL": information.divergence,
    "fisher": information.fisher,
}
