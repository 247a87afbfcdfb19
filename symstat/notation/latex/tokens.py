"""LaTeX as tokens, without its spacing, sizes and decoration, and with one spelling for each sign."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symstat.core.errors import NotationError
from symstat.core.keywords import in_latin
from symstat.core.listing import by_spelling, words
from symstat.notation.limits import LONGEST_TEXT

GREEK = words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
    " upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega varphi ell"
)
LETTERS = {f"\\{name}": name for name in GREEK} | {
    f"\\var{name}": name for name in ("epsilon", "theta", "rho")
}
LETTERS |= {"\\infty": "oo", "∞": "oo", "\\varPhi": "Phi", "\\varGamma": "Gamma"}
SIGNS = by_spelling(r"""
    <= \le \leq \leqslant \leqq ≤ ⩽ ≦
    >= \ge \geq \geqslant \geqq ≥ ⩾ ≧
    < \lt
    > \gt
    != \ne \neq ≠
    := \coloneqq \triangleq \equiv \doteq ≡
    ≈ \approx \simeq
    ∼ \sim ～
    ∈ \in
    ∉ \notin
    → \to \rightarrow \longrightarrow \uparrow \downarrow
    ⇒ \Rightarrow \implies \Longrightarrow
    ⇔ \Leftrightarrow \iff \Longleftrightarrow
    * \cdot \times \ast × · ⋅ \cdotp
    / \div ÷
    - − \setminus \backslash
    … \dots \ldots \cdots \dotsc \dotsb ... ⋯
    or \cup ∪ \vee \lor
    and \cap ∩ \wedge \land
    not \neg \lnot
    \{ \lbrace
    \} \rbrace
    [ \lbrack
    ] \rbrack
    | \vert
    \mid ∣
    \| \parallel \Vert ∥ ‖
    % \%
    , 、 \forall ∀
    . 。
    \quad \qquad
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
    \binom \dbinom \tbinom
    \bar \overline \widebar
    \hat \widehat
    \tilde \widetilde
    \int ∫
    \sum ∑
    \sqrt √
    ' \prime ′
    \\ \cr \newline
""")
SIZES = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)$")
IGNORED = words(
    r"\, \; \: \! \> \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \boxed"
    r" \thinspace \enspace \small \qedhere \mathstrut \mathop \mathrel \mathbin \allowbreak \hfill"
)
WITH_IGNORED_ARGUMENT = words(
    r"\label \tag \hphantom \vphantom \phantom \color \textcolor \hspace \vspace \eqref \ref"
    r" \intertext \shortintertext"
)
UPRIGHT = words(
    r"\mathrm \operatorname \mathsf \mathit \mathtt \mathbf \mathbb \mathcal \mathscr \mathds \mathbbm"
)
TEXTS = words(r"\text \textrm \mbox \textit \textbf \textsf \textnormal \textup")
FONTS = {
    "\\mathcal": "cal",
    "\\mathscr": "cal",
    "\\mathbb": "bb",
    "\\mathds": "bb",
    "\\mathbbm": "bb",
    "\\mathbf": "bold",
}
STYLED = by_spelling("""
    E bb_E bold_E
    Pr bb_P bold_P
    Var bb_V bb_D bold_Var bb_Var
    Cov bb_Cov bold_Cov
    indicator bb_1 bold_1 bb_I
""")
OPERATORS = words(
    "exp log ln lg sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan max min lim sup inf Pr det arg"
)
BARE_WORDS = re.compile(
    "arcsin|arccos|arctan|sinh|cosh|tanh|exp|log|ln|sin|cos|tan|max|min|lim|erfc|erf|sqrt|median|mode|Pr(?![a-z])"
    "|[Vv]ar|[Cc]ov|[Cc]orr|Kurt|Skew|SD|KL|otherwise|[A-Z][a-z]{2,}(?:[A-Z][a-z]+)*(?= ?\\()|[a-z]{5,}"
)
"""What is a word even with no backslash. Other runs of letters are products."""
PHRASES = by_spelling("""
    , if for when where with whenever provided all any every each 当 若 其中 si für falls wenn pour
    and 且
    or 或
    otherwise else elsewhere o.w. o/w 其他 其它 否则 sinon sonst
    nan undefined 不存在
