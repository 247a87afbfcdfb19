"""Verdicts on a claim or on documents. The mathematics is in `claims`, and runs under the time limit."""
