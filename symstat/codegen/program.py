"""A law's functions in the intermediate form, which is the subset of Python that `helpers` describes."""

import ast
import keyword
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sympy as sp
from sympy import Basic, Expr, S

from symstat.codegen import pieces
from symstat.codegen.pieces import Piece
from symstat.codegen.printing import LARGEST, Floats, Guard, Unprintable, Wides
from symstat.codegen.stable import Stable, in_basic_functions
from symstat.core.build import conjuncts, depends, piecewise, substitute, symbols_in, unused, whole
from symstat.core.errors import SymstatError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Part, Stretch
from symstat.core.special import Phiinv
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.questions.formulas import POINT, Formulas

SIDES = {"cdf": -1, "sf": 1, "logcdf": -1, "logsf": 1, "ppf": -1, "isf": 1}


def functions_of(law: Formulas) -> list[str]:
    return [*(("pdf", "logpdf") if law.continuous else ("pmf", "logpmf")), *SIDES]


@cache
def helpers() -> dict[str, ast.FunctionDef]:
    modules = (
        ast.parse(file.read_text("utf-8"))
        for file in sorted(Path(__file__).with_name("helpers").glob("*.py"))
    )
    return {
        node.name: node for module in modules for node in module.body if isinstance(node, ast.FunctionDef)
    }


def called(node: ast.AST) -> list[str]:
    """The functions that it calls, or sums with `total`."""
    calls = [
        part for part in ast.walk(node) if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)
    ]
    names = (name for call in calls for name in (call.func, *call.args[: ast.unparse(call.func) == "total"]))
    return list(dict.fromkeys(map(ast.unparse, names)))


@dataclass(frozen=True)
class Quick:
    """A piece as code."""

    when: str
    bounds: list[Guard] | None
    """The same as `when`, if that is a list of inequalities."""
    lines: list[str]
    value: str
    guards: list[Guard]

    @property
    def calls(self) -> list[str]:
        return called(ast.parse("\n".join([self.when, *self.lines, self.value, *map(str, self.guards)])))


class Program:
    """Functions of some parameters, for a target that has the `primitives` and the `reserved` names."""

    point: tuple[str, ...] = ("x",)
    """The argument that comes before the parameters, if there is one."""
    public: list[str]
    assumptions: tuple[Basic, ...]

    def __init__(
        self, parameters: Sequence[Expr], facts: Facts, primitives: Iterable[str], reserved: Iterable[str]
    ) -> None:
        self.facts, self.primitives = facts, set(primitives)
        self.functions: dict[str, ast.FunctionDef] = {}
        self.quick: dict[str, list[Quick]] = {}
        taken = {
            *reserved,
            *self.primitives,
            *helpers(),
            *keyword.kwlist,
            "x",
            "side",
            "level",
            "rough",
            "part",
            "value",
            "inf",
            "nan",
            "pi",
        }
        self.keywords = [p.name + "_" * keyword.iskeyword(p.name) for p in parameters]
        self.names: dict[Basic, str] = {
            p: p.name + "_" * (p.name in taken or "_" in p.name) for p in parameters
        }
        self.law = "".join(f", {name}" for name in self.names.values())
        self.prefix = next(
            p
            for p in ("t", "term", "t_")
            if not any(n.removeprefix(p).isdigit() for n in self.names.values())
        )

    def define(
        self, name: str, arguments: str, body: Iterable[str], wide: bool = False, note: str = ""
    ) -> None:
        head = f"def {name}({(arguments + self.law).removeprefix(', ')}) -> {'Wide' if wide else 'float'}:"
        lines = [head, *(f"    {line}" for line in (*[repr(note)] * bool(note), *body))]
        (function,) = ast.parse("\n".join(lines)).body
        assert isinstance(function, ast.FunctionDef)
        self.functions[name] = function

    def floats(self, facts: Facts | None = None, lazy: bool = False) -> Floats:
        return Floats({**self.names, POINT: "x"}, facts or self.facts, self.prefix, lazy=lazy)

    def plain(self, expr: Basic) -> str:
        printer = self.floats(lazy=True)
        return printer.code(expr) if isinstance(expr, Expr) else printer.condition(expr)

    def validity(self) -> str:
        return self.plain(sp.And(*self.assumptions))

    def lacking(self, calls: Iterable[str]) -> list[str]:
        return [
            name for name in calls if name not in {*self.primitives, *helpers(), *self.functions, "total"}
        ]

    def printed(self, piece: Piece) -> Quick:
        printer = self.floats(
            self.facts.assume(sp.And(*(c for c in conjuncts(piece.when) if not isinstance(c, sp.Eq))))
        )
        value = printer.code(piece.value, piece.relative)
        for condition in piece.accurate:
            printer.require(condition)
        if not piece.value.is_number:
            value = printer.named(value)
            printer.guard(f"-{LARGEST}", value, LARGEST, silent=not printer.has_special(piece.value))
        return Quick(self.plain(piece.when), self._bounds(piece.when), printer.lines, value, printer.guards)

    def _bounds(self, when: Basic) -> list[Guard] | None:
        bounds = []
        for part in conjuncts(when):
            if part == whole(POINT):
                bounds.append(Guard(None, "x - floor(x)", "0.0"))
            elif isinstance(part, sp.Lt | sp.Le | sp.Gt | sp.Ge):
                sides = (self.plain(part.lts), self.plain(part.gts))
                strict = isinstance(part, sp.Lt | sp.Gt)
                bounds.append(
                    Guard(*sides, strict=strict)
                    if depends(part.gts, POINT)
                    else Guard(None, *sides, strict=strict)
                )
            else:
                return None
        return bounds

    def define_quick(self, name: str, found: Iterable[Piece], note: str) -> None:
        """The first piece that applies and is accurate gives the value; if none does, it is NaN."""
        self.quick[name], body = [], ["value = nan"]
        for piece in found:
            with suppress(Unprintable):
                if not self.lacking((quick := self.printed(piece)).calls):
                    self.quick[name].append(quick)
        for i, quick in enumerate(self.quick[name]):
            result = (
                f"{quick.value} if {' and '.join(map(str, quick.guards))} else nan"
                if quick.guards
                else quick.value
            )
            test = " and ".join(["value != value"] * bool(i) + [quick.when] * (quick.when != "True"))
            steps = [*quick.lines, f"value = {result}"]
            body += [f"if {test}:", *(f"    {line}" for line in steps)] if test else steps
        self.define(f"quick_{name}", "x", [*body, "return value"], note=note)

    def needed(self, roots: Iterable[str]) -> list[ast.FunctionDef]:
        """Those functions and all that they call, each after what it calls."""
        found: dict[str, ast.FunctionDef] = {}

        def visit(name: str) -> None:
            if name not in found and name not in self.primitives and name not in ("total", "range"):
                if (function := self.functions.get(name) or helpers().get(name)) is None:
                    raise SymstatError(f"this needs the function {name}, which the target does not have")
                for inner in called(ast.Module(function.body, [])):
                    visit(inner)
                found[name] = function

        for root in roots:
            visit(root)
        return list(found.values())


