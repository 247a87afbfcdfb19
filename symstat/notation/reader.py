"""From a syntax tree to an expression."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Self

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symstat.core.build import apply, parameter, raised, relation, whole
from symstat.core.nodes import (
    Event,
    Observation,
    RandomVariable,
    Statistic,
    is_condition,
    loose_variables,
)
from symstat.core.text import text
from symstat.notation.forms import FORMS
from symstat.notation.limits import MOST_DIGITS
from symstat.notation.quantities import read_quantity
from symstat.notation.sizes import check_size, digits_of
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import (
    CONSTANTS,
    FUNCTIONS,
    OF_REALS,
    ORDINARY_UNLESS_CALLED,
    PROSE,
    QUANTITIES,
    STATISTICS,
    suggestion,
)

RELATIONS = {"<": sp.Lt, "<=": sp.Le, "≤": sp.Le, ">": sp.Gt, ">=": sp.Ge, "≥": sp.Ge}
RELATIONS |= {"=": sp.Eq, "==": sp.Eq, "!=": sp.Ne, "≠": sp.Ne}


def names_in(nodes: Iterable[Node]) -> frozenset[str]:
    """The names that stand alone, uncalled."""
    return frozenset(part.text for node in nodes for part in node.walk() if part.kind == "name")


def read(source: str, meanings: Mapping[str, Basic] | None = None) -> Basic:
    """The one expression or condition of a text."""
    (node,) = parse(source)
    return Reader(names_in([node]), meanings or {}).anything(node)


@dataclass(frozen=True)
class Reader:
    names: frozenset[str]
    """The names that stand alone somewhere, so that p(1 - p) is a product."""
    meanings: Mapping[str, Basic] = field(default_factory=dict)
    samples: frozenset[Basic] = frozenset()

    def binding(self, meanings: Mapping[str, Basic]) -> Self:
        return replace(self, meanings={**self.meanings, **meanings})

    def anything(self, node: Node) -> Basic:
        if (method := getattr(self, f"_{node.kind}", None)) is None:
            raise node.error("expected an expression here")
        try:
            result = method(node, *node.children)
        except (ArithmeticError, TypeError, ValueError) as error:
            raise node.error("this has no value") from error
        if result is S.ComplexInfinity:
            raise node.error("this has no value: it divides by zero, or is a function at a pole")
        return result

    def value(self, node: Node) -> Expr:
        if isinstance(result := self.anything(node), Event):
            raise node.error(f"{result.name} is an event, not a number: ask for P({result.name})")
        if not isinstance(result, Expr):
            raise node.error("expected a number or a formula here")
        return result

    def condition(self, node: Node) -> Boolean:
        if not is_condition(result := self.anything(node)):
            raise node.error("expected a condition here, such as x > 0")
        return result

    def _number(self, node: Node) -> Expr:
        digits, _, exponent = node.text.rstrip("j").lower().partition("e")
        if len(node.text) > MOST_DIGITS or len(digits) + abs(int(exponent or 0)) > MOST_DIGITS:
            raise node.error(f"a number may have at most {MOST_DIGITS:,} digits")
        number = sp.Rational(*Decimal(node.text.rstrip("j")).as_integer_ratio())
        return number * S.ImaginaryUnit if node.text.endswith("j") else number

    def _name(self, node: Node) -> Basic:
        if node.text in self.meanings:
            return self.meanings[node.text]
        if node.text in PROSE:
            raise node.error(f"'{node.text}' is not part of the notation")
        if node.text in FUNCTIONS and node.text not in ORDINARY_UNLESS_CALLED:
            raise node.error(f"{node.text} is a function: write {node.text}(...)")
        return CONSTANTS[node.text] if node.text in CONSTANTS else parameter(node.text)

    def _group(self, node: Node, *items: Node) -> Basic:
        if len(items) == 1:
            return self.anything(items[0])
        if node.text != "{":
            raise node.error("expected one expression in these brackets")
        return sp.FiniteSet(*map(self.value, items))

    def _sum(self, node: Node, first: Node, *rest: Node) -> Expr:
        terms = (self._unary(node, sign, term) for sign, term in zip(rest[::2], rest[1::2], strict=True))
        return sp.Add(self.value(first), *terms)

    def _unary(self, node: Node, sign: Node, operand: Node) -> Expr:
        return -self.value(operand) if sign.text == "-" else self.value(operand)

    def _product(self, node: Node, *parts: Node) -> Expr:
        factors, operator, previous = [], "*", None
        for part in parts:
            if part.kind == "token":
                operator, previous = part.text, None
                continue
            if previous is not None:
                self._check_juxtaposed(previous, part, operator)
            elif operator == "/" and self._juxtaposes(part):
                raise part.error("this could be read two ways: write a/(b*c) or a/b*c")
            factor, previous = self.value(part), part
            factors.append(self._raised(part, factor, S.NegativeOne) if operator == "/" else factor)
        return sp.Mul(*factors)

    def _check_juxtaposed(self, left: Node, right: Node, operator: str) -> None:
        if operator == "/":
            raise right.error("this could be read two ways: write a/(b*c) or a/b*c")
        if next(part for part in right.walk() if part.text).kind == "number" and right.kind != "root":
            raise right.error("an operator is missing before this number")
        while left.kind == "unary":
            left = left.children[1]
        if left.kind == "power":
            base, exponent = left.children
            if exponent.kind == "unary" or (base.text == "e" and exponent.kind == "number"):
                raise right.error("this could be read two ways: write a^(b*c) or a^b*c")

    def _juxtaposes(self, node: Node) -> bool:
        """Whether this is p(1 - p), or a power of it: a product that the grammar took for a call."""
        if node.kind in ("power", "superscript", "factorial"):
            return self._juxtaposes(node.children[0])
        known = node.text in FUNCTIONS or node.text in QUANTITIES or node.text in FORMS
        known = known or self.meanings.get(node.text) in self.samples
        if node.text in STATISTICS:
            known = known or any(self.meanings.get(part.text) in self.samples for part in node.walk())
        return node.kind == "call" and not known and node.text in self.names and len(node.children) == 1

    def _last_factor(self, node: Node) -> tuple[Expr, Expr]:
        """In p(1 - p)^k the power applies to the bracket alone."""
        if node.kind == "call" and self._juxtaposes(node):
            return self._name(node), self.value(node.children[0])
        return S.One, self.value(node)

    def _power(self, node: Node, base: Node, exponent: Node) -> Expr:
        front, last = self._last_factor(base)
        back, power = S.One, exponent
        if exponent.kind == "call" and self._juxtaposes(exponent):
            back, power = self.value(exponent.children[0]), replace(exponent, kind="name", children=())
        elif self._juxtaposes(exponent.children[1] if exponent.kind == "unary" else exponent):
            raise exponent.error("this could be read two ways: write a^(b*c) or a^b*c")
        return front * self._raised(node, last, self.value(power)) * back

    def _superscript(self, node: Node, base: Node, digits: Node) -> Expr:
        front, last = self._last_factor(base)
        exponent = unicodedata.normalize("NFKC", digits.text).replace("−", "-")
        return front * self._raised(node, last, sp.Integer(int(exponent)))

    def _raised(self, node: Node, base: Expr, exponent: Expr) -> Expr:
        coefficient = base.as_coeff_Mul()[0]
        if exponent.is_number and (base.is_number or abs(coefficient) != 1):
            check_size(node, abs(digits_of(base if base.is_number else coefficient)), exponent)
        if base is S.Zero and exponent.is_negative:
            raise node.error("this divides by zero")
        if base.is_Rational and exponent.is_Integer and abs(exponent) * digits_of(base) < MOST_DIGITS / 10:
            return base**exponent
        return raised(base, exponent)

    def _factorial(self, node: Node, operand: Node) -> Expr:
        front, last = self._last_factor(operand)
        return front * self._function(node, "factorial", [last])

    def _modulus(self, node: Node, inner: Node) -> Expr:
        return apply(sp.Abs, self.value(inner))

    def _root(self, node: Node, inner: Node) -> Expr:
        return sp.sqrt(self.value(inner))

    def _comparison(self, node: Node, *parts: Node) -> Boolean:
        sides = [self.value(side) for side in parts[::2]]
        links = zip(parts[1::2], sides, sides[1:], strict=False)
        return sp.And(*(self._relation(*link) for link in links))

    def _relation(self, sign: Node, left: Expr, right: Expr) -> Boolean:
        if left.has(S.NaN, S.ImaginaryUnit) or right.has(S.NaN, S.ImaginaryUnit):
            raise sign.error("only real numbers can be compared")
        return relation(RELATIONS[sign.text], left, right)

    def _trait(self, node: Node, subject: Node, trait: Node) -> Boolean:
        if not trait.text.startswith("integer"):
            raise trait.error(f"'{trait.text}' belongs in a statement of its own")
        return whole(self.value(subject))

    def _and(self, node: Node, *parts: Node) -> Boolean:
        return sp.And(*map(self.condition, parts))

    def _or(self, node: Node, *parts: Node) -> Boolean:
        return sp.Or(*map(self.condition, parts))

    def _negation(self, node: Node, part: Node) -> Boolean:
        return sp.Not(self.condition(part)).to_nnf(simplify=False)

    def _call(self, node: Node, *items: Node) -> Basic:
        name = node.text
        if self.meanings.get(name) in self.samples:
            node.expect_arguments(range(1, 2))
            index = self.value(items[0])
            return Observation.of(self.meanings[name], index, f"{name}[{text(index)}]")
        if name in QUANTITIES:
            return self._quantity(node)
        if name in STATISTICS and len(items) == (2 if name == "order" else 1) and not self._juxtaposes(node):
            return self._statistic(node, *map(self.value, items))
        if name in FUNCTIONS:
            node.expect_arguments(FUNCTIONS[name].counts)
            return self._function(node, name, [self.value(item) for item in items])
        if name in FORMS:
            return FORMS[name](self, node)
        if self._juxtaposes(node):
            return sp.Mul(*self._last_factor(node))
        if name == "D" and any(isinstance(self.meanings.get(n.text), RandomVariable) for n in node.walk()):
            return self._quantity(replace(node, text="Var"))  # as Chinese books write it
        hint = (
            suggestion(name, [*FUNCTIONS, *QUANTITIES, *FORMS, *STATISTICS])
            or f"; for a product, write {name}*(...)"
        )
        raise node.error(f"{name} is not a known function{hint}")

    def _quantity(self, node: Node) -> Basic:
        return read_quantity(self, node)

    def _statistic(self, node: Node, body: Expr, rank: Expr = S.Zero) -> Statistic:
        if not loose_variables(body) & self.samples:
            raise node.error(f"{node.text}(...) needs a sample, which is declared as X[1..n] ~ ...")
        return Statistic.of(node.text, body, rank)

    def _function(self, node: Node, name: str, args: list[Expr]) -> Expr:
        if name in ("factorial", "gamma", "Gamma", "exp") and args[0].is_number:
            check_size(node, 1.0, args[0])
        if name in OF_REALS and any(arg.has(S.ImaginaryUnit) for arg in args):
            raise node.error(f"{name} takes only real numbers")
        return FUNCTIONS[name].make(*args)
