"""Events, joint laws, hierarchies, samples and limits. Expected values are worked by hand."""

import contextlib
from dataclasses import replace

import pytest
import sympy as sp
from helpers import assert_close, derive, value

import symstat as ss
from symstat.checking.steps import Verdict, check_steps

UNIFORMS = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1)"
NORMALS = "X ~ N(0, 1); Y ~ N(0, 1)"
RATES = "X ~ Exponential(rate=a); Y ~ Exponential(rate=b)"
THINNED = "N ~ Poisson(l); K ~ Binomial(N, p)"
WEDGE = "(X, Y) ~ density(8*x*y, 0 < x < y < 1)"
TABLE = "(X, Y) ~ table((0, 0): 1/2, (2, 1): 1/4, (2, 3): 1/4)"
BOX_MULLER = f"{UNIFORMS}; R = sqrt(-2*log(X)); A = R*cos(2*pi*Y); B = R*sin(2*pi*Y)"
TWO_EVENTS = "A, B events; P(A) = 0.3; P(B) = 0.5"
CAUSES = "A, B, C, D events; A, B, C disjoint; P(A) = 0.3; P(B) = 0.5; P(C) = 0.2"
NORMAL_SAMPLE = "X[1..n] ~ N(mu, sigma^2)"
UNIFORM_SAMPLE = "X[1..n] ~ Uniform(0, 1)"
STANDARD_SAMPLE = "X[1..n] ~ N(0, 1)"
HALVED = "X ~ Poisson(1); Y ~ Poisson(2); Z ~ Binomial(X, 1/2)"
SCALED = "A ~ table(1: 1/2, 2: 1/2); Y ~ Exponential(rate=1); X ~ Normal(mean=A*Y, sd=1)"
ANY_SAMPLE = "X[1..n] ~ Any(mean=m, var=v, mu4=k)"

