"""Evaluates the integrals and sums in a line of working: cut into pieces, settle existence, apply rules."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.existence import divergence, extended, range_of, why_divergent
from symstat.calculus.growth import end_limits
from symstat.calculus.inverse import Interval
from symstat.calculus.regions import Integers, chosen, pieces, where_true
from symstat.calculus.search import Plan, pending, plan_for
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working, split_at_poles
from symstat.calculus.zeros import cut, singular_parts, zeros
from symstat.core.build import INFINITE, NOT_FINITE, depends, relation, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts
from symstat.core.nodes import Binder, Integral, Quantity, Sum, outermost
from symstat.core.step import Message
from symstat.core.text import text

MOST_STAIRS = 40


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
    cuts = {node: _smooth_pieces(node, facts) for node in _totals(work.line)}
    work.then(substitute(work.line, cuts), "split" if any(c.is_Add for c in cuts.values()) else "restrict")
    infinite = {node: value for node in _totals(work.line) if (value := divergence(node, facts)) != 0}
    if infinite:
        reasons = [why_divergent(node, facts) for node in infinite]
        if not absolutely and any(reason.key == "oscillates" for reason in reasons):
            raise Declined("a total that may converge conditionally")
        work.then(extended(work.line, infinite, facts), reasons[0])
    _carry_out([plan for node in pending(work.line) if (plan := plan_for(node, facts, special))], work)
    work.simplify()
    split_at_poles(work.line, facts)


def _totals(line: Basic) -> list[Binder]:
    return [node for node in pending(line) if isinstance(node, Integral | Sum)]


def _smooth_pieces(node: Binder, facts: Facts) -> Expr:
    """The same total, in pieces on which the body is finite and has no corners."""
    if pending(node.body):
        raise Declined("a nested integral or sum")
    where = range_of(node, facts)
    if isinstance(node, Integral) and not facts.less(where.lo, where.hi):
        x, lo, hi = node.span
        return -_smooth_pieces(node.over(node.body, x, hi, lo), facts) if facts.less(hi, lo) else sp.S.Zero
    parts = [(body, piece) for body, piece in _level_pieces(node.body, where) if body != 0]
    if any(body in NOT_FINITE for body, _ in parts):
        return sp.Add(*(body for body, _ in parts if body in NOT_FINITE))
    cells = ((body, cell) for body, piece in parts for cell in regular_cells(body, piece))
    return sp.Add(*(node.over(body, cell.x, cell.lo, cell.hi) for body, cell in cells))


def _level_pieces(body: Expr, where: Interval) -> Iterator[tuple[Expr, Interval]]:
    """The pieces of the body, cut also where a floor or a ceiling steps, if it does so only a few times."""
    for formula, piece in pieces(body, where):
        stairs = [f for f in outermost(formula, (sp.floor, sp.ceiling)) if depends(f, where.x)]
        ends = (
            end_limits(stairs[0].args[0], piece.x, piece.lo, piece.hi, piece.facts)
            if stairs and not isinstance(where, Integers)
            else ()
        )
        if not ends or not all(end.is_number and abs(end) < MOST_STAIRS for end in ends):
            yield formula, piece
            continue
        levels = range(sp.floor(min(ends)), sp.ceiling(max(ends)))
        inner, up = stairs[0].args[0], int(isinstance(stairs[0], sp.ceiling))
        if not piece.inside.nonnegative(inner - levels.start, levels.stop - inner):
            raise Declined("a floor of a function whose range is not known")
        for n in levels:
            for tread in where_true(sp.And(relation(sp.Gt, inner, n), relation(sp.Lt, inner, n + 1)), piece):
                yield from _level_pieces(substitute(formula, {stairs[0]: sp.Integer(n + up)}), tread)


def regular_cells(body: Expr, where: Interval) -> list[Interval]:
    """The range, cut where the body may blow up. A body that is not real there is refused."""
    edges = [part for part in singular_parts(body, where) if depends(part, where.x)]
    edges = [part for part in edges if not where.inside.positive(part)]
    if isinstance(where, Integers):
        for part in _domain(body, where):
            if where_true(part, where):
                raise ModelError(f"{text(body)} has no real value where {text(part)}")
        return [where]
    cells = cut(where, [zero for part in edges for zero in zeros(part, where)])
    for part in _domain(body, where):
        if part.func is not sp.Eq and any(cell.sign(part.lhs) < 0 for cell in cells):
            raise ModelError(f"{text(body)} has no real value where {text(part)}")
    return cells


def _domain(expr: Basic, where: Interval) -> list[Basic]:
    """Conditions under which `expr` is undefined."""
    if not depends(expr, where.x):
        return []
    found = [part for arg in expr.args for part in _domain(arg, where)]
    inside = where.inside
    if isinstance(expr, sp.log):
        found.append(relation(sp.Le, expr.args[0], 0))
    elif isinstance(expr, sp.asin | sp.acos):
        found.append(relation(sp.Lt, 1 - expr.args[0] ** 2, 0))
    elif expr.is_Pow and depends(expr.base, where.x) and not expr.base.is_Function:
        found += [] if inside.integer(expr.exp) else [relation(sp.Lt, expr.base, 0)]
        found += [relation(sp.Eq, expr.base, 0)] if inside.positive(-expr.exp) else []
    elif expr.is_Pow and depends(expr.base, where.x) and not inside.integer(expr.exp):
        found.append(relation(sp.Lt, expr.base, 0))
    return [part for part in found if inside.truth(part) is not False]


def _carry_out(plans: list[Plan], work: Working) -> None:
    """Apply the plans to the line, all the uses of one rule in one step."""
    while plans := [plan for plan in plans if work.line.has(plan.before)]:
        first = max(plans, key=lambda plan: plan.height)
        group = [plan for plan in plans if plan.message.key == first.message.key]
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
