"""The limits on input. Each is far above real use, and refuses quickly."""

LONGEST_TEXT = 50_000
DEEPEST_NESTING = 40
MOST_DIGITS = 1_000
"""Of a number as it is typed."""
MOST_DIGITS_IMPLIED = 10_000_000
"""Of a power or a factorial of numbers."""
