import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp

import symstat as ss

SLOW = ("Kurt[X]", "X ~ Hypergeometric(M, g, n)")


def overrun_and_then_derive(_=None):
    ss.clear_caches()
    with pytest.raises(ss.TimeLimit):
        ss.derive(*SLOW, timeout=0.002)
    return ss.derive("E[X]", "X ~ Poisson(2)").result


def test_an_overrun_is_a_time_limit_and_the_next_call_works():
    assert overrun_and_then_derive() == 2


def test_the_limit_holds_in_other_threads():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(overrun_and_then_derive, range(2))) == [2, 2]


def test_steps_not_reached_in_time_are_unchecked():
    report = ss.derive(*SLOW).check(timeout=0.001)
    assert report
    assert report.unchecked
    assert not report.failed


def test_errors_and_derivations_cross_processes_whole():
    with pytest.raises(ss.NotationError) as caught:
        ss.derive("E[X", "X ~ Poisson(2)")
    assert caught.value.position == 1
    derivation = ss.derive("E[X]", "X ~ Poisson(a)")
    assert pickle.loads(pickle.dumps(derivation)).result == sp.Symbol("a")
    assert str(derivation) == str(ss.derive("E[X]", "X ~ Poisson(a)", timeout=None))


@pytest.mark.parametrize("timeout", [0, -1, "5", float("nan")])
def test_a_bad_limit_is_refused(timeout):
    with pytest.raises(ss.SymstatError, match="time limit"):
        ss.derive("E[X]", "X ~ Poisson(2)", timeout=timeout)
