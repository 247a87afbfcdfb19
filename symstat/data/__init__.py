"""Derived formulas at work on data: fits, tests, regression, classifiers and decisions."""
