"""One expression or condition. What a letter means is left to whoever knows the model.

Beyond the plain grammar's kinds of node, it builds:

- letter: its text, with any primes, and the children subscript, superscript and following bracket, or "none";
- accent and big (a sum, product, integral, limit or extreme), each with its kind as its text;
- bracket, derivative, member, percent, and the dots of a list.
"""

from collections.abc import Sequence
from dataclasses import replace

from symstat.core.errors import NotationError
from symstat.core.listing import words
from symstat.notation.latex.dots import without_dots
from symstat.notation.latex.operations import BIG, OPENING, Operations
from symstat.notation.latex.tokens import Token
from symstat.notation.syntax import Node

BRACKETS = ("(", "[", "\\{", "{")
ELEMENTARY = {name: name for name in words("exp log sin cos tan cot sec csc sinh cosh tanh erf erfc sqrt")}
ELEMENTARY |= {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sgn": "sign"}
INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "erf": "erfinv"}
AVERAGES = {"E": "E", "var": "Var", "Var": "Var", "D": "Var"}


def readings(tokens: Sequence[Token], source: str) -> tuple[Node, ...]:
    """One tree, or two where books differ on how far an operator reaches, as in 1/2x or E(X - m)^2."""
    parser = _Parser(tokens, source, greedy=True)
    first = parser.whole()
    return (first, _Parser(tokens, source, greedy=False).whole()) if parser.ambiguous else (first,)


class _Parser(Operations):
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
