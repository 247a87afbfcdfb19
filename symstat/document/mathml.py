"""A formula as MathML Core, in which nothing that the author wrote can be markup."""

import re

from math_core import LatexError, LatexToMathML

from symstat.core.errors import NotationError

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_ROW_GAP = re.compile(r"(?<=\\\\)\[[\d.]+ ?(?:ex|em|pt|mm)\]")
"""The converter would show it as text."""


def mathml(latex: str, display: bool) -> str:
    try:
        return _CONVERTER.convert_with_local_state(_ROW_GAP.sub(" ", latex), displaystyle=display)
    except LatexError as error:
        raise NotationError(re.sub(r"^\S*\d: ", "", str(error)).rstrip(".")) from None


def aligned(rows: str) -> str:
    return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"
