"""Markdown, LaTeX and notebooks as passages: formulas, and the words around them. Nothing is run."""

from symstat.verifying.sources.folders import documents
from symstat.verifying.sources.passage import Passage
from symstat.verifying.sources.reading import passages

__all__ = ["Passage", "documents", "passages"]