class LawProgram(Program):
    """`{name}_at` is each function at one point: by a closed form if one is accurate, or with care."""

    def __init__(self, law: Formulas, primitives: Iterable[str], reserved: Iterable[str]) -> None:
        super().__init__(law.parameters, law.facts, primitives, reserved)
        self.formulas, self.assumptions = law, law.assumptions
        self.public = functions_of(law)
        try:
            self._define_parts()
        except Unprintable as function:
            raise SymstatError(
                f"the law of {law.subject} has no numerical form, because of {function}"
            ) from None
        self._define_functions()

    def shown(self, formula: Basic, letter: str = "x") -> str:
        return text(
            substitute(formula, {POINT: sp.Symbol(unused([letter, "y", "z"], (p.name for p in self.names)))})
        )

    def _define_parts(self) -> None:
        law, heights, tails, masses, slopes = self.formulas, [], [], [], []
        formulas = []
        for i, (part, mass) in enumerate(zip(law.parts, law.masses, strict=True)):
            kind = "stretch" if isinstance(part, Stretch) else "lattice"
            lo, hi, when = map(self.plain, (part.lo, part.hi, part.when))
            if not isinstance(part, Atom):
                self._define_wide(f"log_part_{i}", part.formula, part, f"log({self.shown(part.formula)})")
                formulas += [f"if part == {i}:", f"    return log_part_{i}(x{self.law})"]
            if mass is None:
                self.define(f"log_mass_{i}", "", [f"return {kind}_mass({i}.0, {lo}, {hi}{self.law})"], True)
            else:
                self._define_wide(f"log_mass_{i}", mass, None)
            total = f"log_mass_{i}({self.law[2:]})"
            masses.append((when, total))
            if isinstance(part, Atom):
                heights.append((f"{when} and x == {lo}", total))
                tails.append((f"{when} and (x < {lo}) == (side > 0)", total))
                continue
            tails.append((when, f"{kind}_tail({i}.0, {lo}, {hi}, {total}, x, side, rough{self.law})"))
            if isinstance(part, Lattice):
                heights.append(
                    (
                        f"{when} and {lo} <= x <= {hi} and x == floor(x) and abs(x) < inf",
                        f"log_part_{i}((x, 0.0){self.law})",
                    )
                )
            else:
                joins = any(other.hi == part.lo and other.when == part.when for other in law.parts)
                below = "<" if joins else "<="
                inside = f"{when} and {lo} {below} x <= {hi} and abs(x) < inf"
                slopes.append((inside, f"stretch_height({i}.0, {lo}, {hi}, x{self.law})"))
        self.define(
            "part_log_density",
            "part, x: Wide",
            [*formulas[:-2], formulas[-1].strip()] if formulas else ["return x"],
            True,
        )
        self._define_sum("log_mass", "", masses, False)
        self.define("log_total", "", [f"return log_mass({self.law[2:]})[0]"])
        self._define_sum("log_density", "x", slopes if law.continuous else heights, law.unnormalised)
        self._define_sum("log_slope", "x", slopes, law.unnormalised)
        self._define_sum("log_tail", "x, side, rough", tails, law.unnormalised)
        for name, kind, default, side in (("lowest", "min", "inf", 0), ("highest", "max", "-inf", 1)):
            ends = (
                f"value = {kind}(value, {self.plain((p.lo, p.hi)[side])} if {self.plain(p.when)} else value)"
                for p in law.parts
            )
            self.define(name, "", [f"value = {default}", *ends, "return value"])

    def _define_wide(self, name: str, formula: Expr, part: Part | None, note: str = "") -> None:
        facts = self.facts if part is None else self.facts.assume(part.interior(POINT))
        if isinstance(part, Lattice) and any(
            depends(f, POINT) for f in formula.atoms(sp.Mod, sp.floor, sp.ceiling, sp.sin, sp.cos)
        ):
            raise Unprintable("masses that are not smooth")
        printer = Wides({**{p: f"({n}, 0.0)" for p, n in self.names.items()}, POINT: "x"}, facts, self.prefix)
        value = printer.log(in_basic_functions(formula))
        self.define(name, "x: Wide" * (part is not None), [*printer.lines, f"return {value}"], True, note)

    def _define_sum(self, name: str, arguments: str, terms: list[tuple[str, str]], normalise: bool) -> None:
        body = ["value = (-inf, 0.0)"]
        for i, (when, term) in enumerate(terms):
            line, when = (
                f"value = log_sum(value, {term})" if i else f"value = {term}",
                when.removeprefix("True and "),
            )
            body += [line] if when == "True" else [f"if {when}:", f"    {line}"]
        self.define(
            name,
            arguments,
            [*body, f"return minus(value, log_mass({self.law[2:]}))" if normalise else "return value"],
            True,
        )

    def _define_functions(self) -> None:
        law = self.formulas
        for name in self.public:
            side, logarithm = SIDES.get(name, 0), name.startswith("log")
            if not side:
                found, careful, note = (
                    pieces.densities(law, logarithm),
                    f"careful{'_log' * logarithm}_density(x",
                    "",
                )
            elif name in ("ppf", "isf"):
                found = (
                    iter(())
                    if law.integer and any(isinstance(p, Lattice) for p in law.parts)
                    else pieces.quantiles(law, side)
                )
                careful = f"{'integer' if law.integer else 'careful'}_quantile(x, {side}.0"
                note = self.shown(law.quantile, "u") if law.quantile is not None and side < 0 else ""
            else:
                found, careful = (
                    pieces.tails(law, side, logarithm),
                    f"careful{'_log' * logarithm}_tail(x, {side}.0",
                )
                note = self.shown(law.tails[side][0]) if law.tails[side] and not logarithm else ""
            self.define_quick(name, found, note)
            self.define(f"careful_{name}", "x", [f"return {careful}{self.law})"])
            choice = [
                f"value = quick_{name}(x{self.law})",
                "if value != value and x == x:",
                f"    value = careful_{name}(x{self.law})",
            ]
            self.define(f"{name}_at", "x", [*choice, "return value if x == x else x"])
        either = [
            "if side < 0:",
            f"    value = quick_cdf(x{self.law})",
            "if side > 0:",
            f"    value = quick_sf(x{self.law})",
        ]
        self.define(
            "tail_at",
            "x, side",
            [
                "value = nan",
                *either,
                "if value != value:",
                f"    value = careful_tail(x, side{self.law})",
                "return value",
            ],
        )
        self.define(
            "slope_at",
            "x",
            [f"return logpdf_at(x{self.law})" if law.continuous else f"return log_slope(x{self.law})[0]"],
        )
        self.define(
            "guess", "x, side", ["if side < 0:", f"    return {self._guess(-1)}", f"return {self._guess(1)}"]
        )

    def _guess(self, side: int) -> str:
        candidates = (
            [piecewise((p.value, p.when) for p in pieces.quantiles(self.formulas, side))]
            if self.formulas.quantile is not None
            else []
        )
        if self.formulas.moments:
            mean, variance = map(in_basic_functions, self.formulas.moments)
            candidates.append(
                mean - side * sp.sqrt(variance) * Phiinv(POINT) + (S.Half if self.formulas.integer else 0)
            )
        for candidate in candidates:
            with suppress(Unprintable):
                if not self.lacking(called(ast.parse(code := self.plain(candidate)))):
                    return code
        return "nan"


class ValueProgram(Program):
    """A derivation's result, in its most stable form."""

    point = ()

    def __init__(self, trace: Trace, primitives: Iterable[str], reserved: Iterable[str]) -> None:
        parameters = sorted(symbols_in(trace.result), key=str)
        self.assumptions = tuple(c for c in trace.assumptions if symbols_in(c) <= set(parameters))
        super().__init__(parameters, Facts().assume(sp.And(*trace.assumptions)), primitives, reserved)
        self.public = ["value"]
        try:
            code = self.plain(Stable(self.facts).value(in_basic_functions(trace.result)))
        except Unprintable as function:
            raise SymstatError(f"{text(trace.question)} cannot be exported, because of {function}") from None
        self.define("value_at", "x", [f"return {code}"], note=text(trace.result))
