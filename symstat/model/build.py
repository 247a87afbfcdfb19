"""From the text of a model to its laws and assumptions."""

from contextlib import suppress
from dataclasses import dataclass

from sympy import Basic, Expr

from symstat.core.build import substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.memo import memo
from symstat.core.network import Laws
from symstat.core.nodes import Quantity, RandomVariable
from symstat.core.step import Step
from symstat.model.assumptions import Assumptions
from symstat.model.customs import customs
from symstat.model.events import Space, event_space
from symstat.model.forms import named_within
from symstat.model.laws import build_laws, requirements, variables_of, varies
from symstat.model.statements import Statements, read_statements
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
    space: Space | None = None
    known: tuple[Expr, ...] = ()
    """The parameters that are not to be estimated."""

    def spelt_out(self, expr: Basic) -> Basic:
        """With each variable that is a function of others replaced by that function."""
        for variable, definition in reversed(self.definitions.items()):
            expr = substitute(expr, {variable: definition})
        return expr

    def in_full(self, quantity: Quantity, facts: Facts) -> Quantity:
        """Spelt out, and with the value of each symbol that has one."""
        return quantity.each_argument(lambda argument: facts.reduce(self.spelt_out(argument)))

    @property
    def last_variable(self) -> RandomVariable:
        if not self.laws:
            raise ModelError("the model declares no random variable; write one, such as X ~ Poisson(lam)")
        return [*self.laws, *self.definitions][-1]


@memo
def build_model(given: str) -> Model:
    statements = read_statements(given)
    stated = _with_customs(_assumptions(statements), statements, False)
    try:
        model = _built(statements, stated)
    except Declined as reason:
        if customary := _by_custom(statements, stated):
            return customary
        raise ModelError(f"this model could not be confirmed to be a distribution: {reason}") from None
    pinned = len(model.assumptions.facts.values) > len(stated.facts.values) and not statements.unknowns
    return (_by_custom(statements, stated) or model) if pinned else model


def _built(statements: Statements, assumptions: Assumptions) -> Model:
    solving, space = tuple[Step, ...](), None
    if statements.events:
        space, assumptions = event_space(statements, assumptions)
    elif statements.unknowns or statements.equations:
        assumptions, solving = solve_unknowns(statements, assumptions)
    laws, assumptions, steps = build_laws(statements, assumptions)
    reader, known = statements.reader, tuple(statements.known)
    return Model(laws, statements.definitions, assumptions, (*solving, *steps), reader, space, known)


def _with_customs(assumptions: Assumptions, statements: Statements, all_of_them: bool) -> Assumptions:
    for condition in customs(statements, all_of_them):
        if assumptions.facts.truth(condition) is None and not condition.has(*statements.unknowns):
            assumptions = assumptions.plus(condition)
    return assumptions


def _by_custom(statements: Statements, stated: Assumptions) -> Model | None:
    """For a formula that cannot be judged at every real value of its parameters."""
    with suppress(Declined, ModelError):
        assumptions = _with_customs(stated, statements, True)
        return None if assumptions is stated else _built(statements, assumptions)
    return None


def _assumptions(statements: Statements) -> Assumptions:
    """Those that are stated, and those that the named families and the samples bring."""
    reader = statements.spelt_out()
    own = {x.name for draw in statements.draws for x in variables_of(draw, reader)}
    assumptions = Assumptions(Facts(reader.names - own))
    for condition in statements.assumptions:
        assumptions = assumptions.plus(condition)
    for draw in statements.draws:
        for condition in (part for named in named_within(draw.call, reader) for part in named.conventions()):
            if not varies(condition, draw) and assumptions.facts.truth(condition) is None:
                assumptions = assumptions.plus(condition)
        for condition, origin in requirements(draw, reader):
            if not varies(condition, draw):
                assumptions = assumptions.plus(condition, origin)
    return assumptions
