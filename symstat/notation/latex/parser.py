"""One expression or condition. What a letter means is left to whoever knows the model.

Beyond the plain grammar's kinds of node, it builds:

- letter: its text, with any primes, and the children subscript, superscript and following bracket, or "none";
- accent and big (a sum, product, integral, limit or extreme), each with its kind as its text;
- bracket, derivative, member, percent, and the dots of a list.
"""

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
BRACKETS = ("(", "[", "\\{", "{")
ELEMENTARY = {name: name for name in words("exp log sin cos tan cot sec csc sinh cosh tanh erf erfc sqrt")}
ELEMENTARY |= {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sgn": "sign"}
INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "erf": "erfinv"}
AVERAGES = {"E": "E", "var": "Var", "Var": "Var", "D": "Var"}
BIG = {"\\sum": "sum", "\\prod": "prod", "lim": "lim", "max": "max", "min": "min", "sup": "sup", "inf": "inf"}
OPENING = {
    *FENCES,
    *BIG,
    "\\frac",
    "\\binom",
    "\\sqrt",
    "\\int",
    "\\bar",
    "\\hat",
    "\\tilde",
    "\\underbrace",
    "…",
}
OPENING |= {"\\begincases", "\\overbrace"}


def readings(tokens: Sequence[Token], source: str) -> tuple[Node, ...]:
    """One tree, or two where books differ on how far an operator reaches, as in 1/2x or E(X - m)^2."""
    parser = _Parser(tokens, source, greedy=True)
    first = parser.whole()
    return (first, _Parser(tokens, source, greedy=False).whole()) if parser.ambiguous else (first,)


