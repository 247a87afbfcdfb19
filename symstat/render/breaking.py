"""Breaks a long LaTeX formula into lines."""

import re
from collections.abc import Iterator

import sympy as sp
from rich.cells import cell_len
from sympy import Basic, Expr, S

from symstat.core.layout import Fraction, as_fraction, is_negative, ordered_terms
from symstat.core.nodes import Binder, Terms, Unsolved
from symstat.core.printer import negated
from symstat.render.latex import LatexPrinter

PRINTER = LatexPrinter()
TOKEN = re.compile(r"\\[A-Za-z]+\*?|\\.|\S")
SPELT_OUT = {
    "log",
    "sin",
    "cos",
    "tan",
    "cot",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "arcsin",
    "arccos",
    "arctan",
    "max",
    "min",
}
UNSEEN = {
    "left",
    "right",
    "displaystyle",
    "mathrm",
    "mathit",
    "mathbb",
    "mathcal",
    "text",
    "operatorname",
    "operatorname*",
    "Big",
    "Bigl",
    "Bigr",
    "!",
}
WIDTHS = {
    "+": 2.3,
    "-": 2.3,
    "=": 2.6,
    "<": 2.6,
    ">": 2.6,
    r"\le": 2.6,
    r"\ge": 2.6,
    r"\ne": 2.6,
    r"\in": 2.4,
    r"\notin": 2.4,
}
WIDTHS |= {
    "M": 2.2,
    "W": 2.2,
    "m": 1.8,
    "w": 1.5,
    "n": 1.2,
    "(": 0.85,
    ")": 0.85,
    r"\,": 0.3,
    r"\int": 1.8,
    r"\sum": 3.0,
    r"\sqrt": 1.8,
    r"\infty": 2.0,
    r"\left": 0.7,
    r"\right": 0.7,
}
DIGITS_IN_A_RUN = 40


def width(source: str) -> float:
    """About how many digits wide a formula is."""
    grouped = re.sub(r"\\end\{\w+\}", "}", re.sub(r"\\begin\{\w+\}", "{", source))  # its rows are its own
    return _width(iter(TOKEN.findall(re.sub(r"\[1\.\dex\]", "", grouped))))


def _width(tokens: Iterator[str], single: bool = False) -> float:
    widest = total = script = 0.0
    for token in tokens:
        if token == "}":
            break
        if token in ("^", "_"):
            size = 0.7 * _width(tokens, single=True)
            total, script = total + max(size - script, 0), size
            continue
        script = 0
        if token == r"\\":
            widest, total = max(widest, total), 0
        elif token in (r"\frac", r"\binom"):
            total += max(_width(tokens, single=True), _width(tokens, single=True)) + (
                0.6 if token == r"\frac" else 3
            )
        elif token == "{":
            total += _width(tokens)
        elif token[1:] in SPELT_OUT:
            total += len(token) - 0.7
        else:
            total += WIDTHS.get(
                token,
                0
                if token[1:] in UNSEEN
                else 3.5
                if token == "&"
                else 1.5
                if token[0].isupper()
                else 1.08 * cell_len(token[-1]),
            )
        if single:
            break
    return max(widest, total)


def lines(expr: Basic, room: float) -> list[str]:
    """The formula, in lines no wider than `room` as far as that can be done."""
    found: list[str] = []
    for chunk in _chunks(expr, room - 6):
        if found and width(f"{found[-1]} {chunk}") <= room - 4 * (len(found) > 1):
            found[-1] += f" {chunk}"
        else:
            found.append(chunk)
    return found


def _wrapped(before: str, chunks: list[str], after: str) -> list[str]:
    chunks = [before + chunks[0], *chunks[1:]]
    return [*chunks[:-1], chunks[-1] + after]


