"""The colours of every plot. Importing this does not import Matplotlib."""

COLOURS = ("#1f6fb2", "#d55e00", "#009e73", "#a8518a", "#c99700", "#56b4e9", "#6b4c9a", "#7f7f7f")
"""Matplotlib knows them as C0, C1 and so on. They stay apart for colour-blind readers."""
DATA, THEORY, REJECTED, MARK = "#8fb5d9", "#d55e00", "#c0392b", "#222222"
ONE_PANEL, TWO_PANELS = (7, 4), (9, 3.8)
"""In inches."""
