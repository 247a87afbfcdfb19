"""An author's formula. It may use only commands that every format can set, so none can read a file."""

import contextlib
import re
from functools import cache
from pathlib import Path

from symstat.core.errors import NotationError
from symstat.document.mathml import aligned, mathml
from symstat.document.nodes import Node

COMMANDS = frozenset(Path(__file__).with_name("commands.txt").read_text("utf-8").split())
ENVIRONMENTS = ("aligned", "array", "bmatrix", "Bmatrix", "cases", "matrix", "pmatrix", "vmatrix", "Vmatrix")
LONGEST = 10_000
_ALIGNMENT = re.compile(
    r"\\begin\{(align(?:ed|\*)?|split)\}((?:(?!\\end\{\1\}).)*)\\end\{\1\}([.,;]?)", re.DOTALL
)
_TOKEN = re.compile(r"\\(begin|end)\s*\{([^{}]*)\}|\\([A-Za-z]+|.)|(\^\^|[$#%])", re.DOTALL)


def command_for(character: str) -> str | None:
    """For a sign that pdflatex knows only by its command."""
    return None if character.isascii() else _commands().get(character)


@cache
def _commands() -> dict[str, str]:
    found = {"−": "-", "²": "{}^2", "³": "{}^3", "°": r"{}^\circ", "′": "{}'", "µ": r"\mu", "…": r"\ldots"}
    for command in sorted(COMMANDS):
        with contextlib.suppress(NotationError):
            found.setdefault("".join(mathml(f"\\{command}", display=False).itertext()), f"\\{command}")
    return found


def formula(source: str, display: bool) -> Node:
    latex = re.sub(r"\n\s*", "\n" if display else " ", source.strip())
    if len(latex) > LONGEST:
        raise NotationError(f"this formula is longer than {LONGEST} characters")
    rows = _ALIGNMENT.fullmatch(latex) if display else None
    if rows:
        latex = rows[2].strip().removesuffix(r"\\") + rows[3]
    if control := [c for c in latex if not c.isprintable() and not c.isspace()]:
        raise NotationError(f"a formula cannot have the character U+{ord(control[0]):04X}")
    has_rows, depth = bool(rows), 0
    for side, environment, command, sign in _TOKEN.findall(latex):
        depth += {"begin": 1, "end": -1}.get(side, 0)
        has_rows |= display and not depth and command == "\\" and "substack" not in latex
        if sign:
            raise NotationError(f"a formula cannot have a bare {sign}")
        if command and not command.isspace() and command not in COMMANDS:
            raise NotationError(f"\\{command} is not a command that a formula may use")
        if side and environment not in ENVIRONMENTS:
            raise NotationError(f"a formula cannot have {environment!r}: use {', '.join(ENVIRONMENTS)}")
    try:
        mathml(aligned(latex) if has_rows else latex, display)
    except NotationError as error:
        raise NotationError(f"this formula cannot be set: {error}") from None
    return Node("equations" if has_rows else "display" if display else "math", latex)
