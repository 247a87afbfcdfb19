"""Formulas as statements in the intermediate form: in floats, or in wide numbers."""
