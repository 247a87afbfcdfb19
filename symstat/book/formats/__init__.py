"""Each module here writes a book in one format. Its `files` gives their content by their path."""
