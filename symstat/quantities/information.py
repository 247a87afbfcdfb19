"""Entropy, Kullback-Leibler divergence and Fisher information: means of logarithms of the density."""

from dataclasses import replace
from itertools import pairwise

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import expand_logarithm
from symstat.calculus.growth import end_limits
from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen, pieces
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import depends, split_product, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Law, Part
from symstat.core.network import sources
from symstat.core.nodes import Binder, Quantity, RandomVariable
from symstat.core.text import text
from symstat.model.parts import disjoint, inside_of, span
from symstat.quantities.distribution import subject_law
from symstat.quantities.solver import Method, Solver

Weighted = list[tuple[Expr, Part]]


def _smooth_law(solver: Solver, quantity: Quantity, facts: Facts) -> Law:
    law = subject_law(solver, quantity, facts)
    if not (law.continuous or law.discrete):
        raise ModelError(f"{text(quantity)} needs a density or masses, and {text(quantity.subject)} has both")
    return Law(law.x, tuple(disjoint(law, facts)))


def _logarithm(formula: Expr, part: Part, x: Expr, facts: Facts) -> Expr:
    """The logarithm of a product as a sum, keeping each sum inside it as the model wrote it."""
    inside = inside_of(part, x, facts)
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(refine(formula, inside))]
    if isinstance(part, Atom):
        return sp.log(formula)
    if not all(inside.positive(base) for base, _ in powers):
        return expand_logarithm(formula, inside)
    return sp.Add(
        *(n * (sp.log(base) if base.is_Add else expand_logarithm(base, inside)) for base, n in powers)
    )


def _mean(solver: Solver, work: Working, quantity: Quantity, weighted: Weighted, x: Expr, key: str) -> None:
    """The mean of a function given piece by piece; term by term where there is one piece."""
    facts = work.facts
    if len(weighted) == 1 and isinstance(quantity.subject, RandomVariable) and not facts.conditions:
        with solver.tentatively():
            terms = _by_function(weighted[0][0], x, facts)
            means = {f: quantity.another("E", substitute(f, {x: quantity.subject})) for f in terms if f != 1}
            if not all(map(solver.is_finite, means.values())):
                raise Declined("the terms do not all have finite means")
            work.then(sp.Add(*(c * means.get(f, S.One) for f, c in terms.items())), f"{key} by terms")
            return
    work.then(sp.Add(*(part.total(weight, x) for weight, part in weighted)), key)


def _by_function(expr: Expr, x: Expr, facts: Facts) -> dict[Expr, Expr]:
    """Each function of x in a sum, with its coefficient."""
    found: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(expr):
        constant, function = split_product(term, x)
        for inner, coefficient in (
            _by_function(function, x, facts).items() if function.is_Add else [(function, S.One)]
        ):
            found[inner] = found.get(inner, S.Zero) + constant * coefficient
    return {function: c for function, total in found.items() if (c := tidy(total, facts)) != 0}


def _in_cases(method: Method) -> Method:
    """Write the definition in each case of the law, and only then split into the cases of its value."""

    def derive(solver: Solver, work: Working, quantity: Quantity) -> None:
        work.cases(lambda case: method(solver, case, quantity))
        if work.line != quantity:
            solver.use(work)

    return derive


@_in_cases
def entropy(solver: Solver, work: Working, quantity: Quantity) -> None:
    law = _smooth_law(solver, quantity, work.facts)
    weighted = [(-_logarithm(part.formula, part, law.x, work.facts), part) for part in law.parts]
    _mean(solver, work, quantity, weighted, law.x, "entropy")


