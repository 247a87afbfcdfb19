"""The models that a document declares, as it is read from top to bottom."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from symstat.claims.families import written_law
from symstat.claims.link import Link
from symstat.notation.latex.statements import Chain
from symstat.notation.syntax import Node

Translate = Callable[..., Any]
"""Calls a function of `claims.laws` under the time limit."""


@dataclass(frozen=True)
class Declaration:
    text: str
    """In the notation."""
    names: frozenset[str]
    """The variables that it declares."""
    family: str | None = None
    replaces: "Declaration | None" = None
    """For a displayed density, which may be a passing example: the declaration before it."""
    defined: bool = False
    """Whether it is a function of other variables."""
    doubted: bool = False
    """Whether the prose has since gone on to another subject, or given the variable a new meaning."""
    stated: bool = False
    """Whether it is from a comment or from `given`."""
    old: bool = False
    """Whether it is from an earlier section."""


def name_of(node: Node, small: bool = False) -> str | None:
    """Of a capital letter that stands alone, with any subscript."""
    if node.kind != "letter" or not re.fullmatch("[A-Z]|[a-z]+" if small else "[A-Z]|xi|eta", node.text):
        return None
    below, above, tail = node.children
    plain = above.kind == tail.kind == "none" and below.kind in ("none", "number", "letter")
    return "_".join(filter(None, (node.text, below.text))) if plain else None


def mentioned(nodes: Iterable[Node]) -> set[str]:
    letters = [part for node in nodes for part in node.walk() if part.kind == "letter"]
    points = {
        part.children[2].children[0].text.upper()
        for part in letters
        if part.text in "fFp" and part.children[2].kind == "group" and part.children[0].kind == "none"
    }
    return {name for part in letters for name in (part.text, f"{part.text}_{part.children[0].text}")} | points


@dataclass
class Scope:
    translate: Translate
    conventions: dict[str, int]
    declared: dict[str, Declaration] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    waiting: tuple[str, Sequence[Node]] | None = None
    """The last definition, if its variables are still to be declared."""
    unsettled: set[str] = field(default_factory=set)
    """The letters of which this section has said something that is not in a declaration."""

    def copy(self) -> "Scope":
        return replace(self, declared=dict(self.declared), labels=dict(self.labels))

    def needed(self, names: set[str]) -> list[Declaration]:
        """Those of the variables that are named, or else of the main one, and of all that they depend on."""
        names = {*names, *(self.labels.values() if names & {*self.labels, "q", "cal_N", "KL"} else ())} & set(
            self.declared
        )
        found = dict.fromkeys(
            self.declared[name]
            for name in self.declared
            if name in (names or {"X" if "X" in self.declared else next(reversed(self.declared), "")})
        )
        for _ in self.declared:
            words = {word for old in found for word in re.findall(r"\w+", old.text)}
            found |= dict.fromkeys(new for name, new in self.declared.items() if name in words)
        return [declaration for declaration in dict.fromkeys(self.declared.values()) if declaration in found]

    def link(self, nodes: tuple[Node, ...], declarations: list[Declaration] | None = None) -> Link:
        """One with no sides yet."""
        given = "; ".join(
            d.text for d in (self.needed(mentioned(nodes)) if declarations is None else declarations)
        )
        keys = {
            law.key
            for node in nodes
            for part in node.walk()
            if (law := written_law(_with_any_arguments(part)))
        }
        conventions = tuple(
            sorted((key, reading) for key, reading in self.conventions.items() if key in keys)
        )
        labels = tuple(
            (label, name) for label, name in self.labels.items() if re.search(rf"\b{name}\b", given)
        )
        return Link((), "", (), given=given, conventions=conventions, labels=labels, in_document=True)

    def declare(self, declaration: Declaration) -> None:
        for name in declaration.names:
            self.forget(name)
        self.declared |= dict.fromkeys(sorted(declaration.names), declaration)

    def forget(self, name: str) -> None:
        """With whatever is defined from it."""
        self.declared.pop(name, None)
        self.labels = {label: variable for label, variable in self.labels.items() if variable != name}
        for other in [key for key, old in self.declared.items() if re.search(rf"\b{name}\b", old.text)]:
            self.forget(other)

    def note_families(self, families: tuple[str, ...]) -> None:
        if families:
            current = {d.family for d in self.declared.values()}
            self.declared = {
                name: replace(
                    d, doubted=families[-1] not in current or (d.doubted and d.family != families[-1])
                )
                for name, d in self.declared.items()
            }

    def doubt(self, names: Iterable[str]) -> None:
        """What the user has stated in the notation is not doubted."""
        self.declared |= {
            name: replace(self.declared[name], doubted=True)
            for name in {*names} & {*self.declared}
            if not self.declared[name].stated
        }

    def confirm(self, declarations: list[Declaration], *sides: Node) -> None:
        """An equation that ties a variable to its parameters, and holds, shows that its model is meant."""
        left, right = (mentioned([side]) for side in sides)
        for declaration in declarations:
            parameters = set(re.findall(r"\w+", declaration.text)) - {*self.declared, "x", "e"}
            if declaration.names & left and any(map(str.isalpha, parameters & right - left)):
                for name in declaration.names & {*self.declared}:
                    self.declared[name] = replace(self.declared[name], doubted=False)

    def declare_law(self, chain: Chain, others: Iterable[str] = ()) -> bool:
        """From X ~ ..., X_i ~ ... or P: X ~ .... A law that is not known leaves the variable undeclared."""
        left, right = (side.readings[0] if side.readings else None for side in chain.sides[-2:])
        subject = left.children[0] if left and left.kind == "given" else left
        if subject is None or (name := name_of(subject, small=True)) is None:
            return False
        sample = subject.children[0].text in ("i", "j", "k", "n")
        name = subject.text if sample else name
        if (
            chain.label
            and set(self.labels) - {chain.label}
            and name in self.labels.values()
            and self.labels.get(chain.label) != name
        ):
            name = f"{name}_{chain.label}"
        law = written_law(right) if right and left is subject else None
        parents = (
            [d for d in self.needed(mentioned([right])) if d.names & mentioned([right]) - {name}]
            if right
            else []
        )
        text = (
            law
            and right
            and self.translate(
                "declaration", replace(self.link((right,), parents), in_document=False), name, right
            )
        )
        for each in (name, *others):
            self.forget(each)
            if law and text:
                self.declare(Declaration(f"{each}{'[1..n]' * sample} ~ {text}", frozenset({each}), law.key))
        if chain.label and text:
            self.labels[chain.label] = name
        if text and self.waiting and name in mentioned(self.waiting[1]):
            self.define(*self.waiting)
        return bool(text)

    def define(self, name: str, sides: Sequence[Node]) -> None:
        """From Y = g(X), by the first of its sides that is understood."""
        variables = {letter for letter in mentioned(sides) if re.fullmatch("[A-Z]", letter)}
        if name in variables or any(
            d.defined and re.search(rf"\b{name}\b", d.text) for d in self._of(variables)
        ):
            return  # an equation, or the inverse of a definition
        text = next(filter(None, (self.translate("definition", self.link((s,)), s) for s in sides)), None)
        if text:
            self.declare(Declaration(f"{name} = {text}", frozenset({name}), defined=True))
        elif variables:
            self.forget(name)
        self.waiting = (name, sides) if variables and not text else None

    def _of(self, names: set[str]) -> list[Declaration]:
        return [self.declared[name] for name in names & {*self.declared}]

    def end_section(self) -> None:
        for name in [name for name, old in self.declared.items() if old.defined]:
            self.forget(name)
        self.declared = {name: replace(declaration, old=True) for name, declaration in self.declared.items()}
        self.unsettled, self.waiting = set(), None


def as_a_sample(declaration: Declaration, nodes: tuple[Node, ...], spoken_of: bool) -> Declaration:
    """Where a formula has X_i or a bar over X but no plain X, those are from a sample of X."""
    name, tilde, law = declaration.text.partition(" ~ ")
    parts = [part for node in nodes for part in node.walk()]
    barred = sum(
        part.text == "bar" and part.children[0].text == name and part.children[0].children[0].kind == "none"
        for part in parts
    )
    uses = (part.children for part in parts if part.kind == "letter" and part.text == name)
    letters = [below.kind == "none" for below, _, tail in uses if tail.kind == "none"]
    if not tilde or not letters or sum(letters) > barred:
        return declaration
    return replace(declaration, text=f"{name}[1..n] ~ {law}", doubted=declaration.doubted or not spoken_of)


def _with_any_arguments(node: Node) -> Node:
    """Gam(x; a, b) without its point, so that it is seen to name a family."""
    if node.kind != "letter" or node.children[2].kind != "group":
        return node
    first, *rest = node.children[2].children
    arguments = (
        (first.children[1], *rest)
        if first.kind == "given"
        else rest[1:]
        if rest and rest[0].text == ";"
        else (first, *rest)
    )
    return replace(node, children=(*node.children[:2], replace(node.children[2], children=tuple(arguments))))


def displayed_function(node: Node, spoken_of: Collection[str] = ()) -> tuple[str, str, str] | None:
    """The variable, its point and "density" or "pmf", for f_X(x), f(x) or P(X = k)."""
    if node.kind != "letter" or node.children[2].kind != "group" or node.children[1].kind != "none":
        return None
    below, _, (first, *rest) = *node.children[:2], node.children[2].children
    if node.text in ("P", "Pr") and first.kind == "comparison" and first.children[1].text == "=" and not rest:
        name, point, form = name_of(first.children[0]), first.children[2], "pmf"
    elif node.text in ("f", "p") and (not rest or rest[0].text == ";"):
        point, form = first.children[0] if first.kind == "given" else first, "density"
        capital = point.text.upper() if point.text.upper() in ("Y", "Z", *spoken_of) else "X"
        name = name_of(below) if below.kind != "none" else capital
    else:
        return None
    simple = (
        point.kind == "letter"
        and point.text.islower()
        and all(child.kind == "none" for child in point.children)
    )
    return (name, point.text, form) if name and simple else None


def ambiguous_families(nodes: Iterable[Node]) -> Iterator[tuple[str, int]]:
    """Each with its number of readings."""
    for part in (part for node in nodes for part in node.walk()):
        if (law := written_law(_with_any_arguments(part))) and law.readings[1:]:
            yield law.key, len(law.readings)
