"""A document as the body of a web page, in which no text is markup."""

import re
from collections import Counter
from html import escape
from urllib.parse import quote

from symstat.document.mathml import for_browsers
from symstat.document.nodes import ALIGNMENTS, Node, Writer, plain


class Html(Writer):
    """One for each page, since it gives each heading an anchor of its own."""

    def __init__(self) -> None:
        self.headings: list[tuple[str, Node]] = []
        self._taken: Counter[str] = Counter()

    def _within(self, tag: str, part: Node) -> str:
        return f"<{tag}>{self.line(part.children)}</{tag.split()[0]}>"

    def on_text(self, part: Node) -> str:
        return escape(part.text, quote=False)

    def on_code(self, part: Node) -> str:
        return f"<code>{self.on_text(part)}</code>"

    def on_math(self, part: Node) -> str:
        return for_browsers(part.text, display=False)

    def on_emphasis(self, part: Node) -> str:
        return self._within("em", part)

    def on_strong(self, part: Node) -> str:
        return self._within("strong", part)

    def on_break(self, part: Node) -> str:
        return "<br>"

    def on_link(self, part: Node) -> str:
        return self._within(f'a href="{escape(part.text)}"', part)

    def on_reference(self, part: Node) -> str:
        page, mark, anchor = part.text.partition("#")
        return self.on_link(part._replace(text=f"{quote(page)}.html{mark}{anchor}"))

    def on_paragraph(self, part: Node) -> str:
        return self._within("p", part)

    def on_heading(self, part: Node) -> str:
        anchor = re.sub(r"[^\w -]", "", plain(part.children).lower()).replace(" ", "-")  # as on GitHub
        self._taken[anchor] += 1
        anchor += f"-{self._taken[anchor] - 1}" * (self._taken[anchor] > 1)
        self.headings.append((anchor, part))
        return self._within(f'h{int(part.text)} id="{anchor}"', part)

    def on_label(self, part: Node) -> str:
        return self._within('h4 class="label"', part)

    def on_display(self, part: Node) -> str:
        shown = f'<div class="display">{for_browsers(part.text, display=True)}</div>'
        return f'<div class="formula" data-latex="{escape(part.text)}">{shown}</div>'

    def on_listing(self, part: Node) -> str:
        return f"<pre>{self.on_code(part)}</pre>"

    def on_quote(self, part: Node) -> str:
        return self._within("blockquote", part)

    def on_rule(self, part: Node) -> str:
        return "<hr>"

    def on_list(self, part: Node) -> str:
        return self._within(f'ol start="{int(part.text)}"' if part.text else "ul", part)

    def on_item(self, part: Node) -> str:
        return self._within("li", part)

    def on_table(self, part: Node) -> str:
        rows = (
            "".join(
                self._within(f'{"td" if number else "th"} class="{ALIGNMENTS[side]}"', cell)
                for cell, side in zip(row.children, part.text, strict=True)
            )
            for number, row in enumerate(part.children)
        )
        return f'<div class="table"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'

    def on_figure(self, part: Node) -> str:
        picture = (
            f'<img src="figures/{quote(part.text)}" alt="{escape(plain(part.children))}" loading="lazy">'
        )
        return f"<figure>{picture}{self._within('figcaption', part) if part.children else ''}</figure>"

    def on_worked(self, part: Node) -> str:
        return f'<section class="worked">\n{self.blocks(part.children)}\n</section>'

    def on_fold(self, part: Node) -> str:
        first, *rest = part.children
        if first.kind != "paragraph":
            return self.blocks(part.children)
        return f"<details open>{self._within('summary', first)}\n{self.blocks(rest)}\n</details>"
