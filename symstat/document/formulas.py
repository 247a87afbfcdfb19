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
_RESPELLINGS = {
    r"\\(?:label\s*\{[^{}]*\}|nonumber\b|notag\b|(?:begin|end)\{equation\*?\})": "",
    r"\\tag\s*\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\(begin|end)\{(?:align\*?|split)\}": r"\\\1{aligned}",
    r"(?<!\\)\\\n": r"\\ ",
}
"""A formula is not numbered, and is in a display already."""
_ALIGNMENT = re.compile(r"\\begin\{aligned\}((?:(?!\\end\{aligned\}).)*)\\end\{aligned\}([.,;]?)", re.DOTALL)
_TOKEN = re.compile(r"\\(begin|end)\s*\{([^{}]*)\}|\\([A-Za-z]+|.)|(\^\^|[$#%{}&])", re.DOTALL)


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
    if len(source) > LONGEST:
        raise NotationError(f"this formula is longer than {LONGEST} characters")
    if control := [c for c in source if not c.isprintable() and not c.isspace()]:
        raise NotationError(f"a formula cannot have the character U+{ord(control[0]):04X}")
    for pattern, replacement in _RESPELLINGS.items():
        source = re.sub(pattern, replacement, source)
    latex = ("\n" if display else " ").join(filter(None, map(" ".join, map(str.split, source.split("\n")))))
    if whole := display and _ALIGNMENT.fullmatch(latex):
        latex = whole[1].strip().removesuffix(r"\\") + whole[2]
    has_rows = _vetted(latex) or bool(whole)
    if has_rows and not display:
        raise NotationError("a formula with & or \\\\ must be between $$ and $$")
    try:
        mathml(aligned(latex) if has_rows else latex, display)
    except NotationError as error:
        raise NotationError(f"this formula cannot be set: {error}") from None
    return Node("equations" if has_rows else "display" if display else "math", latex)


def _vetted(latex: str) -> bool:
    """Whether it has rows or columns of its own. A command that is not allowed is an error."""
    has_rows, depth = False, 0
    for side, environment, command, sign in _TOKEN.findall(latex):
        if sign in ("^^", "$", "#", "%"):
            raise NotationError(f"a formula cannot have a bare {sign}")
        if command.strip() and command not in COMMANDS:
            raise NotationError(f"\\{command} is not a command that a formula may use")
        if side and environment not in ENVIRONMENTS:
            raise NotationError(f"a formula cannot have {environment!r}: use {', '.join(ENVIRONMENTS)}")
        depth += {"begin": 1, "{": 1, "end": -1, "}": -1}.get(side or sign, 0)
        if depth < 0:
            raise NotationError("this formula closes what it did not open")
        has_rows |= not depth and (command == "\\" or sign == "&")
    return has_rows
