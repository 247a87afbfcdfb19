"""`symstat build`: Markdown pages with questions in, a checked book out."""
