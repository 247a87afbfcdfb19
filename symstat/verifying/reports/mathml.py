"""A formula as MathML in which nothing that the author wrote can be markup."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

LONGEST = 5000
OVERLINE = "&#x02015;"

_TAG = re.compile(
    r"m(?:row|i|n|o|text|space|su[bp]|subsup|frac|sqrt|root|over|under|underover|table|t[rd]|style"
    r"|phantom|enclose|padded)"
)
_ATTRIBUTE = re.compile(
    r"accent|columnalign|displaystyle|fence|form|linethickness|mathvariant|m(?:ax|in)size|stretchy|width"
)
_NOT_SHOWN = re.compile(r"\\(?:label|eqref|ref|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b")
_DEFINES = re.compile(r"\\(?:def|(?:re)?new[a-z]+|Declare)")
_CHARACTER = re.compile(r"&#x[0-9A-Fa-f]{4,6};")
_PLAIN_VALUE = re.compile(r"[a-z -]+|[+-]?\d?(?:\.\d+)?(?:em|ex|pt)?")


def formula(latex: str) -> str:
    """Or its source as text, if it does not convert."""
    shown = _NOT_SHOWN.sub("", latex)
    if "\\begin" not in shown:
        shown = re.sub(r"(?<!\\)&|\\\\(?:\[[\w. -]*\])?", " ", shown)
    try:
        if len(shown) <= LONGEST and not _DEFINES.search(shown):
            parts = map(_markup, convert_to_element(shown, display="block"))
            return f'<math displaystyle="true">{"".join(parts)}</math>'
    except Exception:  # the converter's errors have no common base
        pass
    return f"<code>{html.escape(latex.strip())}</code>"


def _markup(element: Element) -> str:
    """The library's own serialiser leaves the content of \\text and \\href as it is."""
    words = _CHARACTER.sub(lambda found: html.unescape(found[0]), element.text or "")
    if not _TAG.fullmatch(element.tag) or (element.tag != "mtext" and re.match(r"\\[A-Za-z]", words)):
        raise ValueError(f"{element.tag} {words} cannot be shown")
    if element.tag == "mover" and element[-1].text == OVERLINE:  # browsers do not stretch it
        return f'<mrow class="overline">{_markup(element[0])}</mrow>'
    kept = {k: v for k, v in element.items() if _ATTRIBUTE.fullmatch(k) and _PLAIN_VALUE.fullmatch(v)}
    attributes = "".join(f' {name}="{value}"' for name, value in kept.items())
    return f"<{element.tag}{attributes}>{html.escape(words)}{''.join(map(_markup, element))}</{element.tag}>"
