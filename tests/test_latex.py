"""The LaTeX grammar."""

from contextlib import suppress

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symstat as ss
from symstat.notation.latex.statements import statements
from symstat.render.latex import latex

PIECES = (
    r"x X E P 2 0.5 1{,}5 + - = < | ^ _ , ; ! ' { } ( ) [ ] \{ \} & \\ \frac \sqrt \int \sum \lim \log \bar"
)
PIECES += r" \left \right \sim \to \dots \text{ \mathrm{ d \begin{cases} \end{cases} \over \binom \in \quad F"
POSITIVE = st.recursive(
    st.sampled_from([*sp.symbols("x y theta a_1"), sp.S(2), sp.Rational(3, 7), sp.pi]),
    lambda inner: (
        st.builds(sp.Add, inner, inner)
        | st.builds(sp.Mul, inner, inner)
        | st.builds(lambda top, bottom: top / bottom, inner, inner)
        | st.builds(sp.Pow, inner, st.sampled_from([2, -1, sp.S.Half, sp.Rational(2, 3)]))
        | st.builds(lambda x: sp.exp(-x), inner)
        | st.builds(lambda x: sp.log(1 + x), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=14))
def test_any_text_is_read_or_refused_with_a_notation_error(pieces):
    source = " ".join(pieces)
    with suppress(ss.NotationError):
        for statement in statements(source):
            assert all(side.readings or side.problem for side in statement.chain.sides)
            assert all(0 <= side.start <= side.end <= len(source) for side in statement.chain.sides)


@given(POSITIVE)
def test_our_latex_means_what_sympys_does(expr):
    assume(not expr.is_Symbol)
    conditions = r", \quad x, y, \theta, a_1 > 0"
    for factor, expected in (("", ("proved", "confirmed")), ("2", ("refuted",))):
        claim = rf"{latex(expr)} = {factor} \left({sp.latex(expr)}\right){conditions}"
        assert ss.verify(claim, timeout=None).status in expected


@pytest.mark.parametrize(
    "source, signs",
    [
        (r"a &= b && \text{(a reason)} \\ &= c", [("=", "=")]),
        (r"f(a) &= b & f(c) &\le d", [("=",), ("<=",)]),
        (r"a & = & b \\ \intertext{and so} & < & c", [("=", "<")]),
        (r"P(X = k) = p^k \quad (0 < p < 1)", [("=",)]),
    ],
)
def test_rows_and_columns(source, signs):
    assert [statement.chain.signs for statement in statements(source)] == signs


def test_deep_nesting_is_refused():
    (statement,) = statements("x = " + "(" * 500 + "1" + ")" * 500)
    assert "nested too deeply" in statement.chain.sides[1].problem
