"""A formula as MathML Core, in which nothing that the author wrote can be markup."""

import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexError, LatexToMathML

from symstat.core.errors import NotationError

APPLIED, NO_FENCE, BAR, PRIMES = "\u2061", "\u2063", "\u0332", "′″‴⁗"
DEEPEST = 60
LONGEST_UNBROKEN = 24
"""In signs, of a formula in a sentence."""
DESCENDING = frozenset("gjpqyQβγζημξρφχψ")
LINES = {"mover": "overline", "munder": "underline"}
_CONVERTER = LatexToMathML(
    macros={"substack": r"\begin{subarray}{c}#1\end{subarray}"},
    fancy_error=False,
    allow_unreliable_rendering=True,
)
_ROW_GAP = re.compile(r"(?<=\\\\)\[[\d.]+ ?(?:ex|em|pt|mm)\]")
"""The converter would show it as text."""


def mathml(latex: str, display: bool) -> Element:
    try:
        markup = _CONVERTER.convert_with_local_state(_ROW_GAP.sub(" ", latex), displaystyle=display)
    except LatexError as error:
        raise NotationError(re.sub(r"^\S*\d: ", "", str(error)).rstrip(".")) from None
    root = fromstring(markup.replace("&ApplyFunction;", APPLIED))
    level = [root]
    for _ in range(DEEPEST):
        if not (level := [child for part in level for child in part]):
            return root
    raise NotationError("it is nested too deeply")


def for_browsers(latex: str, display: bool) -> str:
    root = mathml(latex, display)
    for part in list(root.iter()):
        if part.tag.startswith(("msu", "mover", "munder")):
            _mend(part)
    pieces = [root] if display or _length(root) <= LONGEST_UNBROKEN else _pieces(root)
    return "<wbr>".join(tostring(piece, encoding="unicode", short_empty_elements=False) for piece in pieces)


def is_short(latex: str) -> bool:
    """Whether a line should never break within it."""
    return _length(mathml(latex, display=False)) <= LONGEST_UNBROKEN


def _length(root: Element) -> int:
    return sum(map(len, root.itertext()))


def _pieces(root: Element) -> list[Element]:
    """A browser breaks no formula, so a long one in a sentence is cut after its commas and relations."""
    pieces, may_cut = [Element("math")], False
    for part in root:
        if may_cut and part.tag != "mspace" and _length(pieces[-1]) > 4:
            pieces.append(Element("math"))
        pieces[-1].append(part)
        is_long = _length(pieces[-1]) > LONGEST_UNBROKEN / 2
        may_cut = (
            part.text == "," or (is_long and part.text in set("=<>≤≥≈")) or (may_cut and part.tag == "mspace")
        )
    return pieces


def _mend(scripted: Element) -> None:
    """What Chromium draws wrongly is put another way."""
    base, mark = scripted[0], scripted[-1]
    if base.get("minsize"):  # it would lose its size under a script
        scripted[0] = Element("mrow")
        scripted[0].extend([base, Element("mi")])
    elif scripted.tag in LINES and mark.text in (BAR, "¯"):  # `theme/page.css` draws the line
        scripted.attrib, scripted.tag = {"class": LINES[scripted.tag]}, "mrow"
        scripted.remove(mark)
    elif scripted.tag == "msub" and base.text in DESCENDING:  # its subscript would hang below its tail
        scripted[0] = Element("mpadded", depth="0")
        scripted[0].append(base)
    elif scripted.tag == "msup" and mark.text in set(PRIMES):  # the font has raised it already
        scripted.tag, mark.tag = "mrow", "mi"
    elif scripted.tag == "mover" and mark.text == "\u20d7":
        mark.text, mark.attrib = "→", {"stretchy": "false", "mathsize": "60%"}


def signs(latex: str) -> str:
    """Its characters in order, for a title or a search."""
    shown = "".join(mathml(latex, display=False).itertext())
    return "".join(c for c in unicodedata.normalize("NFKC", shown) if c.isprintable() and c != BAR)


def aligned(rows: str) -> str:
    """The rows of an alignment as one formula. A boxed answer has any alignment within it."""
    is_one_box = rows.startswith(r"\boxed") and "&" not in rows.partition(r"\begin")[0] and rows.endswith("}")
    return rows if is_one_box else f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"
