"""`check` must be able to fail: a fault planted in any rule's output is caught."""

from dataclasses import replace

import pytest
import sympy as sp
from examples import EXAMPLES
from helpers import derive

from symstat.checking.steps import Verdict, check_steps
from symstat.core import wording
from symstat.core.build import NOT_FINITE, piecewise
from symstat.core.facts import Facts
from symstat.core.law import Distribution
from symstat.core.nodes import Integral, Limit, Quantity, is_condition
from symstat.core.step import Message, Step, all_steps
from symstat.model.named import Named
from symstat.model.recognition import distribution

ENGINE_SECTIONS = ("algebra", "integrals", "limits", "probability", "sampling", "several", "sums")


def corrupted(expr, gross=False):
    """A small slip in a finite value, a number for one that is not, and another point for a set."""
    if isinstance(expr, Distribution):
        named = Named.of("Gamma", shape=sp.Integer(2), scale=sp.Integer(9))
        return distribution(
            named if expr.family != "Normal" else Named.of("Normal", mean=sp.Integer(99), sd=sp.Integer(1)),
            sp.Symbol("x"),
            Facts(),
        )
    if is_condition(expr):
        return sp.Not(expr)
    if isinstance(expr, Quantity) and expr.name in ("law", "independent"):
        other = expr.subject * 3 + 1
        return Quantity.of(expr.name, other, *[other] * len(expr.options), given=expr.given)
    if isinstance(expr, sp.Piecewise):
        return piecewise((corrupted(value, gross), condition) for value, condition in expr.args)
    if expr in NOT_FINITE or isinstance(expr, sp.Set):
        return sp.Integer(7)
    if type(expr).__name__.endswith("ArgMax"):
        return expr.over(expr.body / (1 + (expr.span[0] - 9) ** 2) ** 9, *expr.span)
    if gross:  # simulation sees no less
        return sp.Add(sp.Mul(expr, 3, evaluate=False), 2, evaluate=False)
    return sp.Add(sp.Mul(expr, sp.Rational(1001, 1000), evaluate=False), sp.Rational(1, 977), evaluate=False)


def judged(trace, step):
    return list(check_steps(replace(trace, steps=(replace(step, substeps=()),))))[-1]


def verdict(trace, step):
    return judged(trace, step)[0]


def test_the_examples_use_every_rule():
    used = {step.rule for given, question in EXAMPLES for step in all_steps(derive(question, given).steps)}
    assert used == {key for section in ENGINE_SECTIONS for key in wording.SECTIONS[section]}


@pytest.mark.parametrize("given, question", EXAMPLES)
def test_each_step_holds_and_fails_once_corrupted(given, question):
    trace = derive(question, given).trace
    for step in {step.rule: step for step in all_steps(trace.steps)}.values():
        assert step.reason.endswith(".")
        outcome, grounds = judged(trace, step)
        assert outcome is Verdict.HELD, step
        rough = "simulation" in grounds or step.before.has(Limit)
        infinite = (
            not rough
            and step.after.is_commutative
            and any(verdict(trace, replace(step, after=v)) is Verdict.HELD for v in (sp.oo, -sp.oo, sp.nan))
        )
        wrong = verdict(trace, replace(step, after=corrupted(sp.oo if infinite else step.after, rough)))
        # Simulation may be unable to reach a limit or to rule out dependence, and then says so.
        beyond = isinstance(step.before, Limit) or getattr(step.before, "name", "") == "independent"
        assert wrong is Verdict.FAILED or (wrong is Verdict.UNCHECKED and beyond), step


def test_a_finite_value_for_a_divergent_integral_fails():
    derivation = derive("E[X]", "X ~ Pareto(shape=a, scale=1)")
    a = sp.Symbol("a")
    assert verdict(derivation.trace, replace(derivation.steps[-1], after=a / (a - 1))) is Verdict.FAILED


def test_a_step_that_cannot_be_evaluated_is_unchecked():
    x = sp.Symbol("x")
    slow = Integral.over(1 / (x * sp.log(x) ** sp.Rational(11, 10)), x, sp.E, sp.oo)
    step = Step(Message("simplify"), slow, sp.Integer(10))  # true, but beyond quadrature
    assert verdict(derive("E[X]", "X ~ N(0, 1)").trace, step) is Verdict.UNCHECKED


def test_a_report_lists_every_step_and_substep():
    derivation = derive("Var[X]", "X ~ Pareto(shape=a, scale=s)")
    report = derivation.check(timeout=None)
    assert report
    assert report.held == list(all_steps(derivation.steps))
