"""Puts the derived formula of each quantity in its place."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sympy as sp
from sympy import Basic, Expr, S

from symstat.checking.definitions import Definitions
from symstat.claims.outcome import Undecided
from symstat.core.build import (
    NOT_FINITE,
    arms,
    parameter,
    parameters_in,
    rebuild,
    substitute,
    symbols_in,
    whole,
)
from symstat.core.errors import Declined, ModelError, SymstatError
from symstat.core.facts import Split
from symstat.core.memo import memo
from symstat.core.nodes import (
    Binder,
    Integral,
    Limit,
    Quantity,
    Sum,
    outermost,
    random_variables,
)
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.model.build import Model, build_model
from symstat.numeric.numbers import Unevaluable
from symstat.questions.answer import trace_of

OF_A_POINT = ("pdf", "pmf", "cdf", "sf", "hazard", "quantile", "mgf", "cf", "pgf")
ON_THE_SUPPORT = ("pdf", "pmf", "cdf", "sf", "hazard", "P")
POINT = parameter("x_x")


@memo
def _derived(question: Expr, given: str) -> Trace:
    return trace_of(question, build_model(given))


def _in_notation(conditions: Sequence[Basic]) -> list[str]:
    return sorted(
        {text(c) for c in conditions if not c.has(Binder, Quantity, sp.Or, sp.oo, -sp.oo, sp.Piecewise)}
    )


def branches(formula: Basic) -> list[tuple[Basic, Basic]]:
    """Each value, with all that must hold for it."""
    found, earlier = [], list[Basic]()
    for value, condition in arms(formula):
        found.append((value, sp.And(*earlier, condition)))
        earlier.append(sp.Not(condition).to_nnf(simplify=False))
    return found


@dataclass
class Resolver:
    given: str
    known: Sequence[Basic] = ()
    """Conditions beside the model, for a quantity that has no meaning without them."""
    conditions: list[Basic] = field(default_factory=list)
    """What the derivations assumed."""
    finite: list[Basic] = field(default_factory=list)
    support: list[Basic] = field(default_factory=list)
    """Where the outermost quantities are finite, and where their points are ones that the variable takes."""

    @property
    def model(self) -> Model:
        return build_model(self.given)

    def formula(self, expr: Basic, by_definition: bool = False, outer: bool = True) -> Basic:
        if isinstance(expr, Quantity):
            return self._quantity(expr, by_definition, outer)
        if not expr.has(Quantity):
            return expr
        return rebuild(
            expr,
            [self.formula(arg, by_definition, outer and not isinstance(expr, Binder)) for arg in expr.args],
        )

    def _quantity(self, quantity: Quantity, by_definition: bool, outer: bool) -> Basic:
        densities = {
            q: self._at_a_variable(q)
            for q in outermost(quantity.subject, Quantity)
            if q.name in OF_A_POINT and random_variables(q.options[0])
        }
        question = quantity.another(quantity.name, substitute(quantity.subject, densities), *quantity.options)
        free = {
            s: parameter(f"{s.name.strip('#')}_b") for s in symbols_in(question) if isinstance(s, sp.Dummy)
        }
        back = {new: old for old, new in free.items()}
        if quantity.name in OF_A_POINT and isinstance(point := quantity.options[0], Expr):
            question, back[POINT] = (
                question.another(question.name, question.subject, POINT),
                self.formula(point, by_definition, False),
            )
        try:
            trace = _derived(substitute(question, free), self.given)
        except ModelError:
            trace = _derived(substitute(question, free), "; ".join([self.given, *_in_notation(self.known)]))
        found = substitute(
            trace.result if trace.solved and not by_definition else _defined(trace, by_definition), back
        )
        assumed = (substitute(condition, back) for condition in trace.assumptions)
        self.conditions += [c for c in assumed if not any(isinstance(s, sp.Dummy) for s in symbols_in(c))]
        if outer and not by_definition:
            self._note_where_it_matters(quantity, found)
        return found

    def closed(self, side: Expr, conditions: Sequence[Basic]) -> Expr:
        """With its integrals, sums and limits worked out if they can be: quadrature has fewer digits."""
        nodes = outermost(side, Binder)
        if not nodes or not all(isinstance(node, Integral | Sum | Limit) for node in nodes):
            return side
        bearing = _in_notation(conditions)
        with suppress(SymstatError, Declined, Split):
            trace = _derived(side, "; ".join(bearing))
            if (
                trace.solved
                and not trace.result.has(Binder)
                and (isinstance(trace.result, sp.Piecewise) or not trace.result.has(S.NaN))
                and set(map(text, trace.assumptions))
                <= {*bearing, *map(text, build_model("; ".join(bearing)).assumptions.stated)}
            ):
                return trace.result
        return side

    def _at_a_variable(self, quantity: Quantity) -> Basic:
        """Such as the f(X) of E[log f(X)], where X is on the support."""
        found = self.formula(quantity.another(quantity.name, quantity.subject, POINT), outer=False)
        values = [value for value, _ in branches(found) if value not in (0, 1)]
        same = (
            len(values) == 1
            and all(
                law.parts[0].lo == self.model.laws[quantity.subject].parts[0].lo
                for law in self.model.laws.values()
            )
            and quantity.options[0] == quantity.subject
        )
        return substitute(values[0] if same else found, {POINT: quantity.options[0]})

    def _note_where_it_matters(self, quantity: Quantity, found: Basic) -> None:
        cases = branches(found)
        if any(value in NOT_FINITE for value, _ in cases):
            self.finite.append(sp.Or(*(case for value, case in cases if value not in NOT_FINITE)))
        if quantity.name in ON_THE_SUPPORT:
            if inner := [case for value, case in cases if value not in (S.Zero, S.One)]:
                self.support.append(sp.Or(*inner))
            own = parameters_in(quantity) - set(map(parameter, self.model.reader.names))
            self.support += [
                whole(s) for s in own if any(f.args[0] == s for f in found.atoms(sp.floor, sp.ceiling))
            ]


def _defined(trace: Trace, from_the_start: bool) -> Basic:
    """As integrals and sums, unless that would take simulation or a law that is not known."""
    with suppress(Unevaluable):
        definitions = Definitions(trace, deepest=1)
        if not any(law.moments for law in trace.laws.values()):
            found = definitions.of(trace.question if from_the_start else trace.result)
            if not definitions.estimates.recipes and not found.has(Quantity):
                return found
    raise Undecided(f"no formula was found for {text(trace.question)}")
