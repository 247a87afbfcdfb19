"""The likelihood of a regression, its equations and their solution."""
