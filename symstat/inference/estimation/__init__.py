"""Estimators of a law's parameters from an independent sample."""
