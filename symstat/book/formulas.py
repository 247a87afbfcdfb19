"""An author's formula. It may use only commands that every format can set, so none can read a file."""

import re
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
_TOKEN = re.compile(r"\\(?:begin|end)\s*\{([^{}]*)\}|\\([A-Za-z]+|.)|(\^\^|[$#%])", re.DOTALL)


def formula(source: str, display: bool) -> Node:
    latex = re.sub(r"\n\s*", "\n" if display else " ", source.strip())
    if len(latex) > LONGEST:
        raise NotationError(f"this formula is longer than {LONGEST} characters")
    rows = _ALIGNMENT.fullmatch(latex) if display else None
    if rows:
        latex = rows[2].strip().removesuffix(r"\\") + rows[3]
    for environment, command, sign in _TOKEN.findall(latex):
        if sign:
            raise NotationError(f"a formula cannot have a bare {sign}")
        if command and not command.isspace() and command not in COMMANDS:
            raise NotationError(f"\\{command} is not a command that a formula may use")
        if not command and environment not in ENVIRONMENTS:
            raise NotationError(f"a formula cannot have {environment!r}: use {', '.join(ENVIRONMENTS)}")
    try:
        mathml(aligned(latex) if rows else latex, display)
    except NotationError as error:
        raise NotationError(f"this formula cannot be set: {error}") from None
    return Node("equations" if rows else "display" if display else "math", latex)