""")
LEXEME = re.compile(
    r"\\[A-Za-z]+\*?|\\\\(?:\[[\d.]+[a-z]{2}\])?|\\[ \t\r]*\n|\\."
    r"|\d{1,3}(?:\\,\d{3}(?!\d))+(?:\.\d+)?|\d+(?:\{,\}\d+)*(?:\.\d+)?|\.\d+|\.\.\.|[<>:!]=|\S",
    re.DOTALL,
)
DECIMAL_COMMA = re.compile(r"(?<!\d)0\{,\}\d|\d\{,\}(\d{1,2}|\d{4,})(?!\d)")


@dataclass(frozen=True)
class Token:
    kind: str
    """number, letter, word, sign, or prose for text that is not mathematics."""
    text: str
    start: int
    end: int


def tokens(source: str) -> list[Token]:
    if len(source) > LONGEST_TEXT:
        raise NotationError(f"the formula has {len(source):,} characters; the limit is {LONGEST_TEXT:,}")
    return list(_Scanner(source).scan())


def _narrow(character: str) -> str:
    normal = (
        character if character in SIGNS or character in "…²³" else unicodedata.normalize("NFKC", character)
    )
    return normal if len(normal) == 1 else character


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source, self.at = "".join(map(_narrow, source)), 0
        self.environments: list[str] = []

    def lexeme(self) -> str:
        """The next one, or nothing at the end."""
        match = LEXEME.search(self.source, self.at)
        self.start, self.at = match.span() if match else (len(self.source),) * 2
        return match.group() if match else ""

    def argument(self) -> str:
        """As it is written, without its braces."""
        if (first := self.lexeme()) != "{":
            return first
        start, depth = self.at, 1
        while depth and (lexeme := self.lexeme()):
            depth += (lexeme == "{") - (lexeme == "}")
        return self.source[start : self.start]

    def scan(self) -> Iterator[Token]:
        while lexeme := self.lexeme():
            start = self.start
            for kind, text in list(self.meaning(lexeme.rstrip("*") if len(lexeme) > 2 else lexeme)):
                # Within one case, an alignment only breaks a long line.
                if text in ("&", "\\\\", "\\quad") and self.environments[-2:] == ["cases", "aligned"]:
                    continue
                yield Token(kind, text, start, self.at)

    def meaning(self, lexeme: str) -> Iterator[tuple[str, str]]:
        if lexeme.startswith("\\\\") or (lexeme[0] == "\\" and lexeme[-1] == "\n"):
            yield "sign", "\\\\"
        elif lexeme == "{" and re.match(r"\}(?!\s*[_^])", self.source[self.at : self.at + 9]):
            self.at += 1
        elif lexeme in IGNORED or lexeme == "\\ ":
            return
        elif lexeme in WITH_IGNORED_ARGUMENT:
            self.argument()
        elif SIZES.match(lexeme):
            yield from self.sized(lexeme)
        elif lexeme in ("\\begin", "\\end"):
            yield from self.environment(lexeme)
        elif lexeme in UPRIGHT | TEXTS:
            yield from _words(self.argument(), lexeme)
        elif lexeme in ("\\overset", "\\stackrel", "\\underset"):
            yield from self.stacked(self.argument(), self.argument().strip())
        elif lexeme in LETTERS or (len(lexeme) == 1 and "GREEK" in unicodedata.name(lexeme, "")):
            yield "letter", LETTERS.get(lexeme) or in_latin(lexeme)
        elif lexeme[1:] in OPERATORS:
            yield "word", lexeme[1:]
        elif lexeme[-1] in "0123456789":
            yield "number", self.digits(lexeme.replace("\\,", ""))
        elif lexeme in "²³":
            yield from (("sign", "^"), ("number", "23"["²³".index(lexeme)]))
        elif lexeme.isalpha():
            yield from self.letters(lexeme)
        else:
            yield "sign", SIGNS.get(lexeme, lexeme)

    def digits(self, number: str) -> str:
        """A comma in braces is a decimal point or parts thousands. The rest of the formula may show which."""
        whole, *groups = number.split("{,}")
        if len(groups) == 1 and "." not in number and DECIMAL_COMMA.search(self.source):
            return f"{whole}.{groups[0]}"
        if len(groups) == 1 and not re.search(r"\d\.\d|\{,\}000", self.source):
            raise NotationError(f"{whole},{groups[0]} may be a decimal or thousands", self.source, self.start)
        return "".join((whole, *groups))

    def letters(self, first: str) -> Iterator[tuple[str, str]]:
        if match := (BARE_WORDS if first.isascii() else re.compile(r"[^\W\d_a-zA-Z]+")).match(
            self.source, self.start
        ):
            self.at = match.end()
            yield from _words(match.group(), "\\text")
        else:
            yield "letter", first

    def sized(self, size: str) -> Iterator[tuple[str, str]]:
        fence = self.lexeme()
        fence = SIGNS.get(fence, fence)
        if fence == "|" and size in ("\\left", "\\right", "\\middle"):
            fence = {"\\left": "\\lvert", "\\right": "\\rvert"}.get(size, "\\mid")
        elif fence in "<>":
            fence = "\\langle" if fence == "<" else "\\rangle"
        if fence != ".":
            yield "sign", fence

    def environment(self, end: str) -> Iterator[tuple[str, str]]:
        name = self.argument().rstrip("*")
        self.environments = [*self.environments, name] if end == "\\begin" else self.environments[:-1]
        if end == "\\begin" and name in ("array", "alignat", "alignedat"):
            self.argument()
        if "cases" in name or "matrix" in name or name == "array":
            yield "sign", end + ("cases" if "cases" in name else "array")

    def stacked(self, note: str, sign: str) -> Iterator[tuple[str, str]]:
        """A note on a sign is a reference or a reason, unless it changes the sign's meaning."""
        note, sign = re.sub(r"\\(text|mathrm|rm)|[\s{}.]", "", note).lower(), SIGNS.get(sign, sign)
        if sign == "=" and note in ("def", "\\delta", "\\triangle", "!", "set", "?"):
            yield "sign", ":="
        elif (sign == "∼" and not note.startswith("i")) or note in ("d", "p", "\\mathcald", "as"):
            yield "sign", "→"
        else:
            yield from ((token.kind, token.text) for token in tokens(sign))


