"""From the text of a model to its laws and assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import evaluate
from symstat.calculus.regions import chosen
from symstat.calculus.working import Working
from symstat.core.build import bound, conjuncts, only_if, relation, substitute, symbols_in, unused
from symstat.core.cases import Case, region, where_meaningful
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law
from symstat.core.memo import memo
from symstat.core.nodes import Quantity, RandomVariable, outermost, random_variables
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.model.statements import Statements, read_statements
from symstat.model.typed import Declaration, named_within
from symstat.model.unknowns import solutions
from symstat.notation.reader import Reader, names_in
from symstat.notation.syntax import Node

Laws = dict[RandomVariable, Law]


@dataclass(frozen=True)
class Assumptions:
    facts: Facts
    stated: tuple[Basic, ...] = ()

    def plus(self, condition: Basic, origin: str = "") -> "Assumptions":
        """With a condition added, unless it is already known. `origin` says who needs it."""
        found = self
        for part in sorted(conjuncts(condition), key=sp.default_sort_key):
            truth = found.facts.truth(part)
            if truth is False:
                raise ModelError(found._contradiction(part, origin))
            if truth is None:
                if not symbols_in(part):
                    raise ModelError(f"{origin or 'the model assumes ' + text(part)}, which could not be shown")
                found = Assumptions(found.facts.assume(part), (*found.stated, part))
        return found

    def shortened(self) -> tuple[Basic, ...]:
        """Without the inequalities that a stricter form of the same one makes idle."""
        strict = {(c.lts, c.gts) for c in self.stated if isinstance(c, sp.Lt | sp.Gt)}
        return tuple(c for c in self.stated if not (isinstance(c, sp.Le | sp.Ge) and (c.lts, c.gts) in strict))

    def _contradiction(self, condition: Basic, origin: str) -> str:
        culprits = list(self.stated)
        for candidate in self.stated:
            fewer = [other for other in culprits if other != candidate]
            if Facts().assume(sp.And(*fewer)).truth(condition) is False:
                culprits = fewer
        clash = f"contradicts {' and '.join(map(text, culprits))}" if culprits else "is false"
        return f"{origin}, but {text(condition)} {clash}" if origin else f"the assumption {text(condition)} {clash}"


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
    try:
        return _Builder(read_statements(given)).model()
    except Declined as reason:
        raise ModelError(f"this model could not be confirmed to be a distribution: {reason}") from None


class _Builder:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.variables = {variable: self._variable(variable, call) for variable, call in statements.draws.items()}
        own = {x.name for x, _ in self.variables.values()}
        self.assumptions = Assumptions(Facts(statements.reader.names - own))

    def _variable(self, variable: RandomVariable, call: Node) -> tuple[Expr, Reader]:
        """The variable of a law's formulas, and the reader that knows it."""
        reader, name = self.statements.reader, variable.name.lower()
        if others := (names_in([call]) & set(reader.meanings)) - {variable.name, name}:
            raise ModelError(f"the law of {variable.name} depends on {min(others)}; symstat takes independent variables only")
        if len(named_within(call, reader)) == 1 and call.text.lower() not in ("truncated", "mixture"):
            return bound(unused([name if len(name) == 1 and name not in "edi" else "x", *"xyw"], reader.names)), reader
        x = bound(name)
        return x, reader.binding({name: x, variable.name: x})

    def model(self) -> Model:
        statements = self.statements
        named = [n for variable, call in statements.draws.items() for n in named_within(call, statements.reader)]
        for family in named:
            if random_variables(sp.Tuple(*family.given.values())):
                raise ModelError(f"a parameter of {family.family.name} is the variable itself")
        for condition in statements.assumptions:
            self.assumptions = self.assumptions.plus(condition)
        for family in named:
            for condition in family.conventions():
                if self.assumptions.facts.truth(condition) is None:
                    self.assumptions = self.assumptions.plus(condition)
            for condition, origin in family.requirements():
                self.assumptions = self.assumptions.plus(condition, origin)
        found = self._solve_unknowns() if statements.unknowns or statements.equations else ()
        laws, steps = self._laws()
        return Model(laws, statements.definitions, self.assumptions, (*found, *steps), statements.reader)

    def _declarations(self, facts: Facts, unknowns: Sequence[Expr] = ()) -> tuple[Laws, list[Declaration]]:
        made = {variable: Declaration(x, reader, facts, frozenset(unknowns)) for variable, (x, reader) in self.variables.items()}
        try:
            return {v: made[v].law(call) for v, call in self.statements.draws.items()}, list(made.values())
        except ZeroDivisionError:
            raise ModelError("this model divides by zero") from None

    def _laws(self) -> tuple[Laws, tuple[Step, ...]]:
        """The laws, assuming of the parameters whatever makes them distributions."""
        condition, cases = where_meaningful(self._declarations, self._given)
        if condition is not sp.true:
            self.assumptions = self.assumptions.plus(condition)
            _, cases = where_meaningful(self._declarations, self._given)
        laws = {variable: self._joined(cases, variable) for variable in self.variables}
        steps = {(step.before, step.after): step for case in cases for made in case.value[1] for step in made.steps}
        return laws, tuple(steps.values())

    @property
    def _given(self) -> Facts:
        return self.assumptions.facts.as_given()

    def _joined(self, cases: list[Case[tuple[Laws, list[Declaration]]]], variable: RandomVariable) -> Law:
        """One law whose parts say in which case they apply."""
        groups: dict[Law, list[Case[tuple[Laws, list[Declaration]]]]] = {}
        for case in sorted(cases, key=lambda case: len(case.facts.values)):
            law, special = case.value[0][variable], dict(case.facts.values)
            groups.setdefault(next((old for old in groups if special and old.substituted(special) == law), law), []).append(case)
        if len(groups) == 1:
            return next(iter(groups))
        conditions = {law: region(group, [c for c in cases if c not in group], self._given) for law, group in groups.items()}
        return Law(law.x, tuple(replace(part, when=when) for law, when in conditions.items() for part in law.parts))

    def _solve_unknowns(self) -> tuple[Step, ...]:
        unknowns = self.statements.unknowns
        if not unknowns:
            raise ModelError(f"{text(self.statements.equations[0])} needs a parameter that is marked as unknown")
        condition, cases = where_meaningful(self._equations, self._given)
        if len({tuple(case.value[0]) for case in cases}) > 1:
            raise ModelError(f"the unknowns depend on whether {text(self._given.condition(cases[0].path[0]))}: state which")
        start = self.assumptions if symbols_in(condition) & set(unknowns) else self.assumptions.plus(condition)
        equations, steps = cases[0].value
        valid, errors = [], [ModelError(f"no value of {unknowns[0].name} makes this a distribution")]
        for solution in solutions([left - right for left, right in equations], unknowns, cases[0].facts):
            try:
                self.assumptions = start.plus(sp.And(*(relation(sp.Eq, c, value) for c, value in solution.items())))
                self._laws()
                self._confirm(solution)
                valid.append((solution, self.assumptions))
            except ModelError as error:
                errors.append(ModelError(f"with {', '.join(f'{c.name} = {text(v)}' for c, v in solution.items())}, {error}"))
        if len(valid) != 1:
            raise errors[-1] if not valid else ModelError(f"{unknowns[0].name} could be {' or '.join(text(s[unknowns[0]]) for s, _ in valid)}: state a condition that tells which")
        solution, self.assumptions = valid[0]
        facts = self._given
        used = [(left, right) for left, right in equations if left != right and facts.zero(left - right)]
        return (*steps, *(Step(Message("equation for the unknowns"), *sides) for sides in used))

    def _confirm(self, solution: dict[Expr, Expr]) -> None:
        laws, _ = self._laws()
        for equation in self.statements.equations:
            left, right = (self._evaluated(side, laws, self._given).line for side in equation.args)
            if self._given.nonzero(left - right):
                raise ModelError(f"{text(equation)} fails")

    def _equations(self, facts: Facts) -> tuple[list[tuple[Expr, Expr]], list[Step]]:
        laws, made = self._declarations(facts, self.statements.unknowns)
        equations, steps = [pair for one in made for pair in one.equations], [s for one in made for s in one.steps]
        for equation in self.statements.equations:
            if not isinstance(equation, sp.Eq):
                raise ModelError(f"{text(equation)} cannot be assumed: only equations can tie down an unknown")
            left, right = (self._evaluated(side, laws, facts) for side in equation.args)
            equations.append((chosen(left.line, facts), chosen(right.line, facts)))
            steps += left.steps + right.steps
        if any(side.has(sp.oo, -sp.oo, sp.nan) for pair in equations for side in pair):
            raise ModelError("the total probability is infinite, whatever the unknowns are")
        return equations + [pair for one in made for pair in one.joints], steps

    def _evaluated(self, side: Expr, laws: Laws, facts: Facts) -> Working:
        work, meanings = Working(side, facts), {}
        for quantity in outermost(side, Quantity):
            variables = random_variables(quantity.subject)
            if quantity.name not in ("E", "P") or quantity.given is not sp.true or not (len(variables) == 1 and variables <= set(laws)):
                raise ModelError(f"{text(quantity)} cannot tie down an unknown: use E[...] or P(...) of one variable")
            (variable,) = variables
            weight = only_if(quantity.subject) if quantity.name == "P" else quantity.subject
            meanings[quantity] = laws[variable].expectation(substitute(weight, {variable: laws[variable].x}))
        work.then(facts.reduce(substitute(side, meanings)), "definition")
        evaluate(work)
        return work
