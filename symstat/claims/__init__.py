"""The meaning of a written claim, and whether it holds."""
