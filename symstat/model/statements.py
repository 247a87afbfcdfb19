"""The statements of a model, sorted by kind."""

from dataclasses import dataclass, field, replace

from sympy import Basic, Expr

from symstat.core.build import conjuncts, parameter
from symstat.core.errors import ModelError
from symstat.core.nodes import Quantity, RandomVariable, random_variables
from symstat.core.text import text
from symstat.notation.reader import Reader, names_in
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import CONSTANTS


@dataclass
class Statements:
    reader: Reader
    draws: dict[RandomVariable, Node] = field(default_factory=dict)
    pairs: dict[RandomVariable, RandomVariable] = field(default_factory=dict)
    """The first and the second variable of each joint law."""
    definitions: dict[RandomVariable, Expr] = field(default_factory=dict)
    assumptions: list[Basic] = field(default_factory=list)
    unknowns: list[Expr] = field(default_factory=list)
    equations: list[Basic] = field(default_factory=list)
    """Those about probabilities and means, which tie down the unknowns."""

    def declare(self, name: Node) -> RandomVariable:
        if name.kind != "name" or name.text in CONSTANTS:
            raise name.error("expected the name of a random variable, or a pair (X, Y), here")
        if name.text in self.reader.meanings:
            raise ModelError(f"{name.text} is declared twice")
        variable = RandomVariable(name.text, real=True)
        self.reader = self.reader.binding({name.text: variable})
        return variable

    def add(self, node: Node) -> None:
        if node.kind == "trait" and not node.children[1].text.startswith("integer"):
            subject, trait = node.children
            if subject.kind != "name" or subject.text in self.reader.meanings or subject.text in CONSTANTS:
                raise subject.error(f"only a parameter can be {trait.text}")
            self.unknowns += [parameter(subject.text)] if trait.text == "unknown" else []
        elif _is_equation(node) and random_variables(value := self.reader.value(node.children[2])):
            self.definitions[self.declare(node.children[0])] = value
        else:
            for condition in conjuncts(self.reader.condition(node)):
                if random_variables(condition):
                    advice = "use truncated(...), or condition the question on it"
                    raise ModelError(f"{text(condition)} is an event, not an assumption: {advice}")
                (self.equations if condition.has(Quantity) else self.assumptions).append(condition)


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
    statements = Statements(Reader(names_in(nodes)))
    for node in nodes:
        if node.kind == "draw":
            left, call = node.children
            names = left.children if left.kind == "group" and len(left.children) == 2 else (left,)
            first, *second = map(statements.declare, names)
            statements.draws |= dict.fromkeys([first, *second], call)
            statements.pairs |= dict(zip([first], second, strict=False))
    for node in nodes:
        if node.kind != "draw":
            statements.add(node)
    return statements
