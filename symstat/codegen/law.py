"""The program of a distribution: a quick and a careful way to each of its functions."""

import ast
from collections.abc import Iterable
from contextlib import suppress

import sympy as sp
from sympy import Basic, Expr, S

from symstat.codegen import pieces
from symstat.codegen.pieces import Piece
from symstat.codegen.printing.block import Unprintable
from symstat.codegen.printing.wides import Wides
from symstat.codegen.program import Program, called, under
from symstat.codegen.stable import in_basic_functions
from symstat.core.build import depends, piecewise, substitute, unused
from symstat.core.errors import SymstatError
from symstat.core.law import Atom, Lattice, Part, Stretch
from symstat.core.special import Phiinv
from symstat.core.text import text
from symstat.questions.formulas import POINT, Formulas

SIDES = {"cdf": -1, "sf": 1, "logcdf": -1, "logsf": 1, "ppf": -1, "isf": 1}


def functions_of(law: Formulas) -> list[str]:
    return [*(("pdf", "logpdf") if law.continuous else ("pmf", "logpmf")), *SIDES]


class LawProgram(Program):
    """`{name}_at` is each function at one point: by a closed form if one is accurate, or with care."""

    def __init__(self, law: Formulas, primitives: Iterable[str], reserved: Iterable[str]) -> None:
        super().__init__(law.parameters, law.facts, primitives, reserved)
        self.formulas, self.assumptions = law, law.assumptions
        self.public = functions_of(law)
        try:
            self._define_parts()
            self._define_sums()
            self._define_ends()
        except Unprintable as function:
            raise SymstatError(
                f"the law of {law.subject} has no numerical form, because of {function}"
            ) from None
        for name in self.public:
            self._define_public(name)
        self._define_for_searches()

    def _shown(self, formula: Basic, letter: str = "x") -> str:
        return text(
            substitute(formula, {POINT: sp.Symbol(unused([letter, "y", "z"], (p.name for p in self.names)))})
        )

    def _span(self, part: Part) -> tuple[str, str, str]:
        return self.plain(part.lo), self.plain(part.hi), self.plain(part.when)

    def _define_parts(self) -> None:
        """The logarithms of each part's formula and of its mass."""
        choices = []
        for i, (part, mass) in enumerate(zip(self.formulas.parts, self.formulas.masses, strict=True)):
            if not isinstance(part, Atom):
                self._define_wide(f"log_part_{i}", part.formula, part, f"log({self._shown(part.formula)})")
                choices.append((f"part == {i}", f"return log_part_{i}(x{self.law})"))
            if mass is None:
                lo, hi, _ = self._span(part)
                call = f"{_kind(part)}_mass({i}.0, {lo}, {hi}{self.law})"
                self.define(f"log_mass_{i}", "", [f"return {call}"], wide=True)
            else:
                self._define_wide(f"log_mass_{i}", mass, None)
        *earlier, (_, last) = choices or [("", "return x")]
        body = [line for test, result in earlier for line in under(test, [result])]
        self.define("part_log_density", "part, x: Wide", [*body, last], wide=True)

    def _define_sums(self) -> None:
        """The logarithms of what the parts add up to."""
        law, heights, tails, masses, slopes = self.formulas, [], [], [], []
        for i, part in enumerate(law.parts):
            (lo, hi, when), total = self._span(part), f"log_mass_{i}({self.listed})"
            masses.append((when, total))
            if isinstance(part, Atom):
                heights.append((f"{when} and x == {lo}", total))
                tails.append((f"{when} and (x < {lo}) == (side > 0)", total))
                continue
            tails.append((when, f"{_kind(part)}_tail({i}.0, {lo}, {hi}, {total}, x, side, rough{self.law})"))
            if isinstance(part, Lattice):
                inside = f"{when} and {lo} <= x <= {hi} and x == floor(x) and abs(x) < inf"
                heights.append((inside, f"log_part_{i}((x, 0.0){self.law})"))
            else:
                joins = any(other.hi == part.lo and other.when == part.when for other in law.parts)
                inside = f"{when} and {lo} {'<' if joins else '<='} x <= {hi} and abs(x) < inf"
                slopes.append((inside, f"stretch_height({i}.0, {lo}, {hi}, x{self.law})"))
        self._define_sum("log_mass", "", masses, False)
        self.define("log_total", "", [f"return log_mass({self.listed})[0]"])
        self._define_sum("log_density", "x", slopes if law.continuous else heights, law.unnormalised)
        self._define_sum("log_slope", "x", slopes, law.unnormalised)
        self._define_sum("log_tail", "x, side, rough", tails, law.unnormalised)

    def _define_ends(self) -> None:
        spans = [*map(self._span, self.formulas.parts)]
        lows = (f"value = min(value, {lo} if {when} else value)" for lo, _, when in spans)
        highs = (f"value = max(value, {hi} if {when} else value)" for _, hi, when in spans)
        self.define("lowest", "", ["value = inf", *lows, "return value"])
        self.define("highest", "", ["value = -inf", *highs, "return value"])

    def _define_wide(self, name: str, formula: Expr, part: Part | None, note: str = "") -> None:
        facts = self.facts if part is None else self.facts.assume(part.interior(POINT))
        if isinstance(part, Lattice) and any(
            depends(f, POINT) for f in formula.atoms(sp.Mod, sp.floor, sp.ceiling, sp.sin, sp.cos)
        ):
            raise Unprintable("masses that are not smooth")
        printer = Wides({**{p: f"({n}, 0.0)" for p, n in self.names.items()}, POINT: "x"}, facts, self.prefix)
        value = printer.log(in_basic_functions(formula))
        arguments = "" if part is None else "x: Wide"
        self.define(name, arguments, [*printer.lines, f"return {value}"], wide=True, note=note)

    def _define_sum(self, name: str, arguments: str, terms: list[tuple[str, str]], normalise: bool) -> None:
        body = ["value = (-inf, 0.0)"]
        for i, (when, term) in enumerate(terms):
            line = f"value = log_sum(value, {term})" if i else f"value = {term}"
            body += under(when.removeprefix("True and "), [line])
        body.append(f"return minus(value, log_mass({self.listed}))" if normalise else "return value")
        self.define(name, arguments, body, wide=True)

    def _define_public(self, name: str) -> None:
        found, careful, note = self._ways(name)
        self.define_quick(name, found, note)
        self.define(f"careful_{name}", "x", [f"return {careful}"])
        body = [
            f"value = quick_{name}(x{self.law})",
            *under("value != value and x == x", [f"value = careful_{name}(x{self.law})"]),
            "return value if x == x else x",
        ]
        self.define(f"{name}_at", "x", body)

    def _ways(self, name: str) -> tuple[Iterable[Piece], str, str]:
        """A function's closed forms, the call that serves where they do not, and its formula as a note."""
        law, side, logarithm = self.formulas, SIDES.get(name, 0), name.startswith("log")
        careful = "careful_log" if logarithm else "careful"
        if not side:
            return pieces.densities(law, logarithm), f"{careful}_density(x{self.law})", ""
        arguments = f"(x, {side}.0{self.law})"
        if name not in ("ppf", "isf"):
            note = self._shown(law.tails[side][0]) if law.tails[side] and not logarithm else ""
            return pieces.tails(law, side, logarithm), f"{careful}_tail{arguments}", note
        searched = law.integer and any(isinstance(part, Lattice) for part in law.parts)
        search = "integer_quantile" if law.integer else "careful_quantile"
        note = self._shown(law.quantile, "u") if law.quantile is not None and side < 0 else ""
        return () if searched else pieces.quantiles(law, side), search + arguments, note

    def _define_for_searches(self) -> None:
        """What the helpers need to find a quantile."""
        tail = [
            "value = nan",
            *under("side < 0", [f"value = quick_cdf(x{self.law})"]),
            *under("side > 0", [f"value = quick_sf(x{self.law})"]),
            *under("value != value", [f"value = careful_tail(x, side{self.law})"]),
            "return value",
        ]
        self.define("tail_at", "x, side", tail)
        slope = f"logpdf_at(x{self.law})" if self.formulas.continuous else f"log_slope(x{self.law})[0]"
        self.define("slope_at", "x", [f"return {slope}"])
        guess = [*under("side < 0", [f"return {self._guess(-1)}"]), f"return {self._guess(1)}"]
        self.define("guess", "x, side", guess)

    def _guess(self, side: int) -> str:
        law, candidates = self.formulas, []
        if law.quantile is not None:
            candidates.append(piecewise((p.value, p.when) for p in pieces.quantiles(law, side)))
        if law.moments:
            mean, variance = map(in_basic_functions, law.moments)
            candidates.append(
                mean - side * sp.sqrt(variance) * Phiinv(POINT) + (S.Half if law.integer else 0)
            )
        for candidate in candidates:
            with suppress(Unprintable):
                if not self.lacking(called(ast.parse(code := self.plain(candidate)))):
                    return code
        return "nan"


def _kind(part: Part) -> str:
    """How the names of its helpers begin."""
    return "stretch" if isinstance(part, Stretch) else "lattice"
