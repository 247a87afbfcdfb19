"""NumPy and scipy.special, with loops compiled by numba if that is the target.

Each closed form is printed for one float, for a block in which every point is accurate, and with masks.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from symstat.codegen.printing import Guard
from symstat.codegen.program import LawProgram, Program, Quick, called
from symstat.codegen.targets.masking import elementwise, masked
from symstat.codegen.targets.shared import comment, runtime, spelt
from symstat.codegen.targets.spellings import ARRAYS, CHEAP, COMPILED, EXACT, FLOATS, ITERATIVE
from symstat.core.build import symbols_in
from symstat.core.listing import words
from symstat.core.text import text

PRIMITIVES = frozenset(ARRAYS)
RESERVED = words(
    "np math special scalar numba type float select choose repeat total between range len out place missed"
    " points REAL ArithmeticError ValueError TypeError"
)


def _code(program: Program, source: str, functions: Mapping[str, str], arrays: bool = False) -> str:
    node = spelt(ast.parse(source).body[0], program, functions)
    return elementwise(node) if arrays else ast.unparse(node)


def _indented(lines: Iterator[str] | Sequence[str], levels: int = 1) -> list[str]:
    return ["    " * levels + line for line in lines]


def _for_floats(program: LawProgram, name: str) -> Iterator[str]:
    for quick in (quick for quick in program.quick[name] if set(quick.calls) <= set(FLOATS)):
        steps = [_code(program, line, FLOATS) for line in quick.lines]
        accurate = _code(program, " and ".join(map(str, quick.guards)) or "True", FLOATS)
        result = f"return {_code(program, quick.value, FLOATS)}"
        steps += [result] if accurate == "True" else [f"if {accurate}:", f"    {result}"]
        if quick.when != "True":
            steps = [f"if {_code(program, quick.when, FLOATS)}:", *_indented(steps)]
        yield from ("try:", *_indented(steps), "except (ArithmeticError, ValueError, TypeError):", "    pass")


def _public(program: LawProgram, name: str) -> str:
    law = program.law
    tests = [f"type({n}) in REAL" for n in program.names.values()]
    tests += [_code(program, program.validity(), FLOATS).join("()")] * bool(program.assumptions)
    lines = list(_for_floats(program, name))
    body = ["if type(x) in REAL and x == x:", *_indented(lines)] * bool(lines)
    body += ["if type(x) is np.ndarray:", f"    return _{name}.of_an_array(x{law})"]
    body = [f"if {' and '.join(tests)}:", *_indented(body)] if tests else body
    body.append(f"return _{name}(x{law})")
    defaults = "".join(f", {word}=None" for word in program.keywords)
    if program.keywords == list(program.names.values()):
        return "\n".join([f"def {name}(x, /{', *' * bool(law)}{defaults}):", *_indented(body)]) + "\n"
    outer = f"def {name}(_x, /, *{defaults}):\n    return _float_{name}(_x, {', '.join(program.keywords)})\n"
    return "\n".join([f"def _float_{name}(x{law}):", *_indented(body)]) + f"\n\n\n{outer}"


def _between(program: Program, guards: Sequence[Guard]) -> str:
    def call(guard: Guard) -> str:
        sides = (_code(program, side or "None", ARRAYS, True) for side in (guard.low, guard.code, guard.high))
        return f"between({', '.join(sides)}{', True' * guard.strict})"

    return " and ".join(call(guard) for guard in guards if not guard.silent)


def _for_blocks(program: LawProgram, name: str) -> str:
    """It gives None unless one piece applies to all the points, and is accurate at all."""
    body = []
    for quick in (quick for quick in program.quick[name] if quick.lines and quick.bounds is not None):
        steps, accurate = (
            [_code(program, line, ARRAYS, True) for line in quick.lines],
            _between(program, quick.guards),
        )
        steps += [f"if {accurate}:", f"    return {quick.value}"] if accurate else [f"return {quick.value}"]
        body += [f"if {_between(program, quick.bounds or [])}:", *_indented(steps)] if quick.bounds else steps
    return "\n".join([f"def block_{name}(x{program.law}):", *_indented([*body, "return None"])]) + "\n"


def _compiled(program: LawProgram, name: str, quick: Quick) -> str:
    """A loop that has no branches, so that it is vectorised. It leaves NaN where the piece will not do."""
    varying, before, inside = {"x"}, list[str](), list[str]()
    functions = COMPILED if program.formulas.continuous else COMPILED | EXACT
    for line in quick.lines:
        target, *used = (node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name))
        (inside if varying & set(used) else before).append(_code(program, line, functions))
        varying |= {target} if varying & set(used) else set()
    tests = [quick.when, *map(str, quick.guards)]
    if any(" if " in line for line in quick.lines):  # a NaN in a test would not reach the value
        tests += [
            f"{name} == {name}"
            for name, _, code in (line.partition(" = ") for line in quick.lines)
            if called(ast.parse(code))
        ]
    good = _code(program, " and ".join(tests), functions, True)
    loop = [
        "x = points[place]",
        *inside,
        f"value = {quick.value} if {good} else nan",
        "out[place] = value",
        "missed += value != value",
    ]
    body = [*before, "missed = 0", "for place in range(len(points)):", *_indented(loop), "return missed"]
    return "\n".join(["@compiled", f"def loop_{name}(points, out{program.law}):", *_indented(body)]) + "\n"


def _varying_calls(quick: Quick) -> set[str]:
    varying, calls = {"x"}, set[str]()
    for line in map(ast.parse, quick.lines):
        target, *used = (node.id for node in ast.walk(line) if isinstance(node, ast.Name))
        if varying & set(used):
            varying, calls = varying | {target}, calls | set(called(line))
    return calls


def _checks(program: Program) -> str:
    named, rows = dict(zip(program.names, program.keywords, strict=True)), []
    for condition in program.assumptions:
        test = f"lambda {program.law[2:]}: {_code(program, program.plain(condition), ARRAYS, True)}"
        rows.append(
            f"    ({text(condition)!r}, {sorted(named[s] for s in symbols_in(condition))!r}, {test}),\n"
        )
    return f"PARAMETERS = Parameters({tuple(program.keywords)!r}, [\n{''.join(rows)}])\n"


def source(program: Program, header: Sequence[str], name: str, target: str) -> str:
    modules, roots = ["arrays", "splitting", "arguments"], [f"{public}_at" for public in program.public]
    if isinstance(program, LawProgram):
        modules += ["tables", "panels", "calling", *["loops"] * (target == "numba")]
        roots += ["guess"]
    parts = [comment(header, "#") + "\n" + _gathered(modules), _checks(program)]
    for function in (spelt(function, program, ARRAYS) for function in program.needed(roots)):
        assert isinstance(function, ast.FunctionDef)
        parts.append("@remembered\n" * function.name.startswith("log_mass") + masked(function))
    ending = _of_a_law(program, target) if isinstance(program, LawProgram) else _of_a_value(program, name)
    return "\n\n".join([*parts, *ending])


def _of_a_value(program: Program, name: str) -> Iterator[str]:
    listed = ", ".join(program.keywords)
    yield "def _value(*law):\n    return over_arrays(value_at, *checked(PARAMETERS, 0.0, law))\n"
    yield f"def {name}({'*, ' * bool(listed)}{listed}):\n    return _value({listed})\n"


def _of_a_law(program: LawProgram, target: str) -> Iterator[str]:
    for helper in program.needed(["stirling_error", "deviance"]):
        yield ast.unparse(spelt(helper, program, FLOATS)).replace("def ", "def float_", 1) + "\n"
    formulas = program.formulas
    kind = "continuous" if formulas.continuous else "integer" if formulas.integer else "other"
    ends = dict.fromkeys(program.plain(end) for part in formulas.parts for end in (part.lo, part.hi))
    listed = ", ".join(_code(program, end, ARRAYS, True) for end in ends)
    yield f"LAW = Law(PARAMETERS, {kind!r}, lambda {program.law[2:]}: [{listed}], guess)\n"
    for name in program.public:
        first = next((quick for quick in program.quick[name] if quick.lines), None)
        calls = _varying_calls(first) if first else ITERATIVE
        cost = "CHEAP" if calls <= CHEAP else "ITERATIVE" if calls & {*ITERATIVE, "beta_tail"} else "COSTLY"
        loop = "None"
        if target == "numba" and first and set(first.calls) <= set(COMPILED):
            loop = f"loop_{name}"
            yield _compiled(program, name, first)
        yield from (_for_blocks(program, name), _public(program, name))
        members = f"{name}, quick_{name}, careful_{name}, block_{name}, {loop}, {cost}"
        yield f"_{name} = LAW.function({name!r}, {members})\n"
    rng = "rng_" if "rng" in program.keywords else "rng"
    defaults = [f"{rng}=None", *["*"] * bool(program.keywords), *(f"{w}=None" for w in program.keywords)]
    yield "_sample = LAW.sample\n"
    call = f"_sample(_size, {', '.join([rng, *program.keywords])})"
    yield f"def sample(_size, /, {', '.join(defaults)}):\n    return {call}\n"


def _gathered(modules: Sequence[str]) -> str:
    """Their sources, with all the imports first."""
    lines = "\n\n".join(map(runtime, modules)).splitlines()
    imports = dict.fromkeys(line for line in lines if line.startswith(("import ", "from ")))
    body = "\n".join(line for line in lines if line not in imports)
    return (
        "\n".join(sorted(imports, key=lambda line: (line[0] == "f", line)))
        + "\n\n"
        + re.sub(r"\n{4,}", "\n\n\n", body).strip()
        + "\n"
    )
