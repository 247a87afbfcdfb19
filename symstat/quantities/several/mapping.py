"""A joint density by the Jacobian of the whole map, where removing one variable at a time needed cases."""

import sympy as sp
from sympy import Expr

from symstat.calculus.evaluate import is_closed
from symstat.calculus.refine import refine
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import parameter, relation, substitute
from symstat.core.facts import Split
from symstat.core.network import parents, sources
from symstat.core.nodes import Quantity, Statistic
from symstat.core.ring import expanded
from symstat.core.step import Message, Step, all_steps
from symstat.quantities.solver import Solver


def in_one_step(solver: Solver, work: Working, quantity: Quantity) -> None:
    """The density sums over the points that map to a place. If one point gives it all, there is no other."""
    subject, (point,), density = quantity.subject, quantity.options, work.line
    variables = sorted(sources(subject, solver.laws), key=str)
    laws = [solver.laws[variable] for variable in variables]
    if (
        not any(step.rule == "cases" for step in all_steps(work.steps))
        or not is_closed(density)
        or density.has(sp.Piecewise)
        or quantity.given is not sp.true
        or subject.has(Statistic)
        or not len(variables) == len(point) == len(set(point))
        or not all(law.continuous and len(law.parts) == 1 and not parents(law) for law in laws)
    ):
        return
    facts, places, joint = work.facts, {}, sp.S.One
    for variable, law in zip(variables, laws, strict=True):
        (part,), x = law.parts, parameter(facts.fresh([variable.name.lower()], quantity).name)
        facts, places[variable] = facts.naming(x).within(x, part.lo, part.hi), x
        joint *= substitute(part.formula, {law.x: x})
    images = substitute(subject, places)

    def simplest(expr: Expr) -> Expr:
        return tidy(expanded(refine(expr, facts)), facts)

    try:
        determinant = simplest(sp.Matrix(images).jacobian([*places.values()]).det(method="berkowitz"))
        jacobian = facts.sign(determinant) * determinant
        back = substitute(density, dict(zip(point, images, strict=True)))
        back = substitute(back, {power: sp.exp(simplest(power.exp)) for power in back.atoms(sp.exp)})
        if jacobian == 0 or simplest(back * jacobian - joint) != 0:
            return
    except Split:
        return
    mapping = tuple(relation(sp.Eq, *pair) for pair in zip(point, images, strict=True))
    why = Message("whole Jacobian", mapping=mapping, jacobian=jacobian, ratio=simplest(joint / jacobian))
    work.steps = [Step(why, quantity, density, work.facts.conditions)]
