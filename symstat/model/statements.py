"""The statements of a model, sorted by kind."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from sympy import Basic, Expr

from symstat.core.build import conjuncts, parameter, substitute
from symstat.core.errors import ModelError
from symstat.core.nodes import Event, Observation, Quantity, RandomVariable, Statistic, random_variables
from symstat.core.text import text
from symstat.model.forms import FORMS, require_a_law
from symstat.model.multivariate import remainder
from symstat.notation.reader import Reader, names_in
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import CONSTANTS

MOST_JOINT = 8


@dataclass
class Draw:
    """One statement with a tilde."""

    variables: tuple[RandomVariable, ...]
    call: Node
    size: Node | None = None
    parents: frozenset[RandomVariable] = frozenset()


@dataclass
class Statements:
    reader: Reader
    draws: list[Draw] = field(default_factory=list)
    """Parents come first."""
    definitions: dict[RandomVariable, Expr] = field(default_factory=dict)
    assumptions: list[Basic] = field(default_factory=list)
    unknowns: list[Expr] = field(default_factory=list)
    known: list[Expr] = field(default_factory=list)
    equations: list[Basic] = field(default_factory=list)
    """Those about probabilities and means, which tie down the unknowns or the events."""
    events: list[Event] = field(default_factory=list)
    groups: dict[tuple[str, int], list[Basic]] = field(default_factory=lambda: defaultdict(list))
    """The events that one statement calls independent or disjoint, by that word and its position."""

    def declare(self, name: Node, kind: type[RandomVariable] = RandomVariable) -> RandomVariable:
        if name.kind != "name" or name.text in CONSTANTS:
            raise name.error("expected a random variable here, as in X, (X, Y) or X[1..n]")
        if name.text in self.reader.meanings:
            raise ModelError(f"{name.text} is declared twice")
        variable = kind(name.text, real=True)
        self.reader = self.reader.binding({name.text: variable})
        return variable

    def draw(self, left: Node, call: Node) -> None:
        require_a_law(call)
        if left.kind != "call":
            names = left.children if left.kind == "group" else (left,)
            if len(names) > MOST_JOINT:
                raise left.error(f"a joint law may have at most {MOST_JOINT} variables")
            self.draws.append(Draw(tuple(map(self.declare, names)), call))
            return
        if [part.kind for part in left.children] != ["range"] or left.children[0].children[0].text != "1":
            raise left.error(f"a sample is declared as {left.text}[1..n]")
        sample = self.declare(replace(left, kind="name"))
        self.reader = replace(self.reader, samples=self.reader.samples | {sample})
        self.draws.append(Draw((sample,), call, left.children[0].children[1]))

    def add(self, node: Node) -> None:
        if node.kind == "trait" and not node.children[1].text.startswith("integer"):
            self._trait(*node.children)
        elif (
            _is_equation(node)
            and node.children[0].kind == "name"
            and random_variables(value := self.reader.value(node.children[2]))
        ):
            self.definitions[self.declare(node.children[0])] = value
        else:
            for condition in conjuncts(self.reader.condition(node)):
                if random_variables(condition):
                    advice = "use truncated(...), or condition the question on it"
                    raise ModelError(f"{text(condition)} is an event, not an assumption: {advice}")
                (self.equations if condition.has(Quantity) else self.assumptions).append(condition)

    def _trait(self, subject: Node, trait: Node) -> None:
        if trait.text in ("independent", "disjoint"):
            if not isinstance(event := self.reader.anything(subject), Event):
                advice = "variables that are declared apart are independent already"
                raise subject.error(f"only an event can be called {trait.text}; {advice}")
            self.groups[trait.text, trait.position].append(event)
        elif subject.kind != "name" or subject.text in self.reader.meanings or subject.text in CONSTANTS:
            raise subject.error(f"only a parameter can be {trait.text}")
        else:
            (self.unknowns if trait.text == "unknown" else self.known).append(parameter(subject.text))

    def spelt_out(self) -> Reader:
        """The reader to which a variable that is a function of others means that function."""
        meanings: dict[Basic, Basic] = {}
        for variable, value in self.definitions.items():
            meanings[variable] = substitute(value, meanings)
        return self.reader.binding({variable.name: value for variable, value in meanings.items()})

    def order_draws(self) -> None:
        reader, owners = self.spelt_out(), {v: i for i, draw in enumerate(self.draws) for v in draw.variables}
        for draw in self.draws:
            own = set()
            if draw.call.text.lower() in FORMS:
                own = {name for variable in draw.variables for name in (variable.name, variable.name.lower())}
            words = {
                part.text
                for node in filter(None, (draw.call, draw.size))
                for part in node.walk()
                if part.kind == "name" or reader.meanings.get(part.text) in reader.samples
            }
            used = [reader.meanings[name] for name in words - own if name in reader.meanings]
            draw.parents = frozenset().union(*map(random_variables, used))
            if any(use.has(Statistic, Observation, Event, Quantity, *reader.samples) for use in used):
                raise ModelError(f"the law of {draw.variables[0].name} cannot depend on a sample or an event")
        sorter = TopologicalSorter(
            {i: {owners[v] for v in draw.parents} for i, draw in enumerate(self.draws)}
        )
        try:
            sorter.prepare()
        except CycleError as cycle:
            names = [self.draws[i].variables[0].name for i in reversed(cycle.args[1])]
            links = ", and ".join(f"{child} depends on {parent}" for child, parent in pairwise(names))
            raise ModelError(f"the hierarchy is cyclic: {links}") from None
        ready, ordered = set[int](), []
        while sorter.is_active():
            ready |= set(sorter.get_ready())
            ready.remove(first := min(ready))  # so that the order of declaration is kept where it can be
            ordered.append(self.draws[first])
            sorter.done(first)
        self.draws = ordered


def _is_equation(node: Node) -> bool:
    return node.kind == "comparison" and len(node.children) == 3 and node.children[1].text == "="


def _spread(nodes: tuple[Node, ...]) -> list[Node]:
    """`a, b > 0` as `a > 0` and `b > 0`."""
    found: list[Node] = []
    waiting: list[Node] = []
    for node in nodes:
        if node.kind == "name":
            waiting.append(node)
            continue
        if waiting and (not node.children or node.children[0].kind != "name" or _is_equation(node)):
            break
        found += [*(replace(node, children=(name, *node.children[1:])) for name in waiting), node]
        waiting = []
    if waiting:
        raise waiting[0].error("expected a statement, such as X ~ Poisson(2) or a > 0")
    return found


def read_statements(given: str) -> Statements:
    nodes = _spread(parse(given))
    statements, others = Statements(Reader(names_in(nodes))), []
    for node in nodes:
        if node.kind == "draw":
            statements.draw(*node.children)
        elif node.kind == "trait" and node.children[1].text.startswith("event"):
            statements.events.append(statements.declare(node.children[0], Event))
        else:
            others.append(node)
    for draw in statements.draws:
        if (rest := remainder(draw.variables, draw.call, statements.reader)) is not None:
            statements.definitions[draw.variables[-1]], draw.variables = rest, draw.variables[:-1]
    for node in others:
        statements.add(node)
    statements.order_draws()
    return statements
