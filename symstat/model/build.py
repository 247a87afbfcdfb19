"""From the text of a model to its laws and assumptions."""

from dataclasses import dataclass

from sympy import Expr

from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.nodes import RandomVariable, random_variables
from symstat.core.step import Step
from symstat.model.assumptions import Assumptions
from symstat.model.laws import Laws, build_laws, variable_of
from symstat.model.statements import Statements, read_statements
from symstat.model.typed import named_within
from symstat.model.unknowns import solve_unknowns
from symstat.notation.reader import Reader


@dataclass(frozen=True)
class Model:
    laws: Laws
    definitions: dict[RandomVariable, Expr]
    assumptions: Assumptions
    steps: tuple[Step, ...]
    """How constants and densities were derived from what was typed."""
    reader: Reader


@memo
def build_model(given: str) -> Model:
    statements = read_statements(given)
    assumptions, solving = _assumptions(statements), tuple[Step, ...]()
    try:
        if statements.unknowns or statements.equations:
            assumptions, solving = solve_unknowns(statements, assumptions)
        laws, assumptions, steps = build_laws(statements, assumptions)
    except Declined as reason:
        raise ModelError(f"this model could not be confirmed to be a distribution: {reason}") from None
    return Model(laws, statements.definitions, assumptions, (*solving, *steps), statements.reader)


def _assumptions(statements: Statements) -> Assumptions:
    """Those that are stated, and those that the named families bring."""
    own = {variable_of(variable, statements)[0].name for variable in statements.draws}
    assumptions = Assumptions(Facts(statements.reader.names - own))
    for condition in statements.assumptions:
        assumptions = assumptions.plus(condition)
    for named in (
        named for call in statements.draws.values() for named in named_within(call, statements.reader)
    ):
        for condition in named.conventions():
            if not random_variables(condition) and assumptions.facts.truth(condition) is None:
                assumptions = assumptions.plus(condition)
        for condition, origin in named.requirements():
            if not random_variables(condition):
                assumptions = assumptions.plus(condition, origin)
    return assumptions
