"""Evaluates the integrals and sums in a line of working: cut into pieces, settle existence, apply rules."""

from functools import partial

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.cutting import about_a_corner, smooth_pieces
from symstat.calculus.existence import divergence, extended, why_divergent
from symstat.calculus.goal import Goal
from symstat.calculus.regions import chosen
from symstat.calculus.search import Plan, pending, plan_for
from symstat.calculus.stairs import by_residues, by_treads
from symstat.calculus.sums.rearranging import listed_terms
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, split_at_poles
from symstat.core.build import INFINITE, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Integral, Quantity, Sum
from symstat.core.ring import leaves
from symstat.core.step import Message


def evaluate(work: Working, special: bool = False) -> None:
    """Whatever has no closed form is left as it is."""
    work.cases(partial(evaluate_case, special=special))


def value_of(expr: Expr, facts: Facts) -> Expr:
    work = Working(expr, facts)
    evaluate(work)
    return work.line


def evaluate_case(work: Working, special: bool = False, absolutely: bool = True) -> None:
    """Evaluate in the one case at hand. An expectation must converge `absolutely`; other totals need not."""
    facts = work.facts
    work.then(chosen(work.line, facts), "this case")
    work.then(substitute(work.line, {n: by_treads(n, facts, value_of) for n in _totals(work.line)}), "treads")
    work.then(substitute(work.line, {n: by_residues(n, facts) for n in _totals(work.line)}), "residues")
    for node in _totals(work.line):
        if folded := about_a_corner(node, facts):
            work.then(substitute(work.line, {node: folded.after}), folded.message)
    cuts = {node: smooth_pieces(node, facts) for node in _totals(work.line)}
    work.then(substitute(work.line, cuts), "split" if any(c.is_Add for c in cuts.values()) else "restrict")
    infinite = {node: value for node in _totals(work.line) if (value := divergence(node, facts)) != 0}
    if infinite:
        reasons = [why_divergent(node, facts) for node in infinite]
        if not absolutely and any(reason.key == "oscillates" for reason in reasons):
            raise Declined("a total that may converge conditionally")
        work.then(extended(work.line, infinite, facts), reasons[0])
    _carry_out([plan for node in pending(work.line) if (plan := plan_for(node, facts, special))], work)
    _settle_zero_powers(work)
    work.simplify()
    split_at_poles(work.line, facts)


def _settle_zero_powers(work: Working) -> None:
    """A mass at 0 leaves 0^a in a line, which is 0, 1 or meaningless according to the sign of a."""
    zero_powers = (part for part in leaves(work.line) if part.is_Pow and part.base == 0)
    if work.line.has(sp.zoo) or any(work.facts.sign(power.exp) < 0 for power in zero_powers):
        raise ModelError("the quantity divides by zero at a point of positive probability")
    if work.line.has(sp.Piecewise):
        work.then(chosen(work.line, work.facts), "this case")


def _totals(line: Basic) -> list[Binder]:
    return [node for node in pending(line) if isinstance(node, Integral | Sum)]


def _carry_out(plans: list[Plan], work: Working) -> None:
    """Apply the plans to the line, all the uses of one rule in one step."""
    while plans := [plan for plan in plans if work.line.has(plan.before)]:
        first = max(plans, key=lambda plan: plan.height)
        group = [plan for plan in plans if plan.message.key == first.message.key]
        if len({tuple(plan.message.arguments.values()) for plan in group}) == 2:  # two sentences read better
            group = [plan for plan in group if plan.message.arguments == first.message.arguments]
        if first.before == work.line and first.message.key == "write out":
            terms = listed_terms(Goal(work.line, work.facts), *work.line.span[1:]) or []
            work.add_up([[term] for term in terms], "write out")
        line = substitute(work.line, {plan.before: plan.after for plan in group})
        work.then(_with_tidy_constant(line, work.facts), _together([plan.message for plan in group]))
        plans = [plan for plan in plans if plan not in group] + [rest for plan in group for rest in plan.rest]


def _with_tidy_constant(line: Expr, facts: Facts) -> Expr:
    if line.is_Add:
        return sp.Add(*(_with_tidy_constant(term, facts) for term in line.args))
    if not line.is_Mul or not pending(line):
        return line
    constant = sp.Mul(*(factor for factor in line.args if not pending(factor)))
    return sp.Mul(tidy(constant, facts), *(_with_tidy_constant(f, facts) for f in line.args if pending(f)))


def _together(messages: list[Message]) -> Message:
    arguments = {}
    for name in messages[0].arguments:
        values = list(dict.fromkeys(message.arguments[name] for message in messages))
        arguments[name] = values[0] if len(values) == 1 else tuple(values)
    return Message(messages[0].key, **arguments)


def is_closed(expr: Basic) -> bool:
    """Whether nothing is left to evaluate but, perhaps, finite sums."""
    if isinstance(expr, Sum):
        return not set(expr.span) & set(INFINITE) and is_closed(expr.body)
    return not isinstance(expr, Binder | Quantity) and all(map(is_closed, expr.args))
