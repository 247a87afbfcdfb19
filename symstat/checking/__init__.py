"""Numerical checks of steps. Nothing here may use the rules that made them."""
