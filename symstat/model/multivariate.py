"""The named laws of several variables, each as a chain of conditional laws; and laws known by moments."""

from collections.abc import Iterator, Sequence

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.tidy import tidy
from symstat.core.build import relation, whole
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Law, Stretch
from symstat.core.nodes import RandomVariable, random_variables
from symstat.core.text import text
from symstat.model.named import Named
from symstat.notation.reader import Reader
from symstat.notation.syntax import Node

USAGE = {
    "multivariatenormal": "(X, Y) ~ MultivariateNormal(mean=[a, b], cov=[[u, c], [c, v]])",
    "multinomial": "(X, Y, Z) ~ Multinomial(n, [p, q, 1 - p - q])",
    "dirichlet": "(X, Y, Z) ~ Dirichlet([a, b, c])",
    "any": "X ~ Any(mean=m, var=v, mu3=s, mu4=k), or (X, Y) ~ Any(mean=[a, b], cov=[[u, c], [c, v]])",
}
Matrix = list[list[Expr]]


def remainder(variables: Sequence[RandomVariable], call: Node, reader: Reader) -> Expr | None:
    """The last of the variables as what the others leave, if the law fixes their total."""
    form = call.text.lower()
    if form not in ("multinomial", "dirichlet") or not call.children:
        return None
    if len(variables) < 2 or len(_value(call.children[-1]).children) != len(variables):
        return None
    return (reader.value(_value(call.children[0])) if form == "multinomial" else 1) - sp.Add(*variables[:-1])


def _value(item: Node) -> Node:
    """An argument without its keyword."""
    return item.children[2] if _keyword(item) else item


def _keyword(item: Node) -> str:
    return item.children[0].text.lower() if item.kind == "comparison" and item.children[1].text == "=" else ""


