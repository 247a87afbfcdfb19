"""JAX: each function is mapped over its arguments, and can be jitted and differentiated."""

import ast
from collections.abc import Sequence

from symstat.codegen.program import Program
from symstat.codegen.targets.masking import elementwise, masked
from symstat.codegen.targets.shared import ELEMENTARY, comment, counting, runtime, spelt

FUNCTIONS = {name: f"np.{name}" for name in ELEMENTARY} | {
    "min": "np.minimum",
    "max": "np.maximum",
    "mod": "np.mod",
}
FUNCTIONS |= {name: f"special.{name}" for name in ("erf", "erfc", "erfinv", "gamma")}
FUNCTIONS |= {name: name for name in ("exponent", "ldexp", "product_error")}
PRIMITIVES = frozenset(FUNCTIONS)
RESERVED = {"np", "jax", "special", "select", "choose", "repeat", "total", "mapped", "range", "all_"}


class _Rolled(ast.NodeTransformer):
    """Tracing would unroll a `for`, and compiling that takes minutes."""

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        name, steps, going = counting(node)
        start, loop = ast.parse(
            f"{name} = {steps.start}.0\nwhile {going}: {name} = {name} + {steps.step}"
        ).body
        assert isinstance(loop, ast.While)
        loop.body[:0] = node.body
        return [start, loop]


def source(program: Program, header: Sequence[str], name: str, target: str) -> str:
    notes = [*header, "A parameter outside its range gives NaN. Importing this turns on JAX's 64-bit floats."]
    parts = [comment(notes, "#") + "\n" + runtime("traced"), runtime("splitting")]
    for function in program.needed(program.entries):
        parts.append(f"@jax.jit\n{masked(_Rolled().visit(spelt(function, program, FUNCTIONS)))}")
    valid = elementwise(spelt(program.validity(), program, FUNCTIONS))
    inner, keywords = program.law, "".join(f", {word}" for word in program.keywords)
    for public in program.public:
        shown, x = (public, "_x") if program.point else (name, "0.0")
        parts.append(f"_{public} = mapped(lambda x{inner}: select({valid}, {public}_at(x{inner}), nan))\n")
        listed = f"_x, /{keywords}" if program.point else keywords[2:]
        parts.append(f"def {shown}({listed}):\n    return _{public}({x}{keywords})\n")
    return "\n\n".join(parts)