EVENTS = [
    (f"{TWO_EVENTS}; A, B independent", "P(A or B)", {}, "13/20"),
    (f"{TWO_EVENTS}; P(A | B) = q", "P(B | A)", {"q": "1/5"}, "1/3"),
    (f"{CAUSES}; P(D | A) = 0.01; P(D | B) = 0.02; P(D | C) = 0.05", "P(C | D)", {}, "10/23"),
    ("A, B events; A, B independent; P(A) = p; P(B) = 0.5; P(A or B) = 0.8; p unknown", "p", {}, "3/5"),
    ("X[1..3] ~ Bernoulli(1/2)", "P(sum(X) = 2 | max(X) = 1)", {}, "3/7"),
    ("K ~ Binomial(n, p)", "P(mod(K, 2) = 1)", {"n": 3, "p": "1/4"}, "7/16"),
    ("K ~ Geometric(1/2)", "P(sin(pi*K/2) = 1)", {}, "8/15"),
]
INDEPENDENT_VARIABLES = [
    (UNIFORMS, "E[abs(X - Y)]", {}, "1/3"),
    (UNIFORMS, "pdf(X + Y, z)", {"z": "3/2"}, "1/2"),
    (UNIFORMS, "pdf(X + Y, z)", {"z": 1}, "1"),
    (UNIFORMS, "pdf(X/Y, z)", {"z": 0}, "1/2"),
    (UNIFORMS, "cdf(X^2 + Y, z)", {"z": 1}, "2/3"),
    (UNIFORMS, "E[X | X < Y]", {}, "1/3"),
    (UNIFORMS, "E[X + Y | Y = 1/4]", {}, "3/4"),
    (UNIFORMS, "Cov[X, Y | X < Y]", {}, "1/36"),
    (UNIFORMS, "median(max(X, Y))", {}, "sqrt(1/2)"),
    (RATES, "pdf(X + Y, z)", {"a": 1, "b": 1, "z": 2}, "2*exp(-2)"),
    (RATES, "E[X | X + Y = s]", {"a": 3, "b": 3, "s": 2}, "1"),
    ("X ~ N(m, 1); Y ~ N(0, 4)", "Cov[X + Y, X - Y]", {}, "-3"),
    (NORMALS, "P(X > 0, X + Y > 0)", {}, "3/8"),
    (NORMALS, "E[X/Y]", {}, "nan"),
    ("X ~ Pareto(shape=a, scale=1); Y ~ Uniform(0, 1)", "E[X*Y]", {"a": 1}, "oo"),
    (BOX_MULLER, "pdf((A, B), (a, b))", {"a": 1, "b": -1}, "exp(-1)/(2*pi)"),
    ("X ~ DiscreteUniform(1, 6); Y ~ DiscreteUniform(1, 6)", "P(X = 6 | X + Y >= 10)", {}, "1/2"),
    (
        "X ~ Binomial(n, p); Y ~ Binomial(1, q)",
        "pmf(X + Y, k)",
        {"n": 1, "p": "1/2", "q": "1/3", "k": 2},
        "1/6",
    ),
    ("B ~ Bernoulli(1/2); X ~ N(0, 1)", "Var[B*X | B = b]", {"b": 0}, "0"),
    ("B ~ Bernoulli(p); X ~ Exponential(rate=1)", "P(B*X > 1 | B = b)", {"b": 0}, "0"),
]
HIERARCHIES = [
    (THINNED, "pmf(K, k)", {"l": 4, "p": "1/2", "k": 1}, "2*exp(-2)"),
    (THINNED, "E[N | K = k]", {"l": 4, "p": "1/4", "k": 2}, "5"),
    (THINNED, "Var[E[K | N]]", {"l": 4, "p": "1/4"}, "1/4"),
    (THINNED, "E[K | N]", {"N": 8, "p": "1/4"}, "2"),
    ("R ~ Beta(a, b); K ~ Binomial(n, R)", "E[R | K = k]", {"a": 1, "b": 1, "n": 8, "k": 3}, "2/5"),
    ("A ~ N(0, 1); B ~ N(A, 1); C ~ N(B, 1)", "Var[C]", {}, "3"),
    ("Y ~ density(2*y/X^2, 0 < y < X); X ~ Uniform(0, 1)", "pdf(Y, y)", {"y": "1/4"}, "3/2"),
    ("N ~ Poisson(l); X[1..N] ~ Any(mean=m, var=v)", "Var[sum(X)]", {"l": 2, "m": 3, "v": 1}, "20"),
    ("N ~ Poisson(1); X[1..N] ~ table(1: 1/2, 2: 1/2)", "P(sum(X) = 2)", {}, "5*exp(-1)/8"),
    ("N ~ Poisson(3); X[1..N] ~ Geometric(1/2)", "pgf(sum(X), z)", {"z": -1}, "exp(-4)"),
    ("M ~ N(0, 1); X[1..n] ~ N(M, 1)", "E[M | mean(X) = x]", {"n": 3, "x": 4}, "3"),
]
JOINT_LAWS = [
    (WEDGE, "pdf(Y, y)", {"y": "1/2"}, "1/2"),
    (WEDGE, "E[X | Y = y]", {"y": "3/4"}, "1/2"),
    (WEDGE, "Cov[X, Y]", {}, "4/225"),
    ("(X, Y) ~ density(c*(x + y), 0 < x < 1 and 0 < y < 1); c unknown", "E[X*Y]", {}, "1/3"),
    ("(X, Y) ~ kernel(1, x^2 + y^2 < 1)", "pdf(X, x)", {"x": 0}, "2/pi"),
    ("(X, Y) ~ kernel(1, x^2 < y < sqrt(x))", "E[Y]", {}, "9/20"),
    ("(X, Y, Z) ~ density(6, 0 < x < y < z < 1)", "E[Y | X = 1/2]", {}, "2/3"),
    ("(X, Y) ~ MultivariateNormal(mean=[1, 0], cov=[[4, r], [r, 1]])", "E[X | Y = 2]", {"r": 1}, "3"),
    ("(X, Y, Z) ~ Multinomial(n, [1/2, 1/3, 1/6])", "Cov[X, Z]", {"n": 12}, "-1"),
    ("(X, Y, Z) ~ Dirichlet([1, 2, 3])", "E[Y*Z]", {}, "1/7"),
    (TABLE, "E[Y | X = 2]", {}, "2"),
    (TABLE, "Corr[X, Y]", {}, "sqrt(2/3)"),
]
SAMPLES = [
    (ANY_SAMPLE, "E[samplevar(X)]", {"v": 3}, "3"),
    (ANY_SAMPLE, "Var[samplevar(X)]", {"n": 2, "v": 1, "k": 3}, "2"),
    (ANY_SAMPLE, "Corr[X[1], mean(X)]", {"n": 4}, "1/2"),
    (UNIFORM_SAMPLE, "E[order(X, r)]", {"n": 4, "r": 2}, "2/5"),
    (UNIFORM_SAMPLE, "Corr[min(X), max(X)]", {"n": 1}, "1"),
    (UNIFORM_SAMPLE, "P(X[1] = max(X))", {"n": 5}, "1/5"),
    (UNIFORM_SAMPLE, "mse(max(X), 1)", {"n": 2}, "1/6"),
    (NORMAL_SAMPLE, "E[1/samplevar(X)]", {"n": 3, "sigma": 1}, "oo"),
    (NORMAL_SAMPLE, "crlb(X, sigma^2)", {"n": 8, "sigma": 2}, "4"),
    ("X[1..n] ~ Bernoulli(1/i)", "Var[sum(X)]", {"n": 3}, "17/36"),
    ("X[1..n] ~ Exponential(rate=i)", "E[min(X)]", {"n": 3}, "1/6"),
    ("X[1..n] ~ Poisson(l)", "E[X[1] | sum(X) = s]", {"n": 4, "s": 6}, "3/2"),
]
EDGES = [
    (HALVED, "P(X + Y = Z)", {}, "exp(-5/2)"),
    (HALVED, "P(X + Y = 1 | Z = 1)", {}, "exp(-5/2)"),
    ("X ~ Exponential(rate=1); Y ~ Exponential(rate=1); Z ~ Uniform(0, X)", "P(X + Y > Z)", {}, "1"),
    (SCALED, "Var[X | A = 1] - Var[X | A = 2]", {}, "-3"),
    ("X[1..3] ~ Bernoulli(1/2)", "E[X[k]*max(X)]", {"k": 2}, "1/2"),
    (NORMALS, "pmf(X + Y + abs(X + Y), 0)", {}, "1/2"),
    ("X ~ Uniform(-2, 2)", "P(X < -1 | X + abs(X) = 0)", {}, "1/2"),
    ("X ~ Uniform(-2, 2)", "P(abs(X) <= 1 and X/abs(X) <= 0)", {}, "1/4"),
    ("X ~ Pareto(shape=1/2, scale=1); Y ~ table(0: 1/2, c: 1/2); c >= 0", "E[X*Y]", {"c": 0}, "0"),
    ("X[1..2] ~ Cauchy(0, 1)", "E[samplevar(X)]", {}, "oo"),
    ("X ~ N(0, 1)", "E[X^3 + X^2 | abs(X) = 2]", {}, "4"),
    ("N ~ Poisson(2); X[1..N] ~ Exponential(rate=1)", "mgf(sum(X), t)", {"t": 1}, "oo"),
    (
        "A, B events; P(A | B) = p; P(A | not B) = q; P(A) = r",
        "P(B)",
        {"p": "3/4", "q": "1/4", "r": "1/2"},
        "1/2",
    ),
    ("(X, Y) ~ density(x + y, 0 < x < 1 and 0 < y < 1)", "pdf(X, x)", {"x": "1/4"}, "3/4"),
]
LIMITS = [
    ("K ~ Binomial(n, l/n)", "Limit(pmf(K, k), n, oo)", {"l": 2, "k": 2}, "2*exp(-2)"),
    ("K ~ Binomial(n, 1/2)", "Limit(mgf((2*K - n)/sqrt(n), t), n, oo)", {"t": 2}, "exp(2)"),
    (ANY_SAMPLE, "Limit(chebyshev(mean(X), a), n, oo)", {}, "0"),
    (ANY_SAMPLE, "Limit(cdf((sum(X) - n*m)/sqrt(n*v), x), n, oo)", {"x": 0}, "1/2"),
    (UNIFORM_SAMPLE, "lyapunov(X)", {"n": 3}, "3/4"),
]


