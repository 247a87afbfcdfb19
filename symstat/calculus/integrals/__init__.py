"""The rules for integrals, in the order in which they are tried."""

from symstat.calculus.integrals import (
    algebraic,
    angles,
    beta,
    gamma,
    gaussian,
    primitives,
    rearranging,
    residues,
    waves,
)
from symstat.calculus.integrals.substitution import reflect, standardise, substitutions

__all__ = ["COSTLY", "DIRECT", "SPLITTING", "substitutions"]

DIRECT = (
    primitives.short_polynomial,
    rearranging.odd_symmetry,
    gamma.gamma_integral,
    beta.beta_integral,
    beta.beta_prime_integral,
    gaussian.complete_the_square,
    gaussian.gaussian_integral,
    residues.by_residues,
    standardise,
    reflect,
    rearranging.in_exponentials,
    primitives.antiderivative,
    gamma.incomplete_gamma,
    beta.incomplete_beta,
    gaussian.gaussian_by_parts,
    gaussian.gaussian_times_phi,
    gaussian.parabolic_cylinder,
    gamma.bessel_k_integral,
    gamma.gamma_times_its_cdf,
    gamma.frullani,
    gamma.schlomilch,
    gamma.zeta_integral,
    gamma.bessel_moment,
    beta.kummer_integral,
    beta.gauss_integral,
    beta.digamma_integral,
    beta.harmonic_integral,
    residues.mean_of_arctangent,
    waves.product_to_sum,
    waves.damped_wave,
    waves.bessel_i_integral,
    waves.basset_integral,
    algebraic.partial_fractions,
    algebraic.rationalise,
    rearranging.even_symmetry,
    algebraic.trigonometric_substitution,
)
SPLITTING = (rearranging.linearity, rearranging.split_at_zero)
COSTLY = (rearranging.by_parts, waves.addition_formula, angles.whole_periods, angles.tangent_substitution)
