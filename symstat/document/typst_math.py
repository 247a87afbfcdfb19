"""A formula in Typst. It comes from the MathML, so the PDF and the site read the LaTeX alike.

Every character is written as an escape, so nothing in a formula can be code.
"""

import re
import unicodedata
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from symstat.document.mathml import APPLIED, BAR, NO_FENCE, PRIMES, mathml

FENCES = {*"()[]{}|‖⟨⟩⌈⌉⌊⌋∣∥/\\", NO_FENCE}
NOTHING = r'class("normal",\u{200b})'
ACCENTS = {
    "ˆ": "hat",
    "\u0302": "hat",
    "¯": "macron",
    "˜": "tilde",
    "~": "tilde",
    "\u20d7": "arrow",
    "˙": "dot",
}
ACCENTS |= {"¨": "diaer", "ˇ": "caron", "˘": "breve"}
OVER = ACCENTS | {BAR: "overline", "⏞": "overbrace"}
UNDER = {BAR: "underline", "⏟": "underbrace"}
SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}


def string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: _escaped(found[0]), text) + '"'


def inline(latex: str) -> str:
    return f"${_row(mathml(latex, display=False))}$"


def displayed(latex: str) -> str:
    """An alignment is left as lines, so that a page can break between them."""
    root = mathml(latex, display=True)
    if len(root) == 1 and root[0].tag == "menclose":
        return f"#answer($display({_row(root[0])})$)"
    if len(root) == 1 and root[0].tag == "mtable" and root[0].get("displaystyle") == "true":
        return "$ " + " \\ ".join("&".join(map(_row, row)) for row in root[0]) + " $"
    return f"$ {_row(root)} $"


def _escaped(text: str) -> str:
    return "".join(rf"\u{{{ord(c):x}}}" for c in text)


def _row(parts: Iterable[Element]) -> str:
    return "".join(map(_one, parts))


def _argument(part: Element) -> str:
    return _one(part) or NOTHING


def _one(part: Element) -> str:
    text = part.text or ""
    match part.tag:
        case "mi" if len(text) == 1 and text.isalpha() and part.get("mathvariant") != "normal":
            return _escaped(text)
        case "mi" | "mn":
            return f'class("normal",upright({_escaped(text)}))' if text else ""
        case "mtext":
            return string("".join(part.itertext()))
        case "mo":
            return _operator(part, text)
        case "mspace":
            return _space(part.get("width") or part.get("style", ""))
        case "mfrac":
            return _styled(
                part, f"{'stacked' if part.get('linethickness') == '0' else 'frac'}({_arguments(part)})"
            )
        case "msqrt":
            return f"sqrt({_row(part) or NOTHING})"
        case "mroot":
            return f"root({_arguments(reversed(part))})"
        case "mphantom":
            return f"std.hide({_row(part) or NOTHING})"
        case "mpadded" if part.get("width") == "0":
            return f"#box(width:0pt,${_row(part)}$);"
        case "menclose":
            return f"#boxed($display({_row(part) or NOTHING})$);"
        case "mtable":
            return _table(part)
        case tag if tag in SCRIPTS:
            return _scripted(part)
    return _styled(part, _group(part))


def _arguments(parts: Iterable[Element]) -> str:
    return ",".join(map(_argument, parts))


def _styled(part: Element, body: str) -> str:
    if (display := part.get("displaystyle")) is None:
        return body
    size = "script" if part.get("scriptlevel", "0") != "0" else "display" if display == "true" else "inline"
    return f"{size}({body})"


def _group(part: Element) -> str:
    if len(part) < 2 or not (_stretches(part[0]) and _stretches(part[-1])):
        return _row(part) or NOTHING
    first, *inside, last = part
    if (first.text, last.text) == ("(", ")") and [p.get("linethickness") for p in inside] == ["0"]:
        return _styled(inside[0], f"binom({_arguments(inside[0])})")
    left, right = (NOTHING if end.text == NO_FENCE else _escaped(end.text or "") for end in (first, last))
    middle = (f"mid({_one(p)})" if _stretches(p) and p.get("stretchy") else _one(p) for p in inside)
    return f"lr({left}{''.join(middle)}{right})"


def _stretches(part: Element) -> bool:
    return (
        part.tag == "mo"
        and part.text in FENCES
        and part.get("stretchy") != "false"
        and not part.get("minsize")
    )


def _space(length: str) -> str:
    found = re.search(r"(-?[\d.]+)r?em", length)
    return f"#h({float(found[1]):f}em);" if found and float(found[1]) else ""


def _operator(part: Element, text: str) -> str:
    """Typst spaces an operator by its class, as TeX does, unless the MathML says otherwise."""
    before, after = part.get("lspace", ""), part.get("rspace", "")
    sign = "" if text in (APPLIED, NO_FENCE) else _escaped(text)
    if size := re.fullmatch(r"[\d.]+em", part.get("minsize", "")):
        sign = f"stretch({sign},size:#{size[0]})"
    if len(text) > 1 or text.isalpha():
        sign = f"upright({sign})"
    elif sign and (
        unicodedata.name(text, "").startswith("N-ARY") or "INTEGRAL" in unicodedata.name(text, "")
    ):
        return sign
    if not sign or text == "." or text.isalpha() or (after == "0" and (before == "0" or text == ",")):
        return _space(before) + f'class("normal",{sign})' * bool(sign) + _space(after)
    return sign


def _scripted(part: Element) -> str:
    base, *scripts = part
    body, mark = _argument(base), scripts[0].text if scripts[0].tag == "mo" else None
    if decoration := {"mover": OVER, "munder": UNDER}.get(part.tag, {}).get(mark or ""):
        return f"{decoration}({body})"
    if part.tag.startswith("msu"):
        body = f"scripts({body})"
    elif base.tag == "mo" and base.text in ("→", "←"):
        body = f"limits(stretch({body},size:#(100%+.6em)))"
    else:
        body = f"limits({body},inline:#{str(_has_fixed_limits(base)).lower()})"
    places = (
        f"tr:primes(#{PRIMES.index(script.text) + 1})"
        if place == "t" and script.text and script.text in set(PRIMES)
        else f"{place}:{_argument(script)}"
        for place, script in zip(SCRIPTS[part.tag], scripts, strict=True)
    )
    return f"attach({body},{','.join(places)})"


def _has_fixed_limits(base: Element) -> bool:
    """Those of a sum stand beside it in a fraction or a sentence."""
    is_large = unicodedata.name((base.text or " ")[0], "").startswith("N-ARY")
    return not is_large or base.get("movablelimits") == "false"


def _table(table: Element) -> str:
    """Columns that are all centred are a matrix's. Any others line up at ampersands."""
    rows = [[_styled(table, _row(cell) or NOTHING) for cell in row] for row in table]
    styles = [cell.get("style", "") for cell in max(table, key=len, default=())]
    gap = "row-gap:#.45em" if table.get("displaystyle") == "true" else "row-gap:#.35em"
    if not styles or not all("text-align" in style for style in styles):
        return f"mat(delim:#none,{gap},column-gap:#1em,{';'.join(','.join(row) + ' ' for row in rows)})"
    joints, flush_right = [], True
    for place, style in enumerate(styles):
        wanted = "text-align: right" in style
        points = (2 if wanted == flush_right else 1) - 2 * (not place and wanted)
        joints.append("&" * points + "#h(1em);" * bool(place and "padding-left: 0" not in style))
        flush_right = wanted
    lines = ("".join(map(str.__add__, joints, row)) + " " for row in rows)
    return f"mat(delim:#none,{gap},{';'.join(lines)})"
