"""NumPy and scipy.special, with loops compiled by numba if that is the target.

Each closed form is printed for one float, for a block in which every point is accurate, and with masks.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from symstat.codegen.law import LawProgram
from symstat.codegen.printing.floats import Guard
from symstat.codegen.program import Program, Quick, called, indented, under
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


def _definition(head: str, body: Sequence[str]) -> str:
    return "\n".join([f"def {head}:", *indented(body)]) + "\n"


def _for_floats(program: LawProgram, name: str) -> Iterator[str]:
    for quick in (quick for quick in program.quick[name] if set(quick.calls) <= set(FLOATS)):
        steps = [_code(program, line, FLOATS) for line in quick.lines]
        accurate = _code(program, " and ".join(map(str, quick.guards)) or "True", FLOATS)
        steps += under(accurate, [f"return {_code(program, quick.value, FLOATS)}"])
        steps = under(_code(program, quick.when, FLOATS), steps)
        yield from ("try:", *indented(steps), "except (ArithmeticError, ValueError, TypeError):", "    pass")


def _public(program: LawProgram, name: str) -> str:
    law = program.law
    tests = [f"type({n}) in REAL" for n in program.names.values()]
    if program.assumptions:
        tests.append(f"({ast.unparse(spelt(program.validity(), program, FLOATS))})")
    lines = list(_for_floats(program, name))
    shortcuts = under("type(x) in REAL and x == x", lines) if lines else []
    shortcuts += under("type(x) is np.ndarray", [f"return _{name}.of_an_array(x{law})"])
    body = [*under(" and ".join(tests), shortcuts), f"return _{name}(x{law})"]
    if program.keywords == list(program.names.values()):
        return _definition(f"{name}(x, /{_by_keyword(program)})", body)
    call = f"return _float_{name}(_x, {', '.join(program.keywords)})"
    outer = _definition(f"{name}(_x, /{_by_keyword(program)})", [call])
    return _definition(f"_float_{name}(x{law})", body) + f"\n\n{outer}"


def _by_keyword(program: Program) -> str:
    """The end of a signature. A parameter that is left out is None, so that the error can name it."""
    return ", *" + "".join(f", {word}=None" for word in program.keywords) if program.keywords else ""


def _between(program: Program, guards: Sequence[Guard]) -> str:
    def call(guard: Guard) -> str:
        sides = (_code(program, side or "None", ARRAYS, True) for side in (guard.low, guard.code, guard.high))
        return f"between({', '.join(sides)}{', True' if guard.strict else ''})"

    return " and ".join(call(guard) for guard in guards if not guard.silent)


def _for_blocks(program: LawProgram, name: str) -> str:
    """It gives None unless one piece applies to all the points, and is accurate at all."""
    body = []
    for quick in (quick for quick in program.quick[name] if quick.lines and quick.bounds is not None):
        steps = [_code(program, line, ARRAYS, True) for line in quick.lines]
        steps += under(_between(program, quick.guards), [f"return {quick.value}"])
        body += under(_between(program, quick.bounds or []), steps)
    return _definition(f"block_{name}(x{program.law})", [*body, "return None"])


def _compiled(program: LawProgram, name: str, quick: Quick) -> str:
    """A loop that has no branches, so that it is vectorised. It leaves NaN where the piece will not do."""
    functions = COMPILED if program.formulas.continuous else COMPILED | EXACT
    varying = _varying(quick)
    before = [_code(program, line, functions) for line in quick.lines if line not in varying]
    inside = [_code(program, line, functions) for line in varying]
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
    body = [*before, "missed = 0", "for place in range(len(points)):", *indented(loop), "return missed"]
    return "@compiled\n" + _definition(f"loop_{name}(points, out{program.law})", body)


def _varying(quick: Quick) -> list[str]:
    """The lines that depend on the point."""
    names, lines = {"x"}, []
    for line in quick.lines:
        target, *used = (node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name))
        if names & set(used):
            names.add(target)
            lines.append(line)
    return lines


def _cost(quick: Quick | None) -> str:
    """The name of its class in `runtime.calling`."""
    calls = set(called(ast.parse("\n".join(_varying(quick))))) if quick else ITERATIVE
    if calls <= CHEAP:
        return "CHEAP"
    return "ITERATIVE" if calls & {*ITERATIVE, "beta_tail"} else "COSTLY"


def _checks(program: Program) -> str:
    named, rows = dict(zip(program.names, program.keywords, strict=True)), []
    for condition in program.assumptions:
        test = f"lambda {program.listed}: {_code(program, program.plain(condition), ARRAYS, True)}"
        rows.append(
            f"    ({text(condition)!r}, {sorted(named[s] for s in symbols_in(condition))!r}, {test}),\n"
        )
    return f"PARAMETERS = Parameters({tuple(program.keywords)!r}, [\n{''.join(rows)}])\n"


def source(program: Program, header: Sequence[str], name: str, target: str) -> str:
    modules, roots = ["arrays", "splitting", "arguments"], program.entries
    if isinstance(program, LawProgram):
        modules += ["tables", "panels", "calling"]
        roots += ["guess"]
        if target == "numba":
            modules.append("loops")
    parts = [comment(header, "#") + "\n" + _gathered(modules), _checks(program)]
    for function in program.needed(roots):
        decorator = "@remembered\n" if function.name.startswith("log_mass") else ""
        parts.append(decorator + masked(spelt(function, program, ARRAYS)))
    ending = _of_a_law(program, target) if isinstance(program, LawProgram) else _of_a_value(program, name)
    return "\n\n".join([*parts, *ending])


def _of_a_value(program: Program, name: str) -> Iterator[str]:
    listed = ", ".join(program.keywords)
    yield "def _value(*law):\n    return over_arrays(value_at, *checked(PARAMETERS, 0.0, law))\n"
    yield _definition(f"{name}(*, {listed})" if listed else f"{name}()", [f"return _value({listed})"])


def _of_a_law(program: LawProgram, target: str) -> Iterator[str]:
    for helper in program.needed(["stirling_error", "deviance"]):
        yield ast.unparse(spelt(helper, program, FLOATS)).replace("def ", "def float_", 1) + "\n"
    formulas = program.formulas
    kind = "continuous" if formulas.continuous else "integer" if formulas.integer else "other"
    ends = dict.fromkeys(program.plain(end) for part in formulas.parts for end in (part.lo, part.hi))
    listed = ", ".join(_code(program, end, ARRAYS, True) for end in ends)
    yield f"LAW = Law(PARAMETERS, {kind!r}, lambda {program.listed}: [{listed}], guess)\n"
    for name in program.public:
        first = next((quick for quick in program.quick[name] if quick.lines), None)
        loop = "None"
        if target == "numba" and first and set(first.calls) <= set(COMPILED):
            loop = f"loop_{name}"
            yield _compiled(program, name, first)
        yield from (_for_blocks(program, name), _public(program, name))
        members = f"{name}, quick_{name}, careful_{name}, block_{name}, {loop}, {_cost(first)}"
        yield f"_{name} = LAW.function({name!r}, {members})\n"
    rng = "rng_" if "rng" in program.keywords else "rng"
    yield "_sample = LAW.sample\n"
    call = f"_sample(_size, {', '.join([rng, *program.keywords])})"
    yield _definition(f"sample(_size, /, {rng}=None{_by_keyword(program)})", [f"return {call}"])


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