def _words(inner: str, font: str) -> Iterator[tuple[str, str]]:
    plain = re.sub(r"\\[,;! ]|[\s{}]", "", inner)
    if font in FONTS:
        styled = f"{FONTS[font]}_{plain}"
        yield "word" if styled in STYLED else "letter", STYLED.get(styled, styled)
    elif font in UPRIGHT and not plain.isalpha():
        yield from ((token.kind, token.text) for token in tokens(inner))
    else:
        found = [plain] if font in UPRIGHT else re.findall(r"[\w/.]+|\S", inner.replace("\\ ", " "))
        for word in found:
            if (sign := PHRASES.get(word.lower(), word.lower())) in (
                ",",
                "and",
                "or",
                "not",
                "otherwise",
                ".",
            ):
                yield "sign", sign
            elif len(found) == 1 and sign == "nan":
                yield "word", sign
            elif len(found) == 1 and word.isascii() and word.isalpha():
                yield ("word" if (word[1:] and font != "\\mathit") or word in "dE" else "letter", word)
            else:
                yield "prose", word


def first_digit(token: Token) -> tuple[Token, Token]:
    """Where TeX takes one character, as in x^23 or \\frac12."""
    return replace(token, text=token.text[0]), replace(token, text=token.text[1:], start=token.start + 1)
