"""An author's own commands, expanded as TeX would, with every line left where it was."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from symstat.core.errors import DataError
from symstat.verifying.sources.marks import BOOKMARK, GAP, gap, unmarked
from symstat.verifying.sources.text import Text

DEEPEST = 32
LONGEST_USE = 200_000
"""In characters: what one use of a macro may give, with all that it calls."""
MOST_GROWTH = 20_000_000

_COMMAND = re.compile(r"\\(?:[A-Za-z@]+|.)", re.DOTALL)
_TOKEN = re.compile(rf"{_COMMAND.pattern}|[^{{}}$]", re.DOTALL)
_SPACE = re.compile(rf"[\s{GAP}]*")
_OPTION = re.compile(r"\[((?:[^\[\]{}]|\{[^{}]*\}){0,200}+)\]")
_ENDS_IN_A_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_AWAITS_AN_ARGUMENT = re.compile(
    r"\\(?:sqrt|bar|hat|tilde|vec|overline|widehat"
    r"|(?:[dt]?frac|binom)\s*(?:\w|\\[A-Za-z]+|\{(?:[^{}]|\{[^{}]*\})*\})?)\s*\Z"
)
_NEW = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")
_DEFINERS = (*_NEW, "\\def", "\\gdef", "\\let", "\\DeclareMathOperator", "\\DeclarePairedDelimiter")
_INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport", "\\usepackage", "\\RequirePackage")

Include = Callable[[str, str, int], str]
"""From the command, the file's name and the line, to the mark that stands for the file."""


@dataclass(frozen=True)
class Macro:
    body: str
    arity: int = 0
    default: str | None = None
    """Of the first argument, which it makes optional."""
    is_delimiter: bool = False
    r"""Takes a star or a size, as in \abs*{x} and \abs[\big]{x}."""
    is_final: bool = False
    r"""Names one of TeX's own commands, whatever \renewcommand does to that later."""


@dataclass
class _Frame:
    text: Text
    depth: int
    at: int = 0


class _Malformed(Exception):
    """An argument is missing."""


class _Input:
    """What is still to be read: the document, and on top of it the expansions under way."""

    def __init__(self, content: str) -> None:
        self.frames = [_Frame(Text(content), 0)]
        self.taken = ""
        """Since the latest command."""

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        """The match after any spaces, which stay if there is none."""
        while len(self.frames) > 1 and self.frames[-1].at == len(self.frames[-1].text.content):
            self.frames.pop()
        frame = self.frames[-1]
        spaces = _SPACE.match(frame.text.content, frame.at)
        assert spaces
        if found := re.compile(pattern).match(frame.text.content, spaces.end()):
            self._advance(found.end())
        return found

    def argument(self) -> str:
        if opened := self.take(r"(?=\{)"):
            if (end := self.frames[-1].text.closing(opened.end())) is None:
                raise _Malformed
            self._advance(end + 1)
            return opened.string[opened.end() + 1 : end]
        if token := self.take(_TOKEN):
            return token[0]
        raise _Malformed

    def option(self) -> str | None:
        return found[1] if (found := self.take(_OPTION)) else None

    def _advance(self, end: int) -> None:
        frame = self.frames[-1]
        self.taken += frame.text.content[frame.at : end]
        frame.at = end


