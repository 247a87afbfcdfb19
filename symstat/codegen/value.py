"""The program of one derivation."""

from collections.abc import Iterable

import sympy as sp

from symstat.codegen.printing.block import Unprintable
from symstat.codegen.program import Program
from symstat.codegen.stable import Stable, in_basic_functions
from symstat.core.build import symbols_in
from symstat.core.errors import SymstatError
from symstat.core.facts import Facts
from symstat.core.text import text
from symstat.core.trace import Trace


class ValueProgram(Program):
    """A derivation's result, in its most stable form."""

    point = ()

    def __init__(self, trace: Trace, primitives: Iterable[str], reserved: Iterable[str]) -> None:
        parameters = sorted(symbols_in(trace.result), key=str)
        self.assumptions = tuple(c for c in trace.assumptions if symbols_in(c) <= set(parameters))
        super().__init__(parameters, Facts().assume(sp.And(*trace.assumptions)), primitives, reserved)
        self.public = ["value"]
        try:
            code = self.plain(Stable(self.facts).value(in_basic_functions(trace.result)))
        except Unprintable as function:
            raise SymstatError(f"{text(trace.question)} cannot be exported, because of {function}") from None
        self.define("value_at", "x", [f"return {code}"], note=text(trace.result))