def _chunks(expr: Basic, room: float) -> list[str]:
    """Pieces that may each start a line. Their brackets have a fixed size, so they need not pair up."""
    whole = PRINTER.show(expr)
    if width(whole) <= room:
        return [whole]
    if expr.is_Integer:
        return re.findall(rf"-?\d{{1,{DIGITS_IN_A_RUN}}}", whole)
    if isinstance(expr, Terms):
        return [f"{{}} {term}" if i else term for i, term in enumerate(PRINTER.written(expr))]
    if expr.is_Add:
        first, *rest = ordered_terms(expr)
        signed = (
            _wrapped("{} - ", _factor(negated(t), room), "")
            if is_negative(t)
            else _wrapped("{} + ", _chunks(t, room), "")
            for t in rest
        )
        return [*_chunks(first, room), *(chunk for term in signed for chunk in term)]
    if expr.is_Mul or expr.is_Rational or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
        return _fraction(expr, room)
    if expr.is_Pow:
        return _wrapped(r"\Bigl(", _chunks(expr.base, room - 6), rf"\Bigr)^{{{PRINTER.script(expr.exp)}}}")
    if isinstance(expr, Unsolved):
        return _chunks(expr.args[0], room)
    if isinstance(expr, Binder):
        before, after = PRINTER.around(type(expr).__name__, *expr.span)
        return _wrapped(before, _factor(expr.body, room - width(before + after)), after)
    if isinstance(expr, sp.Piecewise):
        return [
            PRINTER.cases(
                [(_stacked(value, room - _condition_room(expr, room)), case) for value, case in expr.args]
            )
        ]
    if isinstance(expr, sp.Rel):
        return [
            *_chunks(expr.lhs, room),
            *_wrapped(f"{{}} {PRINTER.words[type(expr)]} ", _chunks(expr.rhs, room), ""),
        ]
    if expr.is_Function and not isinstance(expr, sp.hyper):
        sign, args = PRINTER.head(expr)
        listed = [
            chunk
            for i, arg in enumerate(args)
            for chunk in _wrapped("", _chunks(arg, room - 8), "," * (i < len(args) - 1))
        ]
        return _wrapped(rf"{sign}\Bigl(", listed, r"\Bigr)")
    return [whole]


def _condition_room(expr: sp.Piecewise, room: float) -> float:
    return min(max(width(PRINTER.case(case)) for _, case in expr.args) + 6, room * 0.6)


def _stacked(expr: Basic, room: float) -> str:
    found = lines(expr, room)
    return (
        found[0] if len(found) == 1 else r"\begin{aligned} &" + r" \\ &\quad ".join(found) + r" \end{aligned}"
    )


def _factor(expr: Expr, room: float) -> list[str]:
    if not expr.is_Add or width(PRINTER.factor(expr)) <= room:
        return [PRINTER.factor(expr)] if expr.is_Add else _chunks(expr, room)
    return _wrapped(r"\Bigl(", _chunks(expr, room - 4), r"\Bigr)")


def _fraction(expr: Expr, room: float) -> list[str]:
    """The small factors as one fraction, times the large ones, each to its power."""
    negative, above, below = as_fraction(expr)
    small: list[list[Expr]] = [[], []]
    large: list[list[str]] = []
    for side, factors in enumerate((above, below)):
        for factor in factors:
            if not factor.has(Binder) and width(PRINTER.product([*small[side], factor])) <= room * 0.7:
                small[side].append(factor)
            elif side:
                base, n = factor.as_base_exp() if factor.is_Pow else (factor, S.One)
                large.append(
                    _wrapped(r"\Bigl(", _chunks(base, room - 8), rf"\Bigr)^{{{PRINTER.script(-n)}}}")
                )
            else:
                large.append(_factor(factor, room - 2))
    front = [PRINTER.fraction(Fraction(False, *small))] if any(small) else []
    groups = [front, *large] if front else large
    found = [
        chunk for i, group in enumerate(groups) for chunk in _wrapped(r"{} \times " * bool(i), group, "")
    ]
    return _wrapped("-" * negative, found, "")
