"""The data that every other layer shares: expressions, facts, steps, laws and errors."""
