"""A document in Typst, for `theme/page.typ`. All text is in strings, so none of it is markup."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from symstat.document.mathml import is_short
from symstat.document.nodes import ALIGNMENTS, DISPLAYS, Node, Writer
from symstat.document.typst_math import displayed, inline, string

MINUS = re.compile(r"(?<![^\s(\[])-(?=\d)")


def address_of(page: str) -> str:
    """Each page of a book is compiled apart, so a link to another is an address until they are bound."""
    return f"symstat-page:{quote(page)}"


def _leads(part: Node, after: Node) -> bool:
    if part.kind == "paragraph":
        return after.kind in (*DISPLAYS, "table", "worked")
    return part.kind == "equations" and after.text.startswith(r"\boxed") and r"\boxed" not in part.text


class Typst(Writer):
    def _call(self, function: str, part: Node) -> str:
        return f"#{function}[{self.line(part.children)}];"

    def blocks(self, nodes: Iterable[Node]) -> str:
        """What leads to a display stays on its page."""
        parts = list(nodes)
        return "\n\n".join(
            f"#lead[{self.one(part)}]" if _leads(part, after) else self.one(part)
            for part, after in zip(parts, [*parts[1:], Node("")], strict=False)
        )

    def on_text(self, part: Node) -> str:
        return f"#{string(MINUS.sub('−', part.text))};"

    def on_code(self, part: Node) -> str:
        return f"#raw({string(part.text)});"

    def on_math(self, part: Node) -> str:
        return f"#box({inline(part.text)});" if is_short(part.text) else inline(part.text)

    def on_emphasis(self, part: Node) -> str:
        return self._call("emph", part)

    def on_strong(self, part: Node) -> str:
        return self._call("heavy", part)

    def on_break(self, part: Node) -> str:
        return "#linebreak();"

    def on_link(self, part: Node) -> str:
        return self._call(f"link({string(part.text)})", part)

    def on_reference(self, part: Node) -> str:
        return self.on_link(part._replace(text=address_of(part.text.partition("#")[0])))

    def on_paragraph(self, part: Node) -> str:
        return self.line(part.children)

    def on_heading(self, part: Node) -> str:
        return self._call(f"heading(level: {int(part.text)})", part)

    def on_label(self, part: Node) -> str:
        return self._call("small-heading", part)

    def on_display(self, part: Node) -> str:
        return f"#shown[{displayed(part.text)}]"

    def on_listing(self, part: Node) -> str:
        return f"#raw({string(part.text)}, block: true)"

    def on_quote(self, part: Node) -> str:
        return f"#quotation[{self.blocks(part.children)}]"

    def on_rule(self, part: Node) -> str:
        return "#line(length: 100%, stroke: hairline)"

    def on_list(self, part: Node) -> str:
        items = "".join(f"[{self.blocks(item.children)}]," for item in part.children)
        return f"#enum(start: {int(part.text)}, {items})" if part.text else f"#list({items})"

    def on_table(self, part: Node) -> str:
        sides = "".join(f"{ALIGNMENTS[side]}," for side in part.text)
        cells = "".join(f"[{self.line(cell.children)}]," for row in part.children for cell in row.children)
        return f"#tabular(({sides}), ({cells}))"

    def on_figure(self, part: Node) -> str:
        return self._call(f"picture({string(part.text)})", part)

    def on_worked(self, part: Node) -> str:
        return f"#worked[{self.blocks(part.children)}]"

    def on_fold(self, part: Node) -> str:
        return f"#substeps[{self.blocks(part.children)}]"