@pytest.mark.parametrize(
    "given, question, point, expected",
    EVENTS + INDEPENDENT_VARIABLES + HIERARCHIES + JOINT_LAWS + SAMPLES + EDGES + LIMITS,
)
def test_answer(given, question, point, expected):
    derivation = derive(question, given)
    assert_close(value(derivation.result, **point), expected)
    report = derivation.check(timeout=None)
    assert report.failed == []
    assert len(report.held) > 2 * len(report.unchecked)
    assert derivation.latex()


@pytest.mark.parametrize(
    "given, question, expected",
    [
        (BOX_MULLER, "law(B)", "Normal(mean=0, sd=1)"),
        (NORMALS, "law(X^2 + Y^2)", "ChiSquared(df=2)"),
        (NORMALS, "law(X | X + Y = s)", "Normal(mean=s/2, var=1/2)"),
        (UNIFORMS, "law(X + Y)", "Triangular(a=0, b=2, mode=1)"),
        (UNIFORMS, "law(log(X/(1 - X)))", "Logistic(loc=0, scale=1)"),
        (RATES, "law(min(X, Y))", "Exponential(rate=a + b)"),
        ("L ~ Exponential(rate=1); K ~ Poisson(L)", "law(K)", "NegativeBinomial(r=1, p=1/2)"),
        ("X ~ Poisson(a); Y ~ Poisson(b)", "law(X | X + Y = s)", "Binomial(n=s, p=a/(a + b))"),
        ("X[1..n] ~ Cauchy(m, s)", "law(mean(X))", "Cauchy(loc=m, scale=s)"),
        (
            f"{NORMAL_SAMPLE}; Y[1..m] ~ N(0, sigma^2)",
            "law(samplevar(X)/samplevar(Y))",
            "F(df1=n - 1, df2=m - 1)",
        ),
        ("X[1..n] ~ Poisson(l)", "asymptotic(sqrt(mean(X)))", "Normal(mean=sqrt(l), var=1/(4*n))"),
        (BOX_MULLER, "independent(A, B)", "True"),
        (THINNED, "independent(K, N - K)", "True"),
        (NORMAL_SAMPLE, "independent(mean(X), samplevar(X))", "True"),
        (NORMALS, "independent(X, X^2)", "False"),
        ("(X, Y) ~ MultivariateNormal(mean=[0, 0], cov=[[1, r], [r, 1]])", "independent(X, Y)", "r = 0"),
        ("A, B events; P(A | B) = 1/2; P(B | A) = 1/3; P(A) = 1/4", "independent(A, B)", "False"),
    ],
)
def test_an_answer_that_is_not_a_number(given, question, expected):
    derivation = derive(question, given)
    assert ss.text(derivation.result) == expected
    assert derivation.check(timeout=None)


