"""What the letters of a LaTeX formula mean under a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Self

import sympy as sp
from sympy import Basic, Expr, S

from symstat.claims.families import Written
from symstat.core.build import apply, conjuncts, parameter, relation, symbols_in, whole
from symstat.core.nodes import (
    Event,
    Observation,
    Quantity,
    RandomVariable,
    Statistic,
    is_condition,
    random_variables,
)
from symstat.core.text import text
from symstat.model.build import Model, build_model
from symstat.notation.reader import Reader
from symstat.notation.syntax import Node

SETS = {
    "bb_R": (None, False),
    "bb_Z": (None, True),
    "bb_N": (1, True),
    "bb_N0": (0, True),
    "bb_Z+": (1, True),
    "bb_R+": (0, False),
}
"""The lower bound of each, and whether it has only integers."""


@dataclass
class Notes:
    """What reading finds out on the way."""

    conditions: list[Basic] = field(default_factory=list)
    """Those that the notation takes for granted, as that the limit of a sum is whole."""
    doubt: str = ""
    """Why the reading may not be what the author meant."""
    bits: bool = False


@dataclass(frozen=True)
class Letters(Reader):
    model: Model = field(default_factory=lambda: build_model(""))
    conventions: Mapping[str, int] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    size: int | None = None
    """How many data there are, when sums over them are written out."""
    inside: bool = False
    """Within a quantity, where an undeclared capital is random."""
    nudged: int | None = None
    """The position of a decimal that is to be read as one more in its last place."""
    notes: Notes = field(default_factory=Notes)

    @property
    def main(self) -> RandomVariable | None:
        """The variable that is meant where none is named."""
        return self.meanings.get("X") if self.declares("X") else [None, *self.model.laws][-1]

    @property
    def in_the_model(self) -> frozenset[str]:
        """Its names, without the x of a typed density."""
        used = {symbol.name for law in self.model.laws.values() for symbol in law.symbols}
        return self.model.reader.names - ({law.x.name for law in self.model.laws.values()} - used)

    def declares(self, name: str) -> bool:
        return isinstance(self.meanings.get(name), RandomVariable) and name in self.model.reader.meanings

    def conditions(self, nodes: Iterable[Node]) -> tuple[Basic, ...]:
        return tuple(part for node in nodes for part in conjuncts(self.condition(node)))

    def _number(self, node: Node) -> Expr:
        unit = S(10) ** Decimal(node.text).as_tuple().exponent if node.position == self.nudged else 0
        return super()._number(node) + unit

    def _percent(self, node: Node, number: Node) -> Expr:
        return self.value(number) / 100

    def named(self, name: str, node: Node) -> Basic:
        """The model may spell it another way: lam for lambda, or d1 for d_1."""
        known = {*self.in_the_model, *self.meanings}
        spellings = (name, name.replace("_", ""), {"lambda": "lam", "varphi": "phi"}.get(name, name))
        name = next((spelling for spelling in spellings if spelling in known), name)
        if name.startswith(("cal_", "bb_", "bold_")) or "'" in name:
            raise node.error(f"{node.text.replace('_', ' ')} is not understood")
        capital = name[0].isupper() and not name[1:2].isalpha()
        if self.inside and name not in known and (capital or name in ("xi", "eta")):
            return RandomVariable(name, real=True)
        return self._name(replace(node, kind="name", text=name, children=()))

    def subscripted(self, node: Node, below: Node) -> Basic:
        if below.kind == "none":
            return self.named(node.text, node)
        if (node.text, below.text) == ("gamma", "E"):
            return S.EulerGamma
        parts = below.children if below.kind in ("group", "product") else (below,)
        places = [self._place(part) for part in parts if part.kind != "token"]
        sample: Any = self.meanings.get(node.text)
        if sample in self.samples and not self.declares(f"{node.text}_{places[0]}"):
            index = replace(self, inside=False).value(below)
            if below.text == "(":
                return Statistic.of("order", sample, index)
            return sample if index == EACH else Observation.of(sample, index, f"{node.text}[{text(index)}]")
        if below.text == "(" or not all(place.isalnum() for place in places):
            raise below.error("this subscript is not understood")
        return self.named("_".join([node.text, *places]), node)

    def _place(self, part: Node) -> str:
        if part.kind == "letter" and part.text not in self.meanings and part.children[0].kind == "none":
            return part.text
        place = replace(self, inside=False).anything(part)
        return "?" if isinstance(place, sp.Dummy) else str(place)

    def observations(self, letter: Node) -> list[Expr]:
        """The data x_1 to x_n."""
        assert self.size
        return [self.named(f"{letter.text}_{i + 1}", letter) for i in range(self.size)]

    def _accent(self, node: Node, inner: Node) -> Basic:
        simple = inner.kind == "letter" and inner.children[2].kind == "none"
        if (
            node.text == "bar"
            and simple
            and inner.children[1].kind == "none"
            and inner.children[0].text in ("", "n")
        ):
            if self.meanings.get(inner.text) in self.samples:
                return Statistic.of("mean", self.meanings[inner.text])
            if self.size:
                return sp.Add(*self.observations(inner)) / self.size
        if not simple or random_variables(self.anything(inner)):
            raise node.error("this accent is not understood, or its variable is not declared as a sample")
        return self.anything(replace(inner, text=f"{inner.text}{node.text}"))

    def sample_variance(self, node: Node) -> Expr | None:
        """Of S, S_n or S_X."""
        below = node.children[0].text
        if (
            node.text not in ("S", "s")
            or node.text in {*self.meanings, *self.in_the_model}
            or node.children[0].kind == "group"
        ):
            return None
        name = (
            below
            if below not in ("", "n")
            else min((s.name for s in self.samples), default="X" if node.text == "S" else "x")
        )
        if self.meanings.get(name) in self.samples and node.text == "S":
            return Statistic.of("samplevar", self.meanings[name])
        if self.size is None or len(name) > 1:
            return None
        self.notes.doubt = "books differ on the divisor of the sample variance"
        data = self.observations(replace(node, text=name))
        return sp.Add(*((x - sp.Add(*data) / self.size) ** 2 for x in data)) / (self.size - 1)

    def event(self, node: Node) -> Basic:
        """AB is an intersection, and a bar, a prime or ^c a complement."""
        parts = [child for child in node.children if child.kind != "token"]
        signs = [child.text for child in node.children if child.kind == "token"]
        if node.kind in ("and", "group") or (node.kind == "product" and "/" not in signs):
            return sp.And(*map(self.event, parts))
        if node.kind == "or" or (node.kind == "sum" and set(signs) == {"+"}):
            return sp.Or(*map(self.event, parts))
        if node.kind == "sum" and set(signs) == {"-"}:
            return sp.And(self.event(parts[0]), *(_not(self.event(part)) for part in parts[1:]))
        if (
            node.kind == "negation"
            or node.text == "bar"
            or (node.kind == "power" and parts[1].text in COMPLEMENTS)
        ):
            return _not(self.event(parts[0]))
        if node.kind == "name" and node.text not in self.meanings and node.text.isupper():
            return Event(node.text)
        if node.kind != "letter":
            return self.condition(node)
        below, above, tail = node.children
        found = self.subscripted(replace(node, text=node.text.rstrip("'")), below)
        if (
            not isinstance(found, RandomVariable)
            or above.text not in ("", *COMPLEMENTS)
            or (self.declares(found.name) and not isinstance(found, Event))
        ):
            raise node.error("expected an event here")
        found = found if isinstance(found, Event) else Event(found.name)
        found = _not(found) if above.text or "'" in node.text else found
        return found if tail.kind == "none" else sp.And(found, self.event(tail))

    def _list(self, node: Node, first: Node, *rest: Node) -> Basic:
        """Several conditions, or one such as k = 0, 1, ..., n."""
        if rest and first.kind == "comparison" and rest[0].kind not in ("comparison", "member"):
            return self._among(self.value(first.children[0]), [first.children[2], *rest])
        return sp.And(*map(self.condition, (first, *rest)))

    def _among(self, subject: Expr, members: Sequence[Node]) -> Basic:
        values = [None if member.kind == "dots" else self.value(member) for member in members]
        if None not in values:
            return sp.Or(*(relation(sp.Eq, subject, value) for value in values))
        start = [value for value in values[: values.index(None)] if value is not None]
        if not start or any(value != start[0] + i for i, value in enumerate(start)):
            raise members[0].error("this list is not understood")
        end = [relation(sp.Le, subject, values[-1])] if values[-1] is not None else []
        return sp.And(whole(subject), relation(sp.Ge, subject, start[0]), *end)

    def _member(self, node: Node, element: Node, where: Node) -> Basic:
        subject = self.value(element)
        if where.kind == "letter" and (name := "".join(part.text for part in where.walk())) in SETS:
            least, integers = SETS[name]
            below = [] if least is None else [relation(sp.Ge if integers else sp.Gt, subject, least)]
            return sp.And(*below, *[whole(subject)] * integers)
        if where.kind == "group" and where.text == "\\{":
            return self._among(subject, where.children)
        if where.kind != "group" or len(where.children) != 2 or len(where.text) != 2:
            raise where.error("this set is not understood")
        kinds = (sp.Ge if where.text[0] == "[" else sp.Gt, sp.Le if where.text[1] == "]" else sp.Lt)
        return sp.And(
            *(
                relation(kind, subject, self.value(end))
                for kind, end in zip(kinds, where.children, strict=True)
            )
        )

    def _comparison(self, node: Node, *parts: Node) -> Basic:
        if any(sign.text == "→" for sign in parts[1::2]):
            raise node.error("this arrow is not understood")
        return super()._comparison(node, *parts)

    def law_text(self, law: Written, variable: str, reading: int) -> str:
        """In the notation."""
        plain, shown = replace(self, inside=False), []
        for argument in law.arguments:
            keyword = f"{argument.children[0].text}=" if argument.kind == "comparison" else ""
            value = plain.value(argument.children[2] if keyword else argument)
            if law.has_a_square and argument is law.arguments[-1] and not keyword:
                value = value.base if value.is_Pow else sp.sqrt(value)
            shown.append(keyword + (text(value) if value.is_Atom or keyword else f"({text(value)})"))
        return law.readings[min(reading, len(law.readings) - 1)].format(*shown, x=variable.lower())

    def double_factorial(self, n: Expr) -> Expr:
        self.notes.conditions += [whole(symbol) for symbol in symbols_in(n)]
        odd = apply(sp.Mod, n, S(2))
        if all(term.as_coeff_Mul()[0].is_even for term in sp.Add.make_args(n.as_coeff_Add()[1])):
            odd = n.as_coeff_Add()[0] % 2
        return 2 ** (n / 2) * apply(sp.gamma, n / 2 + 1) * (2 / sp.pi) ** (odd / 2)

    def quantity(self, name: str, node: Node, items: Sequence[Node]) -> Basic:
        """E[..], P(..), Var(..) and the others whose arguments are all random."""
        bar = next((i for i, item in enumerate(items) if item.kind == "given"), None)
        subjects = items if bar is None else [*items[:bar], items[bar].children[0]]
        conditions = [] if bar is None else [items[bar].children[1], *items[bar + 1 :]]
        for reader in self._ways_in(node):
            if name == "P":
                arguments, given = (
                    [sp.And(*map(reader.event, subjects))],
                    sp.And(*map(reader.event, conditions)),
                )
            else:
                arguments, given = [*map(reader.value, subjects)], reader._given(conditions)
            if len(arguments) != 1 + (name in ("Cov", "Corr", "KL")):
                raise node.error(f"{node.text} has the wrong number of arguments")
            points = (q.options[0] for q in sp.Tuple(*arguments).atoms(Quantity) if q.options)
            if random_variables(sp.Tuple(*arguments, *points)):
                return Quantity.of(name, *arguments, given=given)
        self.notes.doubt = (
            self.notes.doubt
            if symbols_in(arguments[0]) <= self.parameters
            else "nothing in an expectation is declared to be random"
        )
        if name not in ("E", "Var"):
            raise node.error("nothing in this is declared to be random")
        return arguments[0] if name == "E" else S.Zero

    @property
    def parameters(self) -> set[Basic]:
        return set(map(parameter, self.in_the_model))

    def _ways_in(self, node: Node) -> list[Self]:
        """If no capital is there, a small x stands for the variable."""
        inside = replace(self, inside=True)
        small = {
            name: self.meanings.get(name.upper(), RandomVariable(name.upper(), real=True)) for name in "xyz"
        }
        return [
            inside,
            inside.binding(
                {name: v for name, v in small.items() if name not in {*self.meanings, *self.in_the_model}}
            ),
        ]

    def _given(self, conditions: Sequence[Node]) -> Basic:
        letters = {part.text for item in conditions for part in item.walk() if part.kind == "letter"}
        if letters and all(name in "ABC" and not self.declares(name) for name in letters):
            return sp.And(*map(self.event, conditions))
        parts = [self.anything(item) for item in conditions]
        if parts and not any(map(is_condition, parts)) and all(map(random_variables, parts)):
            return sp.Tuple(*parts)
        return sp.And(*map(self.condition, conditions))


EACH = sp.Dummy("each")
"""The index of a sum over a declared sample."""
COMPLEMENTS = ("c", "C", "\\complement")


def _not(event: Basic) -> Basic:
    return sp.Not(event).to_nnf(simplify=False)
