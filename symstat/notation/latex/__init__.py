"""LaTeX as statistics books write it, read into the same tree as the plain notation."""
