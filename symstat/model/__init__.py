"""From the statements of a model to the laws of its variables."""
