"""A letter before a bracket: a quantity, a function, or just a factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, S

from symstat.claims.quantities import INVERSES, OF_VARIABLES, Quantities
from symstat.claims.reading import Letters
from symstat.core.build import apply, only_if, parameters_in, raised, relation, symbols_in, whole
from symstat.core.nodes import Quantity, RandomVariable
from symstat.notation.syntax import Node
from symstat.notation.vocabulary import FUNCTIONS

SPECIAL = {
    ("Gamma", 1): "gamma",
    ("Gamma", 2): "uppergamma",
    ("gamma", 2): "lowergamma",
    ("B", 2): "beta",
    ("Beta", 2): "beta",
}
SPECIAL |= {
    ("psi", 1): "digamma",
    ("Phi", 1): "Phi",
    ("zeta", 1): "zeta",
    ("zeta", 2): "zeta",
    ("W", 1): "LambertW",
}
SPECIAL |= {("P", 2): "gammainc", ("C", 2): "binomial", ("Exp", 1): "exp"}
OF_AN_ORDER = {"I": "besseli", "J": "besselj", "K": "besselk", "E": "expint"}


def bracket_of(tail: Node) -> Node:
    """Without the powers and factorials that follow it."""
    return tail if tail.kind in ("group", "none") else bracket_of(tail.children[0])


def _with(tail: Node, name: str) -> Node:
    if tail.kind == "group":
        return replace(tail, kind="name", text=name, children=())
    return replace(tail, children=(_with(tail.children[0], name), *tail.children[1:]))


def _spelt(script: Node) -> str:
    return "".join(part.text for part in script.walk())


@dataclass(frozen=True)
class Functions(Quantities):
    def _letter(self, node: Node, below: Node, above: Node, tail: Node) -> Basic:
        if tail.kind != "none" and (found := self._applied(node, bracket_of(tail).children)) is not None:
            power = above.kind != "none" and _spelt(above) != "-1" and above.text != "("
            return self.binding({"#call": raised(found, self.value(above)) if power else found}).anything(
                _with(tail, "#call")
            )
        if tail.kind == "none":
            return self._alone(node, below, above)
        (first, *others), known = (
            bracket_of(tail).children,
            node.text in self.names or node.text in self.meanings,
        )
        plain = first.kind == "letter" and first.children[1].kind == first.children[2].kind == "none"
        unlike_a_factor = (
            node.text in "fgh" or (node.text[0].isupper() and not self.inside) or "'" in node.text
        )
        if (
            others
            or first.kind in ("given", "comparison")
            or (plain and not known)
            or (unlike_a_factor and not known)
        ):
            raise node.error(f"{node.text}(...) is not a function that is known")
        self.notes.doubt = f"{node.text}(...) may be a function" if plain else self.notes.doubt
        return self._alone(node, below, above) * self.value(tail)

    def _alone(self, node: Node, below: Node, above: Node) -> Basic:
        free = node.text not in {*self.meanings, *self.in_the_model}
        if free and below.kind != "none":
            outside = replace(self, inside=False)
            if node.text == "C" and above.kind != "none":
                return self._function(node, "binomial", [outside.value(below), outside.value(above)])
            if node.text == "H" and (below.kind != "number" or above.text == "(") and not self.inside:
                return apply(
                    sp.harmonic, *(self.value(script) for script in (below, above) if script.kind != "none")
                )
            if node.text == "indicator":
                return only_if(replace(self, inside=True).event(below))
        if free and (moment := self._named_moment(node, below)) is not None:
            squared = above.text == "2" and moment.name == "SD"
            moment = moment.another("Var", moment.subject) if squared else moment
            return moment if squared or above.kind == "none" else raised(moment, self.value(above))
        if free and node.text == "gamma" and below.kind == above.kind == "none" and self.model.laws:
            self.notes.doubt = "gamma may not be Euler's constant"
            return S.EulerGamma
        if (variance := self.sample_variance(node)) is not None:
            return raised(variance, (S.One if above.kind == "none" else self.value(above)) / 2)
        marks = above.text == "(" and above.children[0].kind in ("letter", "number") and node.text != "e"
        if marks or above.text in ("*", "T"):
            raise above.error("this superscript is not understood")
        base = self.subscripted(node, below)
        return base if above.kind == "none" else self._raised(node, base, self.value(above))

    def _applied(self, node: Node, items: Sequence[Node]) -> Basic | None:
        (below, above, _), name = node.children, node.text.rstrip("'")
        order = (
            len(node.text)
            - len(name)
            + (int(self.value(above)) if above.text == "(" and above.children[0].kind == "number" else 0)
        )
        inverse, taken = _spelt(above) == "-1", name in self.meanings or name in self.in_the_model
        if name == "indicator" or (name == "I" and items[0].kind in ("comparison", "member")):
            return (
                only_if(self.event(items[0]))
                if below.kind == "none"
                else only_if(self._member(node, items[0], _as_a_set(below)))
            )
        if name == "hyper":
            return self._hypergeometric(node, items)
        if not taken and (found := self._incomplete_beta(node, name, items)) is not None:
            return found
        if (density := self._named_density(node, items)) is not None:
            return density
        if (found := self._of_a_point(node, name, items, inverse, order)) is not None:
            return found
        word = (
            "KL"
            if (name, below.text) == ("D", "KL")
            else OF_VARIABLES.get(name) or OF_VARIABLES.get(name.lower() if name[1:] else "")
        )
        of_variables = not self.inside and all(
            item.kind == "letter" and self.declares(item.text) for item in items
        )
        if (
            word
            and (not taken or of_variables)
            and (found := self._of_variables(word, node, items)) is not None
        ):
            return found
        if any(item.kind in ("given", "token", "comparison") for item in items):
            return None
        about_a_parameter = (
            len(items) == 1 and below.kind == "none" and self.main and not taken and not self.samples
        )
        if name in ("I", "cal_I") and about_a_parameter and self.anything(items[0]) in self.parameters:
            self.notes.doubt = "I may not be the information in one observation"
            return Quantity.of("fisher", self.main, self.value(items[0]))
        if name == "kappa" and below.kind == "number":
            return Quantity.of("cumulant", replace(self, inside=True).value(items[0]), self.value(below))
        special = SPECIAL.get((name, len(items))) or (
            name if name[2:] and name in FUNCTIONS and name not in ("gamma", "beta") else None
        )
        if below.kind != "none" and not taken:
            special = (
                "betainc"
                if (name, len(items)) == ("I", 2)
                else OF_AN_ORDER.get(name) or (special if name == "W" else None)
            )
            items = [*items, below] if special in ("betainc", "LambertW") else [below, *items]
        if name in ("phi", "varphi") and not taken and below.kind == "none" and len(items) == 1:
            self.notes.doubt = "phi may not be the standard normal density"
            return self.differentiated(
                lambda x: sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi), self.value(items[0]), order
            )
        if (
            special is None
            or taken
            or len(items) not in FUNCTIONS[special].counts
            or (inverse and special not in INVERSES)
        ):
            return None
        *others, last = map(self.value, items)
        if special == "digamma":
            return apply(sp.polygamma, self.value(above) if above.text == "(" else S(order), last)
        return self.differentiated(
            lambda x: self._function(node, INVERSES[special] if inverse else special, [*others, x]),
            last,
            order,
        )

    def _hypergeometric(self, node: Node, items: Sequence[Node]) -> Expr:
        *parameters, z = (self.value(item) for item in items if item.kind != "token")
        upper, lower = (
            int(count.text) if count.text.isdigit() else -1 for count in node.children[0].children
        )
        if min(upper, lower) < 0 or upper + lower != len(parameters):
            raise node.error("this hypergeometric function has the wrong number of arguments")
        return sp.hyper(parameters[:upper], parameters[upper:], z)

    def _incomplete_beta(self, node: Node, name: str, items: Sequence[Node]) -> Expr | None:
        """B(x; a, b), I(x; a, b) or B_x(a, b)."""
        if name in ("B", "I") and [item.kind == "token" for item in items] == [False, True, False, False]:
            x, _, a, b = items
        elif name == "B" and len(items) == 2 and node.children[0].kind != "none":
            x, a, b = node.children[0], *items
        else:
            return None
        shapes = [self.value(a), self.value(b)]
        self.notes.conditions += [relation(sp.Gt, v, 0) for v in (*shapes, self.value(x), 1 - self.value(x))]
        share = self._function(node, "betainc", [*shapes, self.value(x)])
        return share if name == "I" else share * self._function(node, "beta", shapes)

    def _function(self, node: Node, name: str, args: list[Expr]) -> Expr:
        if name in ("factorial", "binomial"):
            self.notes.conditions += [whole(s) for s in parameters_in(args[-1])]
            self.notes.conditions += [
                sp.Ge(args[-1], 0, evaluate=False),
                *[sp.Ge(*args[:2], evaluate=False) for _ in args[1:]],
            ]
        if name == "log" and args[1:]:
            self.notes.bits |= args[1] == 2
            self.notes.doubt = (
                "the base of the logarithm is a symbol" if symbols_in(args[1]) else self.notes.doubt
            )
        return super()._function(node, name, args)

    def _call(self, node: Node, *items: Node) -> Basic:
        if (
            node.text in ("E", "Var")
            and node.source is not None
            and any(part.kind == "letter" for part in node.walk())
        ):
            return self.quantity(node.text, node, items)
        if node.text in ("E", "Var") and all(part.kind != "name" for part in node.walk()):
            return self.quantity(node.text, node, items)
        if node.text == "factorial2":
            return self.double_factorial(self.value(items[0]))
        if node.text in ("cot", "csc"):
            return 1 / (sp.tan if node.text == "cot" else sp.sin)(self.value(items[0]))
        return super()._call(node, *items)

    def _quantity(self, node: Node) -> Basic:
        """Of the plain notation."""
        if node.text == "P" and not self.model.laws and not self.model.space:
            return self.quantity("P", node, node.children)
        return Letters._quantity(replace(self, inside=True), node)

    def _name(self, node: Node) -> Basic:
        undeclared = node.text not in {*self.meanings, *self.in_the_model} and not node.text[1:2].isalpha()
        return (
            RandomVariable(node.text, real=True)
            if self.inside and undeclared and node.text[0].isupper()
            else super()._name(node)
        )


def _as_a_set(script: Node) -> Node:
    return replace(script, text={"(": "()", "[": "[]"}.get(script.text, script.text))