class _Parser(Cursor):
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

    def atom(self) -> Node:
        if self.sees_a_differential():
            self.next()
            self.differentials[-1] = (
                self.following("(", "[") if self.sees("(", "[") else self.letter(self.next(), False)
            )
            return self.node("number", text="1")
        if self.peek().kind not in ("number", "letter", "word") and not self.sees(*OPENING, "|", "otherwise"):
            raise self.unexpected()
        token = self.next()
        if token.kind == "number":
            return self.node("number", text=token.text)
        if token.kind == "word" and token.text not in BIG and not (token.text == "E" and self.sees("}")):
            return self.word(token)
        return (
            self.letter(token) if token.kind == "letter" or token.text == "E" else self.construct(token.text)
        )

    def construct(self, sign: str) -> Node:
        match sign:
            case "…" | "otherwise":
                return self.node("dots") if sign == "…" else self.node("name", text=sign)
            case "\\frac":
                return self.derivative() or self.stacked(True, self.argument(), self.argument())
            case "\\binom":
                return self.stacked(False, self.argument(), self.argument())
            case "\\sqrt":
                degree = self.following("[")
                if degree.kind == "none":
                    return self.node("root", self.argument())
                return self.node(
                    "power", self.argument(), self.stacked(True, self.node("number", text="1"), degree)
                )
            case "\\bar" | "\\hat" | "\\tilde":
                return self.node("accent", self.argument(), text=sign[1:])
            case "\\underbrace" | "\\overbrace":
                inner = self.argument()
                self.skip_a_script()
                return inner
            case "\\begincases":
                return self.cases("\\endcases")
            case "\\{" if self.takes("\\beginarray"):
                return self.cases("\\endarray")
            case "{" if self.takes("}"):
                return self.hypergeometric()
            case "\\int":
                return self.integral()
            case "|" | "\\lvert":
                return self.node("modulus", self.fenced(sign))
            case "\\lfloor" | "\\lceil":
                return self.node("call", self.fenced(sign), text=sign[2:])
            case "\\langle":
                inner = self.fenced(sign)
                self.skip_a_script()
                return self.node("call", inner, text="E")
        return self.big(BIG[sign]) if sign in BIG else self.fenced(sign)

    def skip_a_script(self) -> None:
        if self.takes("_"):
            depth = self.takes("{") + 0
            while (token := self.next()).text and (
                depth := depth + (token.text == "{") - (token.text == "}")
            ):
                pass

    def letter(self, token: Token, called: bool = True) -> Node:
        if (
            token.text in ("E", "D")
            and self.peek().kind in ("letter", "word", "sign")
            and self.averages(token.text)
        ):
            return self.word(token)
        primes = self.primes()
        below, above = self.scripts()
        primes += self.primes()
        if above.text == "'":
            primes, above = primes + "'", self.node("none")
        square = token.text in ("P", "D", "V", "H", "h", "I", "KL", "Pr") or token.kind == "word"
        tail = self.following(*(BRACKETS if square else "(")) if called else self.node("none")
        if (
            token.kind == "word"
            and tail.kind == "none"
            and not self.subscripts
            and token.text not in ("nan", "indicator", "d")
        ):
            raise NotationError(f"the word {token.text} is not understood", self.source, token.start)
        node = self.node(
            "letter",
            below,
            above,
            tail if tail.kind == "none" else self.postfixed(tail),
            text=token.text + primes,
        )
        return replace(node, position=token.start)

    def primes(self) -> str:
        return "'" + self.primes() if self.takes("'") else ""

    def averages(self, letter: str) -> bool:
        """Whether a bare E or D is an operator here."""
        following = self.peek()
        if following.kind == "letter" and (
            following.text in "XYZUVWST" or (letter == "E" and following.text in ("e", "xi", "eta", "N", "K"))
        ):
            return True
        subscript = self.sees("_") and "number" not in (self.peek(1).kind, self.peek(2).kind)
        return letter == "E" and (
            self.sees(*BRACKETS, "\\bar", "\\frac", "\\lvert", "\\sum")
            or subscript
            or following.kind == "word"
            or (self.sees("|") and self.bars_left() % 2 == 0)
        )

    def word(self, token: Token) -> Node:
        if token.text not in {*ELEMENTARY, *AVERAGES}:
            return self.letter(token)
        if token.text in AVERAGES:
            self.skip_a_script()
        below, above = self.scripts()
        name = ELEMENTARY.get(token.text) or AVERAGES[token.text]
        if name in INVERSES and [part.text for part in above.walk() if part.text] == ["-", "1"]:
            name, above = INVERSES[name], self.node("none")
        node = self.node("call", *self.operand(name), *[below] * (below.kind != "none"), text=name)
        if name == "E":
            self.skip_a_script()
        return node if above.kind == "none" else self.node("power", node, above)

    def operand(self, name: str) -> Sequence[Node]:
        if not self.sees(*BRACKETS):
            factors = [self.product() if self.sees("-") else self.power()]
            while (
                self.peek().kind == "letter"
                and self.peek().text not in "ED"
                and not self.sees_a_differential()
                and self.reaches()
            ):
                factors += [self.node("token", text="*"), self.power()]
            return [self.node("product", *factors)]
        group = self.fenced(self.next().text)
        compound = group.children[0].kind in ("sum", "product") or (name == "log" and group.text == "(")
        if compound and name in ("E", "Var", "log") and self.sees("^") and self.reaches() != (name == "log"):
            return [self.postfixed(group)]
        if name == "E" and group.children[0].kind == "sum" and self.sees("(") and not self.reaches():
            return [self.node("product", group, self.node("token", text="*"), self.power())]
        return group.children

    def big(self, kind: str) -> Node:
        below, above = self.scripts()
        if kind in ("max", "min") and below.kind == "none":
            return without_dots(self.node("call", *self.operand(kind), text=kind))
        return self.node("big", self.product(of_a_sum=True), below, above, text=kind)

    def integral(self) -> Node:
        below, above = self.scripts()
        self.differentials.append(None)
        body = self.sum()
        if (variable := self.differentials.pop()) is None:
            raise body.error("this integral has no differential")
        return self.node("big", body, below, above, variable, text="int")

    def sees_a_differential(self) -> bool:
        d, variable = self.peek(), self.peek(1)
        joined = d.kind == "word" or (d.end == variable.start and not self.sees("^", ahead=2))
        return (
            self.differentials[-1:] == [None]
            and d.text == "d"
            and joined
            and (variable.kind == "letter" or (d.kind == "word" and self.sees("(", "[", ahead=1)))
        )

    def derivative(self) -> Node | None:
        """After a fraction's sign: d/dx and what follows, or df/dx."""
        start = self.at
        if self.sees("{") and self.peek(1).text in ("d", "\\partial"):
            self.at += 2
            order = self.scripts()[1]
            if not self.sees("+", "-", "*"):
                body = None if self.sees("}") else self.product()
                if (
                    self.takes("}")
                    and self.sees("{")
                    and self.peek(1).text in ("d", "\\partial")
                    and self.peek(2).kind == "letter"
                ):
                    self.at += 2
                    variable = self.letter(self.next(), False)
                    self.needs("}")
                    variable = replace(variable, children=(variable.children[0], *(self.node("none"),) * 2))
                    body = body or self.product()
                    if body.kind == "bracket":
                        return replace(
                            body,
                            children=(
                                self.node("derivative", body.children[0], variable, order),
                                *body.children[1:],
                            ),
                        )
                    return self.node("derivative", body, variable, order)
        self.at = start
        return None

    def cases(self, closing: str) -> Node:
        rows = []
        while not self.takes(closing):
            self.takes("&")
            value = self.sum()
            while self.takes(",", ";", ":", "&", "\\quad"):
                pass
            conditions = [self.item()]
            while self.takes(",", ".", ";", "\\quad"):
                conditions += [] if self.sees("\\\\", closing, ",") else [self.item()]
            rows.append(self.node("group", value, self.node("list", *conditions), text="("))
            if not self.takes("\\\\") and not self.sees(closing):
                raise self.unexpected()
        return self.node("call", *rows, text="Piecewise")

    def hypergeometric(self) -> Node:
        upper = self.scripts()[0]
        function = self.letter(self.next())
        if function.text != "F":
            raise function.error("this prescript is not understood")
        counts = self.node("group", upper, function.children[0])
        return replace(function, text="hyper", children=(counts, *function.children[1:]))
