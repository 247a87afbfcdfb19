"""A bar over a long formula is hard to read, so such a sample mean is shown as a sum over the size."""

from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.core.build import substitute
from symstat.core.network import Laws
from symstat.core.nodes import Statistic, loose_variables, outermost
from symstat.core.step import Message, Step, mapped
from symstat.core.trace import Trace


def with_long_means_as_sums(trace: Trace) -> Trace:
    if all(law.size is None for law in trace.laws.values()):
        return trace

    def shown(expr: Basic) -> Basic:
        return as_sums(expr, trace.laws)

    def changed(step: Step) -> Step:
        words = step.message.arguments
        formulas = {name: shown(value) for name, value in words.items() if isinstance(value, Basic)}
        message = Message(step.rule, **words | formulas)
        return replace(step, message=message, before=shown(step.before), after=shown(step.after))

    steps = tuple(mapped(trace.steps, changed))
    return replace(trace, question=shown(trace.question), result=shown(trace.result), steps=steps)


def as_sums(expr: Basic, laws: Laws) -> Basic:
    sums = {}
    for mean in outermost(expr, Statistic):
        sizes = {laws[v].size for v in loose_variables(mean.body) if v in laws} - {None}
        if mean.kind == "mean" and mean.body.has(sp.Add) and len(sizes) == 1 and not mean.without:
            sums[mean] = Statistic.of("sum", mean.body) / sizes.pop()
    return substitute(expr, sums) if sums else expr
