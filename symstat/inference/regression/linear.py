"""From the normal likelihood to the normal equations, and what follows from them."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, S

from symstat.core.build import parameter, relation, split_product, substitute
from symstat.core.step import Message, Step
from symstat.inference.regression.solving import Solution
from symstat.inference.regression.terms import WIDEST, Derived, Page, Shown, Terms, Title, root, slope
from symstat.model.build import build_model


def derive(terms: Terms) -> Derived:
    sigma = terms.fresh("sigma", "tau")
    terms.assumptions.append(relation(sp.Gt, sigma, 0))
    error = terms.fresh("epsilon", "u")
    (law,) = build_model(f"Y ~ Normal(mean=0, sd={sigma})").laws.values()
    density = substitute(law.parts[0].formula, {law.x: error})
    front, bell = split_product(density, error)
    (exponent,), residual = bell.args, terms.response - terms.mean
    squares = terms.total(residual**2)
    loglik = split_product(exponent, error)[0] * squares - terms.size * sp.log(1 / front)

    model = relation(sp.Eq, terms.response, terms.mean + error)
    pages: list[Page] = [
        Title("linear regression"),
        Message("linear model", model=model, size=terms.size, error=error, sigma=sigma, density=density),
        Title("the likelihood of a regression"),
        Step(
            Message("add the log-densities"),
            terms.total(sp.log(substitute(density, {error: residual}))),
            loglik,
            label=terms.named("loglik", *terms.terms) if len(terms.terms) <= WIDEST else None,
        ),
        Title("normal equations"),
    ]
    pull = substitute(exponent.diff(error), {error: -S.One})
    if len(terms.terms) <= WIDEST:
        sides = [*zip(terms.matrix * sp.Matrix([*terms.terms]), terms.moments, strict=True)]
    else:
        sides = [
            (terms.total(t * (terms.mean - terms.offset)), terms.total(t * (terms.response - terms.offset)))
            for t in terms.terms.values()
        ]
    for b, (left, right) in zip(terms.terms, sides, strict=True):
        why = Message("score of a coefficient", coefficient=b)
        pages.append(Step(why, slope(loglik, b), pull * (right - left), label=terms.named("score", b)))
    pages += [Message("set the scores to 0"), *(Shown(*pair) for pair in sides), _no_better(terms)]

    solution = Solution(terms, sides) if len(terms.terms) <= Solution.MOST else None
    if solution:
        pages += [Title("solution of the normal equations"), *solution.pages]
    names = _Names(terms)
    pages += [Title("in matrix form"), *names.matrix_form(), Title("errors of a regression")]
    least, hidden = terms.total(terms.residual**2), sp.Dummy()
    score = substitute(substitute(loglik, {squares: hidden}).diff(sigma), {hidden: least})
    why = Message("score of the spread", sigma=sigma)
    spread = root(score, S.Zero, sigma, S.Zero)
    pages.append(Step(why, spread, sp.sqrt(least / terms.size), label=terms.named("mle", sigma)))
    pages += [*(solution.variances(sigma) if solution else ()), *names.inference(sigma, least)]
    if not solution:
        return Derived(pages, sp.Tuple(*(relation(sp.Eq, *pair) for pair in sides)), {})
    estimates = {b.name: solution.explicit[b] for b in terms.terms}
    return Derived(pages, sp.Tuple(*estimates.values()), estimates)


def _no_better(terms: Terms) -> Step:
    moves, residual = tuple(terms.fresh(f"d_{b.name}") for b in terms.terms), terms.residual
    change = terms.combined(moves)
    crossed = (2 * d * terms.total(t * residual) for d, t in zip(moves, terms.terms.values(), strict=True))
    after = terms.total(residual**2) - sp.Add(*crossed) + terms.total(change**2)
    why = Message("no other is better", residual=residual, moves=moves)
    return Step(why, terms.total((residual - change) ** 2), after)


class _Names:
    """The notation has no matrices, so each is a symbol. Factors print in the order of the alphabet."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.design = terms.fresh("X", "Z")
        self.inverse, self.vector = terms.fresh("C", "D"), terms.fresh("beta", "theta")
        self.gram, self.moments = parameter(f"{self.design}'{self.design}"), parameter(f"{self.design}'Y")

    def matrix_form(self) -> Iterator[Page]:
        terms = self.terms
        yield Message(
            "matrix form",
            design=self.design,
            row=sp.Tuple(*terms.terms.values()),
            target=terms.response - terms.offset,
            vector=relation(sp.Eq, self.vector, sp.Tuple(*terms.terms)),
        )
        yield Shown(self.gram * self.vector, self.moments)
        yield Message("matrix solution", gram=self.gram, inverse=self.inverse)
        yield Shown(self.vector, self.inverse * self.moments, boxed=True)

    def inference(self, sigma: Expr, squares: Expr) -> Iterator[Page]:
        terms = self.terms
        s, q, rise, leverage = (terms.fresh(*names) for names in ("sS", "qk", "RU", "hH"))
        df, entry = terms.size - len(terms.terms), parameter(f"{self.inverse}_j_j")
        yield Message(
            "covariance of the estimates",
            gram=self.gram,
            inverse=self.inverse,
            covariance=sigma**2 * self.inverse,
        )
        yield Message("Cochran", sigma=sigma, df=df)
        yield Shown(s**2, squares / df)
        yield Message("t pivot of a coefficient", error=s * sp.sqrt(entry), df=df)
        yield Message("F pivot of coefficients", count=q, rise=rise, ratio=rise / (q * s**2), df=df)
        yield Message(
            "errors of a prediction",
            leverage=leverage,
            inverse=self.inverse,
            mean=s * sp.sqrt(leverage),
            new=s * sp.sqrt(1 + leverage),
        )