class Macros:
    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self.growth = 0

    def expand(self, content: str, include: Include | None = None) -> str:
        """Definitions are learnt as they come, and taken out. A macro that runs away stays as written."""
        source, parts, spent = _Input(content), [""], 0
        while source.frames:
            frame = source.frames[-1]
            text = frame.text.content
            found = _COMMAND.search(text, frame.at)
            _append(parts, text[frame.at : found.start() if found else None])
            if not found:
                source.frames.pop()
                continue
            name, frame.at, source.taken = found[0], found.end(), ""
            if not frame.depth:
                spent = 0
            if frame.depth > DEEPEST or spent > LONGEST_USE:
                self.known.pop(name, None)
            try:
                if name in _DEFINERS:
                    self._define(name, source)
                    parts.append(gap(source.taken))
                elif name in _INPUTS and include:
                    line = source.frames[0].text.line(source.frames[0].at)
                    parts.append(include(name, _file_name(name, source), line) + name + source.taken)
                elif (macro := self.known.get(name)) and not macro.is_final:
                    body = self._applied(macro, source)
                    if _AWAITS_AN_ARGUMENT.search(text[max(0, found.start() - 100) : found.start()]):
                        body = f"{{{body}}}"
                    spent += len(body) + 20
                    source.frames.append(_Frame(Text(body), frame.depth + 1))
                else:
                    parts.append(macro.body if macro else name)
            except _Malformed:
                parts.append(name + source.taken)
        return "".join(parts)

    def _applied(self, macro: Macro, source: _Input) -> str:
        if macro.is_delimiter and not source.take(r"\*"):
            source.option()
        arguments = []
        if macro.default is not None:
            arguments.append(macro.default if (given := source.option()) is None else given)
        arguments += [source.argument() for _ in range(macro.arity - len(arguments))]
        parts = [""]
        for piece in re.split(r"((?<!\\)#[#1-9])", macro.body):
            if re.fullmatch("#[1-9]", piece) and (index := int(piece[1]) - 1) < len(arguments):
                # Only its first use keeps an argument's lines and comments.
                piece, arguments[index] = arguments[index], _on_one_line(arguments[index])
            self.growth += len(piece) + 20
            if self.growth > MOST_GROWTH:
                raise DataError(f"its macros expand to more than {MOST_GROWTH:,} characters")
            _append(parts, "#" if piece == "##" else piece)
        body = "".join(parts)
        return body + gap("\n" * lost) if (lost := source.taken.count("\n") - body.count("\n")) else body

    def _define(self, definer: str, source: _Input) -> None:
        source.take(r"\*")
        if not _COMMAND.fullmatch(name := unmarked(source.argument()).strip()):
            raise _Malformed
        if (macro := self._definition(definer, source)) is None:
            self.known.pop(name, None)
        elif definer != "\\providecommand" or name not in self.known:
            self.known[name] = macro

    def _definition(self, definer: str, source: _Input) -> Macro | None:
        """None if it is beyond this reader: the formulas that use it are then not read either."""

        def body() -> str:
            text = _on_one_line(source.argument()).strip().removesuffix("\\xspace")
            return f"{text} " if text.endswith("\\") else text  # the space of a final "\ "

        if definer == "\\let":
            source.take("=")
            other = body()
            return (
                None
                if other in ("\\relax", "\\undefined")
                else self.known.get(other, Macro(other, is_final=True))
            )
        if definer == "\\DeclareMathOperator":
            word = body()
            return Macro(word if word.startswith("\\math") else rf"\operatorname{{{word}}}")
        if definer == "\\DeclarePairedDelimiter":
            return Macro(rf"\left{body()} #1 \right{body()}", 1, is_delimiter=True)
        if definer in _NEW:
            arity, default = source.take(r"\[\s*(\d)\s*\]"), source.option()
            return Macro(body(), int(arity[1]) if arity else 0, default and _on_one_line(default))
        pattern = source.take(r"[^{}\n]{0,60}")
        parameters, text = pattern[0].strip() if pattern else "", body()
        return Macro(text, len(parameters) // 2) if re.fullmatch(r"(#\d)*", parameters) else None


def _file_name(command: str, source: _Input) -> str:
    source.option()
    if command.endswith("import"):
        return f"{source.argument().rstrip('/')}/{source.argument()}"
    return bare[0] if (bare := source.take(r"[\w./-]+")) else source.argument().strip()


def _on_one_line(text: str) -> str:
    return re.sub(rf"{GAP}\n[ \t]*|[\n{GAP}]", " ", BOOKMARK.sub("", text))


def _append(parts: list[str], text: str) -> None:
    r"""Keeps \sigma and x from running together."""
    if text:
        joins = text[0].isascii() and text[0].isalpha() and _ENDS_IN_A_COMMAND.search(parts[-1][-40:])
        parts.append(f" {text}" if joins else text)