def test_a_named_law_answers_to_each_keyword():
    law = derive("law(sum(X))", "X[1..3] ~ Exponential(rate=4)").result
    assert (law.family, law.parameters) == ("Gamma", {"shape": 3, "scale": sp.Rational(1, 4), "rate": 4})


@pytest.mark.parametrize(
    "given, question",
    [
        ("X ~ N(0, 1); Y ~ Cauchy(0, 1)", "E[X*Y]"),
        (UNIFORMS, "E[(X - Y)/(X + Y)^3]"),
        (UNIFORMS, "law(X*Y)"),
        ("X[1..2] ~ Cauchy(0, 1)", "E[X[1] - mean(X)]"),
    ],
)
def test_what_has_no_value_or_no_name_gets_none(given, question):
    try:
        assert derive(question, given).result is sp.nan
    except ss.NoClosedForm as error:
        assert not error.derivation.solved


@pytest.mark.parametrize(
    "given, question, words",
    [
        ("C ~ Cauchy(0, 1); X ~ Any(mean=0, var=1)", "E[C*X]", "only its moments are known"),
        ("M ~ N(0, 1); X ~ Exponential(rate=M)", "E[X]", "rate > 0"),
        ("X ~ N(Y, 1); Y ~ N(X, 1)", "E[X]", "cyclic: X depends on Y"),
        ("X ~ N(X, 1)", "E[X]", "depends on X"),
        ("(X, Y) ~ density(x*y, 0 < x < 1 and 0 < y < 1)", "E[X]", "integrates to 1/4"),
        ("(X, Y) ~ density(3*x - y, 0 < x < 1 and 0 < y < 1)", "E[X]", "negative"),
        (WEDGE, "E[X | Y = 2]", "cannot happen"),
        ("(X, Y) ~ MultivariateNormal(mean=[0, 0], cov=[[1, 2], [2, 1]])", "E[X]", "positive definite"),
        (TABLE, "E[Y | X = 1]", "cannot be 1"),
        (UNIFORMS, "pdf(max(X + Y, 1), z)", "atoms"),
        (TWO_EVENTS, "P(A or B)", r"from 1/2 to 4/5\): state P\(A and B\)"),
        (TWO_EVENTS, "independent(A, B)", "does not determine"),
        (f"{TWO_EVENTS}; P(A and B) = 0.4", "P(A)", "negative"),
        ("X[1..n] ~ Any(mean=0, var=1)", "Var[samplevar(X)]", "add mu4"),
        ("X ~ Any(mean=0, var=1)", "P(X > 1)", "only its moments"),
        ("X[1..3] ~ N(0, 1)", "E[X[4]]", "must be in the sample"),
        (NORMAL_SAMPLE, "E[X*sum(X)]", "which observation"),
        ("X ~ Any(mean=-1, var=1)", "markov(X, 1)", "never negative"),
        ("X ~ Poisson(a); Y ~ Poisson(b)", "P(X/Y = 1)", "divides by Y"),
        ("X ~ Uniform(0, 1); Y ~ density(c*y, 0 < y < X); c unknown", "E[Y]", "kernel"),
        ("X[1..n] ~ Bernoulli(1/2)", "asymptotic(exp(sum(X)))", "does not apply"),
        (STANDARD_SAMPLE, "asymptotic(abs(mean(X)) + 2*mean(X))", "not smooth"),
        (NORMALS, "markov(X, 2)", "never negative"),
    ],
)
def test_what_has_no_meaning_is_refused(given, question, words):
    with pytest.raises(ss.ModelError, match=words):
        derive(question, given)


