"""The law of a named family with given parameters."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Self

import sympy as sp
from sympy import Basic, Expr, S

from symstat.calculus.inverse import inverse
from symstat.calculus.ranges import Interval
from symstat.calculus.refine import refine
from symstat.core.build import conjuncts, parameter, relation, substitute, symbols_in
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part, Stretch
from symstat.core.text import text
from symstat.model.families import FAMILIES, SHORT_NAMES, Family
from symstat.model.parts import span
from symstat.notation.reader import Reader, read
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import suggestion

BY_NAME = {family.name.lower(): family for family in FAMILIES}
BY_NAME |= {short.lower(): BY_NAME[name.lower()] for short, name in SHORT_NAMES.items()}
SPELLINGS = {"lambda": "lam", "variance": "var", "std": "sd"}
X = parameter("x")


class Named:
    """A family with values for its parameters."""

    def __init__(self, family: Family, given: dict[str, Expr]) -> None:
        self.family, self.given = family, given
        self.values = {parameter(keyword): value for keyword, value in given.items()}
        for keyword, (stands_for, formula) in family.alternatives.items():
            if keyword in given:
                self.values[parameter(stands_for)] = substitute(_expression(formula), self.values)

    @classmethod
    def of(cls, name: str, /, **given: Expr) -> Self:
        return cls(BY_NAME[name.lower()], given)

    @classmethod
    def read(cls, call: Node, reader: Reader, forms: Iterable[str]) -> Self:
        """From a call such as Gamma(shape=k, rate=2). `forms` are what else it might have been."""
        name = call.text.lower().replace("_", "")
        by_variance = name == "n"
        if name not in BY_NAME and not by_variance:
            known = [*(family.name for family in FAMILIES), *forms]
            raise ModelError(f"{call.text} is not a known family{suggestion(call.text, known)}")
        family = BY_NAME["normal" if by_variance else name]
        return cls(family, _arguments(family, call, reader, ["mean", "var"] if by_variance else None))

    def alternative(self, keyword: str, facts: Facts) -> Expr:
        """The value of another keyword for the same law, such as the rate for a scale."""
        stands_for, formula = self.family.alternatives[keyword]
        where = Interval(parameter(keyword), S.Zero, S.Infinity, facts)
        return inverse(_expression(formula), self.values[parameter(stands_for)], where)

    def requirements(self) -> Iterator[tuple[Basic, str]]:
        """Each condition on the parameters, and how the family words it."""
        positive = self.family.positive.split()
        for keyword, value in self.given.items():
            if self.family.alternatives.get(keyword, (keyword,))[0] in positive:
                yield relation(sp.Gt, value, 0), f"{self.family.name} needs {keyword} > 0"
        for condition in conjuncts(_expression(self.family.requires or "True")):
            yield substitute(condition, self.values), f"{self.family.name} needs {text(condition)}"

    def conventions(self) -> Iterator[Basic]:
        """What is assumed unless the facts say otherwise, as that the sigma of N(0, sigma^2) is positive."""
        for value in self.values.values():
            yield from (
                relation(sp.Gt, part.args[0], 0)
                for part in value.atoms(sp.Abs)
                if value not in self.given.values()
            )
        for condition in conjuncts(_expression(self.family.generic or "True")):
            if symbols_in(condition := substitute(condition, self.values)):
                yield condition

    def law(self, x: Expr, facts: Facts) -> Law:
        values = {symbol: refine(facts.reduce(value), facts) for symbol, value in self.values.items()}
        parts = []
        for part in _parts(self.family.name):
            part = part.substituted({**values, X: x})
            if part.formula != 0 and not (isinstance(part, Stretch) and facts.zero(part.hi - part.lo)):
                part = replace(part, lo=refine(part.lo, facts), hi=refine(part.hi, facts))
                degenerate = any(power.base == 0 for power in part.formula.atoms(sp.Pow))
                parts.append(
                    replace(
                        part,
                        formula=refine(part.formula, span(part, x, facts).inside if degenerate else facts),
                    )
                )
        return Law(x, without_double_counting(parts), self.family.name, tuple(self.given.items()))


def _arguments(family: Family, call: Node, reader: Reader, order: list[str] | None) -> dict[str, Expr]:
    keywords = family.parameters.split()
    given: dict[str, Expr] = {}
    for position, item in enumerate(call.children):
        if item.kind == "comparison" and item.children[0].kind == "name" and item.children[1].text == "=":
            keyword, item = item.children[0].text.lower(), item.children[2]
        elif family.keywords_only and order is None:
            raise ModelError(
                _readings(
                    family,
                    [text(reader.value(child)) for child in call.children if child.kind != "comparison"],
                )
            )
        elif position < len(keywords):
            keyword = (order or keywords)[position]
        else:
            raise ModelError(f"too many parameters: write {_usage(family)}")
        keyword = SPELLINGS.get(keyword, keyword)
        if keyword in given or keyword not in (*keywords, *family.alternatives):
            problem = "given twice" if keyword in given else "not a parameter"
            raise ModelError(f"{keyword} is {problem}: write {_usage(family)}")
        given[keyword] = reader.value(item)
        if given[keyword].has(S.NaN, S.Infinity, S.NegativeInfinity, S.ImaginaryUnit):
            raise ModelError(f"{family.name} needs a real, finite {keyword}, not {text(given[keyword])}")
    if sorted(family.alternatives.get(keyword, (keyword,))[0] for keyword in given) != sorted(keywords):
        raise ModelError(f"a parameter is missing or given twice: write {_usage(family)}")
    return given


def without_double_counting(parts: list[Part]) -> tuple[Part, ...]:
    """Where two pieces of a density both claim the point at which they meet, the first has it."""
    claimed = {part.hi for part in parts if isinstance(part, Stretch) and part.closed[1]}
    return tuple(
        replace(part, closed=(False, part.closed[1]))
        if isinstance(part, Stretch) and part.lo in claimed
        else part
        for part in parts
    )


@cache
def _expression(source: str) -> Basic:
    return read(source)


@cache
def _parts(name: str) -> tuple[Part, ...]:
    (call,) = parse(BY_NAME[name.lower()].law)
    reader = Reader(frozenset())
    if call.text == "table":
        entries = ([*map(reader.value, item.children)] for item in call.children)
        return tuple(Atom(mass, value, value) for value, mass in entries)
    formulas, supports = map(reader.value, call.children[::2]), [*map(reader.condition, call.children[1::2])]
    kind = Lattice if call.text == "pmf" else Stretch
    return tuple(
        _part(kind, formula, support)
        for formula, support in zip(formulas, supports or [sp.true], strict=True)
    )


def _part(kind: type[Part], formula: Expr, support: Basic) -> Part:
    ends, closed = [S.NegativeInfinity, S.Infinity], [False, False]
    for bound in conjuncts(support):
        upper = int(bound.lts == X)
        ends[upper], closed[upper] = (bound.lts, bound.gts)[upper], "=" in bound.rel_op
    return kind(formula, ends[0], ends[1], (closed[0], closed[1]))


def _usage(family: Family) -> str:
    def choices(keyword: str) -> str:
        others = [other for other, (stands_for, _) in family.alternatives.items() if stands_for == keyword]
        return " or ".join(f"{word}=..." for word in (keyword, *others))

    return f"{family.name}({', '.join(map(choices, family.parameters.split()))})"


def _readings(family: Family, values: list[str]) -> str:
    keywords = family.parameters.split()
    if len(values) != len(keywords):
        return f"books disagree on the parameters of {family.name}, so name each: {_usage(family)}"
    others = [
        [other if k == stands_for else k for k in keywords]
        for other, (stands_for, _) in family.alternatives.items()
    ]
    orders = (keywords, *(others or [keywords[::-1]]))
    readings = (f"{family.name}({', '.join(map('{}={}'.format, order, values))})" for order in orders)
    return f"books disagree on what {family.name}({', '.join(values)}) means: write {' or '.join(readings)}"
