"""Source that goes into the exported Python files as it stands. It may use nothing else of symstat."""
