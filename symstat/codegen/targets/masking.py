"""Turns the control flow of a function of floats into calls that also work on arrays, or on traced values."""

import ast
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count

from symstat.codegen.program import indented


class _Elementwise(ast.NodeTransformer):
    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        return ast.Call(ast.Name("select"), [*map(self.visit, (node.test, node.body, node.orelse))], [])

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        operator = ast.BitAnd() if isinstance(node.op, ast.And) else ast.BitOr()
        return reduce(lambda a, b: ast.BinOp(a, operator, b), map(self.visit, node.values))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return ast.Call(ast.Name("np.logical_not"), [self.visit(node.operand)], [])
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        links: list[ast.expr] = [
            ast.Compare(a, [op], [b]) for a, op, b in zip(sides, node.ops, sides[1:], strict=False)
        ]
        return self.visit(ast.BoolOp(ast.And(), links)) if links[1:] else self.generic_visit(node)


def elementwise(node: ast.AST) -> str:
    return ast.unparse(_Elementwise().visit(node))


def _names(nodes: Sequence[ast.AST], stored: bool = False) -> list[str]:
    parts = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
    return list(
        dict.fromkeys(p.id for p in parts if not stored or isinstance(getattr(p, "ctx", None), ast.Store))
    )


def masked(function: ast.FunctionDef) -> str:
    numbers, arguments = count(1), [argument.arg for argument in function.args.args]

    def inner(name: str, given: list[str], body: Sequence[ast.stmt], result: str = "") -> Iterator[str]:
        yield f"def {name}({', '.join(given)}):"
        yield from indented(block(body, given))
        if result:
            yield f"    return {result}"

    def block(body: Sequence[ast.stmt], known: list[str]) -> Iterator[str]:
        for i, statement in enumerate(body):
            if isinstance(statement, ast.For):
                yield f"for {ast.unparse(statement.target)} in {ast.unparse(statement.iter)}:"
                yield from indented(block(statement.body, known))
            elif isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
                rest, n = body[i + 1 :], next(numbers)
                given = [name for name in known if name in _names([*statement.body, *rest])]
                yield from inner(f"then_{n}", given, statement.body)
                yield from inner(f"else_{n}", given, rest)
                listed = ", ".join([elementwise(statement.test), f"then_{n}", f"else_{n}", *given])
                yield f"return choose({listed})"
                return
            elif isinstance(statement, ast.If | ast.While):
                changed, n = [name for name in known if name in _names(statement.body, True)], next(numbers)
                given = changed + [
                    name for name in known if name in _names([statement]) and name not in changed
                ]
                state, test = ", ".join(changed) + ",", elementwise(statement.test)
                yield from inner(f"step_{n}", given, statement.body, state)
                listed = ", ".join(given)
                if isinstance(statement, ast.If):
                    yield f"{state} = choose({test}, step_{n}, lambda *all_: all_[:{len(changed)}], {listed})"
                else:
                    yield f"{state} = repeat(lambda {listed}: {test}, step_{n}, {len(changed)}, {listed})"
            elif isinstance(statement, ast.Expr):
                yield f'"""{ast.literal_eval(statement.value)}"""'
            else:
                known = [*known, *(name for name in _names([statement], True) if name not in known)]
                yield elementwise(statement)

    return "\n".join(inner(function.name, arguments, function.body)) + "\n"
