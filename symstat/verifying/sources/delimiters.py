"""Where a formula ends, and whether it is one: a dollar may be a price, or have lost its partner."""

import re
from typing import NamedTuple

from symstat.verifying.sources.text import BLANK_LINE, UNESCAPED, Text

OUTER = r"(?:equation|align|gather|multline|eqnarray|alignat|flalign|displaymath|math|dmath)\*?"
INNER = r"aligned|gathered|split"
OPENER = rf"\$\$?|\\[(\[]|\\ensuremath\s*\{{|\\begin\s?\{{(?P<environment>{OUTER}|{INNER})\}}"

_WORDS_IN_A_FORMULA = r"\\(?:text[a-z]*|[mh]box|intertext|tag|label)\s*\{(?:[^{}]|\{[^{}]*\})*+\}"
_INLINE = re.compile(rf"(?:{_WORDS_IN_A_FORMULA}|\\.|[^$\\\n]|\\?(?!{BLANK_LINE}|\n#+ )\n)++(?=\$)")
_COLUMNS = re.compile(r"\s*\{\d+\}")
_WORD = r"(?<![\\\w])[^\W\d_]{2,}"
_SIGN = re.compile(r"[\\=^_&{}<>+]")


class Span(NamedTuple):
    kind: str
    start: int
    stop: int
    end: int
    """After the closing delimiter."""


def formula(text: Text, opener: re.Match[str], markdown: bool) -> Span | None:
    sign, start = opener[0], opener.end()
    if sign == "$":
        body = _INLINE.match(text.content, start)
        if not body or (markdown and _is_between_formulas(body)):
            return None
        return Span("inline", start, body.end(), body.end() + 1)
    if sign.startswith("\\ensuremath"):
        brace = text.closing(start - 1)
        return None if brace is None else Span("inline", start, brace, brace + 1)
    name = opener["environment"]
    closer = rf"\end{{{name}}}" if name else sign.replace("(", ")").replace("[", "]")
    closed = text.next(f"{UNESCAPED}({re.escape(closer)})", start)
    if not closed or text.before(stop := closed.start(1), UNESCAPED + re.escape(sign), start):
        return None
    if _has_prose(body_text := text.content[start:stop]):
        return None
    if markdown and sign == "\\[" and "\n" not in body_text and not _SIGN.search(body_text):
        return None  # escaped brackets, as in \[1\]
    if name and re.fullmatch(INNER, name):
        return Span("display", opener.start(), closed.end(), closed.end())
    if name and name.startswith("alignat") and (columns := _COLUMNS.match(text.content, start)):
        start = columns.end()
    return Span("inline" if sign.endswith("(") or name == "math" else "display", start, stop, closed.end())


def _is_between_formulas(body: re.Match[str]) -> bool:
    """Whether the first dollar is a price, or the second one opens a formula."""
    inside = re.sub(_WORDS_IN_A_FORMULA, "{}", body[0])
    before, after = (
        body.string[max(0, body.start() - 2) : body.start() - 1],
        body.string[body.end() + 1 : body.end() + 2],
    )
    plain, opens = not _SIGN.search(inside), bool(re.match(r"[A-Za-z\d\\]", after))
    price = (inside[0].isdigit() or (before.isdigit() and not inside[0].isalpha())) and (
        re.search(rf"{_WORD} {_WORD}|{UNESCAPED}(?:\\[(\[]|\\begin\{{{OUTER}\}})", inside)
        or (after.isdigit() and (plain or not inside[-1].isalnum()))
        or (plain and (opens or before.isdigit()) and re.search(_WORD, inside))
    )
    words = plain and inside != inside.strip() and re.search(r"[^\W\d_]{3}", inside)
    ends_as_prose = opens and re.search(rf"(?:{_WORD}|[,.:;])\s+\(?\Z", inside[-40:])
    return bool(price or words or ends_as_prose)


def _has_prose(body: str) -> bool:
    """Whether the delimiter that seems to close it belongs to a later formula."""
    body = re.sub(_WORDS_IN_A_FORMULA, "{}", body)
    broken = re.search(BLANK_LINE, body)
    if broken and re.search(UNESCAPED + r"\$", body):
        return True
    words = (
        rf"{_WORD}[^\W\d_]|[\u3040-\u9fff]" if broken else rf"{_WORD} {_WORD} {_WORD}|[\u3040-\u9fff]{{4}}"
    )
    return any(re.search(words, line) and not _SIGN.search(line) for line in body.split("\n"))
