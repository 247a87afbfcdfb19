"""Claims about any variables or events at all: the algebra of expectations, and small laws to try."""

from collections.abc import Mapping, Sequence
from itertools import product

import sympy as sp
from sympy import Basic, Expr, S

from symstat.claims.outcome import Undecided
from symstat.core.build import only_if, parameter, rebuild, relation, substitute
from symstat.core.nodes import Event, Quantity, RandomVariable, random_variables
from symstat.core.ring import expanded

MOST_VARIABLES = 5
Outcome = Mapping[Basic, Basic]


def in_expectations(expr: Basic) -> Basic:
    """With every quantity written by E alone."""
    expr = rebuild(expr, [*map(in_expectations, expr.args)])
    if not isinstance(expr, Quantity) or expr.name == "E":
        return expr
    quantity, x, y = expr, expr.subject, (expr.options or (expr.subject,))[0]

    def mean(of: Expr) -> Expr:
        return quantity.another("E", of)

    def covariance(a: Expr, b: Expr) -> Expr:
        return mean(a * b) - mean(a) * mean(b)

    match quantity.name:
        case "P":
            return mean(_indicator(x))
        case "cdf" | "sf":
            return mean(only_if(relation(sp.Le if quantity.name == "cdf" else sp.Gt, x, y)))
        case "Var" | "Cov":
            return covariance(x, y)
        case "SD":
            return sp.sqrt(covariance(x, x))
        case "Corr":
            return covariance(x, y) / sp.sqrt(covariance(x, x)) / sp.sqrt(covariance(y, y))
        case "Skew" | "Kurt" | "ExKurt":
            order = S(3 if quantity.name == "Skew" else 4)
            return mean((x - mean(x)) ** order) / covariance(x, x) ** (order / 2) - 3 * (
                quantity.name == "ExKurt"
            )
        case "mgf":
            return mean(sp.exp(y * x))
    raise Undecided(f"the {quantity.name} of a variable that is not declared is not known")


def _indicator(event: Basic) -> Expr:
    if isinstance(event, sp.And | sp.Or):
        parts = [*map(_indicator, event.args)]
        return sp.Mul(*parts) if isinstance(event, sp.And) else 1 - sp.Mul(*(1 - part for part in parts))
    if isinstance(event, sp.Not):
        return 1 - _indicator(event.args[0])
    if isinstance(event, sp.Gt | sp.Ge | sp.Ne):
        return 1 - only_if(relation(type(event.negated), *event.args))
    return only_if(event)


def in_moments(expr: Basic) -> Basic:
    """By linearity, with a symbol for the mean of each product. Sides that then agree are always equal."""
    expr = rebuild(expr, [*map(in_moments, expr.args)])
    if not isinstance(expr, Quantity) or isinstance(expr.given, sp.Tuple):
        return expr
    weight = S.One if expr.given is sp.true else _indicator(expr.given)
    return _linear(expr.subject * weight) / _linear(weight)


def _is_an_indicator(expr: Basic) -> bool:
    return isinstance(expr, sp.Piecewise) and all(value in (0, 1) for value, _ in expr.args)


def _linear(subject: Expr) -> Expr:
    terms = []
    for term in sp.Add.make_args(expanded(subject)):
        factors = [f.base if f.is_Pow and _is_an_indicator(f.base) else f for f in sp.Mul.make_args(term)]
        random = sp.Mul(*dict.fromkeys(f for f in factors if random_variables(f)))
        constant = sp.Mul(*(f for f in factors if not random_variables(f)))
        terms.append(constant * (parameter(f"#E[{random}]") if random != 1 else 1))
    return sp.Add(*terms)


class Witness:
    """A law on a small grid, whose values and weights are symbols."""

    def __init__(self, variables: Sequence[RandomVariable], kind: str) -> None:
        if len(variables) > MOST_VARIABLES:
            raise Undecided(f"it has more than {MOST_VARIABLES} variables that are not declared")
        numbers = [v for v in variables if not isinstance(v, Event)]
        count = {1: 4, 2: 3, 3: 3}.get(len(variables), 2)
        self.is_rich = count > 2 or not numbers
        """If not, a claim may hold by accident: the square of a variable with two values is linear."""
        values = [
            [sp.true, sp.false]
            if isinstance(v, Event)
            else [parameter(f"#{v.name}.{i}") for i in range(count)]
            for v in variables
        ]
        self.outcomes = [dict(zip(variables, cell, strict=True)) for cell in product(*values)]
        if kind == "disjoint":
            self.outcomes = [
                outcome for outcome in self.outcomes if list(outcome.values()).count(sp.true) < 2
            ]
        self.weights = [
            sp.Mul(*(parameter(f"#w{v.name}{value}") for v, value in outcome.items()))
            if kind == "independent"
            else parameter(f"#w{i}")
            for i, outcome in enumerate(self.outcomes)
        ]
        self._known: dict[tuple[Basic, ...], Basic] = {}

    def at(self, expr: Basic, outcome: Outcome) -> Basic:
        if isinstance(expr, Quantity):
            by = (
                tuple(self.at(part, outcome) for part in expr.given)
                if isinstance(expr.given, sp.Tuple)
                else ()
            )
            if (expr, *by) not in self._known:
                self._known[expr, *by] = self._mean(expr, by)
            return self._known[expr, *by]
        if not expr.has(RandomVariable):
            return expr
        if isinstance(expr, sp.Piecewise) and any(case.has(Event) for _, case in expr.args):
            return sp.Piecewise(
                *((self.at(value, outcome), self.at(case, outcome)) for value, case in expr.args)
            )
        return (
            outcome[expr] if expr.is_Symbol else rebuild(expr, [self.at(arg, outcome) for arg in expr.args])
        )

    def _mean(self, quantity: Quantity, by: tuple[Basic, ...]) -> Expr:
        terms, weights = [], []
        for outcome, weight in zip(self.outcomes, self.weights, strict=True):
            if by:
                same = (
                    relation(sp.Eq, self.at(part, outcome), value)
                    for part, value in zip(quantity.given, by, strict=True)
                )
                condition = sp.And(*(c for c in same if c.lhs != c.rhs))
            else:
                condition = self.at(quantity.given, outcome)
            weights.append(S.Zero if condition is sp.false else only_if(condition, weight))
            terms.append(weights[-1] * self.at(quantity.subject, outcome))
        return sp.Add(*terms) / sp.Add(*weights)

    def shown(self, point: Mapping[str, sp.Rational]) -> dict[str, sp.Rational]:
        """The probability of each outcome."""
        values = {parameter(name): value for name, value in point.items()}
        total, found = substitute(sp.Add(*self.weights), values), dict[str, sp.Rational]()
        for outcome, weight in zip(self.outcomes, self.weights, strict=True):
            cell = ", ".join(
                f"{'not ' * (not x)}{v}" if isinstance(v, Event) else f"{v} = {substitute(x, values)}"
                for v, x in outcome.items()
            )
            found[f"P({cell})"] = found.get(f"P({cell})", 0) + substitute(weight, values) / total
        return found
