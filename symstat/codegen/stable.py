"""Rewrites a formula, by its shape, into one that keeps its digits in floating point."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import piecewise, rebuild, relation, symbols_in
from symstat.core.facts import Facts
from symstat.core.ring import expanded, factor_list, leaves
from symstat.core.special import Phi, Phiinv, betainc, betaincinv, gammainc, gammaincinv

expm1, log1p, log_ndtr, atan2, erfcinv, tan = map(
    sp.Function, ("expm1", "log1p", "log_ndtr", "atan2", "erfcinv", "tan")
)
gammaincc, gammainccinv, beta_tail, betainccinv = map(
    sp.Function, ("gammaincc", "gammainccinv", "beta_tail", "betainccinv")
)
beta_rest = sp.Function("beta_rest")
ROOT_TWO = sp.sqrt(2)


def select(condition: Basic, a: Expr, b: Expr) -> Expr:
    return piecewise([(a, condition), (b, sp.true)])


def factored(expr: Expr) -> Expr:
    constant, factors = factor_list(expr)
    return sp.Mul(constant, *(factor**n for factor, n in factors))


def is_rational(expr: Expr) -> bool:
    return all(leaf.is_Symbol or not symbols_in(leaf) or isinstance(leaf, sp.floor) for leaf in leaves(expr))


def in_basic_functions(expr: Basic) -> Basic:
    """With one function for each kind, so that related ones cancel."""
    if not expr.args or not symbols_in(expr):
        return expr
    expr = rebuild(expr, [*map(in_basic_functions, expr.args)])
    gamma = sp.gamma
    match expr.func, expr.args:
        case sp.uppergamma, (a, z):
            return gamma(a) * gammaincc(a, z)
        case sp.lowergamma, (a, z):
            return gamma(a) * gammainc(a, z)
        case sp.factorial, (n,):
            return gamma(n + 1)
        case sp.binomial, (n, k):
            return gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
        case sp.beta, (a, b):
            return gamma(a) * gamma(b) / gamma(a + b)
        case sp.harmonic, (n, s):
            return sp.zeta(s) - sp.zeta(s, n + 1, evaluate=False)
    return expr


class Stable:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def value(self, expr: Basic) -> Basic:
        if not expr.args or not symbols_in(expr):
            return expr
        if expr.is_Add:
            return self._sum(expr)
        if isinstance(expr, sp.log):
            return self.log(expr.args[0])
        if expr.is_Pow and not expr.exp.is_Rational and (near_one := self.log(expr.base)).has(log1p):
            return sp.exp(self.value(expr.exp) * near_one, evaluate=False)
        return self._function(expr) or rebuild(expr, [*map(self.value, expr.args)])

    def _function(self, expr: Basic) -> Expr | None:
        *others, z = expr.args
        if isinstance(expr, betainc):
            return beta_tail(*map(self.value, (*others, z, factored(1 - z) if is_rational(z) else 1 - z)))
        if isinstance(expr, sp.tan | sp.cot):
            angle, turned = self.value(z), isinstance(expr, sp.cot)
            quarter, _ = expanded(z).as_independent(*symbols_in(z), as_Add=True)
            if quarter in (sp.pi / 2, -sp.pi / 2):
                angle, turned = -self.value(expanded(z) - quarter), not turned
            return 1 / tan(angle) if turned else tan(angle)
        if not isinstance(expr, Phiinv | sp.erfinv | gammaincinv | betaincinv):
            return None
        offset, rest = expanded(z).as_coeff_Add()
        others, rest = [*map(self.value, others)], self.value(rest)
        if offset == S.Half and isinstance(expr, Phiinv):
            return ROOT_TWO * sp.erfinv(2 * rest, evaluate=False)
        if offset != 1 or any(not symbols_in(term) for term in sp.Add.make_args(rest)):
            return None
        mirrors = {
            Phiinv: lambda v: -Phiinv(v),
            sp.erfinv: erfcinv,
            gammaincinv: gammainccinv,
            betaincinv: betainccinv,
        }
        return mirrors[expr.func](*others, -rest)

    def _sum(self, expr: Expr) -> Expr:
        if not all(self.facts.nonnegative(term) for term in expr.args):
            for a, b in permutations(sorted(expr.args, key=sp.count_ops), 2):
                if symbols_in(b) and (rest := self._difference(a, -b)) is not None:
                    return sp.Add(rest, self.value(expr - a - b))
            cancelled = (
                factored(expr)
                if any(p.exp.is_negative and p.base.is_Add for p in expr.atoms(sp.Pow))
                else expr
            )
            if (
                not cancelled.is_Add
                and sp.count_ops(cancelled) <= 2 * sp.count_ops(expr)
                and not self._cancels(cancelled)
            ):
                return self.value(cancelled)
        return sp.Add(*map(self.value, expr.args))

    def _cancels(self, product: Expr) -> bool:
        sums = (base for base, _ in map(Expr.as_base_exp, sp.Mul.make_args(product)) if base.is_Add)
        return not all(self.facts.nonnegative(*total.args) for total in sums)

    def _difference(self, a: Expr, b: Expr) -> Expr | None:
        (weight, first), (same, second) = a.as_coeff_Mul(), b.as_coeff_Mul()
        if isinstance(first, Phi) and isinstance(second, Phi) and weight == same:
            y, z = self.value(*first.args), self.value(*second.args)
            return weight * select(relation(sp.Gt, y + z, 0), Phi(-z) - Phi(-y), Phi(y) - Phi(z))
        rest = self.complement(b / a)
        return None if rest is None else self.value(a) * rest

    def complement(self, g: Expr) -> Expr | None:
        """1 - g, if that has a form with no subtraction."""
        weight, function = g.as_independent(*symbols_in(g), as_Add=False)
        args = [*map(self.value, function.args)] if function.is_Function else []
        if weight == 2 and isinstance(function, Phi):
            return -sp.erf(args[0] / ROOT_TWO, evaluate=False)
        if weight in (2 / sp.pi, -2 / sp.pi) and isinstance(function, sp.atan):
            return 2 / sp.pi * atan2(1, weight * sp.pi / 2 * args[0])
        if weight != 1:
            return None
        if isinstance(g, betainc):
            a, b, y, rest = self.value(g).args
            return beta_tail(b, a, rest, y)
        if g.is_Pow and g.exp == -1:
            rest = self.complement(g.base)
            return None if rest is None else -rest / self.value(g.base)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(g)]
        if any(not n.is_Rational for _, n in powers) and all(self.facts.positive(base) for base, _ in powers):
            return -expm1(self.log(g))
        forms = {
            Phi: lambda z: Phi(-z),
            sp.erf: lambda z: sp.erfc(z, evaluate=False),
            sp.erfc: lambda z: sp.erf(z, evaluate=False),
            sp.cos: lambda z: 2 * sp.sin(z / 2) ** 2,
            sp.tanh: lambda z: 2 / (1 + sp.exp(2 * z)),
            gammainc: gammaincc,
            gammaincc: gammainc,
            betaincinv: lambda a, b, u: beta_rest(a, b, u, betaincinv(a, b, u)),
        }
        if isinstance(g, betaincinv) and (mirrored := self.value(g)).func is betainccinv:
            return betaincinv(mirrored.args[1], mirrored.args[0], mirrored.args[2])
        return forms[g.func](*args) if g.func in forms else None

    def log(self, positive: Expr) -> Expr:
        return sp.Add(*self.log_terms(positive))

    def log_terms(self, positive: Expr) -> Iterator[Expr]:
        """Powers that may be large, and functions that may underflow, get a term each; the rest share one."""
        shared = S.One
        for factor in sp.Mul.make_args(positive):
            base, n = factor.as_base_exp()
            if base is S.Exp1:
                yield from sp.Add.make_args(self.value(n))
            elif not n.is_Rational or abs(n) > 4:
                yield self.value(n) * self.log(base)
            elif isinstance(base, Phi):
                yield n * log_ndtr(self.value(*base.args))
            elif isinstance(base, sp.erfc):
                shared *= 2**n
                yield n * log_ndtr(-ROOT_TWO * self.value(*base.args))
            elif base.is_Add and not is_rational(base) and (near_one := self._near_one(base)) is not None:
                yield n * near_one
            else:
                shared *= factor
        if shared == 1:
            return
        if near_one := self._near_one(shared):
            yield near_one
        elif of_the_reciprocal := self._near_one(1 / shared):
            yield -of_the_reciprocal
        else:
            yield sp.log(self.value(shared), evaluate=False)

    def _near_one(self, positive: Expr) -> Expr | None:
        """The logarithm of 1 + t, where t is known better than that sum."""
        top, bottom = sp.fraction(positive)
        if not top.is_Add or not symbols_in(positive) or bottom not in top.args:
            return None
        t = (top - bottom) / bottom
        exact = log1p(self.value(t))
        if self.facts.nonnegative(t) or (-t).is_Symbol:
            return exact
        return select(
            relation(sp.Gt, self.value(t), -S.Half), exact, sp.log(self.value(positive), evaluate=False)
        )
