"""The source of a stand-alone file, for a distribution or for one derivation."""

import keyword
import re
from importlib.metadata import version

from symstat.codegen.law import LawProgram
from symstat.codegen.program import Program
from symstat.codegen.targets import TARGETS
from symstat.codegen.value import ValueProgram
from symstat.core.errors import NoClosedForm, SymstatError
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.questions.formulas import formulas_of


def _check(target: str, name: str) -> None:
    if target not in TARGETS:
        raise SymstatError(f"{target!r} is not a target: use one of {', '.join(TARGETS)}")
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)):
        raise SymstatError(f"the name {name!r} must be a letter followed by letters, digits or underscores")


def _ending(program: Program) -> list[str]:
    assumed = [f"It assumes {', '.join(map(text, program.assumptions))}."] if program.assumptions else []
    return [*assumed, f"Written by symstat {version('symstat')}.", ""]


def law_source(given: str, of: str, target: str, name: str) -> str:
    _check(target, name)
    module = TARGETS[target]
    program = LawProgram(formulas_of(given, of), module.PRIMITIVES, module.RESERVED)
    header = [
        f"The law of {of}, where {'; '.join(given.splitlines())}",
        f"Its functions are {', '.join(program.public)}.",
    ]
    return module.source(program, header + _ending(program), name, target)


def value_source(trace: Trace, target: str, name: str) -> str:
    _check(target, name)
    if not trace.solved:
        raise NoClosedForm(f"{text(trace.question)} has no closed form to export")
    module = TARGETS[target]
    program = ValueProgram(trace, module.PRIMITIVES, module.RESERVED)
    taken = {*module.RESERVED, *module.PRIMITIVES, *(f.name for f in program.needed(program.entries))}
    if keyword.iskeyword(name) or name in taken:
        raise SymstatError(f"the name {name} is taken in {target}: choose another")
    return module.source(
        program, [f"{text(trace.question)} = {text(trace.result)}", *_ending(program)], name, target
    )
