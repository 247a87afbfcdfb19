"""Takes out what a reader does not see as prose or formulas: comments, code and front matter."""

import re
from collections.abc import Iterator

from symstat.verifying.sources.marks import CODE, GAP, Comment, gap
from symstat.verifying.sources.text import BLANK_LINE, Text

_IN_LATEX = re.compile(
    r"""%(?P<comment>.*)
    | \\begin\s?\{(?P<verbatim>(?:[vV]erbatim|lstlisting|minted|alltt|comment|filecontents|tikzpicture
        |[SC]input|Soutput|knitrout|pycode)\*?)\}
    | (?P<off>^[ \t]*+\\iffalse\b) | (?P<chunk>^<<.*>>=)
    | (?P<code>\\(?:verb\*?|lstinline)(?P<edge>[^\sA-Za-z{\[]).{0,300}?(?P=edge)
        | \\(?:url|href|lstinline)\{[^{}\n]*\})
    | \\.""",
    re.VERBOSE | re.MULTILINE,
)
_IN_MARKDOWN = re.compile(
    r"""(?P<comment><!--) | <(?P<tag>pre|code|script|style)[\s>] | (?P<ticks>(?:\$|\{math\})?`++)
    | (?<![\d\\])(?<!\d[ ])%(?=[ \t]*symstat:)(?P<remark>.*) | \\.""",
    re.VERBOSE,
)
_FRONT_MATTER = re.compile(
    r"\A(?:---[ \t]*\n(?=[\w#\"-])(?s:.*?)\n(?:---|\.\.\.)|\+\+\+\n(?s:.*?)\n\+\+\+)(?!\S)"
)
_FENCE = re.compile(r"((?:[ \t>]|[-*+] |\d+[.)] )*+)(`{3,}+(?!.*`)|~{3,}+)[ \t]*(.*)")
_MATH_FENCE = re.compile(r"math\b|\{math\}")
_PROSE_FENCE = re.compile(r"\{(?:prf:\w+|admonition|note|tip|hint|important|warning|exercise|solution)\}")
_HAS_INDENTED_PROSE = re.compile(r"\s*(?:[-*+:]\s|\w{1,3}[.)]\s|!!!|\?\?\?|===|<|\[\^)")
_OPENS_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{")


def visible_latex(content: str, comment: Comment) -> str:
    text, parts, at = Text(content), [], 0
    while found := _IN_LATEX.search(content, at):
        kept, end = found[0], found.end()
        if found["comment"] is not None:
            kept = comment(found["comment"], text.line(end))
        elif found["code"]:
            kept = CODE
        elif found.lastgroup:
            closers = {"off": r"\\(?:fi|else)\b", "chunk": r"\n@"}
            closer = closers.get(found.lastgroup) or rf"\\end\s?\{{{re.escape(found['verbatim'])}\}}"
            if closed := text.next(closer, end):
                kept, end = gap(content[end : closed.end()]), closed.end()
        parts += [content[at : found.start()], kept]
        at = end
    return "".join(parts) + content[at:]


def visible_markdown(content: str, comment: Comment) -> str:
    lines = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), content).split("\n")
    content = "\n".join(_without_indented_code([*_without_fences(lines)]))
    text, parts, at = Text(content), [], 0
    while found := _IN_MARKDOWN.search(content, at):
        kept, end = found[0], found.end()
        if found["remark"] is not None:
            kept = comment(found["remark"], text.line(end))
        elif found["comment"] and (closed := text.next("-->", end)):
            words = content[end : closed.start()]
            kept, end = comment(words.strip("-"), text.line(end)) + gap(words), closed.end()
        elif found["tag"] and (closed := text.next(f"</{found['tag']}>", end)):
            kept, end = CODE + gap(content[end : closed.end()]), closed.end()
        elif found["ticks"]:
            kept, end = _code_span(text, found)
        parts += [content[at : found.start()], kept]
        at = end
    return "".join(parts) + content[at:]


def _code_span(text: Text, opener: re.Match[str]) -> tuple[str, int]:
    """What takes its place, and its end. GitHub's $`x`$ and MyST's {math}`x` are formulas."""
    start, count = opener.end(), opener[0].count("`")
    closed = text.next(f"(?<!`)`{{{count}}}(?!`)", start) if count < 10 else None
    if not closed or text.before(closed.start(), BLANK_LINE, start):
        return opener[0], start
    inside, prefix = text.content[start : closed.start()], opener[0].rstrip("`")
    dollars = prefix == "$" and text.content.startswith("$", closed.end()) and not inside.startswith("r ")
    if dollars or prefix == "{math}":
        return rf"\({inside}\)", closed.end() + dollars
    return prefix + CODE + gap(inside), closed.end()


def _without_fences(lines: list[str]) -> Iterator[str]:
    """A math fence becomes a display."""
    fence, is_math, around = "", False, []
    for line in lines:
        found = _FENCE.fullmatch(line)
        if fence and found and found[2].startswith(fence) and not found[3]:
            fence = ""
            yield found[1] + r"\end{displaymath}" if is_math else ""
        elif fence:
            yield "" if not is_math else GAP if re.match(r"\s*:\w+:", line) else line
        elif not found:
            yield line
        elif _PROSE_FENCE.match(found[3]):
            around.append(found[2])
            yield ""
        elif around and found[2] == around[-1] and not found[3]:
            around.pop()
            yield ""
        else:
            fence, is_math = found[2], bool(_MATH_FENCE.match(found[3]))
            yield found[1] + r"\begin{displaymath}" if is_math else ""


def _without_indented_code(lines: list[str]) -> Iterator[str]:
    """Indented lines after a blank one are code, except in a list or the like, or in a display."""
    after_blank, nested, in_code, in_display = True, False, False, False
    for line in lines:
        if blank := not line.strip():
            pass
        elif line.startswith(("    ", "\t")):
            begins = after_blank and not (nested or in_display or _OPENS_DISPLAY.match(line.lstrip()))
            in_code = in_code or begins
        else:
            continues = nested and (not after_blank or line.startswith("  "))
            nested, in_code = continues or bool(_HAS_INDENTED_PROSE.match(line)), False
        if not in_code:
            in_display ^= line.count("$$") % 2 == 1
        after_blank = blank
        yield "" if in_code else line
