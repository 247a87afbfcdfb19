"""The limit of a closed formula, with steps that show how it comes about."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, S

from symstat.calculus.expansion import Expansion
from symstat.calculus.growth import Approach
from symstat.calculus.refine import OPAQUE, refine
from symstat.calculus.regions import specialised
from symstat.calculus.series import CONSTANT, Imprecise, Terms
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INFINITE, NOT_FINITE, depends, raised, separate
from symstat.core.cases import by_cases
from symstat.core.errors import Declined
from symstat.core.facts import Facts, Split
from symstat.core.memo import memo
from symstat.core.nodes import Limit, outermost
from symstat.core.step import Message

LENGTHS = (4, 8)
GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.beta)

Line = tuple[Expr, Message]


def take_limit(work: Working) -> None:
    """The line is one `Limit`. It is left as it is unless the limit is found in every case."""
    node = work.line

    def carry_out(branch: Working) -> None:
        for line, message in _lines(node, branch.facts):
            branch.then(line, message)

    with suppress(Declined):
        by_cases(lambda facts: _lines(node, facts), work.facts)
        work.cases(carry_out)


@memo
def _lines(node: Limit, facts: Facts) -> list[Line]:
    n, point, side = node.span
    if facts.reduce(n) != n or any(depends(value, n) for _, value in facts.values):
        raise Declined("an assumption fixes the variable of a limit")
    if any(depends(part, n) for part in outermost(node.body, OPAQUE)):
        raise Declined("the limit of what has no closed form")
    approach = Approach(n, facts.reduce(point), int(side), facts)
    for length in LENGTHS:
        expansion = Expansion(approach, length)
        try:
            body = specialised(expansion.eventual(facts.reduce(node.body)), facts)
            value = expansion.limit(refine(body, facts)) if depends(body, n) else body
        except Imprecise:
            continue
        except Declined:
            break
        return _shown(node, body, value, expansion)
    body = specialised(expansion.eventual(facts.reduce(node.body)), facts)
    return _shown(node, body, _by_leading_terms(body, approach), expansion)


def _by_leading_terms(body: Expr, approach: Approach) -> Expr:
    """For what has no series, such as an alternating sign or a tail beyond all powers."""
    roots = [power.base for power in body.atoms(sp.Pow) if not approach.facts.integer(power.exp)]
    for part in (*roots, *(log.args[0] for log in body.atoms(sp.log))):
        if depends(part, approach.x) and approach.sign(part) < 0:
            raise Declined("a formula that is not real in the end")
    value = None if body.has(sp.I, *NOT_FINITE) else approach.limit(refine(body, approach.facts))
    if value is None or depends(value, approach.x) or (value.has(*NOT_FINITE) and value not in INFINITE):
        raise Declined("a limit that cannot be found")
    return value


def _shown(node: Limit, body: Expr, value: Expr, expansion: Expansion) -> list[Line]:
    n, point, _ = node.span
    if value is S.NaN:
        raise Declined("a formula that has no value in the end")
    bodies = (
        [(body, Message("eventually", n=n, point=point))] if body != expansion.facts.reduce(node.body) else []
    )
    with suppress(Declined, Split):  # the value is known already, so these steps only explain it
        bodies.extend(_equivalents(body, expansion))
    lines = [(node.over(new, n, *map(expansion.facts.reduce, node.span[1:])), why) for new, why in bodies]
    return [*lines, (tidy(value, expansion.facts), Message("take the limit", n=n, point=point))]


def _equivalents(body: Expr, expansion: Expansion) -> Iterator[Line]:
    """Ever simpler formulas with the same limit."""
    n, arithmetic, facts = expansion.x, expansion.arithmetic, expansion.facts
    constants, factors = separate(sp.Mul.make_args(body), n)
    growing = [f for f in factors if isinstance(f.as_base_exp()[0], GAMMAS) and not _is_exponential(f, n)]
    if growing:
        series = arithmetic.leading(expansion.series(exact := sp.Mul(*growing)))
        lead = expansion.formula(dict(list(series.terms.items())[:1]))
        form = tidy(lead * raised(S.Exp1, expansion.formula(series.rate)), facts)
        factors = [f for f in factors if f not in growing] + list(sp.Mul.make_args(form))
        yield sp.Mul(*constants, *factors), Message("Stirling", exact=exact, form=form)
    powers = [f.as_base_exp() for f in factors if _is_exponential(f, n)]
    rest = sp.Mul(*constants, *(f for f in factors if not _is_exponential(f, n)))
    if any(depends(base, n) or base is S.Exp1 for base, _ in powers):
        exponent = sp.Add(*(power * sp.log(base) for base, power in powers))
        series = expansion.series(exponent)
        if series.error < CONSTANT and not series.rate and all(expansion.sign(b) > 0 for b, _ in powers):
            if any(base is not S.Exp1 for base, _ in powers):
                yield rest * sp.exp(exponent, evaluate=False), Message("powers as exponentials")
            if not _is_expanded(exponent, n):
                short = expansion.formula(_through_first_small(series.terms))
                yield rest * sp.exp(short, evaluate=False), Message("expand in a series", part=exponent)
    elif not growing and not powers and not _is_expanded(body, n):
        series = expansion.series(body)
        if len(series.terms) > 1 and not series.rate:
            yield (
                expansion.formula(_through_first_small(series.terms)),
                Message("expand in a series", part=body),
            )


def _is_exponential(factor: Expr, n: Expr) -> bool:
    return depends(factor.as_base_exp()[1], n)


def _is_expanded(expr: Expr, n: Expr) -> bool:
    factors = (f for term in sp.Add.make_args(expr) for f in separate(sp.Mul.make_args(term), n)[1])
    return all(factor.as_base_exp()[0] in (n, sp.log(n)) for factor in factors)


def _through_first_small(terms: Terms) -> Terms:
    """The terms that do not vanish, and the first that does."""
    return dict(list(terms.items())[: 1 + len([scale for scale in terms if scale >= CONSTANT])])
