"""What all the targets do alike."""

import ast
import copy
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from symstat.codegen.program import Program
from symstat.core.listing import words

Node = TypeVar("Node", bound=ast.AST)

ELEMENTARY = words(
    "abs min max pow floor ceil sqrt exp expm1 log log1p sin cos tan asin acos atan atan2 sinh cosh tanh"
    " asinh acosh atanh erf erfc gamma exponent ldexp product_error"
)


def comment(paragraphs: Sequence[str], mark: str) -> str:
    """Only plain characters are kept, so that no text can end its comment or join it to the next line."""
    plain = (re.sub(r"[^ -~]|[\\?]", " ", paragraph) for paragraph in paragraphs)
    lines = (line for paragraph in plain for line in textwrap.wrap(paragraph, 100) or [""])
    return "".join(f"{mark} {line}".rstrip() + "\n" for line in lines)


def runtime(name: str) -> str:
    """The source of a module of `runtime`, without its docstring or its imports from the others."""
    source = (Path(__file__).parents[1] / "runtime" / f"{name}.py").read_text("utf-8")
    return (
        re.sub(
            r'\A""".*?"""\n|^from symstat[^\n(]*(\(.*?\))?\n', "", source, flags=re.DOTALL | re.MULTILINE
        ).strip()
        + "\n"
    )


def counting(loop: ast.For) -> tuple[str, range, str]:
    """The variable of a `for`, its values, and the test that it has not run past them."""
    assert isinstance(loop.iter, ast.Call)
    name, steps = ast.unparse(loop.target), range(*map(ast.literal_eval, loop.iter.args))
    return name, steps, f"{name} {'<' if steps.step > 0 else '>'} {steps.stop}"


class _Spelling(ast.NodeTransformer):
    def __init__(self, law: Sequence[str], functions: Mapping[str, str]) -> None:
        self.law, self.functions = law, functions

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        if node.args and isinstance(node.args[-1], ast.Starred):
            node.args[-1:] = [ast.Name(name) for name in self.law]
        if isinstance(node.func, ast.Name):
            node.func.id = self.functions.get(node.func.id, node.func.id)
        return node

    def visit_arguments(self, node: ast.arguments) -> ast.arguments:
        if node.vararg:
            node.args, node.vararg = [*node.args, *map(ast.arg, self.law)], None
        return node


def spelt(node: Node, program: Program, functions: Mapping[str, str]) -> Node:
    """With names in place of `*law`, and the target's own names for the primitives."""
    law = [f"law{i}" for i in range(len(program.names))]
    return _Spelling(law, functions).visit(copy.deepcopy(node))
