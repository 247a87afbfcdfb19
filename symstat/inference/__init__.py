"""Estimators, pivots, normal equations and decisions, in symbols."""
