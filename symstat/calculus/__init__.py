"""Integrals, sums, limits and equations, solved in textbook steps. It knows no probability."""
