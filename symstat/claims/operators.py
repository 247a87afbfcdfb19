"""Sums, integrals, limits and derivatives, as books write them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.claims.functions import Functions
from symstat.claims.reading import EACH
from symstat.core.build import (
    INFINITE,
    apply,
    bound,
    depends,
    parameter,
    relation,
    split_product,
    substitute,
    symbols_in,
    whole,
)
from symstat.core.nodes import (
    Binder,
    Bracket,
    DerivativeAt,
    Integral,
    Limit,
    Quantity,
    Statistic,
    Sum,
    loose_variables,
)
from symstat.notation.syntax import Node

USUAL_VARIABLES = "xtuzyvwsk"


class Antiderivative(Binder):
    """An integral with no limits."""


def _extreme(kind: type, values: Collection[Expr]) -> Expr:
    return apply(kind, *values) if len(values) > 1 else next(iter(values))


def _product(term: Expr, k: Expr, lo: Expr, hi: Expr) -> Expr:
    """A factor that goes up or down by 1 gives a ratio of gamma functions."""
    found, rest = split_product(term, k)
    found, others = found ** (hi - lo + 1), []
    for factor in sp.Mul.make_args(rest):
        base, power = factor.as_base_exp()
        if (slope := base.diff(k)) in (1, -1) and power.is_Integer:
            least, most = (substitute(base, {k: end}) for end in (lo, hi)[::slope])
            found *= (apply(sp.gamma, most + 1) / apply(sp.gamma, least)) ** power
        elif factor != 1:
            others.append(factor)
    return found * sp.exp(Sum.over(sp.log(sp.Mul(*others)), k, lo, hi)) if others else found


def index_of(big: Node) -> str:
    """Of a sum or a product; i, if none is written."""
    letters = [part.text for part in big.children[1].walk() if part.kind == "letter"]
    return letters[0] if letters else "i"


def indexed_in(big: Node) -> Iterator[Node]:
    """The letters that have its index in their subscripts."""
    for part in big.children[0].walk():
        if (
            part.kind == "letter"
            and part.text not in ("C", "H")
            and any(n.text == index_of(big) for n in part.children[0].walk())
        ):
            yield part


def sums_in(nodes: Iterable[Node]) -> Iterator[Node]:
    return (
        part
        for node in nodes
        for part in node.walk()
        if part.kind == "big" and part.text in ("sum", "prod", "max", "min")
    )


@dataclass(frozen=True)
class ClaimReader(Functions):
    integrated: tuple[str, ...] = ()
    """The variables of the chain's integrals, one of which a bracket's limits may be for."""

    def _big(self, node: Node, body: Node, below: Node, above: Node, *differential: Node) -> Expr:
        if node.text == "int":
            return self._integral(body, below, above, *differential)
        if node.text == "lim":
            return self._limit(body, below)
        index, outside = index_of(node), replace(self, inside=False)
        if (indexed := list(indexed_in(node))) and all(
            self.meanings.get(part.text) in self.samples for part in indexed
        ):
            return self._over_a_sample(node, self.meanings[indexed[0].text])
        lo, hi = (
            outside._range(node, below, above)
            if (below.kind != "none" and below.kind != "letter") or not indexed
            else (S.One, S(self.size or 0))
        )
        if lo.is_Integer and hi.is_Integer and (indexed or node.text != "sum") and 0 <= hi - lo < 50:
            terms = [self.binding({index: S(i)}).value(body) for i in range(lo, hi + 1)]
            if node.text in ("sum", "prod"):
                return (sp.Add if node.text == "sum" else sp.Mul)(*terms)
            return _extreme(sp.Max if node.text == "max" else sp.Min, terms)
        if indexed or node.text not in ("sum", "prod"):
            raise node.error("the terms of this are not known")
        self.notes.conditions += [*map(whole, symbols_in(sp.Tuple(lo, hi))), relation(sp.Ge, hi, lo)] * (
            not (lo + hi).has(sp.floor, sp.ceiling)
        )
        term = self.binding({index: bound(index)}).value(body)
        return (Sum.over if node.text == "sum" else _product)(term, bound(index), lo, hi)

    def _range(self, node: Node, below: Node, above: Node) -> tuple[Expr, Expr]:
        if (
            below.kind == "comparison"
            and len(below.children) == 3
            and below.children[1].text in ("=", ">=", ">")
        ):
            if (above.kind == "none") == (below.children[1].text == "="):
                raise below.error("this range is not understood")
            return self.value(below.children[2]) + int(
                below.children[1].text == ">"
            ), oo if above.kind == "none" else self.value(above)
        if below.kind == "member" and below.children[1].text == "\\{":
            members = [self.value(member) for member in below.children[1].children if member.kind != "dots"]
            listed = (
                members[:-1]
                if below.children[1].children[-2:-1] and below.children[1].children[-2].kind == "dots"
                else members
            )
            if below.children[1].children[-1].kind != "dots" and all(
                m == members[0] + i for i, m in enumerate(listed)
            ):
                return members[0], members[-1]
        if below.kind == "letter" or (below.kind == "member" and below.children[1].text.startswith("cal_")):
            return self._support(node)
        raise node.error("this range is not understood")

    def _support(self, node: Node) -> tuple[Expr, Expr]:
        law = self.model.laws.get(self.main) if self.main else None
        if law is None or not law.parts or law.discrete == (node.text == "int"):
            raise node.error("the range of this is not known")
        self.notes.doubt = "the range is not written out"
        return _extreme(sp.Min, {part.lo for part in law.parts}), _extreme(
            sp.Max, {part.hi for part in law.parts}
        )

    def _over_a_sample(self, node: Node, sample: Basic) -> Expr:
        body, below, above = node.children
        size, outside = self.model.laws[sample].size, replace(self, inside=False)
        if below.kind == "comparison" and outside._range(node, below, above) != (1, size):
            raise below.error("this does not run over the whole sample")
        term = self.binding({index_of(node): EACH}).value(body)
        if term.has(EACH) or node.text == "prod" or self.model.laws[sample].indexed:
            raise node.error("this sum over a sample is not understood")
        if loose_variables(term) & self.samples:
            return Statistic.of(node.text, term)
        return size * term if node.text == "sum" else term

    def _integral(self, body: Node, below: Node, above: Node, differential: Node) -> Expr:
        measure = self.value(differential) if differential.kind == "group" else None
        candidates = [differential.text] if measure is None else [s.name for s in symbols_in(measure)]
        name = (
            "_".join(part.text for part in differential.walk() if part.text)
            if measure is None
            else self._variable(candidates, differential)
        )
        x = bound(name)
        reader = self.binding({name: x})
        integrand = reader.value(body) * (1 if measure is None else sp.diff(reader.value(differential), x))
        if (
            name[0].isupper()
            or integrand.has(whole(x))
            or any(q.name == "pmf" for q in integrand.atoms(Quantity))
        ):
            raise differential.error("an integral against masses is not understood")
        if below.kind == above.kind == "none":
            return Antiderivative.over(integrand, x, parameter(name), S.Zero)
        if above.kind != "none":
            lo, hi = (self._end(end) for end in (below, above))
        elif below.kind == "letter" and below.text.startswith("cal_"):
            lo, hi = self._support(replace(below, text="int"))
        elif (
            below.text,
            below.children[:1] and below.children[0].kind,
            below.children[1:2] and below.children[1].kind,
        ) == ("bb_R", "none", "none"):
            lo, hi = -oo, oo
        else:
            raise below.error("this range is not understood")
        return Integral.over(integrand, x, lo, hi)

    def _end(self, node: Node) -> Expr:
        end = self.value(
            node.children[2] if node.kind == "comparison" and node.children[1].text == "=" else node
        )
        if end.has(*INFINITE) and symbols_in(end):  # as after a substitution, whose scale is positive
            self.notes.conditions += [
                relation(sp.Gt, s, 0)
                for s in symbols_in(end)
                if end.is_Mul and (1 / s in end.args or s in end.args)
            ]
            return substitute(end, dict.fromkeys(symbols_in(end), S.One))
        return end

    def _variable(self, names: Iterable[str], node: Node) -> str:
        free = [name for name in names if name not in self.in_the_model]
        for likely in (self.integrated, USUAL_VARIABLES):
            if found := [name for name in likely if name in free]:
                return found[0]
        raise node.error("it is not plain which the variable is")

    def _limit(self, body: Node, below: Node) -> Expr:
        if below.kind != "comparison" or below.children[1].text != "→":
            raise below.error("this limit is not understood")
        x, point = self.value(below.children[0]), self.value(below.children[2])
        from_below = point is oo or below.children[2].text == "-"
        return Limit.over(self.value(body), x, point, -S.One if from_below else S.One)

    def _side(self, node: Node, point: Node) -> Expr:
        return self.value(point)

    def _derivative(self, node: Node, body: Node, variable: Node, order: Node) -> Expr:
        at, count = self.value(variable), S.One if order.kind == "none" else self.value(order)
        if not at.is_Symbol or not count.is_Integer or not depends(function := self.value(body), at):
            raise node.error("this derivative is not understood")
        x = bound(at.name)
        if function.has(Antiderivative) or any(
            depends(q.subject, at) or (q.atoms() and at in self.parameters) for q in function.atoms(Quantity)
        ):
            return DerivativeAt.over(function, at, at, count)
        return DerivativeAt.over(substitute(function, {at: x}), x, at, count)

    def _bracket(self, node: Node, body: Node, below: Node, above: Node) -> Expr:
        function, ends = self.value(body), [self._end(end) for end in (below, above) if end.kind != "none"]
        if below.kind == "comparison":
            at = self.value(below.children[0])
        else:
            names = {s.name: s for s in symbols_in(function)}
            apart = {name for name in names if not depends(sp.Tuple(*ends), names[name])}
            at = names[self._variable(apart if apart - self.in_the_model else names, node)]
        if above.kind == "none" and isinstance(function, DerivativeAt):
            return function.over(function.body, function.span[0], ends[0], function.span[2])
        if above.kind == "none":
            return substitute(function, {at: ends[0]})
        return Bracket.over(substitute(function, {at: bound(at.name)}), bound(at.name), *ends)
