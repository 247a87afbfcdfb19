"""Verdicts on one claim or on whole documents. The mathematics is in `claims`, and runs under the time limit."""
