"""The names that books give to the quantities of a law."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, S

from symstat.claims.families import written_law
from symstat.claims.reading import Letters
from symstat.core.build import bound, substitute
from symstat.core.listing import by_spelling
from symstat.core.nodes import DerivativeAt, Quantity, declared, random_variables
from symstat.model.build import build_model
from symstat.notation.syntax import Node

OF_VARIABLES = by_spelling("""
    P P pr prob
    E mean mu
    Var D V var variance
    SD sd std stdev sigma
    Cov cov
    Corr corr cor rho
    Skew skew skewness
    Kurt kurt kurtosis
    ExKurt exkurt
    median median med
    mode mode
    entropy H h entropy
    KL kl
""")
"""Words are here in lower case."""
OF_A_POINT = by_spelling("""
    pdf f p q
    cdf F
    sf S Fbar
    hazard h
    quantile Q
    mgf M m
    cf varphi phi
    pgf G
    cgf K
""")
"""With the variable as a subscript."""
UNMARKED = ("f", "p", "q", "F", "M", "Q")
"""Those that may go without it."""
SOMETIMES_UNMARKED = ("h", "S", "G")
INVERSES = {"Phi": "Phiinv", "gammainc": "gammaincinv", "betainc": "betaincinv", "cdf": "quantile"}
UNNAMED = "the function does not name its variable"
Function = Callable[[Expr], Expr]


@dataclass(frozen=True)
class Quantities(Letters):
    def _named_moment(self, node: Node, below: Node) -> Quantity | None:
        """Such as mu_X, sigma_X or rho_XY."""
        parts = [
            p
            for p in (below.children if below.kind in ("group", "product") else [below])
            if p.kind != "token"
        ]
        name = {("mu", 1): "E", ("sigma", 1): "SD", ("sigma", 2): "Cov", ("rho", 2): "Corr"}.get(
            (node.text, len(parts))
        )
        capitals = all(
            part.text == "bar" or (part.kind == "letter" and part.text.isupper()) for part in parts
        )
        if not name or not capitals or "_".join([node.text, *(p.text for p in parts)]) in self.in_the_model:
            return None
        return Quantity.of(name, *map(replace(self, inside=True).value, parts))

    def differentiated(self, function: Function, at: Expr, order: int) -> Expr:
        return DerivativeAt.over(function(x := bound("#t")), x, at, S(order)) if order else function(at)

    def _of_variables(self, name: str, node: Node, items: Sequence[Node]) -> Basic | None:
        if name == "KL":
            items = [replace(item, text=self.labels.get(item.text.upper(), item.text)) for item in items]
        if node.children[0].kind != "none" and name != "KL":
            return None
        capitals = any(
            part.kind == "letter" and part.text[0].isupper() for item in items for part in item.walk()
        )
        events = name == "P" and any(item.kind in ("comparison", "given", "member") for item in items)
        if not (node.text[1:] and node.text not in ("mu", "sigma", "rho")) and not capitals and not events:
            return None
        if name == "Kurt" and not self.model.laws:
            self.notes.doubt = "some books call the excess the kurtosis"
        return self.quantity(name, node, items)

    def _of_a_point(
        self, node: Node, name: str, items: Sequence[Node], inverse: bool, order: int
    ) -> Basic | None:
        below, inside = node.children[0], replace(self, inside=True)
        if name not in OF_A_POINT or (items[1:] and items[1].text != ";" and below.kind != "group"):
            return None
        kind, point, given = OF_A_POINT[name], items[0], sp.true
        if below.kind == "none":
            small = point.kind == "number" or (
                point.kind == "letter" and point.text.islower() and point.children[2].kind == "none"
            )
            if (
                name not in (*UNMARKED, *SOMETIMES_UNMARKED)
                or (name in SOMETIMES_UNMARKED and name in self.names)
                or self.main is None
                or not (small or name in "fF")
                or (name == "q" and "Q" not in self.labels)
            ):
                return None
            subject = (
                self.meanings[self.labels[name.upper()]]
                if name.upper() in self.labels and name in "pq"
                else self.main
            )
            subject = (
                self.meanings[point.text.upper()]
                if self.declares(point.text.upper()) and not self.labels
                else subject
            )
            self.notes.doubt = UNNAMED if name in UNMARKED else f"{name} may be some other function"
        elif not any(part.text[:1].isupper() for part in below.walk()):
            return None
        elif below.kind == "given" and point.kind == "given":
            subject, given = inside.value(below.children[0]), inside.anything(below.children[1])
            point, given = (
                point.children[0],
                given
                if not isinstance(given, Expr)
                else sp.Eq(given, self.value(point.children[1]), evaluate=False),
            )
        elif below.kind == "group" and below.children[1:]:
            return Quantity.of(
                kind, sp.Tuple(*map(inside.value, below.children)), sp.Tuple(*map(self.value, items))
            )
        else:
            subject = inside.value(below)
        if not random_variables(subject) or (inverse and kind not in INVERSES):
            return None
        at = self.value(point.children[0] if point.kind == "given" else point)
        if kind == "pdf" and self.is_discrete(subject):
            kind = "pmf"
        if kind == "cgf":
            return self.differentiated(lambda t: sp.log(Quantity.of("mgf", subject, t)), at, order)
        return self.differentiated(
            lambda x: Quantity.of(INVERSES[kind] if inverse else kind, subject, x, given=given), at, order
        )

    def is_discrete(self, subject: Basic) -> bool:
        variables = random_variables(self.model.spelt_out(subject))
        laws = [self.model.laws.get(declared(v)) for v in variables]
        return all(law is not None and law.discrete for law in laws)

    def _named_density(self, node: Node, items: Sequence[Node]) -> Expr | None:
        """Such as Gam(x; a, b) or N(x | m, s^2)."""
        first, *rest = items
        if first.kind == "given":
            first, rest = first.children[0], [first.children[1], *rest]
        elif not rest or rest.pop(0).text != ";":
            return None
        law = written_law(
            replace(node, children=(*node.children[:2], replace(first, kind="group", children=tuple(rest))))
        )
        if law is None or (not node.text[1:] and node.text not in "NU"):
            return None
        if law.readings[1:] and law.key not in self.conventions:
            self.notes.doubt = f"books differ on the parameters of {law.key}"
        model = build_model(f"W_W ~ {self.law_text(law, 'W_W', self.conventions.get(law.key, 0))}")
        (found,) = model.laws.values()
        self.notes.conditions += model.assumptions.stated
        return substitute(found.density, {found.x: self.value(first)})
