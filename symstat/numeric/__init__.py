"""Numerical evaluation in ball arithmetic. It shares no reasoning with the rules, so it can check them."""
