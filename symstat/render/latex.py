"""Expressions in LaTeX."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, ClassVar

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import INDEX, substitute, whole_subject
from symstat.core.law import Follows
from symstat.core.layout import chains
from symstat.core.nodes import (
    Event,
    Observation,
    Quantity,
    Statistic,
    is_matrix,
    loose_variables,
    outermost,
)
from symstat.core.printer import KEYWORD, is_a_letter
from symstat.core.special import Phi, Phiinv
from symstat.render.arithmetic import LatexArithmetic, is_tall

LETTERS = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon
phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
GREEK = {name: rf"\{name}" for name in LETTERS.split()} | {"lam": r"\lambda"}

OPERATORS = {name: rf"\{name}" for name in ("log", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "exp")}
OPERATORS |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "Max": r"\max", "Min": r"\min"}
OPERATORS |= {"gamma": r"\Gamma", "uppergamma": r"\Gamma", "lowergamma": r"\gamma", "beta": r"\mathrm{B}"}
OPERATORS |= {"zeta": r"\zeta", "Phi": r"\Phi", "Phiinv": r"\Phi^{-1}", "erfinv": r"\operatorname{erf}^{-1}"}
OPERATORS |= {"gammainc": r"\mathrm{P}", "gammaincinv": r"\mathrm{P}^{-1}", "Mod": r"\operatorname{mod}"}
SUBSCRIPTED = {"besseli": "I", "besselj": "J", "besselk": "K", "expint": "E"}
FENCES = {"Abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceiling": (r"\lceil ", r"\rceil ")}
FENCES |= {"FiniteSet": (r"\{", r"\}"), "Tuple": ("(", ")")}
QUANTITIES = {"pdf": "f", "pmf": "p", "cdf": "F", "sf": "S", "hazard": "h", "quantile": "Q", "mgf": "M"}
QUANTITIES |= {"cf": r"\varphi", "pgf": "G", "fisher": r"\mathcal{I}"}
HATS = {"mle": "hat", "mom": "tilde"}
OF_PARAMETERS = {"likelihood": "L", "loglik": r"\ell"}


class LatexPrinter(LatexArithmetic):
    words: ClassVar[Mapping[object, str]] = {
        S.Exp1: "e",
        S.Pi: r"\pi",
        S.ImaginaryUnit: "i",
        S.Infinity: r"\infty",
        S.NegativeInfinity: r"-\infty",
        S.NaN: r"\text{undefined}",
        S.EulerGamma: r"\gamma_{\mathrm{E}}",
        sp.true: r"\text{true}",
        sp.false: r"\text{false}",
        sp.Eq: "=",
        sp.Ne: r"\ne",
        sp.Lt: "<",
        sp.Le: r"\le",
        sp.Gt: ">",
        sp.Ge: r"\ge",
        sp.And: r",\; ",
        sp.Or: r" \text{ or } ",
        sp.Not: r"\text{not }",
        Follows: r" \sim ",
    }

    def show(self, expr: Basic) -> str:
        if isinstance(expr, Observation):
            sample = self.show(expr.sample)
            return (f"{{{sample}}}" if "_" in sample else sample) + f"_{{{self.script(expr.index)}}}"
        if _takes_measurements(expr) and not isinstance(self, _WithDecimals):
            return _WithDecimals(self.small, self.nested).show(expr)
        return super().show(expr)

    def symbol(self, name: str) -> str:
        if name.startswith(KEYWORD):
            return rf"\text{{{self.style.word(name.removeprefix(KEYWORD))}}}"
        head, *scripts = (part for part in re.split(r"_|(?<=[A-Za-z])(?=[0-9]+$)", name) if part)
        return _word(head) + (f"_{{{','.join(map(_word, scripts))}}}" if scripts else "")

    def keyed(self, keyword: str, value: Expr) -> str:
        return self.show(value) if is_a_letter(keyword) else super().keyed(keyword, value)

    def condition(self, expr: Basic) -> str:
        if isinstance(expr, sp.And | sp.Or | sp.Not) and all(isinstance(a, Event) for a in expr.atoms()):
            if isinstance(expr, sp.Not):
                return rf"\overline{{{self.show(expr.args[0])}}}"
            parts = sorted(expr.args, key=lambda part: min(event.name for event in part.atoms()))
            shown = (
                self.brackets(self.show(p)) if isinstance(p, sp.And | sp.Or) else self.show(p) for p in parts
            )
            return (r" \cap " if isinstance(expr, sp.And) else r" \cup ").join(shown)
        return self.counted(expr) or super().condition(expr)

    def counted(self, condition: Basic) -> str | None:
        """A range of integers with a plain start, as k = 0, 1, ..., n."""
        *bounds, last = chains(condition) if isinstance(condition, sp.And) else [sp.true]
        if len(bounds) != 1 or isinstance(last, tuple) or not isinstance(last, sp.Eq):
            return None
        links: Sequence[Any] = bounds[0] if isinstance(bounds[0], tuple) else bounds
        if not all(isinstance(link, sp.Le | sp.Ge) for link in links):
            return None
        lo, k, his = links[0].lts, links[0].gts, [link.gts for link in links[1:]]
        if not lo.is_Integer or whole_subject(last) != k or any(hi.is_Number and hi < lo + 3 for hi in his):
            return None
        return rf"{self.show(k)} = {lo}, {lo + 1}, \dots" + "".join(f", {self.show(hi)}" for hi in his)

    def power(self, base: Expr, exponent: Expr) -> str:
        shown = self.base(base)
        if self.style.round_moments and isinstance(base, Quantity):
            shown = self.fenced(shown, "[", "]")
        elif (
            isinstance(base, sp.exp | sp.factorial | sp.log)
            or (
                (base.is_Symbol or (self.style.lettered_binomial and isinstance(base, sp.binomial)))
                and "^" in shown
            )
            or (isinstance(base, Statistic) and base.kind not in ("mean", "order"))
        ):
            shown = self.brackets(shown)
        return f"{shown}^{{{self.script(exponent)}}}"

    def whole(self, subject: Expr, holds: bool) -> str:
        return self.show(subject) + (r" \in" if holds else r" \notin") + r" \mathbb{Z}"

    def quantity(self, quantity: Quantity) -> str:
        if (braced := self.braced(quantity)) is not None:
            quantity = braced
        name, options = quantity.name, self.listed(quantity.options)
        subject = self.show(quantity.subject) + f", {options}" * (name in ("Cov", "Corr"))
        if quantity.given is not sp.true:
            subject += rf" \mid {self.given(quantity)}"
        if braced is not None:
            return "P" + self.fenced(subject, r"\{", r"\}")
        if name in HATS and quantity.options:
            hats = ", ".join(rf"\{HATS[name]}{{{self.show(option)}}}" for option in quantity.options)
            return self.brackets(hats) if quantity.options[1:] else hats
        if name in OF_PARAMETERS:
            return OF_PARAMETERS[name] + self.brackets(options)
        if name == "score":
            return rf"\frac{{\partial \ell}}{{\partial {options}}}"
        if name in QUANTITIES:
            point = options if isinstance(quantity.subject, sp.Tuple) else self.brackets(options)
            subject = self.script(quantity.subject) if quantity.given is sp.true else subject
            return f"{QUANTITIES[name]}_{{{subject}}}{point if options else ''}"
        if name == "KL":
            return r"D_{\mathrm{KL}}" + self.brackets(rf"{subject} \,\|\, {options}")
        if name == "cumulant":
            return rf"\kappa_{{{options}}}{self.brackets(subject)}"
        if name in ("P", "entropy"):
            return ("P" if name == "P" else "H") + self.brackets(subject)
        subject += f", {options}" * (name.islower() and bool(options))
        rounded = name.islower() or (self.style.round_moments and "(" not in subject)
        inner = self.brackets(subject) if rounded else self.fenced(subject, "[", "]")
        return self.style.signs.get(name, rf"\operatorname{{{name}}}") + inner

    def statistic(self, statistic: Statistic) -> str:
        kind, body = statistic.kind, statistic.body
        if kind == "mean":
            return rf"\overline{{{self.show(body)}}}"
        if kind == "samplevar":
            return f"S_{{{self.script(body)}}}^{{2}}"
        if kind == "order":
            return f"{{{self.base(body)}}}_{{({self.script(statistic.rank)})}}"
        members = {
            v: Observation.of(v, INDEX) for v in loose_variables(body) if not isinstance(v, Observation)
        }
        members |= {inner: inner for inner in outermost(body, Statistic)}  # it has an index of its own
        skipped = rf" \ne {self.listed(member.index for member in statistic.without)}" * bool(
            statistic.without
        )
        return rf"\{kind}_{{i{skipped}}} {self.factor(substitute(body, members))}"

    def around(self, kind: str, variable: Expr, lo: Expr, hi: Expr) -> tuple[str, str]:
        """What goes before and after the body of an integral, a sum or a search."""
        x, low, high = self.show(variable), self.script(lo), self.script(hi)
        derivative = rf"\frac{{d}}{{d{x}}}" if hi == 1 else rf"\frac{{d^{{{high}}}}}{{d{x}^{{{high}}}}}"
        return {
            "Integral": (rf"\int_{{{low}}}^{{{high}}} ", rf" \, d{x}"),
            "Sum": (rf"\sum_{{{x} = {low}}}^{{{high}}} ", ""),
            "Bracket": (r"\Bigl[", rf"\Bigr]_{{{low}}}^{{{high}}}"),
            "Root": (self.sought("the # with", x), ""),
            "LeastInteger": (self.sought("the least # with", x), ""),
            "Supremum": (rf"\sup_{{{low} < {x} < {high}}} ", ""),
            "Limit": (rf"\lim_{{{x} \to {low}}} ", ""),
            "DerivativeAt": (derivative, "" if lo == variable else rf" \, \Big|_{{{x} = {low}}}"),
        }.get(kind, (rf"\operatorname*{{arg\,max}}_{{{x}}} ", ""))

    def sought(self, phrase: str, x: str) -> str:
        before, after = self.style.word(phrase).split("#")
        return rf"\text{{{before}}} {x} \text{{{after} }} "

    def binder(self, kind: str, body: Expr, variable: Expr, lo: Expr, hi: Expr) -> str:
        before, after = self.around(kind, variable, lo, hi)
        if kind == "Bracket":
            return (
                self.fenced(self.show(body), "[", "]") + after.removeprefix(r"\Bigr]")
                if is_tall(self.show(body))
                else before + self.show(body) + after
            )
        if kind in ("Integral", "Sum") and isinstance(body, sp.Piecewise) and body.args[1:] == ((0, True),):
            value, where = body.args[0]
            factor = f"{self.factor(value)} \\, " * (value != 1)
            return rf"{before}{factor}\mathbf{{1}}{self.brackets(self.show(where))}{after}"
        signed = kind == "DerivativeAt" and body.could_extract_minus_sign()
        return before + (self.brackets(self.show(body)) if signed else self.factor(body)) + after

    def case(self, condition: Basic) -> str:
        return self.symbol(f"{KEYWORD}otherwise") if condition is sp.true else self.show(condition)

    def cases(self, rows: list[tuple[str, Basic]]) -> str:
        lines = (
            rf"\displaystyle {value} & {self.case(case)}"
            if is_tall(value)
            else f"{value} & {self.case(case)}"
            for value, case in rows
        )
        gap = r" \\[1.2ex] " if any(is_tall(value) for value, _ in rows) else r" \\ "
        return rf"\begin{{cases}} {gap.join(lines)} \end{{cases}}"

    def head(self, expr: Basic) -> tuple[str, tuple[Basic, ...]]:
        """A function's sign, and the arguments that follow it in brackets."""
        name, args = expr.func.__name__, expr.args
        if name in SUBSCRIPTED:
            return f"{SUBSCRIPTED[name]}_{{{self.script(args[0])}}}", args[1:]
        if name == "polygamma":
            return r"\psi" + ("" if args[0] == 0 else f"^{{({self.show(args[0])})}}"), args[1:]
        if name == "LambertW":
            return "W" + "".join(f"_{{{self.show(branch)}}}" for branch in args[1:]), args[:1]
        if name in ("betainc", "betaincinv"):
            return "I" + "^{-1}" * (name != "betainc") + f"_{{{self.script(args[2])}}}", args[:2]
        if name in OPERATORS and name in self.style.signs:
            return rf"\{self.style.signs[name]}", args
        return OPERATORS.get(name, self.symbol(name) if "_" in name else rf"\operatorname{{{name}}}"), args

    def function(self, expr: Basic) -> str:
        name, args = expr.func.__name__, expr.args
        if is_matrix(expr):
            rows = (" & ".join(rf"\displaystyle {self.show(entry)}" for entry in row) for row in expr)
            return r"\begin{pmatrix} " + r" \\[1.5ex] ".join(rows) + r" \end{pmatrix}"
        if name in FENCES:
            return self.fenced(self.listed(args), *FENCES[name])
        if (
            isinstance(expr, sp.exp)
            and len(exponent := self.script(args[0])) < 40
            and exponent.count("^") < 3
            and "e^" not in exponent
        ):
            return f"e^{{{exponent}}}"
        match name:
            case "Piecewise":
                shown_as = self.script if all(value.is_Rational for value, _ in args) else self.show
                return self.cases([(shown_as(value), case) for value, case in args])
            case "factorial":
                return f"{self.base(args[0])}!"
            case "binomial" if self.style.lettered_binomial:
                return f"C_{{{self.script(args[0])}}}^{{{self.script(args[1])}}}"
            case "binomial":
                return rf"\binom{{{self.show(args[0])}}}{{{self.show(args[1])}}}"
            case "harmonic":
                return f"H_{{{self.script(args[0])}}}" + "".join(f"^{{({self.script(s)})}}" for s in args[1:])
            case "hyper":
                inner = f"{self.listed(expr.ap)}; {self.listed(expr.bq)}; {self.show(expr.argument)}"
                return f"{{}}_{{{len(expr.ap)}}}F_{{{len(expr.bq)}}}{self.brackets(inner)}"
            case "Interval":
                return self.fenced(self.listed(args[:2]), "[", "]")
            case "Range":
                return rf"\{{{self.show(args[0])}, \dots, {self.show(args[1] - 1)}\}}"
        sign, shown = self.head(expr)
        inner = self.brackets(", ".join(map(self.script if self.nested else self.show, shown)))
        return sign + r"\!" * inner.startswith(r"\left") + inner


class _WithDecimals(LatexPrinter):
    """1.96 for 49/25, but 3/2 as it is."""

    def show(self, expr: Basic) -> str:
        if expr.is_Rational and expr.q > 1 and 10**4 % expr.q == 0 and 3 < len(str(abs(expr))) < 12:
            decimal = str(Decimal(expr.p) / expr.q)
            if len(decimal) <= len(str(expr)):
                return decimal
        return super().show(expr)


def _takes_measurements(expr: Basic) -> bool:
    """Whether its numbers are points on a scale, which books write as decimals."""
    return isinstance(expr, Phi | Phiinv) or (
        isinstance(expr, Quantity) and expr.name in ("P", "cdf", "quantile")
    )


def _word(name: str) -> str:
    return GREEK.get(name, name if len(name) == 1 or name.isdigit() else rf"\mathit{{{name}}}")


def latex(expr: Any) -> str:
    return LatexPrinter().show(sp.sympify(expr, strict=True))
