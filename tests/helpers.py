import pytest
import sympy as sp

import symstat as ss


def derive(question, given):
    return ss.derive(question, given, timeout=None)


def value(result, **point):
    """The result at a point, by SymPy's own substitution."""
    return result.subs({sp.Symbol(name): sp.Rational(str(v)) for name, v in point.items()}).doit().evalf(25)


def assert_close(got, expected):
    expected = sp.sympify(expected)
    if expected in (sp.oo, -sp.oo, sp.nan):
        assert got == expected
    else:
        assert complex(got) == pytest.approx(complex(expected), rel=1e-11, abs=1e-15)


def assert_all_steps_hold(derivation):
    report = derivation.check(timeout=None)
    assert (report.failed, report.unchecked) == ([], []), repr(report)
    assert report.held
