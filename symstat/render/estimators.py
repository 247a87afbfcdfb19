"""An estimator with no closed form is shown by its equations, and not as equal to them."""

from collections.abc import Iterator

import sympy as sp
from sympy import Basic

from symstat.render.outline import Block, Equations


def equations_of(result: Basic) -> list[Basic]:
    return [
        part for part in (result if isinstance(result, sp.Tuple) else [result]) if isinstance(part, sp.Eq)
    ]


def with_equations_apart(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Equations) and (equations := equations_of(block.rows[-1])):
            yield from (Equations(equation.lhs, [equation.rhs], block.boxed) for equation in equations)
        else:
            yield block
