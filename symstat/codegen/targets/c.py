"""C99, with nothing but libm."""

import ast
from collections.abc import Iterator, Sequence

from symstat.codegen.program import Program, indented
from symstat.codegen.targets.shared import ELEMENTARY, comment, counting, spelt
from symstat.core.listing import words

PRIMITIVES = ELEMENTARY
FUNCTIONS = {
    "abs": "fabs",
    "min": "LESSER",
    "max": "GREATER",
    "gamma": "tgamma",
    "ldexp": "SCALED",
    "exponent": "EXPONENT",
    "product_error": "PRODUCT_ERROR",
}
CONSTANTS = {"inf": "INFINITY", "nan": "NAN", "pi": "3.141592653589793", "True": "1", "False": "0"}
RESERVED = words(
    "auto break case char const continue default do double else enum extern float for goto if inline int long"
    " register restrict return short signed sizeof static struct switch typedef union unsigned void volatile"
    " while asm typeof bool true false linux unix i386 errno signgam wide NULL HUGE MAXFLOAT fma ilogb"
    " isfinite isnan isinf signbit fpclassify"
) | {*FUNCTIONS.values(), *CONSTANTS.values()}
OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.And: "&&",
    ast.Or: "||",
    ast.USub: "-",
    ast.Not: "!",
}
OPERATORS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
PREAMBLE = """
#include <math.h>

typedef struct { double high, low; } wide;

/* Unlike fmin and fmax, these pass a NaN on. */
static inline double LESSER(double a, double b) { return a != a || a < b ? a : b; }
static inline double GREATER(double a, double b) { return a != a || a > b ? a : b; }
static inline double SCALED(double x, double shift) { return ldexp(x, (int)shift); }
static inline double EXPONENT(double x) { return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0; }
static inline double PRODUCT_ERROR(double a, double b) { return fma(a, b, -(a * b)); }
"""


class _Function:
    def __init__(self, function: ast.FunctionDef, wide: set[str]) -> None:
        self.function, self.wide_functions = function, wide
        self.types = {
            a.arg: "wide" if a.annotation and ast.unparse(a.annotation) == "Wide" else "double"
            for a in function.args.args
        }

    def source(self) -> str:
        name, arguments = self.function.name, dict(self.types)
        note = ast.get_docstring(self.function) or ""
        statements = self.function.body[1:] if note else self.function.body
        body = list(self.block(statements))
        used = {
            node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)
        }
        local = {
            kind: [n for n, k in self.types.items() if k == kind and n not in arguments]
            for kind in ("double", "wide", "int")
        }
        lines = [f"{kind} {', '.join(names)};" for kind, names in local.items() if names]
        lines += [f"(void){argument};" for argument in arguments if argument not in used]
        listed = ", ".join(f"{kind} {argument}" for argument, kind in arguments.items()) or "void"
        head = f"static {'wide' if name in self.wide_functions else 'double'} {name}({listed})"
        return comment(note.splitlines(), "//") + "\n".join([head, "{", *indented(lines + body), "}\n"])

    def block(self, body: Sequence[ast.stmt]) -> Iterator[str]:
        for statement in body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("total"), [term, count, *rest])):
                    self.types[name] = "double"
                    yield f"{name} = 0;"
                    yield f"for (double i_ = 0; i_ < {self.code(count)}; i_++)"
                    yield f"    {name} += {self.code(term)}({', '.join(['i_', *map(self.code, rest)])});"
                case ast.Assign([ast.Name(name)], value):
                    self.types.setdefault(name, self.type_of(value))
                    yield f"{name} = {self.code(value)};"
                case ast.Return(value) if value:
                    yield f"return {self.code(value)};"
                case ast.For():
                    name, steps, going = counting(statement)
                    yield f"for (double {name} = {steps.start}; {going}; {name} += {steps.step}) {{"
                case ast.If(test) | ast.While(test):
                    yield f"{type(statement).__name__.lower()} ({self.code(test)}) {{"
            if isinstance(statement, ast.For | ast.If | ast.While):
                yield from (*indented(self.block(statement.body)), "}")

    def type_of(self, node: ast.AST) -> str:
        match node:
            case ast.Tuple():
                return "wide"
            case ast.Call(ast.Name(name)):
                return "wide" if name in self.wide_functions else "double"
            case ast.IfExp(_, value):
                return self.type_of(value)
            case ast.Name(name):
                return self.types.get(name, "double")
        return "int" if isinstance(node, ast.Compare | ast.BoolOp) else "double"

    def operand(self, node: ast.AST) -> str:
        compound = isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp)
        return f"({self.code(node)})" if compound else self.code(node)

    def code(self, node: ast.AST) -> str:
        match node:
            case ast.Constant(value):
                return CONSTANTS[str(value)] if isinstance(value, bool) else repr(float(str(value)))
            case ast.Name(name):
                return CONSTANTS.get(name, name)
            case ast.Tuple([high, low]):
                return f"(wide){{{self.code(high)}, {self.code(low)}}}"
            case ast.Subscript(pair, ast.Constant(index)):
                return f"{self.code(pair)}.{'low' if index else 'high'}"
            case ast.Call(function, args):
                return f"{self.code(function)}({', '.join(map(self.code, args))})"
            case ast.IfExp(test, a, b):
                return f"{self.operand(test)} ? {self.operand(a)} : {self.operand(b)}"
            case ast.UnaryOp(operator, inner):
                return OPERATORS[type(operator)] + self.operand(inner)
            case ast.BinOp(a, operator, b):
                return f"{self.operand(a)} {OPERATORS[type(operator)]} {self.operand(b)}"
            case ast.BoolOp(operator, values):
                return f" {OPERATORS[type(operator)]} ".join(map(self.operand, values))
            case ast.Compare(first, operators, others):
                links = zip([first, *others], operators, others, strict=False)
                return " && ".join(
                    f"{self.operand(a)} {OPERATORS[type(op)]} {self.operand(b)}" for a, op, b in links
                )
        raise NotImplementedError(ast.dump(node))


def source(program: Program, header: Sequence[str], name: str, target: str) -> str:
    functions = program.needed(program.entries)
    wide = {f.name for f in functions if f.returns and ast.unparse(f.returns) == "Wide"}
    parts = [
        comment([*header, "A parameter outside its range gives NaN. Do not compile with -ffast-math."], "//")
        + PREAMBLE
    ]
    parts += [_Function(spelt(function, program, FUNCTIONS), wide).source() for function in functions]
    names = [*program.point, *program.names.values()]
    valid = _Function(functions[0], wide).code(spelt(program.validity(), program, FUNCTIONS))
    for public in program.public:
        call = f"{public}_at({', '.join(names if program.point else ['0', *names])})"
        listed = ", ".join(f"double {argument}" for argument in names) or "void"
        head = f"double {name}_{public}({listed})" if program.point else f"double {name}({listed})"
        parts.append(f"{head}\n{{\n    return ({valid}) ? {call} : NAN;\n}}\n")
    return "\n".join(parts)
