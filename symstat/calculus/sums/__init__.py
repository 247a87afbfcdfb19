"""The rules for sums, in the order in which they are tried."""

from symstat.calculus.sums import elementary, hypergeometric, rearranging

RULES = (
    rearranging.few_terms,
    elementary.power_sums,
    rearranging.reflect,
    elementary.differences,
    elementary.geometric,
    elementary.zeta_series,
    elementary.logarithmic_series,
    elementary.poisson_tails,
    rearranging.count_backwards,
    rearranging.complement,
    hypergeometric.known_series,
    hypergeometric.falling_factorials,
    elementary.summation_by_parts,
    elementary.rational_series,
    elementary.power_series_of_fractions,
    elementary.telescoping,
    rearranging.linearity,
    rearranging.many_terms,
    hypergeometric.general_series,
)
