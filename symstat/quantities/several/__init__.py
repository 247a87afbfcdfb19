"""Quantities of several variables, reduced to ones of a single variable or to integrals."""
