"""A module for each format. Its `files` gives their content by path, the main one first."""