@pytest.mark.parametrize(
    "given, question",
    [
        ("X ~ Uniform(-1, 1)", "independent(abs(X), X/abs(X))"),
        ("X ~ Uniform(0, 2)", "independent(X - mod(X, 1), mod(X, 1))"),
        ("X ~ N(0, 1)", "independent(X, X^2 | X^2 = 1)"),
    ],
)
def test_independent_functions_of_one_variable_are_not_called_dependent(given, question):
    with contextlib.suppress(ss.NoClosedForm):
        assert derive(question, given).result is sp.true


@pytest.mark.parametrize(
    "law, question, expected",
    [
        ("Bernoulli(A/4)", "KL(X | A = 1, X)", "log(2/3)/4 + 3*log(6/5)/4"),
        ("Uniform(0, A)", "envelope(X | A = 1, X)", "4/3"),
    ],
)
def test_of_two_laws_that_are_compared_only_the_first_has_the_condition(law, question, expected):
    derivation = derive(question, f"A ~ table(1: 1/2, 2: 1/2); X ~ {law}")
    assert_close(value(derivation.result), expected)
    assert derivation.check(timeout=None).failed == []


def test_places_in_samples_that_a_statistic_ties_are_assumed_to_differ():
    derivation = derive("E[X[k]*Y[1]*sum(X*Y)]", f"{STANDARD_SAMPLE}; Y[1..n] ~ N(0, 1)")
    assert derivation.result == 0  # but it is 1 at k = 1
    assert sp.And(*derivation.assumptions).subs({"k": 1, "n": 3}) is sp.false