class Multivariate:
    """Builds the law of each variable given those before it. `xs` are the variables of their formulas."""

    def __init__(
        self,
        variables: Sequence[RandomVariable],
        xs: Sequence[Expr],
        call: Node,
        reader: Reader,
        facts: Facts,
    ) -> None:
        self.variables, self.xs, self.call, self.reader, self.facts = variables, xs, call, reader, facts

    def laws(self) -> list[Law]:
        return list(getattr(self, f"_{self.call.text.lower()}")())

    def _misuse(self) -> Exception:
        return self.call.error(f"write {USAGE[self.call.text.lower()]}")

    def _arguments(self, *keywords: str) -> list[Node]:
        items = self.call.children
        named = {
            _keyword(item) or keyword: _value(item) for item, keyword in zip(items, keywords, strict=False)
        }
        if len(items) != len(keywords) or set(named) != set(keywords):
            raise self._misuse()
        return [named[keyword] for keyword in keywords]

    def _number(self, node: Node) -> Expr:
        return self.facts.reduce(self.reader.value(node))

    def _entries(self, node: Node, spare: int = 0) -> tuple[Node, ...]:
        if node.kind != "group" or len(node.children) != len(self.variables) + spare:
            raise self._misuse()
        return node.children

    def _vector(self, node: Node, spare: int = 0) -> list[Expr]:
        return [self._number(entry) for entry in self._entries(node, spare)]

    def _require(self, condition: Basic, problem: str) -> None:
        if random_variables(condition):
            raise ModelError(f"{text(condition)} must hold in {self.call.text}, so it cannot be random")
        if not self.facts.settle(condition):
            raise ModelError(f"{problem}, and {text(condition)} is false")

    def _positive(self, value: Expr, problem: str) -> None:
        self._require(relation(sp.Gt, value, 0), problem)

    def _mean_and_covariance(self) -> tuple[list[Expr], Matrix]:
        mean, rows = self._arguments("mean", "cov")
        matrix = [self._vector(row) for row in self._entries(rows)]
        if any(
            tidy(row[j] - matrix[j][i], self.facts) != 0 for i, row in enumerate(matrix) for j in range(i)
        ):
            raise ModelError("the covariance matrix is not symmetric")
        for root in (
            factor.base
            for i, row in enumerate(matrix)
            for factor in sp.Mul.make_args(row[i])
            if factor.is_Pow
        ):
            if len(self.facts.given.signs(root)) == 3:
                self._positive(root, "a standard deviation must be positive")
        for _, variance in regressions(self.variables, [S.Zero] * len(matrix), matrix, self.facts):
            self._positive(variance, "the covariance matrix is not positive definite")
        return self._vector(mean), matrix

    def _multivariatenormal(self) -> Iterator[Law]:
        found = regressions(self.variables, *self._mean_and_covariance(), self.facts)
        for x, (mean, variance) in zip(self.xs, found, strict=True):
            yield Named.of("Normal", mean=mean, var=variance).law(x, self.facts)

    def _multinomial(self) -> Iterator[Law]:
        trials, weights = self._arguments("n", "p")
        n, chances, left = self._number(trials), self._vector(weights, 1), S.One
        if not random_variables(n):
            self._require(
                sp.And(whole(n), relation(sp.Ge, n, 1)), "Multinomial needs a whole number of trials"
            )
        for chance in chances:
            self._positive(chance, "Multinomial needs positive probabilities")
        self._require(relation(sp.Eq, sp.Add(*chances), 1), "the probabilities must add up to 1")
        for variable, x, chance in zip(self.variables, self.xs, chances, strict=False):
            yield Named.of("Binomial", n=n, p=tidy(chance / left, self.facts)).law(x, self.facts)
            n, left = n - variable, left - chance

    def _dirichlet(self) -> Iterator[Law]:
        shapes, left = self._vector(self._arguments("alpha")[0], 1), S.One
        for shape in shapes:
            self._positive(shape, "Dirichlet needs positive parameters")
        for i, (variable, x) in enumerate(zip(self.variables, self.xs, strict=True)):
            a, b = shapes[i], sp.Add(*shapes[i + 1 :])
            density = x ** (a - 1) * (left - x) ** (b - 1) / (sp.beta(a, b) * left ** (a + b - 1))
            yield Law(x, (Stretch(density, S.Zero, left, (False, False)),))
            left -= variable

    def _any(self) -> Iterator[Law]:
        if len(self.variables) == 1:
            yield Law(
                self.xs[0], (), "Any", moments=tuple((self.xs[0] ** n, v) for n, v in self._moments().items())
            )
            return
        means, matrix = self._mean_and_covariance()
        for i, (x, mean, row) in enumerate(zip(self.xs, means, matrix, strict=True)):
            products = zip((x * other for other in (*self.variables[:i], x)), row, strict=False)
            yield Law(x, (), "Any", moments=((x, mean), *products))

    def _moments(self) -> dict[int, Expr]:
        orders, found = {"mean": 1, "var": 2, "sd": 2, "mu3": 3, "mu4": 4}, dict[int, Expr]()
        for item in self.call.children or [self.call]:
            if (keyword := _keyword(item)) not in orders or orders[keyword] in found:
                raise self._misuse()
            value = self._number(_value(item))
            if orders[keyword] == 2 and not random_variables(value):
                self._positive(value.base if value.is_Pow else value, "Any needs a positive variance")
            found[orders[keyword]] = value**2 if keyword == "sd" else value
        if 4 in found and 2 in found:
            least = found[2] ** 2 + found.get(3, S.Zero) ** 2 / found[2]
            self._require(relation(sp.Ge, found[4], least), "no law has these moments")
        return dict(sorted(found.items()))


def regressions(
    variables: Sequence[Expr], means: Sequence[Expr], covariances: Matrix, facts: Facts
) -> Iterator[tuple[Expr, Expr]]:
    """The mean and the variance of each of some jointly normal variables, given those before it."""
    means, matrix = list(means), [list(row) for row in covariances]
    for i, variable in enumerate(variables):
        yield means[i], matrix[i][i]
        for j in range(i + 1, len(variables)):
            slope = tidy(matrix[j][i] / matrix[i][i], facts)
            means[j] += slope * (variable - means[i])
            matrix[j] = [tidy(a - slope * b, facts) for a, b in zip(matrix[j], matrix[i], strict=True)]


def mean_and_variance(normal: Law) -> tuple[Expr, Expr]:
    given = dict(normal.parameters)
    return given["mean"], given["var"] if "var" in given else given["sd"] ** 2
