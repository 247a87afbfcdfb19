"""The grammar of the plain notation, and the tree that it builds."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput
from lark.lark import PostLex

from symstat.core.errors import NotationError
from symstat.core.keywords import in_latin
from symstat.notation.limits import DEEPEST_NESTING, LONGEST_TEXT

GRAMMAR = r"""
start: statement? ((_END | _COMMA) statement?)*
?statement: or | draw
draw: sum _TILDE sum

?or: and (_OR and)*
?and: not (_AND not)*
?not: comparison | _NOT not -> negation
?comparison: sum (RELATION sum)* | sum TRAIT -> trait
?sum: product (SIGN product)*
?product: signed (TIMES signed | power)*
?signed: power | SIGN signed -> unary
?power: postfix (_POWER signed_power)?
?signed_power: power | SIGN signed_power -> unary
?postfix: atom | postfix SUPERSCRIPT -> superscript | postfix _BANG -> factorial
?atom: NUMBER -> number
    | NAME -> name
    | NAME OPEN _items? CLOSE -> call
    | OPEN _items CLOSE -> group
    | _BAR_OPEN or _BAR_CLOSE -> modulus
    | _ROOT atom -> root
_items: item (_COMMA item)*
?item: or | or _COLON or -> pair | or _BAR or -> given | or _DOTS or -> range

NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?(j(?![A-Za-z0-9_]))?/
NAME: /([A-Za-z][A-Za-z0-9]*|[α-ωΑ-Ω][0-9]*|∞)(_[A-Za-z0-9]+)*/
TRAIT.2: /(integers?|unknown|known|real|events?|independent|disjoint)\b/
RELATION.2: /<=|>=|==|!=|[<>=≤≥≠]/
SUPERSCRIPT: /⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
SIGN: /[-+]/
TIMES: /[*\/]/
OPEN: /[(\[{]/
CLOSE: /[)\]}]/
_POWER.2: /\^|\*\*/
_END: /[;\n]/
_OR.2: /or\b/
_AND.2: /and\b|&&?/
_NOT.2: /not\b/
_DOTS.2: /\.\.\.?|…/
_COMMA: ","
_COLON: ":"
_TILDE: "~"
_BANG: "!"
_ROOT: "√"
_BAR: "|"
%declare _BAR_OPEN _BAR_CLOSE
%ignore /[ \t\r\ufeff]+|#[^\n]*/
"""

LOOKALIKES = dict(zip("−–×·⋅∗÷∼⩽⩾≦≧∣、", "--****/~≤≥≤≥|,", strict=True))
SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ENDS_A_VALUE = {"NUMBER", "NAME", "CLOSE", "SUPERSCRIPT", "_BANG", "_BAR_CLOSE"}


@dataclass(frozen=True)
class Node:
    """`kind` is a rule of the grammar, or "token" for a piece of text."""

    kind: str
    children: tuple["Node", ...]
    text: str
    source: str
    position: int

    def error(self, problem: str) -> NotationError:
        return NotationError(problem, self.source, self.position)

    def expect_arguments(self, counts: range) -> None:
        if len(self.children) not in counts:
            wanted = f"{counts.start}" if len(counts) == 1 else f"{counts.start} to {counts.stop - 1}"
            noun = "argument" if wanted == "1" else "arguments"
            raise self.error(f"{self.text} takes {wanted} {noun}, not {len(self.children)}")

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Unbalanced(Exception):
    pass


class _Brackets(PostLex):
    """Matches brackets, joins lines within them, and tells the bars of |x| from the bar of "given"."""

    always_accept = ("_BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        opened: list[Token] = []
        after_value = False
        for token in stream:
            if token == "\n" and opened:
                continue
            if token.type == "TRAIT" and not after_value:
                token = token.update("NAME")
            elif token.type == "_BAR" and not after_value:
                token = token.update("_BAR_OPEN")
            elif token.type == "_BAR" and opened and opened[-1] == "|":
                token = token.update("_BAR_CLOSE")
            if token.type in ("OPEN", "_BAR_OPEN"):
                opened.append(token)
                if len(opened) > DEEPEST_NESTING:
                    raise _Unbalanced(f"brackets are nested more than {DEEPEST_NESTING} deep", token)
            elif token.type in ("CLOSE", "_BAR_CLOSE"):
                if not opened:
                    raise _Unbalanced(f"this '{token}' closes nothing", token)
                if CLOSERS.get(opener := opened.pop(), "|") != token:
                    raise _Unbalanced(f"this '{token}' does not match the '{opener}' before it", token)
            after_value = token.type in ENDS_A_VALUE
            yield token
        if opened:
            raise _Unbalanced(f"this '{opened[-1]}' is never closed", opened[-1])


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", postlex=_Brackets())


def _plain(character: str) -> str:
    """One character for one, so that positions are kept."""
    normal = character if character in SUPERSCRIPTS else unicodedata.normalize("NFKC", character)
    return LOOKALIKES.get(character, normal if len(normal) == 1 else character)


def parse(source: str) -> tuple[Node, ...]:
    """The statements of a text."""
    if not isinstance(source, str):
        raise NotationError(f"expected text, not {type(source).__name__}")
    if len(source) > LONGEST_TEXT:
        raise NotationError(f"the text has {len(source):,} characters; the limit is {LONGEST_TEXT:,}")
    try:
        tree = _parser().parse(source if source.isascii() else "".join(map(_plain, source)))
    except _Unbalanced as fault:
        raise NotationError(fault.args[0], source, fault.args[1].start_pos) from None
    except UnexpectedInput as fault:
        token = getattr(fault, "token", None)
        if token is not None and token.type == "$END":
            raise NotationError("the text ends too soon", source, len(source)) from None
        position = fault.pos_in_stream or 0
        found = source[position] if token is None else str(token)
        hint = "; LaTeX is not read here" if found == "\\" else ""
        raise NotationError(f"unexpected {found!r}{hint}", source, position) from None
    return _node(tree, source, 0).children


def _node(tree: Any, source: str, depth: int) -> Node:
    if not isinstance(tree, Tree):
        return Node("token", (), _spelt(tree), source, tree.start_pos)
    if depth > 3 * DEEPEST_NESTING:
        raise NotationError("the expression is nested too deeply", source)
    children = tuple(_node(child, source, depth + 1) for child in tree.children)
    kind, position = str(tree.data), children[0].position if children else 0
    if kind in ("name", "number"):
        return Node(kind, (), children[0].text, source, position)
    if kind == "call":
        return Node(kind, children[2:-1], children[0].text, source, position)
    if kind == "group":
        return Node(kind, children[1:-1], children[0].text, source, position)
    return Node(kind, children, "", source, position)


def _spelt(token: Token) -> str:
    if token.type != "NAME" or token.isascii():
        return str(token)
    if token[0] == "∞":
        return "oo"
    return in_latin(token)
