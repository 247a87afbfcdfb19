"""A place in a run of tokens."""

from collections.abc import Sequence

from symstat.core.errors import NotationError
from symstat.notation.latex.tokens import Token
from symstat.notation.syntax import Node

FENCES = {"(": ")", "[": "]", "\\{": "\\}", "{": "}", "\\langle": "\\rangle", "\\lvert": "\\rvert"}
FENCES |= {"\\lfloor": "\\rfloor", "\\lceil": "\\rceil"}


class Cursor:
    def __init__(self, tokens: Sequence[Token], source: str) -> None:
        self.tokens, self.source, self.at = list(tokens), source, 0
        self.end = Token("end", "", *(tokens[-1].end if tokens else 0,) * 2)

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else self.end

    def sees(self, *signs: str, ahead: int = 0) -> bool:
        return self.peek(ahead).kind == "sign" and self.peek(ahead).text in signs

    def next(self) -> Token:
        token, self.at = self.peek(), self.at + 1
        return token

    def takes(self, *signs: str) -> bool:
        self.at += (found := self.sees(*signs))
        return found

    def needs(self, *signs: str) -> None:
        if not self.takes(*signs):
            raise self.unexpected()

    def unexpected(self) -> NotationError:
        token = self.peek()
        problem = (
            f"unexpected {self.source[token.start : token.end]}"
            if token.text
            else "the formula ends too soon"
        )
        return NotationError(problem, self.source, token.start)

    def node(self, kind: str, *children: Node, text: str = "") -> Node:
        position = children[0].position if children else self.tokens[min(self.at, len(self.tokens)) - 1].start
        return Node(kind, children, text, self.source, position)

    def bars_left(self) -> int:
        """Before the bracket in hand closes."""
        depth = count = 0
        for token in (token for token in self.tokens[self.at :] if token.kind == "sign"):
            if (depth := depth + (token.text in FENCES) - (token.text in FENCES.values())) < 0:
                break
            count += not depth and token.text == "|"
        return count
