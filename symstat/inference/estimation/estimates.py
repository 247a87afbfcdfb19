"""What a method finds: formulas for some parameters, and equations for the others."""

from dataclasses import dataclass, field

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.tidy import tidy
from symstat.core.build import relation
from symstat.core.step import Message, Step
from symstat.core.trace import Trace
from symstat.inference.estimation.averages import Averages


@dataclass
class Estimates:
    method: str
    averages: Averages
    steps: list[Step] = field(default_factory=list)
    formulas: dict[Expr, Expr] = field(default_factory=dict)
    """In the order in which they were found. Each may mention other parameters."""
    equations: list[Basic] = field(default_factory=list)
    """For the parameters that remain. There are none if those can only be searched for."""

    @property
    def remaining(self) -> list[Expr]:
        return [theta for theta in self.averages.sample.unknown if theta not in self.formulas]

    @property
    def hats(self) -> dict[Basic, Basic]:
        sample = self.averages.sample
        return {theta: sample.quantity(self.method, theta) for theta in sample.unknown}

    def record(self, theta: Expr, formula: Expr, why: Message, conditions: tuple[Basic, ...] = ()) -> None:
        self.formulas[theta] = formula
        self.steps.append(Step(why, self.hats[theta], self.averages.shown(formula, self.hats), conditions))

    def settled(self) -> dict[Expr, Expr]:
        """The formulas that need no equation to be solved, each after those that it mentions."""
        found: dict[Expr, Expr] = {}
        unknown = set(self.averages.sample.unknown)
        for theta in [*self.formulas] * len(self.formulas):
            if self.averages.mentioned(self.formulas[theta]) & unknown <= set(found):
                found[theta] = self.formulas[theta]
        return found

    def explicit(self, expr: Basic) -> Basic:
        """In terms of the data and of the parameters that remain."""
        averages = self.averages
        while not averages.mentioned(expr).isdisjoint(self.formulas):
            expr = averages.put(expr, self.formulas)
        return expr

    def trace(self, asked: tuple[Expr, ...], conditions: tuple[Basic, ...] = ()) -> Trace:
        averages, sample = self.averages, self.averages.sample
        question = sample.quantity(self.method, *asked)
        values = [tidy(self.explicit(theta), averages.facts) for theta in asked]
        if averages.mentioned(sp.Tuple(*values)).isdisjoint(self.remaining):
            parts, key = values, "estimates put in"
        elif self.equations:
            solved = [
                relation(sp.Eq, *pair) for pair in zip(asked, values, strict=True) if pair[0] != pair[1]
            ]
            parts, key = [*solved, *self.equations], "estimating equations"
        else:
            return sample.trace(question, question, self.steps, solved=False)
        result = averages.shown(parts[0] if len(parts) == 1 else sp.Tuple(*parts))
        shown = any((step.before, step.after) == (question, result) for step in self.steps)
        last = [Step(Message(key), question, result, conditions)] * (not shown)
        return sample.trace(question, result, [*self.steps, *last])
