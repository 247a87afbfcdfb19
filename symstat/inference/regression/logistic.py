"""Logistic regression: from the Bernoulli law to the score and the information."""

from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symstat.core.build import parameter, relation, substitute
from symstat.core.ring import expanded
from symstat.core.step import Message, Step
from symstat.inference.regression.terms import WIDEST, Derived, Page, Shown, Terms, Title, chain, slope
from symstat.model.build import build_model

ETA, OUTCOME, CHANCE = map(parameter, ("eta", "y", "p"))


class Observation(NamedTuple):
    chance: Expr
    """Of a success."""
    stated: Expr
    """The log-likelihood, in that chance."""
    loglik: Expr
    score: Expr
    information: Expr

    @property
    def success(self) -> list[Expr]:
        """The last three where the outcome is 1. Over one denominator, a small score keeps its digits."""
        loglik, score = (substitute(part, {OUTCOME: sp.S.One}) for part in (self.loglik, self.score))
        return [sp.log(sp.exp(loglik)), score.together(), self.information]


@cache
def observation() -> Observation:
    (law,) = build_model(f"Y ~ Bernoulli({CHANCE})").laws.values()
    mass = {part.lo: part.formula for part in law.parts}
    stated = OUTCOME * sp.log(mass[1]) + (1 - OUTCOME) * sp.log(mass[0])
    odds = sp.Dummy(positive=True)
    chance = odds / (1 + odds)
    logarithms = {sp.log(m): sp.expand_log(sp.log(m.subs(CHANCE, chance).together())) for m in mass.values()}
    loglik = expanded(substitute(stated, logarithms)).subs(odds, sp.exp(ETA))
    score = loglik.diff(ETA)
    return Observation(chance.subs(odds, sp.exp(ETA)), stated, loglik, score, -score.diff(ETA).together())


def derive(terms: Terms) -> Derived:
    one = observation()
    eta, chance, outcome = terms.fresh("eta"), terms.fresh("p", "q"), terms.fresh("u", "v")
    stated, loglik, score, information = (
        substitute(part, {ETA: eta, CHANCE: chance, OUTCOME: outcome}) for part in one[1:]
    )
    logistic, row = substitute(one.chance, {ETA: eta}), {eta: terms.mean, outcome: terms.response}
    pages: list[Page] = [
        Title("logistic regression"),
        Message(
            "logistic model", response=terms.response, size=terms.size, odds=relation(sp.Eq, eta, terms.mean)
        ),
        Shown(chance, logistic),
        Title("one row"),
        Message("logistic row", outcome=outcome, loglik=stated),
        *chain(
            substitute(stated, {chance: logistic}), (Message("put in the logistic", chance=chance), loglik)
        ),
        Step(Message("row's score", odds=eta), slope(loglik, eta), score),
        Step(Message("row's information"), slope(score, eta), -information),
        Title("likelihood equations"),
    ]
    total = terms.total(substitute(loglik, row))
    scores = {b: terms.total(term * substitute(score, row)) for b, term in terms.terms.items()}
    pages += [
        Step(Message("chain rule in a coefficient", coefficient=b), slope(total, b), s)
        for b, s in scores.items()
    ]
    pairs = list(combinations_with_replacement(terms.terms.items(), 2))
    for (first, u), (second, v) in pairs if len(terms.terms) <= WIDEST // 2 else pairs[:1]:
        entry = terms.total(u * v * substitute(information, row))
        pages.append(
            Step(
                Message("information entry", first=first, second=second), slope(scores[first], second), -entry
            )
        )
    pages += [
        Title("logistic solution"),
        Message("by Newton's method", weight=information),
        Message("Wald theory"),
    ]
    return Derived(pages, sp.Tuple(*(relation(sp.Eq, s, 0) for s in scores.values())), {})
