"""Everything that answering a question produced."""

from dataclasses import dataclass

from sympy import Basic

from symstat.core.law import Law
from symstat.core.nodes import RandomVariable
from symstat.core.step import Step


@dataclass(frozen=True)
class Trace:
    question: Basic
    result: Basic
    steps: tuple[Step, ...]
    assumptions: tuple[Basic, ...]
    laws: dict[RandomVariable, Law]
    definitions: dict[RandomVariable, Basic]
    """The variables that are functions of others."""
    solved: bool
