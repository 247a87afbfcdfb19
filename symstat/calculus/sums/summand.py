"""A summand as constant * z^k * (gamma functions of k) * (other factors)."""

from collections import Counter
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, S

from symstat.calculus.factors import Powers, merged, powers_of, product
from symstat.calculus.gammas import in_gammas
from symstat.calculus.goal import Goal
from symstat.calculus.tidy import tidy
from symstat.core.build import depends, gamma, raised
from symstat.core.errors import Declined
from symstat.core.memo import memo
from symstat.core.ring import expanded, linear_in, polynomial_in

MANY = 24
"""The most terms that are worth adding up one by one."""


@dataclass(frozen=True)
class Summand:
    k: Expr
    constant: Expr
    z: Expr
    above: tuple[Expr, ...]
    """The arguments of the gamma functions in the numerator, each k + c or c - k."""
    below: tuple[Expr, ...]
    others: Powers

    @property
    def polynomial(self) -> Expr | None:
        """The other factors, if they make a polynomial."""
        rest = product(self.others)
        return rest if polynomial_in(rest, self.k) else None

    @property
    def plain(self) -> bool:
        return not self.above and not self.below

    def rising(self, arguments: tuple[Expr, ...]) -> list[Expr]:
        """The c of each k + c."""
        return [c for argument in arguments if not depends(c := argument - self.k, self.k)]

    def falling(self, arguments: tuple[Expr, ...]) -> list[Expr]:
        """The c of each c - k."""
        return [c for argument in arguments if not depends(c := argument + self.k, self.k)]

    def absorbed(self) -> "Summand":
        """With linear factors taken into the gamma functions, as k/k! = 1/(k - 1)!."""
        above, below, others, constant = list(self.above), list(self.below), dict(self.others), self.constant
        moves = {1: ((below, 1, -1), (above, 0, 1)), -1: ((below, 0, 1), (above, 1, -1))}
        progress = True
        while progress:
            progress = False
            for base, n in list(others.items()):
                line = linear_in(base, self.k)
                if not line or not n.is_Integer or not n:
                    continue
                way = 1 if n > 0 else -1
                for (home, offset, change), sign in ((move, sign) for move in moves[way] for sign in (1, -1)):
                    if (argument := expanded(sign * base / line[1] + offset)) in home:
                        home[home.index(argument)] += change
                        others[base], constant, progress = n - way, constant * (sign * line[1]) ** way, True
                        break
        return replace(
            self, constant=constant, above=tuple(above), below=tuple(below), others=merged(others.items())
        )

    def in_gammas(self) -> "Summand":
        """With each power of k + c written as one of gamma(k + c + 1)/gamma(k + c)."""
        found = self
        for base, n in self.others.items():
            if (line := linear_in(base, self.k)) and n.is_Integer:
                c = self.k + line[0] / line[1]
                top, bottom = (c + 1, c) if n > 0 else (c, c + 1)
                others = {other: m for other, m in found.others.items() if other != base}
                above, below = found.above + (top,) * abs(n), found.below + (bottom,) * abs(n)
                found = replace(
                    found, constant=found.constant * line[1] ** n, above=above, below=below, others=others
                )
        return found


@memo
def summand_of(goal: Goal) -> Summand:
    k, inside = goal.x, goal.inside
    constant, z, gammas, others = [], S.One, Counter[Expr](), {}
    for base, n in powers_of(in_gammas(goal.node.body, inside), inside).items():
        if not depends(base, k):
            line = polynomial_in(n, k) or ()
            if len(line) in (1, 2):
                constant.append(raised(base, line[0]))
                z *= base ** line[1] if len(line) == 2 else 1
                continue
        if not (isinstance(base, sp.gamma) and n.is_Integer and (straight := linear_in(base.args[0], k))):
            others[base] = n
        elif straight[1] in (1, -1):
            gammas[base.args[0]] += int(n)
        elif straight[1] == 2:  # the duplication formula, DLMF 5.5.5
            gammas.update({k + (straight[0] + i) / 2: int(n) for i in (0, 1)})
            constant.append((2 ** (straight[0] - 1) / sp.sqrt(sp.pi)) ** n)
            z *= 4**n
        else:
            raise Declined("a gamma function of a multiple of the index")
    return Summand(
        k,
        sp.Mul(*constant),
        tidy(z, goal.facts),
        tuple((+gammas).elements()),
        tuple((-gammas).elements()),
        others,
    )


def factorial(n: Expr) -> Expr:
    return gamma(expanded(n + 1))
