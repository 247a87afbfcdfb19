"""The grammar between atoms: lists, conditions, sums, products and scripts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

from symstat.core.errors import NotationError
from symstat.core.listing import words
from symstat.notation.latex.cursor import FENCES, Cursor
from symstat.notation.latex.dots import without_dots
from symstat.notation.latex.tokens import Token, first_digit
from symstat.notation.limits import DEEPEST_NESTING
from symstat.notation.syntax import Node

RELATIONS = ("=", "<", "<=", ">", ">=", "!=")
BIG = {"\\sum": "sum", "\\prod": "prod", "lim": "lim", "max": "max", "min": "min", "sup": "sup", "inf": "inf"}
OPENING = {
    *FENCES,
    *BIG,
    *words(r"\frac \binom \sqrt \int \bar \hat \tilde \underbrace \overbrace \begincases …"),
}


class Operations(Cursor, ABC):
    def __init__(self, tokens: Sequence[Token], source: str, greedy: bool) -> None:
        super().__init__(tokens, source)
        self.greedy, self.ambiguous, self.depth, self.in_bars = greedy, False, 0, False
        self.subscripts = 0
        self.differentials: list[Node | None] = []
        """One place for each integral that is being read."""

    def whole(self) -> Node:
        if not self.tokens:
            raise NotationError("a side is missing", self.source)
        node = self.item()
        if self.peek() is not self.end:
            raise self.unexpected()
        return node

    def reaches(self) -> bool:
        self.ambiguous = True
        return self.greedy

    def items(self) -> list[Node]:
        found = [self.item()]
        while self.sees(",", ";", "\\|") or (self.sees("|") and self.sees("|", ahead=1)):
            separator = self.next().text
            self.at += separator == "|"
            while self.takes(","):
                pass
            found += [self.node("token", text=";")] * (separator == ";") + [self.item()]
        return found

    def item(self) -> Node:
        node = self.joined("or", lambda: self.joined("and", self.comparison))
        if self.sees("\\over", "\\choose"):
            return self.stacked(self.next().text == "\\over", node, self.sum())
        double = self.sees("|", ahead=1) and self.bars_left() == 2
        if self.sees("\\mid") or (self.sees("|") and not self.in_bars and not double):
            self.next()
            return self.node("given", node, self.item())
        return node

    def joined(self, word: str, part: Callable[[], Node]) -> Node:
        parts = [part()]
        while self.takes(word):
            parts.append(part())
        return self.node(word, *parts) if parts[1:] else parts[0]

    def comparison(self) -> Node:
        if self.takes("not"):
            return self.node("negation", self.comparison())
        parts = [self.sum()]
        if self.sees("∈", "∉"):
            negated, member = self.next().text == "∉", self.node("member", parts[0], self.range())
            return self.node("negation", member) if negated else member
        while self.sees(*RELATIONS, "→"):
            parts += [self.node("token", text=self.next().text), self.sum()]
        return self.node("comparison", *parts) if parts[1:] else parts[0]

    def range(self) -> Node:
        """A set. The text of an interval is its two brackets."""
        if not self.sees("(", "["):
            return self.power()
        opening, ends = self.next().text, self.items()
        return self.node("group", *ends, text=opening + self.next().text)

    def sum(self) -> Node:
        opened = self.differentials[-1:] == [None]
        parts = [self.product()]
        while self.sees("+", "-") and not (opened and self.differentials[-1]):
            if self.sees("}", ahead=1):  # a limit from one side
                return self.node("side", parts[0], text=self.next().text)
            parts += [self.node("token", text=self.next().text), self.product()]
        return without_dots(self.node("sum", *parts)) if parts[1:] else parts[0]

    def product(self, of_a_sum: bool = False) -> Node:
        if self.sees("+", "-"):
            return self.node("unary", self.node("token", text=self.next().text), self.product(of_a_sum))
        opened, start = self.differentials[-1:] == [None], self.at
        parts, operator = [self.power()], "*"
        while not (opened and self.differentials[-1] and self.at > start + 2):
            if of_a_sum and self.sees("/") and self.sees("\\sum", ahead=1):
                break
            if self.sees("*", "/"):
                operator = self.next().text
            elif not self.opens_a_factor():
                break
            elif operator == "/" and (self.sees_a_differential() or not self.reaches()):
                operator = "*"
            parts += [self.node("token", text=operator), self.product() if self.sees("-") else self.power()]
        if self.is_a_mixed_number(start) and not self.reaches():
            return self.node("sum", parts[0], self.node("token", text="+"), parts[2])
        node = self.node("product", *parts) if parts[1:] else parts[0]
        return (
            self.evaluated(node)
            if self.sees("|", "\\rvert") and self.sees("_", "^", ahead=1) and not self.in_bars
            else node
        )

    def is_a_mixed_number(self, start: int) -> bool:
        """Whether what has been read since may be one, such as 3\\frac12."""
        read = [
            token.text for token in self.tokens[start : min(self.at, start + 9)] if token.text not in "{}"
        ]
        return read[1:2] == ["\\frac"] and len(read) == 4 and "".join((read[0], *read[2:])).isdigit()

    def opens_a_factor(self) -> bool:
        if self.sees("|"):
            closes = self.in_bars or self.sees("|", "_", "^", ahead=1)
            return not closes and self.bars_left() % 2 == 0
        return self.peek().kind in ("number", "letter", "word") or self.sees(*OPENING)

    def evaluated(self, body: Node) -> Node:
        self.next()
        return self.node("bracket", body, *self.scripts())

    def power(self) -> Node:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise NotationError("the formula is nested too deeply", self.source, self.peek().start)
        node = self.postfixed(self.atom())
        self.depth -= 1
        return node

    def postfixed(self, node: Node) -> Node:
        while self.sees("^", "_", "!", "%"):
            if self.takes("!"):
                node = (
                    self.node("call", node, text="factorial2")
                    if self.takes("!")
                    else self.node("factorial", node)
                )
            elif self.takes("%"):
                node = self.node("percent", node)
            elif (scripts := self.scripts())[1].kind == "token" and scripts[1].text in "+-":
                node = self.node("side", node, text=scripts[1].text)
            elif scripts[0].kind == "none":
                node = self.node("power", node, scripts[1])
            elif node.kind == "group" and node.text != "{" and scripts[1].kind != "none":
                node = self.node("bracket", node, *scripts)
            elif (inner := node.children[0] if node.kind == "group" else node).kind == "letter" and all(
                part.kind == "none" for part in inner.children
            ):
                node = replace(inner, children=(*scripts, inner.children[2]))
            elif node.kind == "accent":
                node = replace(node, children=(self.subscripted(node.children[0], scripts[0]),))
                node = node if scripts[1].kind == "none" else self.node("power", node, scripts[1])
            elif node.text == "1":
                node = self.node("letter", *scripts, self.following(), text="indicator")
            else:
                raise NotationError("this subscript is not understood", self.source, node.position)
        return node

    def subscripted(self, letter: Node, subscript: Node) -> Node:
        if letter.kind != "letter":
            raise letter.error("this subscript is not understood")
        return replace(letter, children=(subscript, *letter.children[1:]))

    def scripts(self) -> tuple[Node, Node]:
        found = {}
        while self.sees("_", "^") and self.peek().text not in found:
            sign, outer, self.differentials = self.next().text, self.differentials, []
            self.subscripts += sign == "_"
            found[sign], self.differentials = self.argument(), outer
            self.subscripts -= sign == "_"
        return found.get("_", self.node("none")), found.get("^", self.node("none"))

    def argument(self) -> Node:
        """What TeX takes as one: a group in braces, or a single token."""
        if self.sees("{") and self.sees("*", "+", "-", "'", ahead=1) and self.sees("}", ahead=2):
            self.at += 3
            return self.node("token", text=self.tokens[self.at - 2].text)
        if self.sees("*", "+") or (self.sees("-") and self.sees("}", ahead=1)):
            return self.node("token", text=self.next().text)
        if self.takes("{"):
            inner = self.fenced("{")
            return inner if inner.children[1:] else inner.children[0]
        if self.peek().kind == "number" and self.peek().text[1:]:
            self.tokens[self.at : self.at + 1] = first_digit(self.peek())
        if self.peek().kind in ("letter", "word"):
            return self.node("letter", *(self.node("none"),) * 3, text=self.next().text)
        return self.atom()

    def fenced(self, opening: str) -> Node:
        outer, self.in_bars = self.in_bars, opening in ("|", "\\lvert")
        items = self.items()
        self.needs(FENCES.get(opening, "|"), *["|", "\\rvert"] * self.in_bars)
        self.in_bars = outer
        return self.node("group", *items, text=opening)

    def following(self, *brackets: str) -> Node:
        return self.fenced(self.next().text) if self.sees(*(brackets or ("(",))) else self.node("none")

    def stacked(self, is_a_fraction: bool, top: Node, bottom: Node) -> Node:
        if is_a_fraction:
            return self.node("product", top, self.node("token", text="/"), bottom)
        return self.node("call", top, bottom, text="binomial")

    def sees_a_differential(self) -> bool:
        d, variable = self.peek(), self.peek(1)
        joined = d.kind == "word" or (d.end == variable.start and not self.sees("^", ahead=2))
        return (
            self.differentials[-1:] == [None]
            and d.text == "d"
            and joined
            and (variable.kind == "letter" or (d.kind == "word" and self.sees("(", "[", ahead=1)))
        )

    @abstractmethod
    def atom(self) -> Node: ...
