"""A whole web page."""

import base64
from collections.abc import Sequence
from html import escape

from symstat.core.wording import current_language, wording
from symstat.document.html import Html
from symstat.document.nodes import Node, plain
from symstat.document.theme import asset

FONT = "latinmodern-math.woff2"
"""A browser cannot stretch a bracket without a font for mathematics, and many machines have none."""
WORDS = ("copy as latex", "copied", "fold all", "unfold all", "nothing found")
"""Those that the scripts show."""


def page(title: str, head: str, body: str) -> str:
    words = "".join(f' data-{key.replace(" ", "-")}="{escape(wording(key))}"' for key in WORDS)
    return f"""<!DOCTYPE html>
<html lang="{current_language()}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
{head}
</head>
<body{words}>
{body}
</body>
</html>
"""


def single_file(nodes: Sequence[Node]) -> str:
    """It needs no other."""
    font = f"data:font/woff2;base64,{base64.b64encode(asset(FONT)).decode()}"
    style = f"<style>\n{asset('page.css').decode().replace(FONT, font)}</style>"
    body = f"<main>\n{Html().blocks(nodes)}\n</main>\n<script>\n{asset('page.js').decode()}</script>"
    return page(plain(nodes[:1]), style, body)
