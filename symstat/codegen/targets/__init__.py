"""A program as a stand-alone file for NumPy, numba, JAX or C."""

from types import ModuleType

from symstat.codegen.targets import c, jax, numpy

TARGETS: dict[str, ModuleType] = {"numpy": numpy, "numba": numpy, "jax": jax, "c": c}
