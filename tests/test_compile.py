import pickle

import numpy as np
import pytest
from helpers import derive
from scipy import integrate, special, stats

import symstat as ss


def test_arguments_broadcast_and_scalars_stay_scalars():
    f = derive("Var[X]", "X ~ Gamma(shape=k, scale=lambda)").compile()
    np.testing.assert_allclose(f(k=[[1], [2]], lambda_=np.array([1.0, 3.0])), [[1, 9], [2, 18]])
    assert isinstance(f(k=2, lambda_=3), float)
    assert pickle.loads(pickle.dumps(f))(k=2, lambda_=3) == 18


def test_a_constant_result_takes_the_shape_of_the_arguments():
    np.testing.assert_array_equal(derive("Skew[X]", "X ~ Exponential(rate=a)").compile()(a=[1, 2]), [2, 2])


def test_each_case_applies_where_it_should_and_nan_passes_through():
    f = derive("Var[X]", "X ~ StudentT(n)").compile()
    np.testing.assert_array_equal(f(n=[4, 2, 1, np.nan]), [2, np.inf, np.nan, np.nan])


def test_infinite_points_are_accepted():
    f = derive("cdf(X, x)", "X ~ Logistic(0, 1)").compile()
    np.testing.assert_array_equal(f(x=[-np.inf, 0, np.inf]), [0, 0.5, 1])


def test_overflow_and_cancellation_do_not_spoil_a_value():
    assert derive("E[X]", "X ~ Chi(n)").compile()(n=341) == pytest.approx(
        2**0.5 * special.poch(170.5, 0.5), rel=1e-12
    )
    variance = derive("Var[X]", "X ~ kernel(exp(-l*x), 0 < x < 1)").compile()
    rates = np.array([0, 1e-9, 1e-6, 1e-3])
    np.testing.assert_allclose(variance(l=rates), 1 / 12 - rates**2 / 240, rtol=1e-10)


def test_no_closed_form_still_compiles():
    with pytest.raises(ss.NoClosedForm) as caught:
        derive("mgf(X, t)", "X ~ LogNormal(0, 1)")
    expected = integrate.quad(lambda x: np.exp(-x) * stats.lognorm(1).pdf(x), 0, np.inf)[0]
    np.testing.assert_allclose(caught.value.derivation.compile()(t=[-1, 0, 1]), [expected, 1, np.inf])


@pytest.mark.parametrize(
    "arguments, error, words",
    [
        ({"a": [1, -1]}, ss.ModelError, "a > 0, which fails at a = -1"),
        ({}, ss.DataError, "give a value for a"),
        ({"a": 1, "b": 2}, ss.DataError, "b is not a symbol"),
        ({"a": None}, ss.DataError, "real number"),
        ({"a": 10**400}, ss.DataError, "real number"),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        derive("E[X]", "X ~ Exponential(rate=a)").compile()(**arguments)
