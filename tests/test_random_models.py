"""Seeded random models, each answered in closed form and compared with NumPy's own samplers."""

import numpy as np
import pytest
from helpers import derive, value

import symstat as ss

DRAWS = 400_000
MODELS = 40

ROOTS = [
    ("Uniform(0, {a})", lambda rng, a, size: rng.uniform(0, a, size)),
    ("Exponential(scale={a})", lambda rng, a, size: rng.exponential(a, size)),
    ("Gamma(shape=2, scale={a})", lambda rng, a, size: rng.gamma(2, a, size)),
    ("Beta(2, {a})", lambda rng, a, size: rng.beta(2, a, size)),
    ("DiscreteUniform(1, {a} + 2)", lambda rng, a, size: rng.integers(1, a + 3, size)),
    ("Geometric(1/({a} + 1))", lambda rng, a, size: rng.geometric(1 / (a + 1), size)),
]
"""Each is positive, as is any law of a child with such a parameter."""
CHILDREN = [*ROOTS[:3], ("Poisson({a})", lambda rng, a, size: rng.poisson(a, size))]
FUNCTIONS = ["X + Y", "X - 2*Y", "X*Y", "max(X, Y)", "min(X, Y)", "abs(X - Y)", "X^2 + Y"]
STATISTICS = {"sum(Y)": np.sum, "mean(Y)": np.mean, "max(Y)": np.max, "min(Y)": np.min}


def random_case(seed):
    """A model, a question, and draws whose mean estimates its answer."""
    rng = np.random.default_rng(seed)

    def pick(items):
        return items[rng.integers(len(items))]

    (first, draw_x), (second, draw_y), a, b = pick(ROOTS), pick(CHILDREN), pick([1, 2, 3]), pick([1, 2])
    x, kind = draw_x(rng, a, DRAWS), pick(["independent", "hierarchy", "sample"])
    declared, parameter = "Y[1..3]" if kind == "sample" else "Y", "X" if kind == "hierarchy" else b
    model = f"X ~ {first.format(a=a)}; {declared} ~ {second.format(a=parameter)}"
    if kind == "sample":
        subject = pick(list(STATISTICS))
        values = STATISTICS[subject](draw_y(rng, b, (3, DRAWS)), axis=0)
    else:
        subject, y = pick(FUNCTIONS), draw_y(rng, x if kind == "hierarchy" else b, DRAWS)
        values = eval(subject.replace("^", "**"), {"X": x, "Y": y, "max": np.maximum, "min": np.minimum})
    questions = {
        f"E[{subject}]": values,
        f"Var[{subject}]": (values - values.mean()) ** 2,
        f"P({subject} <= 3/2)": values <= 1.5,
        f"E[{subject} | X > 1/2]": values[x > 0.5],
    }
    question = pick(list(questions))
    return model, question, questions[question]


def test_closed_forms_agree_with_simulation():
    solved = 0
    for model, question, draws in map(random_case, range(MODELS)):
        try:
            result = derive(question, model).result
        except ss.NoClosedForm:
            continue
        error = 5 * draws.std() / len(draws) ** 0.5 + 1e-5
        assert float(value(result)) == pytest.approx(draws.mean(), abs=error), (model, question)
        solved += 1
    assert solved >= 0.75 * MODELS
