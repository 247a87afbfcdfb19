"""NumPy and scipy.special, with loops compiled by numba if that is the target.

Each closed form is printed for one float, for a block in which every point is accurate, and with masks.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from symstat.codegen.printing import Guard
from symstat.codegen.program import LawProgram, Program, Quick, called
from symstat.codegen.targets.masking import elementwise, masked
from symstat.codegen.targets.shared import ELEMENTARY, comment, runtime, spelt
from symstat.core.build import symbols_in
from symstat.core.text import text

SPECIAL = "erf erfc erfi erfinv erfcinv ndtr log_ndtr ndtri gamma gammainc gammaincc gammaincinv gammainccinv"
SPECIAL += " betaincinv betainccinv"
RENAMED = {"besseli": "iv", "besselj": "jv", "besselk": "kv", "Ei": "expi"}
ARRAYS = {name: f"np.{name}" for name in (*ELEMENTARY, "sign", "mod")} | {
    "min": "np.minimum",
    "max": "np.maximum",
}
ARRAYS |= {
    name: f"special.{RENAMED.get(name, name)}" for name in (*SPECIAL.split(), *RENAMED, "zeta", "polygamma")
}
ARRAYS |= {name: name for name in ("exponent", "ldexp", "product_error", "beta_tail", "LambertW")}
FLOATS = {name: f"math.{name}" for name in ELEMENTARY} | {name: name for name in ("abs", "min", "max")}
FLOATS |= {
    name: f"scalar.{RENAMED.get(name, name)}" for name in (*SPECIAL.split(), *RENAMED) if name not in FLOATS
}
FLOATS |= {
    "beta_tail": "float_beta_tail",
    "stirling_error": "float_stirling_error",
    "deviance": "float_deviance",
}
COMPILED = {name: f"math.{name}" for name in ("sqrt", "gamma", "atan", "atan2", "tan", "sin", "cos")} | {
    "floor": "np.floor"
}
COMPILED |= {name: f"inline_{name}" for name in ("exp", "expm1", "log", "log1p", "pow")} | {
    n: n for n in ("abs", "min", "max")
}
PRIMITIVES = frozenset(ARRAYS)
RESERVED = {
    "np",
    "math",
    "special",
    "scalar",
    "numba",
    "type",
    "float",
    "select",
    "choose",
    "repeat",
    "total",
    "between",
    "range",
    "len",
    "out",
    "place",
    "missed",
    "points",
    "REAL",
    "ArithmeticError",
    "ValueError",
    "TypeError",
}
CHEAP = {*COMPILED, "deviance", "stirling_error", "log_total"}
"""Any other function of the point costs more than a table of polynomials."""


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
    tests = [f"type({n}) in REAL" for n in ("x", *program.names.values())] + ["x == x"]
    tests += [_code(program, program.validity(), FLOATS).join("()")] * bool(program.assumptions)
    body = (
        [f"if {' and '.join(tests)}:", *_indented(lines)]
        if (lines := list(_for_floats(program, name)))
        else []
    )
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
    for line in quick.lines:
        target, *used = (node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name))
        (inside if varying & set(used) else before).append(_code(program, line, COMPILED))
        varying |= {target} if varying & set(used) else set()
    good = _code(program, " and ".join([quick.when, *map(str, quick.guards)]), COMPILED, True)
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
    words, rows = dict(zip(program.names, program.keywords, strict=True)), []
    for condition in program.assumptions:
        test = f"lambda {program.law[2:]}: {_code(program, program.plain(condition), ARRAYS, True)}"
        rows.append(
            f"    ({text(condition)!r}, {sorted(words[s] for s in symbols_in(condition))!r}, {test}),\n"
        )
    return f"PARAMETERS = Parameters({tuple(program.keywords)!r}, [\n{''.join(rows)}])\n"


def source(program: Program, header: Sequence[str], name: str, target: str) -> str:
    law = isinstance(program, LawProgram)
    roots = [f"{public}_at" for public in program.public] + [
        "lowest",
        "highest",
        "guess",
        "stirling_error",
        "deviance",
    ] * law
    modules = [
        "arrays",
        "splitting",
        "arguments",
        *["tables", "panels", "calling"] * law,
        *["loops"] * (law and target == "numba"),
    ]
    parts = [comment(header, "#") + "\n" + _gathered(modules), _checks(program)]
    for function in (spelt(function, program, ARRAYS) for function in program.needed(roots)):
        assert isinstance(function, ast.FunctionDef)
        parts.append("@remembered\n" * function.name.startswith("log_mass") + masked(function))
    if not isinstance(program, LawProgram):
        words = ", ".join(program.keywords)
        call = f"_value({words})"
        parts.append("def _value(*law):\n    return over_arrays(value_at, *checked(PARAMETERS, 0.0, law))\n")
        return "\n\n".join([*parts, f"def {name}({'*, ' * bool(words)}{words}):\n    return {call}\n"])
    for helper in program.needed(["stirling_error", "deviance"]):
        parts.append(
            ast.unparse(spelt(helper, program, FLOATS)).replace(
                f"def {helper.name}", f"def float_{helper.name}"
            )
            + "\n"
        )
    formulas = program.formulas
    kind = "continuous" if formulas.continuous else "integer" if formulas.integer else "other"
    ends = ", ".join(
        _code(program, program.plain(end), ARRAYS, True)
        for end in dict.fromkeys(e for p in formulas.parts for e in (p.lo, p.hi))
    )
    parts.append(f"LAW = Law(PARAMETERS, {kind!r}, lambda {program.law[2:]}: [{ends}], guess)\n")
    for public in program.public:
        formulas_here = [quick for quick in program.quick[public] if quick.lines]
        costly = not formulas_here or not _varying_calls(formulas_here[0]) <= CHEAP
        looped = (
            target == "numba"
            and formulas.continuous
            and not costly
            and set(formulas_here[0].calls) <= set(COMPILED)
        )
        parts += [
            _for_blocks(program, public),
            *([_compiled(program, public, formulas_here[0])] if looped else []),
            _public(program, public),
        ]
        loop = f"loop_{public}" if looped else None
        members = f"{public}, quick_{public}, careful_{public}, block_{public}, {loop}, {costly}"
        parts.append(f"_{public} = LAW.function({public!r}, {members})\n")
    defaults, words = (
        "".join(f", {w}=None" for w in program.keywords),
        "".join(f", {w}" for w in program.keywords),
    )
    rng = "rng_" if "rng" in program.keywords else "rng"
    head = f"def sample(_size, /, {rng}=None{', *' * bool(words)}{defaults}):"
    parts.append(f"_sample = LAW.sample\n\n\n{head}\n    return _sample(_size, {rng}{words})\n")
    return "\n\n".join(parts)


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
