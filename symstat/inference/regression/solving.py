"""Solves a few normal equations in sums, by eliminating one coefficient after another."""

from collections.abc import Iterator, Sequence

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import parameter, substitute
from symstat.core.nodes import Quantity, Statistic, outermost
from symstat.core.step import Message, Step
from symstat.inference.regression.terms import Page, Shown, Terms, chain, root


class Solution:
    MOST = 3
    """With more coefficients, the formulas would not fit on a page."""

    def __init__(self, terms: Terms, sides: Sequence[tuple[Expr, Expr]]) -> None:
        self.terms, self.target = terms, terms.response - terms.offset
        self.pages: list[Page] = []
        self.formulas: dict[Expr, Expr] = {}
        """Each in terms of those that were found after it."""
        self.constant = next((b for b, term in terms.terms.items() if term.is_number), None)
        self.others = {b: term for b, term in terms.terms.items() if b != self.constant}
        equations = dict(zip(terms.terms, sides, strict=True))
        if self.constant is not None:
            self._through_the_means(self.constant, equations)
        self._eliminate(equations)
        self.explicit: dict[Basic, Basic] = {}
        for b, formula in reversed(self.formulas.items()):
            self.explicit[b] = substitute(formula, self.explicit)
        hats: dict[Basic, Basic] = {b: terms.named("mle", b) for b in terms.terms}
        self.pages += [
            Message("least-squares estimates"),
            *(
                Shown(hats[b], substitute(formula, hats), True)
                for b, formula in reversed(self.formulas.items())
            ),
        ]

    def _centred(self, term: Expr) -> Expr:
        return term if self.constant is None else term - self.terms.average(term)

    def _crossed(self, u: Expr, v: Expr) -> Expr:
        return self.terms.total(self._centred(u) * self._centred(v))

    def _through_the_means(self, a: Expr, equations: dict[Expr, tuple[Expr, Expr]]) -> None:
        """Takes the constant out of the equations, which leaves them in sums about the means."""
        terms, (left, right) = self.terms, equations.pop(a)
        in_sums = _solved(left, right, a)
        self.formulas[a] = _solved(_in_means(left, terms), _in_means(right, terms), a)
        self.pages += chain(
            root(left, right, a),
            (Message("solve a normal equation", coefficient=a), in_sums),
            (Message("in terms of means"), self.formulas[a]),
            label=a,
        )
        for b, term in self.others.items():
            left, right = equations[b]
            centred = (
                sp.Add(*(c * self._crossed(term, t) for c, t in self.others.items())),
                self._crossed(term, self.target),
            )
            if len(self.others) == 1:
                equations[b] = substitute(left, {a: in_sums}), right
            else:
                why = Message("centre an equation", constant=a, coefficient=b)
                self.pages.append(
                    Step(why, substitute(left - right, {a: self.formulas[a]}), centred[0] - centred[1])
                )
                equations[b] = centred

    def _eliminate(self, equations: dict[Expr, tuple[Expr, Expr]]) -> None:
        found: dict[Basic, Basic] = {}
        for b, (left, right) in equations.items():
            for earlier in found.items():
                left = substitute(left, dict([earlier]))
            key = (
                "put in and solve"
                if found or len(equations) == 1 < len(self.terms.terms)
                else "solve a normal equation"
            )
            found[b] = self.formulas[b] = _solved(left, right, b)
            self.pages.append(Step(Message(key, coefficient=b), root(left, right, b), found[b], label=b))
            if self.constant is not None and len(equations) == 1:
                term = self.others[b]
                self.formulas[b] = self._crossed(term, self.target) / self._crossed(term, term)
                self.pages.append(
                    Step(Message("about the means", size=self.terms.size), found[b], self.formulas[b])
                )

    def variances(self, sigma: Expr) -> Iterator[Step]:
        """For a single term beside the constant. With more, the matrix form says it better."""
        terms, weights = self.terms, {}
        if len(self.others) > 1:
            return
        pull, excess = S.Zero, S.Zero
        for b, term in self.others.items():
            spread = self._crossed(term, term)
            weights[b] = self._centred(term) / spread, 1 / spread
            pull, excess = terms.average(term) * weights[b][0], terms.average(term) ** 2 / spread
        if self.constant is not None:
            scale = terms.terms[self.constant]
            weights[self.constant] = (1 / terms.size - pull) / scale, (1 / terms.size + excess) / scale**2
        for b, (weight, total) in weights.items():
            why = Message(
                "variance of a weighted sum", coefficient=b, weight=Statistic.of("sum", weight * self.target)
            )
            start, estimate = sigma**2 * terms.total(weight**2), terms.named("mle", b)
            yield Step(why, start, sigma**2 * total, label=Quantity.of("Var", estimate))


def _in_means(expr: Expr, terms: Terms) -> Expr:
    return substitute(expr, {s: terms.size * terms.average(s.body) for s in outermost(expr, Statistic)})


def _solved(left: Expr, right: Expr, unknown: Expr) -> Expr:
    """Over one denominator, for an equation that is linear in the unknown."""
    hidden = {s: parameter(f"#{k}") for k, s in enumerate(outermost(sp.Tuple(left, right), Statistic))}
    gap = substitute(left - right, hidden)
    top, bottom = sp.fraction(sp.cancel(-gap.subs(unknown, 0) / gap.diff(unknown)))
    if sp.Poly(bottom, *hidden.values(), *bottom.free_symbols - {*hidden.values()}).LC() < 0:
        top, bottom = -top, -bottom
    return substitute(top / bottom, {symbol: s for s, symbol in hidden.items()})
