"""Declarations that are put in words, as in "Let $X$ be exponential with mean 5"."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from symstat.claims.families import written_law
from symstat.core.errors import NotationError
from symstat.notation.latex.statements import statements
from symstat.verifying.sources import Passage

FORMS = {
    "Exponential": {"rate": "rate", "scale": "scale", "mean": "scale"},
    "Normal": {"mean variance": "mean var", "mean standard deviation": "mean sd"},
    "Gamma": {"shape rate": "shape rate", "shape scale": "shape scale"},
    "Weibull": {"shape scale": "shape scale"},
    "Poisson": {"mean": "lam"},
    "Bernoulli": {"success probability": "p"},
    "Geometric": {},
    "Binomial": {},
    "Beta": {},
    "Uniform": {},
}
"""For each family, the words that may name its parameters, and their keywords."""

# The patterns see one text, in which an inline formula stands between ⟦ and ⟧, and all else but prose is ∎.
FORMULA = "⟦[^⟦⟧]{1,200}⟧"
VALUE = rf"(?:{FORMULA}|\d+(?:\.\d+)?)"
VARIABLE = r"[A-Z](?:_\w|_\{\w\})?"
PARAMETER = re.compile(
    rf"(?:((?:rate|scale|shape|mean|variance|standard\s+deviation|success\s+probability))\s+)?"
    rf"(?:parameters?\s+)?({VALUE})"
)
BREAK = re.compile(r"[.:!?∎}\]]|\n[ \t]*\n")
OPENING = re.compile(
    r"[\s*_>)-]*"
    r"(?:(?:now|let|suppose|assume|recall|that|if|when|where|since|then|so|thus|hence)[\s,]+)*"
    r"(?:(?:an?|the)\s+(?:random\s+)?\w+\s+)?",
    re.IGNORECASE,
)
"""What may stand before the variable. After other words, such as "the sum of", the law may not be its own."""
JOINING = re.compile(r",?\s+and\s+(?:let\s+|that\s+)?")
DECLARATION = re.compile(
    rf"(?P<subject>⟦{VARIABLE}(?:\s*,\s*(?:{VARIABLE}|\\[lc]?dots|\.\.\.))*⟧(?:\s+and\s+⟦{VARIABLE}⟧)?)"
    r"\s+(?:is|are|be|has|have|follows?)\s+"
    r"(?:(?:an?|the|i\.?i\.?d\.?|independent|and\s+identically|distributed|as|random\s+sample\s+from),?\s+)*"
    rf"(?:(?P<written>{FORMULA})|(?P<standard>standard\s+normal)|(?P<family>(?i:{'|'.join(FORMS)}))(?:ly)?)"
    r"(?:[\s-]+(?:distribut(?:ion|ed)|law|random|variables?))*"
    rf"(?:\s+(?:on|over)\s+(?:the\s+interval\s+)?⟦[(\[](?P<ends>[^⟦⟧,]+,[^⟦⟧,]+)[)\]]⟧"
    rf"|\s+with\s+(?P<parameters>{PARAMETER.pattern}(?:\s+and\s+{PARAMETER.pattern})?))?"
    r"(?=[.;](?!\d)|,?\s+(?:then|so|and\s+(?:let|that|⟦))|\s*∎|\s*$)"
)
"""It must end its clause: a unit or a condition may change the meaning of the numbers."""


def with_worded_laws(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Each such declaration is followed by the formula that says the same."""
    texts = [{"prose": p.text, "inline": f"⟦{p.text.strip()}⟧"}.get(p.kind, "∎") for p in passages]
    text, ends = "".join(texts), list(accumulate(map(len, texts)))
    added, last = dict[int, list[tuple[int, str]]](), None
    for match in DECLARATION.finditer(text):
        before = BREAK.split(text[max(match.start() - 200, 0) : match.start()])[-1]
        goes_on = last and JOINING.fullmatch(text, last, match.start())
        if (goes_on or OPENING.fullmatch(before)) and (law := _law(match)):
            subject = re.sub(r"⟧\s+and\s+⟦", ", ", match["subject"])[1:-1]
            place, last = bisect_left(ends, match.end()), match.end()
            offset = match.end() - ends[place] + len(texts[place])
            added.setdefault(place, []).append((offset, " ".join(rf"{subject} \sim {law}".split())))
    for place, passage in enumerate(passages):
        yield from _interleaved(passage, added[place]) if place in added else (passage,)


def _interleaved(passage: Passage, formulas: list[tuple[int, str]]) -> Iterator[Passage]:
    """Each formula comes with its place in the passage."""
    start, line = 0, passage.line
    for end, formula in formulas:
        yield replace(passage, text=passage.text[start:end], line=line)
        start, line = end, line + passage.text.count("\n", start, end)
        yield replace(passage, kind="inline", text=formula, line=line)
    if rest := passage.text[start:]:
        yield replace(passage, text=rest, line=line)


def _law(match: re.Match[str]) -> str | None:
    """In LaTeX."""
    family = (match["family"] or "").title()
    if not family:
        law = match["written"][1:-1] if match["written"] else "N(0, 1)"
        return law if not (match["ends"] or match["parameters"]) and _is_a_law(law) else None
    if family == "Uniform":
        words, values = "a b", match["ends"].split(",") if match["ends"] else []
    else:
        found = PARAMETER.findall(match["parameters"] or "")
        named, values = " ".join(" ".join(name for name, _ in found).split()), [_value(v) for _, v in found]
        if named and named not in FORMS[family]:
            return None
        words = FORMS[family].get(named, "")
    keywords = [rf"\mathrm{{{word}}} = " for word in words.split()] or [""] * len(values)
    law = rf"\mathrm{{{family}}}({', '.join(map(str.__add__, keywords, values))})"
    return law if values and len(keywords) == len(values) and _is_a_law(law) else None


def _value(written: str) -> str:
    """Of "a = 2" it is 2, and of "a > 0" it is a."""
    return re.split(r"[<>]|\\(?:in|[gl]eq?)\b", written.strip("⟦⟧").rpartition("=")[2])[0]


def _is_a_law(law: str) -> bool:
    try:
        sides = [side for statement in statements(rf"X \sim {law}") for side in statement.chain.sides]
    except NotationError:
        return False
    return len(sides) == 2 and any(map(written_law, sides[1].readings[:1]))
