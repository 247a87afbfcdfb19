"""From a syntax tree to an expression."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symstat.core.build import apply, bound, only_if, parameter, piecewise, raised, relation, whole
from symstat.core.nodes import (
    Event,
    Integral,
    Limit,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    Sum,
    is_condition,
    loose_variables,
    random_variables,
)
from symstat.core.special import HeldPower
from symstat.core.text import text
from symstat.notation.limits import MOST_DIGITS, MOST_DIGITS_IMPLIED
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import (
    CONSTANTS,
    FUNCTIONS,
    JOINT,
    OF_REALS,
    ORDINARY_UNLESS_CALLED,
    PROSE,
    QUANTITIES,
    STATISTICS,
    suggestion,
)

RELATIONS = {"<": sp.Lt, "<=": sp.Le, "≤": sp.Le, ">": sp.Gt, ">=": sp.Ge, "≥": sp.Ge}
RELATIONS |= {"=": sp.Eq, "==": sp.Eq, "!=": sp.Ne, "≠": sp.Ne}
FORMS = ("Piecewise", "indicator", "hyper", "Sum", "Integral", "Limit")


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

    def binding(self, meanings: Mapping[str, Basic]) -> "Reader":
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
            _check_size(node, abs(_logarithm(base if base.is_number else coefficient)), exponent)
        if base is S.Zero and exponent.is_negative:
            raise node.error("this divides by zero")
        if base.is_Rational and exponent.is_Integer and abs(exponent) * _logarithm(base) < MOST_DIGITS / 10:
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
            _check_count(node, range(1, 2))
            index = self.value(items[0])
            return Observation.of(self.meanings[name], index, f"{name}[{text(index)}]")
        if name in QUANTITIES:
            return self._quantity(node, items)
        if name in STATISTICS and len(items) == 1 + (name == "order") and not self._juxtaposes(node):
            return self._statistic(node, *map(self.value, items))
        if name in FUNCTIONS:
            _check_count(node, FUNCTIONS[name].counts)
            return self._function(node, name, [self.value(item) for item in items])
        if name in FORMS:
            return self._form(node, items)
        if self._juxtaposes(node):
            return sp.Mul(*self._last_factor(node))
        if name == "D" and any(isinstance(self.meanings.get(n.text), RandomVariable) for n in node.walk()):
            return self._quantity(replace(node, text="Var"), items)  # as Chinese books write it
        hint = (
            suggestion(name, [*FUNCTIONS, *QUANTITIES, *FORMS, *STATISTICS])
            or f"; for a product, write {name}*(...)"
        )
        raise node.error(f"{name} is not a known function{hint}")

    def _statistic(self, node: Node, body: Expr, rank: Expr = S.Zero) -> Statistic:
        if not loose_variables(body) & self.samples:
            raise node.error(f"{node.text}(...) needs a sample, which is declared as X[1..n] ~ ...")
        return Statistic.of(node.text, body, rank)

    def _function(self, node: Node, name: str, args: list[Expr]) -> Expr:
        if name in ("factorial", "gamma", "Gamma", "exp") and args[0].is_number:
            _check_size(node, 1.0, args[0])
        if name in OF_REALS and any(arg.has(S.ImaginaryUnit) for arg in args):
            raise node.error(f"{name} takes only real numbers")
        return FUNCTIONS[name].make(*args)

    def _form(self, node: Node, items: Sequence[Node]) -> Expr:
        if node.text == "Piecewise":
            if not items or any(item.kind != "group" or len(item.children) != 2 for item in items):
                raise node.error("write Piecewise((value, condition), ...)")
            return piecewise((self.anything(v), self.condition(c)) for v, c in (i.children for i in items))
        if node.text == "indicator":
            _check_count(node, range(1, 2))
            return only_if(self.condition(items[0]))
        if node.text == "hyper":
            _check_count(node, range(3, 4))
            if any(item.kind != "group" for item in items[:2]):
                raise node.error("write hyper([a, ...], [b, ...], z)")
            upper, lower = ([self.value(entry) for entry in item.children] for item in items[:2])
            return sp.hyper(upper, lower, self.value(items[2]))
        count = 3 if node.text == "Limit" else 4
        _check_count(node, range(count, count + 1))
        body, variable, lo, hi = items[0], items[1], items[2], items[-1]
        if variable.kind != "name" or (node.text == "Limit" and variable.text in self.meanings):
            raise variable.error("expected the name of a variable here")
        if node.text == "Limit":
            point = self.value(lo)
            return Limit.over(
                self.value(body), self.value(variable), point, -S.One if point is S.Infinity else S.One
            )
        x = bound(variable.text)
        kind = Sum if node.text == "Sum" else Integral
        return kind.over(self.binding({variable.text: x}).value(body), x, self.value(lo), self.value(hi))

    def _quantity(self, node: Node, items: Sequence[Node]) -> Quantity:
        name, counts = node.text, QUANTITIES[node.text]
        plain, conditions = list(items), list[Node]()
        if bar := next((i + 1 for i, item in enumerate(items) if item.kind == "given"), 0):
            end = len(items) - max(counts.start + 1 - bar, 0) if len(counts) == 1 else bar
            plain[bar - 1 : max(end, bar)] = items[bar - 1].children[:1]
            conditions = [items[bar - 1].children[1], *items[bar:end]]
        if name == "P" and plain:
            return Quantity.of(
                name, sp.And(*map(self.condition, plain)), given=self._condition_of(conditions)
            )
        _check_count(replace(node, children=tuple(plain)), range(counts.start + 1, counts.stop + 1))
        joint = name in JOINT and plain[0].kind == "group" and len(plain[0].children) > 1
        if joint and (plain[1].kind != "group" or len(plain[1].children) != len(plain[0].children)):
            raise plain[1].error(f"give one value for each variable, as in {name}((X, Y), (x, y))")
        args = [
            sp.Tuple(*map(self.value, item.children)) if joint else self._argument(name, item)
            for item in plain
        ]
        return Quantity.of(name, *args, given=self._condition_of(conditions))

    def _argument(self, name: str, item: Node) -> Basic:
        return self.anything(item) if name == "independent" else self.value(item)

    def _condition_of(self, items: Sequence[Node]) -> Basic:
        """What follows the bar: conditions, or the variables of which the quantity is to be a function."""
        parts = [
            part for item in items for part in (item.children if item.kind in ("and", "group") else [item])
        ]
        meanings = [self.anything(part) for part in parts]
        if meanings and all(random_variables(part) and not is_condition(part) for part in meanings):
            return sp.Tuple(*meanings)
        return sp.And(*map(self.condition, parts))


def _check_count(call: Node, counts: range) -> None:
    if len(call.children) not in counts:
        wanted = f"{counts.start}" if len(counts) == 1 else f"{counts.start} to {counts.stop - 1}"
        raise call.error(
            f"{call.text} takes {wanted} argument{'s' * (wanted != '1')}, not {len(call.children)}"
        )


def _logarithm(number: Expr) -> float:
    """About how many digits a number takes to write."""
    if number.is_Rational:
        return math.log10(max(abs(number.p), number.q))
    if isinstance(number, HeldPower):
        return _logarithm(number.args[0]) * abs(float(number.args[1]))
    return 1.0 + sum(map(_logarithm, number.args))


def _check_size(node: Node, digits: float, exponent: Expr) -> None:
    if not digits or (not exponent.is_finite and not exponent.has(HeldPower)):
        return
    if digits * abs(exponent.evalf(5)) > MOST_DIGITS_IMPLIED:
        raise node.error(f"this number would have more than {MOST_DIGITS_IMPLIED:,} digits")