@_in_cases
def divergence(solver: Solver, work: Working, quantity: Quantity) -> None:
    facts, (second,) = work.facts, quantity.options
    if not second.has(RandomVariable):
        raise ModelError(f"KL compares two random variables, and {text(second)} is not one")
    law, other = _smooth_law(solver, quantity, facts), _smooth_law(solver, Quantity.of("KL", second), facts)
    x, weighted = law.x, Weighted()
    density = substitute(other.density, {other.x: x}) if law.continuous == other.continuous else S.Zero
    for part in law.parts:
        if isinstance(part, Atom):
            found: Weighted = [(chosen(substitute(density, {x: part.lo}), facts), part)]
        else:
            found = [
                (g, replace(part, lo=cell.lo, hi=cell.hi))
                for g, cell in pieces(density, span(part, x, facts))
            ]
        if any(g == 0 for g, _ in found):
            work.then(S.Infinity, "supports differ", first=quantity.subject, second=second)
            return
        weighted += [(_logarithm(p.formula, p, x, facts) - _logarithm(g, p, x, facts), p) for g, p in found]
    _mean(solver, work, quantity, weighted, x, "KL")


@_in_cases
def fisher(solver: Solver, work: Working, quantity: Quantity) -> None:
    facts, a, b = work.facts, quantity.options[0], quantity.options[-1]
    declared = sp.Tuple(*(solver.laws[v].formulas for v in sources(quantity.subject, solver.laws)))
    for theta in (a, b):
        if not theta.is_Symbol or not depends(declared, theta):
            raise ModelError(f"{text(theta)} is not a parameter of the law of {text(quantity.subject)}")
    if facts.reduce(sp.Tuple(a, b)) != (a, b):
        raise ModelError(
            f"the law changes its form at this value of {a.name}, so it has no Fisher information there"
        )
    law = _smooth_law(solver, quantity, facts)
    for theta in (a, b):
        if _moves_support(law, theta, facts) or facts.integer(theta):
            problem = (
                "is an integer" if facts.integer(theta) else "moves the support or a jump of the density"
            )
            raise ModelError(f"{theta.name} {problem}, so it has no Fisher information")
    logs = [(_logarithm(part.formula, part, law.x, facts), part) for part in law.parts]
    regular = len(logs) == 1
    weighted = [(-log.diff(a).diff(b) if regular else log.diff(a) * log.diff(b), part) for log, part in logs]
    if any(weight.has(sp.Derivative, sp.Subs, Binder) for weight, _ in weighted):
        raise Declined("no derivative is known")
    _mean(solver, work, quantity, weighted, law.x, "Fisher by curvature" if regular else "Fisher")


def information_matrix(solver: Solver, question: Quantity) -> sp.Tuple:
    """For the parameters that are neither `known` nor integers, in alphabetical order."""
    laws = [
        solver.laws[variable] for variable in sources(solver.model.spelt_out(question.subject), solver.laws)
    ]
    symbols = {
        s for law in laws for s in replace(law, size=None).symbols if not isinstance(s, RandomVariable)
    }
    names = sorted(
        (s for s in symbols if s not in solver.model.known and not solver.facts.integer(s)), key=str
    )
    if not names:
        raise ModelError(f"the law of {text(question.subject)} has no parameter")
    entries = sp.Tuple(
        *(
            sp.Tuple(*(question.another("fisher", question.subject, *sorted({a, b}, key=str)) for b in names))
            for a in names
        )
    )
    values = {entry: solver.value(entry) for row in entries for entry in row}
    work = Working(entries, solver.facts)
    work.then(substitute(entries, values), "Fisher matrix", parameters=sp.Tuple(*names))
    solver.record(work.steps)
    return work.line


def _moves_support(law: Law, theta: Expr, facts: Facts) -> bool:
    if not law.continuous:
        return any(depends(sp.Tuple(part.lo, part.hi), theta) for part in law.parts)

    def jumps(left: Part, right: Part) -> bool:
        below, above = (
            end_limits(p.formula, law.x, p.lo, p.hi, facts)[i] for i, p in ((1, left), (0, right))
        )
        return left.hi != right.lo or tidy(below - above, facts) != 0

    inner = any(depends(sp.Tuple(a.hi, b.lo), theta) and jumps(a, b) for a, b in pairwise(law.parts))
    return inner or depends(sp.Tuple(law.parts[0].lo, law.parts[-1].hi), theta)
