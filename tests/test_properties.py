"""Seeded properties of the parser, the printer, the facts, tidying and whole derivations."""

import contextlib
import math

import mpmath
import numpy as np
import pytest
import sympy as sp
from helpers import derive, value
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symstat as ss
from symstat.calculus.tidy import tidy
from symstat.core.build import parameter
from symstat.core.codec import decode, encode
from symstat.core.facts import Facts
from symstat.notation.reader import read

a, b, p, t = map(parameter, "abpt")
FACTS = Facts().assume(read("0 < a < b and 0 < p < 1"))
fractions = st.fractions(-4, 4, max_denominator=5).map(sp.Rational)
shares = st.integers(1, 22).map(lambda n: sp.Rational(n, 23))
points = st.builds(
    lambda i, j, k, v: {a: 3 * i, b: 3 * i + 2 * j, p: k, t: v}, shares, shares, shares, fractions
)


def grown(smaller):
    positive = st.sampled_from([a, b - a, 1 - p, a * p, sp.Integer(12), 1 + t**2])
    return st.one_of(
        st.builds(sp.Add, smaller, smaller),
        st.builds(sp.Mul, smaller, smaller),
        st.builds(lambda x, y: x - y, smaller, smaller),
        st.builds(lambda x, y: x / y, smaller, positive),
        st.builds(
            lambda x, y, n: x * y**n, smaller, positive, st.one_of(fractions, st.just(t), st.just(1 - p))
        ),
        st.builds(
            lambda f, x, y: f(x) * y,
            st.sampled_from([sp.log, sp.gamma, lambda x: sp.gamma(x + 2)]),
            positive,
            smaller,
        ),
        st.builds(
            lambda f, x: f(x),
            st.sampled_from([sp.Abs, sp.atan, sp.erf, lambda x: sp.exp(sp.atan(x))]),
            smaller,
        ),
    )


expressions = st.recursive(
    st.one_of(st.sampled_from([a, b, p, t, sp.pi]), fractions), grown, max_leaves=7
).filter(lambda expr: not expr.has(sp.re, sp.im, sp.arg, sp.sign))


def number(expr, point):
    return complex(expr.xreplace(point).evalf(30, chop=1e-40))


@given(expressions, points)
def test_printed_text_reads_back(expr, point):
    assert number(read(ss.text(expr)), point) == pytest.approx(number(expr, point))


@settings(max_examples=200)
@given(expressions, points)
def test_tidying_keeps_the_value(expr, point):
    assert number(tidy(expr, FACTS), point) == pytest.approx(number(expr, point))


@settings(max_examples=200)
@given(expressions, points)
def test_a_proved_sign_is_the_true_one(expr, point):
    true = number(expr, point).real
    assume(true == 0 or abs(true) > 1e-20)
    assert (true > 0) - (true < 0) in FACTS.signs(expr)


@pytest.mark.parametrize(
    "source", ["1 - p^2", "b^2 - a*b", "-log(1 - p)", "1 - p^a", "t^2 + t + 1", "sin(pi*p)"]
)
def test_plain_signs_are_proved(source):
    assert FACTS.positive(read(source))


@given(expressions)
def test_the_codec_keeps_the_form(expr):
    assert ss.text(decode(encode(expr))) == ss.text(expr)


def test_the_codec_does_not_evaluate():
    held = sp.Mul(2, a + sp.gamma(5, evaluate=False), evaluate=False)
    assert ss.text(decode(encode(held))) == "2*(a + gamma(5))"


WORDS = "X ~ x ( ) , ; 0 1 2 .5 < = >= + - * / ^ | ! [ ] a E P oo"
WORDS += " Normal density pmf exp and not : λ ² unknown integer"


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=20),
    st.integers(0, 2),
)
def test_any_text_gives_a_result_or_a_symstat_error(text, place):
    question, model = [(text, "X ~ Uniform(0, 1)"), ("E[X]", text), ("E[X]", f"X ~ density({text})")][place]
    with contextlib.suppress(ss.SymstatError):
        assert isinstance(derive(question, model).result, sp.Basic)


@settings(max_examples=12)
@given(
    st.sampled_from(
        [
            ("Uniform(0, 2)", lambda r, n: r.uniform(0, 2, n)),
            ("Exponential(rate=1)", lambda r, n: r.exponential(1, n)),
        ]
    ),
    st.sampled_from(
        [
            ("Uniform(-1, X)", lambda r, x: r.uniform(-1, x)),
            ("Poisson(X)", lambda r, x: r.poisson(x)),
            ("Exponential(rate=2)", lambda r, x: r.exponential(0.5, len(x))),
            ("N(X, 1)", lambda r, x: r.normal(x, 1)),
        ]
    ),
    st.sampled_from(
        [
            ("Cov[X, Y]", lambda x, y: np.cov(x, y)[0, 1]),
            ("Var[X - Y]", lambda x, y: np.var(x - y)),
            ("P(Y <= 0)", lambda x, y: np.mean(y <= 0)),
        ]
    ),
)
def test_a_random_hierarchy_agrees_with_simulation(first, second, question):
    random = np.random.default_rng(1)
    x = first[1](random, 400_000)
    try:
        result = derive(question[0], f"X ~ {first[0]}; Y ~ {second[0]}").result
    except ss.NoClosedForm:
        assume(False)
    assert float(result) == pytest.approx(question[1](x, second[1](random, x)), abs=0.02)


@settings(max_examples=30)
@given(
    st.sampled_from(
        [
            "x^{a}*exp(-{b}*x^{c})",
            "x^{a}/(1 + x^{c})^(9 + {b})",
            "(1 + {a}*x)*exp(-{b}*x)",
            "exp(-{b}*abs(x - {a}))",
        ]
    ),
    st.tuples(*[st.sampled_from(["1/2", "1", "3/2", "2", "3"])] * 3),
    st.sampled_from([("0", "oo"), ("0", "2"), ("1", "oo")]),
    st.sampled_from(["x", "x^2", "min(x, 3/2)"]),
)
def test_the_mean_under_a_random_kernel_agrees_with_mpmath(template, numbers, ends, weight):
    kernel = template.format(**{name: f"({n})" for name, n in zip("abc", numbers, strict=True)})
    f, g = (sp.lambdify("x", sp.sympify(source, {"min": sp.Min}), "math") for source in (kernel, weight))
    lo, hi = (math.inf if end == "oo" else float(end) for end in ends)
    edges = [lo, *(cut for cut in (0.5, 1, 1.5, 2, 3, 10, 100, 1e3, 1e4) if lo < cut < hi), hi]
    expected = mpmath.quad(lambda x: f(x) * g(x), edges) / mpmath.quad(f, edges)
    try:
        got = value(
            derive(
                f"E[{weight.replace('x', 'X')}]", f"X ~ kernel({kernel}, {ends[0]} < x < {ends[1]})"
            ).result
        )
    except ss.NoClosedForm as error:
        got = error.derivation.compile()()
    assert float(got) == pytest.approx(float(expected), rel=1e-7)
