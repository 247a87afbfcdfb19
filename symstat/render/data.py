"""A derivation as plain data, for JSON. Formulas are in the notation, and also in LaTeX."""

from typing import Any

from symstat.core.step import Step
from symstat.core.text import text
from symstat.core.trace import Trace
from symstat.render.latex import latex


def derivation_data(trace: Trace) -> dict[str, Any]:
    return {
        "question": text(trace.question),
        "solved": trace.solved,
        "result": text(trace.result),
        "latex": latex(trace.result),
        "assumptions": [text(condition) for condition in trace.assumptions],
        "steps": [_step(step) for step in trace.steps],
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "rule": step.rule,
        "reason": step.reason,
        "conditions": [text(condition) for condition in step.conditions],
        "before": text(step.before),
        "after": text(step.after),
        "latex": f"{latex(step.before)} = {latex(step.after)}",
        "substeps": [_step(substep) for substep in step.substeps],
    }
