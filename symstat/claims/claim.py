"""A link as two expressions and their conditions, in each way that it can be read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr

from symstat.claims.link import Link
from symstat.claims.operators import Antiderivative, ClaimReader, index_of, indexed_in, sums_in
from symstat.claims.outcome import Undecided
from symstat.claims.reading import Notes
from symstat.core.build import (
    bound,
    depends,
    parameter,
    relation,
    split_product,
    substitute,
    symbols_in,
    whole,
)
from symstat.core.nodes import DerivativeAt, Event, Quantity, RandomVariable, declared, outermost
from symstat.model.build import Model, build_model
from symstat.notation.syntax import Node

SIZES = (3, 2, 4)
"""Sums over data are written out for these."""


@dataclass(frozen=True)
class Claim:
    left: Expr
    sign: str
    right: Expr
    stated: tuple[Basic, ...]
    """The conditions that are written beside it."""
    given: str
    notes: Notes
    size: int | None = None

    @property
    def model(self) -> Model:
        return build_model(self.given)

    @property
    def parameters(self) -> set[Basic]:
        return set(map(parameter, self.model.reader.names))

    @cached_property
    def sides(self) -> sp.Tuple:
        return sp.Tuple(self.left, self.right)

    @cached_property
    def undeclared(self) -> set[RandomVariable]:
        return {
            v for v in self.sides.atoms(RandomVariable) if declared(v).name not in self.model.reader.meanings
        }

    @cached_property
    def strangers(self) -> list[str]:
        """Symbols on one side that nothing accounts for, and that may stand for anything."""
        known = symbols_in(sp.Tuple(*self.stated, *self.sides.atoms(Quantity, DerivativeAt)))
        named = self.sides.has(Quantity) or self.given or any(side.is_Symbol for side in self.sides)
        lone = (symbols_in(self.left) ^ symbols_in(self.right)) - known if named and not self.size else ()
        constants = self.model.reader.names - {*self.model.reader.meanings}
        return sorted({s.name for s in lone if not isinstance(s, RandomVariable)} - constants)

    @cached_property
    def conditions(self) -> list[Basic]:
        """With what goes without saying: that sigma is positive, and that n, m and k are whole."""
        symbols = symbols_in(self.sides)
        said = {
            *symbols_in(sp.Tuple(*self.model.assumptions.stated)),
            *map(parameter, self.model.reader.names),
        }
        implied = [
            c
            for c in self.notes.conditions
            if symbols_in(c) and symbols_in(c) <= symbols and not c.has(Quantity, RandomVariable, sp.oo)
        ]
        implied = [
            c
            for c in implied
            if not (
                isinstance(c, sp.Eq)
                and c.lhs in said
                and any(c.lhs in law.symbols for law in self.model.laws.values())
            )
        ]
        for symbol in symbols - said - symbols_in(sp.Tuple(*self.stated)):
            implied += [relation(sp.Gt, symbol, 0)] * (symbol.name.partition("_")[0] in ("sigma", "n", "m"))
            implied += [whole(symbol)] * (symbol.name in ("n", "m", "k"))
        return [*self.model.assumptions.stated, *self.stated, *implied]


def reader_for(link: Link, nodes: tuple[Node, ...], with_variables: bool = True) -> ClaimReader:
    model, parts = build_model(link.given), [part for node in (*link.chain, *nodes) for part in node.walk()]
    alone = {
        part.text
        for part in parts
        if part.kind == "name" or (part.kind == "letter" and part.children[2].kind == "none")
    }
    meanings = dict(model.reader.meanings) if with_variables else {}
    if _has_an_imaginary_unit(nodes) and "i" not in model.reader.names:
        meanings["i"] = sp.I
    integrated = tuple(
        part.children[3].text for part in reversed(parts) if part.kind == "big" and part.text == "int"
    )
    return ClaimReader(
        model.reader.names | alone,
        meanings,
        model.reader.samples if with_variables else frozenset(),
        model,
        dict(link.conventions),
        dict(link.labels),
        integrated=integrated,
    )


def _has_an_imaginary_unit(nodes: tuple[Node, ...]) -> bool:
    parts = [part for node in nodes for part in node.walk()]
    if any(index_of(big) == "i" for big in sums_in(nodes)) or any(
        p.kind == "letter" and p.children[0].text == "i" for p in parts
    ):
        return False
    exponents = (
        part.children[1] if part.kind == "letter" else part
        for part in parts
        if part.text in ("e", "exp") and part.children
    )
    return any(part.text in ("varphi", "phi") for part in parts) or any(
        p.text == "i" for e in exponents for p in e.walk()
    )


def claims(link: Link, left: Node, right: Node, nudged: int | None = None) -> Iterator[Claim]:
    """One claim; or, if it has sums over data, one for each size."""
    nodes = (left, right)
    words = {part.text for node in nodes for part in node.walk()}
    reader = replace(reader_for(link, nodes), nudged=nudged)
    over_data = [
        big
        for big in sums_in(nodes)
        if any(reader.meanings.get(p.text) not in reader.samples for p in indexed_in(big))
    ]
    if not over_data:
        first = _read(link, reader, left, right)
        if first.sides.has(Quantity) or not first.sides.has(RandomVariable) or link.sign == "∼":
            yield first
            return
    if not words & {"E", "Var", "P", "Pr", "Cov", "D"}:
        reader, over_data = (
            replace(reader_for(link, nodes, False), nudged=nudged),
            [big for big in sums_in(nodes) if any(indexed_in(big))],
        )
    limits = {big.children[2].text if big.children[2].kind == "letter" else "n" for big in over_data}
    for size in SIZES if over_data else (None,):
        counted = reader.binding(dict.fromkeys(limits - {"oo"}, sp.S(size)))
        yield _read(link, replace(counted, size=size, notes=Notes()), left, right)


def _read(link: Link, reader: ClaimReader, left: Node, right: Node) -> Claim:
    sides = sp.Tuple(reader.value(left), reader.value(right))
    sides = substitute(
        sides, {parameter(v.name): v for v in sides.atoms(RandomVariable) if not isinstance(v, Event)}
    )
    stated = list(reader.conditions(link.conditions))
    for equation in [c for c in stated if isinstance(c, sp.Eq) and c.lhs.is_Symbol]:  # such as q = 1 - p
        letter, meaning = equation.args
        if not (
            depends(meaning, letter) or letter in reader.parameters or isinstance(letter, RandomVariable)
        ):
            others = sp.Tuple(*(c for c in stated if c != equation))
            sides, (*stated,) = (substitute(each, {letter: meaning}) for each in (sides, others))
    if reader.notes.bits and not any(
        q.name not in ("entropy", "KL", "E", "P", "pmf", "pdf") for q in sides.atoms(Quantity)
    ):
        sides = substitute(
            sides, {q: q / sp.log(2) for q in outermost(sides, Quantity) if q.name in ("entropy", "KL")}
        )
    if antiderivatives := sides.atoms(Antiderivative):
        sides = sp.Tuple(
            *(_differentiated(side, antiderivatives.copy().pop().span[1], reader.notes) for side in sides)
        )
    return Claim(sides[0], link.sign, sides[1], tuple(stated), link.given, reader.notes, reader.size)


def _differentiated(side: Expr, x: Expr, notes: Notes) -> Expr:
    """Indefinite integrals are equal only up to a constant."""
    terms = []
    for term in sp.Add.make_args(side):
        factor, rest = split_product(term, x)
        if isinstance(rest, Antiderivative):
            terms.append(factor * substitute(rest.body, {rest.span[0]: x}))
        elif term.has(Antiderivative):
            raise Undecided("an integral with no limits stands inside another operation")
        elif depends(term, x):
            terms.append(DerivativeAt.over(substitute(term, {x: bound("#x")}), bound("#x"), x, sp.S.One))
    if not terms:
        raise Undecided("an integral has no limits")
    return sp.Add(*terms)
