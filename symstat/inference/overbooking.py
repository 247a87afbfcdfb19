"""The expected profit of an overbooked flight, the risk of turning passengers away, and the best sale."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import bound, parameter, relation, substitute
from symstat.core.nodes import LeastInteger, Quantity, RandomVariable, Sum, outermost
from symstat.core.ring import linear_in
from symstat.core.special import betainc
from symstat.core.step import Message, Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.model.build import build_model
from symstat.notation.reader import read

MODEL = "K ~ Binomial(m, p); n integer; j integer; 0 < n < m; j >= 0; g > 0; b >= 0; r > 0"
PROFIT = "Piecewise((x*g - r, x <= n), (n*g - r - (x - n)*b, otherwise))"
"""When x passengers come."""
m, n, x = map(parameter, "mnx")
k = bound("k")


class Flight(NamedTuple):
    """Formulas for m > n, and the traces that lead to them."""

    profit: Trace
    risk: Trace
    best: Trace
    with_room: Expr
    """The expected profit if nobody were turned away."""
    turned_away: Expr
    """Their expected number."""
    rule: Basic
    """Holds once a further ticket would add nothing."""


def derive_flight(answer: Callable[[str, str], Trace]) -> Flight:
    """`answer` is the engine, which takes a question and a model."""
    model = build_model(MODEL)
    facts, ((absent, law),) = model.assumptions.facts.as_given(), model.laws.items()
    mass = substitute(law.parts[0].formula, {law.x: k})
    profit = read(PROFIT)
    room, full = (branch.expr for branch in profit.args)
    fare, penalty = (linear_in(branch, x)[1] for branch in (room, full))  # type: ignore[index]

    def total(value: Expr, first: Expr, last: Expr) -> Expr:
        return Sum.over(substitute(value, {x: m - k}) * mass, k, first, last)

    s, zero = RandomVariable("s"), sp.S.Zero
    work = Working(Quantity.of("E", s), facts)
    work.then(total(profit, zero, m), "weigh the profits")
    work.then(total(full, zero, m - n - 1) + total(room, m - n, m), "split at a full plane", spare=m - n)
    loss = tidy((room - full) / (x - n), facts)
    whole, partial = total(room, zero, m), total(x - n, zero, m - n - 1)
    work.then(whole - loss * partial, "complete the profit sum", k=k, loss=loss)
    mean = answer(text(Quantity.of("E", absent)), MODEL)
    linear, with_room = (
        substitute(room, {x: tidy(m - value, facts)}) for value in (mean.question, mean.result)
    )
    _put_in(
        work,
        whole,
        "whole sum is a mean",
        replace(mean, question=linear, result=with_room),
        "put the whole sum in",
    )
    in_sums = work.line
    longer = answer(text(total(x - n, zero, m - n)), MODEL)
    turned_away = _put_in(work, partial, "one more term", longer, "put the partial sum in")

    risk = _by_the_small_tail(answer("P(m - K - n > j)", MODEL))
    expected = replace(
        risk,
        question=Quantity.of("E", s),
        result=work.line,
        steps=tuple(work.steps),
        definitions={s: substitute(profit, {x: m - absent})},
    )

    filled = _by_the_small_tail(answer("P(m - K >= n)", MODEL))
    comes = 1 - dict(law.parameters)["p"]
    gain = Working(
        sp.Add(substitute(in_sums, {m: m + 1}), sp.Mul(-1, in_sums, evaluate=False), evaluate=False), facts
    )
    gain.then(
        comes * (fare - (fare - penalty) * filled.question),
        Message("one more ticket", comes=comes, fare=fare, penalty=penalty),
    )
    profit_at = sp.Function("S")
    label = sp.Add(profit_at(m + 1), -profit_at(m), evaluate=False)
    gain.steps = [replace(gain.steps[0], label=label), *filled.steps]
    gain.then(substitute(gain.line, {filled.question: filled.result}), "put the chance of a full plane in")
    rule = relation(sp.Ge, filled.result, fare / (fare - penalty))
    before, after = _least(relation(sp.Le, gain.line, 0)), _least(rule)
    stop = Step(Message("marginal rule", m=m), before, after, (relation(sp.Gt, -penalty, 0),))
    best = replace(risk, question=before, result=after, steps=(*gain.steps, stop))
    return Flight(expected, risk, best, with_room, turned_away, rule)


def _put_in(work: Working, part: Expr, recast: str, trace: Trace, why: str) -> Expr:
    """The steps to a sum's value, by way of the trace's question; then the line with that value in it."""
    work.line = substitute(work.line, {part: trace.result})
    work.steps.append(Step(Message(recast), part, trace.question))
    work.steps += [*trace.steps, Step(Message(why), work.steps[0].before, work.line)]
    return trace.result


def _by_the_small_tail(trace: Trace) -> Trace:
    """With no subtraction from 1, which would lose a small probability."""
    tails = {1 - node: _other_tail(node) for node in outermost(trace.result, betainc)}
    sample = betainc(*map(parameter, "uvx"))
    why = Message("other tail of beta", identity=relation(sp.Eq, 1 - sample, _other_tail(sample)))
    result = substitute(trace.result, tails)
    return replace(trace, result=result, steps=(*trace.steps, Step(why, trace.result, result)))


def _other_tail(node: Expr) -> Expr:
    a, b, point = node.args
    return betainc(b, a, 1 - point)


def _least(condition: Basic) -> Expr:
    tickets = bound(m.name)
    return LeastInteger.over(substitute(condition, {m: tickets}), tickets, n, sp.oo)