def test_a_simulated_check_says_so_and_can_fail():
    derivation = derive("P(X < 2*Y)", UNIFORMS)
    step = next(step for step in derivation.steps if step.rule == "joint total")
    assert "by simulation" in derivation.check(timeout=None).grounds[step]
    wrong = replace(derivation.trace, steps=(replace(step, after=step.after * 11 / 10),))
    assert next(check_steps(wrong))[0] is Verdict.FAILED


def test_an_unsolved_double_integral_is_evaluated_by_quadrature():
    with pytest.raises(ss.NoClosedForm) as caught:
        derive("E[(X*Y)^(X*Y)]", UNIFORMS)
    # The double integral equals that of x^x over (0, 1), which is the sum of -(-n)^(-n).
    assert caught.value.derivation.compile()() == pytest.approx(
        -sum((-n) ** -n for n in range(1, 20)), rel=1e-9
    )


def test_an_unsolved_question_about_a_sample_is_simulated_and_says_so():
    with pytest.raises(ss.NoClosedForm) as caught:
        derive("cdf(sum(X), x)", UNIFORM_SAMPLE)
    with pytest.warns(UserWarning, match="simulated"):
        assert caught.value.derivation.compile()(n=2, x=0.5) == pytest.approx(1 / 8, abs=2e-3)


@pytest.mark.parametrize(
    "given, question, point, expected",
    [
        (UNIFORM_SAMPLE, "E[sum(abs(X - X[1]))]", {"n": 4}, "1"),
        ("X[1..n] ~ Bernoulli(p)", "P(sum(X*X[1]) = 0)", {"n": 3, "p": "1/4"}, "3/4"),
        ("X ~ Exponential(rate=1)", "Var[E[X | min(X, 1)]]", {}, "1 - exp(-1)"),
        ("N ~ Poisson(1); X[1..N] ~ Cauchy(0, 1)", "cf(sum(X), t)", {"t": 1}, "exp(exp(-1) - 1)"),
        ("X[1..3] ~ Bernoulli(1/2)", "P(X[k] = order(X, 2))", {"k": 2}, "3/4"),
        ("X[1..2] ~ Uniform(0, 1)", "P(X[k] > mean(X))", {"k": 1}, "1/2"),
        (STANDARD_SAMPLE, "P(sum(X - X[1]) + sum(X) > 2)", {"n": 2}, "erfc(1/sqrt(2))/2"),
    ],
)
def test_where_a_shortcut_does_not_apply_the_answer_is_right_or_withheld(given, question, point, expected):
    with contextlib.suppress(ss.NoClosedForm):
        assert_close(value(derive(question, given).result, **point), expected)


def test_commas_join_the_conditions_of_a_region():
    given = "(X, Y) ~ density(6/7*(x^2 + x*y/2), 0 < x < 1, 0 < y < 2)"
    assert str(derive("P(X > Y)", given).result) == "15/56"  # by hand: the integral of 15x^3/14
