"""The law of a sum of independent terms, from its generating function."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.evaluate import is_closed
from symstat.calculus.ranges import Interval
from symstat.calculus.regions import pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INFINITE, NOT_FINITE, bound, parameter, substitute
from symstat.core.cases import by_cases
from symstat.core.errors import Declined
from symstat.core.facts import Facts
from symstat.core.law import Atom, Distribution, Law
from symstat.core.network import parents, unrelated
from symstat.core.nodes import Quantity, random_variables
from symstat.model.families import ADDITIVE
from symstat.model.parts import hull
from symstat.model.recognition import by_generating_function, recognised
from symstat.quantities.several.regrouping import one_sided, regroup, replaced
from symstat.quantities.several.values import is_discrete
from symstat.quantities.solver import Solver

KIN = {member: family for family, members in ADDITIVE.items() for member in members}


def preferred_names(solver: Solver, subject: Basic) -> tuple[str, ...]:
    """Of two names for one law, chi-squared is the one to use for what is made of normal variables."""
    families = {solver.laws[variable].family for variable in random_variables(subject)}
    return ("ChiSquared",) if families & {"Normal", "ChiSquared"} else ()


def by_its_mgf(solver: Solver, work: Working, quantity: Quantity) -> None:
    subject, t = quantity.subject, solver.symbol("tsv", quantity)
    laws = [solver.laws[variable] for variable in random_variables(subject)]
    heavy = all(law.family == "Cauchy" for law in laws)
    formula = solver.value(quantity.another("cf" if heavy else "mgf", subject, t))
    if not is_closed(formula):
        raise Declined("no generating function")
    if heavy:
        names = ["Cauchy"]
    elif is_discrete(solver, subject):
        names = ["Poisson", "Binomial", "NegativeBinomial"]
    else:
        names = ["Normal", "Gamma"]

    def near_zero(facts: Facts) -> Expr:
        x = bound(t.name)
        found = pieces(facts.reduce(substitute(formula, {t: x})), Interval(x, S.Zero, oo, facts))
        return next(piece for piece, cell in found if cell.lo == 0)

    cases = sorted(by_cases(near_zero, work.facts), key=lambda case: len(case.facts.values))
    general = cases[0].value
    if general in NOT_FINITE or any(
        tidy(case.facts.reduce(general) - case.value, case.facts) != 0 for case in cases
    ):
        raise Declined("the generating function has several forms")
    law = by_generating_function(
        general, Interval(bound(t.name), S.Zero, oo, work.facts), names, sp.I if heavy else S.One
    )
    if law is None or (named := recognised(law, work.facts, preferred_names(solver, subject))) is None:
        raise Declined("the generating function is not a named family's")
    work.then(named, "same generating function")


def standard_form(law: Law, facts: Facts) -> tuple[Expr, Expr]:
    """The origin and the unit in which a term starts at 0 and goes up, in steps of 1 if it has two values."""
    lo, hi = hull(law, facts)
    if random_variables(sp.Tuple(lo, hi)):
        return S.Zero, S.One
    if lo in INFINITE:
        return (S.Zero, S.One) if hi in INFINITE else (hi, S.NegativeOne)
    return lo, hi - lo if len(law.parts) == 2 and all(isinstance(part, Atom) for part in law.parts) else S.One


def _kin(solver: Solver, term: Expr) -> str | None:
    """The family in which sums of such terms may lie."""
    variables = random_variables(term)
    if len(variables) != 1 or parents(law := solver.laws[variable := variables.pop()]):
        return None
    degree = sp.degree(term, variable) if term.is_polynomial(variable) else 0
    if degree == 2 and law.family == "Normal":
        return "Gamma"
    return KIN.get(law.family) if degree == 1 else None


def additive_sums(solver: Solver, expr: Basic) -> Iterator[Expr]:
    """The sums whose terms are independent, of one kin, and independent of all else in the expression."""
    for total in sorted(expr.atoms(sp.Add), key=sp.default_sort_key):
        kins: dict[str | None, list[Expr]] = {}
        for term in total.args:
            kins.setdefault(_kin(solver, term), []).append(term)
        for kin, terms in kins.items():
            part = sp.Add(*terms)
            alone = unrelated(replaced(expr, part, parameter("#sum")), part, solver.laws)
            if kin and alone and len(random_variables(part)) == len(terms) > 1:
                yield part


def by_named_sums(solver: Solver, work: Working, quantity: Quantity) -> None:
    quantity, laws = quantity.each_argument(one_sided), {}
    for part in additive_sums(solver, quantity.arguments):
        unit, terms = part.as_content_primitive()
        starts = (
            standard_form(solver.laws[term], work.facts)[0] for term in terms.args if term in solver.laws
        )
        origin = sp.Add(*starts)
        if isinstance(named := solver.value(Quantity.of("law", terms - origin), by_its_mgf), Distribution):
            laws[variable := solver.introduce(terms - origin)] = named.law
            quantity = quantity.each_argument(partial(replaced, part=part, new=unit * (variable + origin)))
    if not laws:
        raise Declined("no sum has a named law")
    regroup(solver, work, quantity, laws, "name the parts")
