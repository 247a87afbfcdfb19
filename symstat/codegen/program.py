"""Functions in the intermediate form, which is the subset of Python that `helpers` describes."""

import ast
import keyword
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sympy as sp
from sympy import Basic, Expr

from symstat.codegen.pieces import Piece, inside
from symstat.codegen.printing.block import Unprintable
from symstat.codegen.printing.floats import LARGEST, Floats, Guard, is_elementary
from symstat.core.build import conjuncts, depends, whole
from symstat.core.errors import SymstatError
from symstat.core.facts import Facts
from symstat.core.keywords import keyword_for
from symstat.core.listing import words
from symstat.questions.formulas import POINT

OWN_NAMES = words("x side level rough part value inf nan pi")
"""What the written functions call their own variables and constants."""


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
    names = []
    for call in ast.walk(node):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            names.append(call.func.id)
            if call.func.id == "total":
                names.append(ast.unparse(call.args[0]))
    return list(dict.fromkeys(names))


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def under(test: str, lines: Sequence[str]) -> list[str]:
    """The lines in an `if`, unless there is nothing to test."""
    return list(lines) if test in ("", "True") else [f"if {test}:", *indented(lines)]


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
        taken = {*reserved, *self.primitives, *helpers(), *keyword.kwlist, *OWN_NAMES}
        self.keywords = [keyword_for(p.name) for p in parameters]
        self.names: dict[Basic, str] = {
            p: f"{p.name}_" if p.name in taken or "_" in p.name else p.name for p in parameters
        }
        self.listed = ", ".join(self.names.values())
        self.law = "".join(f", {name}" for name in self.names.values())
        """The parameters, to follow other arguments."""
        self.prefix = next(
            p
            for p in ("t", "term", "t_")
            if not any(n.removeprefix(p).isdigit() for n in self.names.values())
        )

    @property
    def entries(self) -> list[str]:
        """The functions that the public ones call."""
        return [f"{name}_at" for name in self.public]

    def define(
        self, name: str, arguments: str, body: Iterable[str], wide: bool = False, note: str = ""
    ) -> None:
        head = f"def {name}({(arguments + self.law).removeprefix(', ')}) -> {'Wide' if wide else 'float'}:"
        lines = [head, *indented([repr(note), *body] if note else body)]
        (function,) = ast.parse("\n".join(lines)).body
        assert isinstance(function, ast.FunctionDef)
        self.functions[name] = function

    def floats(self, facts: Facts | None = None, lazy: bool = False) -> Floats:
        return Floats({**self.names, POINT: "x"}, facts or self.facts, self.prefix, lazy=lazy)

    def plain(self, expr: Basic) -> str:
        printer = self.floats(lazy=True)
        return printer.code(expr) if isinstance(expr, Expr) else printer.condition(expr)

    def validity(self) -> ast.expr:
        return ast.parse(self.plain(sp.And(*self.assumptions)), mode="eval").body

    def lacking(self, calls: Iterable[str]) -> list[str]:
        return [
            name for name in calls if name not in {*self.primitives, *helpers(), *self.functions, "total"}
        ]

    def printed(self, piece: Piece) -> Quick:
        printer = self.floats(inside(piece.when, self.facts))
        value = printer.code(piece.value, piece.relative)
        for condition in piece.accurate:
            printer.require(condition)
        if not piece.value.is_number:
            value = printer.named(value)
            printer.guard(f"-{LARGEST}", value, LARGEST, silent=is_elementary(piece.value))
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
            accurate = " and ".join(map(str, quick.guards))
            result = f"{quick.value} if {accurate} else nan" if accurate else quick.value
            tests = ["value != value", quick.when] if i else [quick.when]
            body += under(" and ".join(t for t in tests if t != "True"), [*quick.lines, f"value = {result}"])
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
