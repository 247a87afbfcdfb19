"""Each function of a law as closed forms in floats, with the conditions under which each is accurate."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Basic, Expr, S, oo
from sympy.core.relational import Relational

from symstat.codegen.stable import Stable, factored, in_basic_functions, is_rational, log1p
from symstat.core.build import conjuncts, depends, rebuild, relation, separate, substitute, symbols_in, whole
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Part, Stretch
from symstat.core.ring import expanded, linear_in
from symstat.questions.formulas import POINT, Formulas

stirling_error, deviance, log_total, summed_tail = map(
    sp.Function, ("stirling_error", "deviance", "log_total", "summed_tail")
)

SMALLEST = S(10) ** -300
LARGEST_CONSTANT = 100
LARGEST_TERMS = 250
"""Terms of a log-density that add up to this in size leave its exponential 13 digits."""


@dataclass(frozen=True)
class Piece:
    when: Basic
    value: Expr
    accurate: tuple[Basic, ...] = ()
    """What must hold, beyond what the printer finds from the shape of the value."""
    relative: bool = True
    """Whether a sum at the top must not cancel. If not, its errors are like rounding the arguments."""


def _size(terms: list[Expr]) -> Expr:
    return sp.Add(*(sp.Abs(term, evaluate=False) for term in terms))


def _at_most_half(chance: Expr) -> Basic:
    return relation(sp.Le, chance, S.Half)


def densities(law: Formulas, logarithm: bool) -> Iterator[Piece]:
    parts = [part for part in law.parts if law.continuous or not isinstance(part, Stretch)]
    if all(isinstance(part, Atom) for part in parts) and not logarithm:
        masses = (
            sp.Piecewise((p.formula, sp.And(p.when, p.support(POINT))), (0, True), evaluate=False)
            for p in parts
        )
        yield Piece(relation(sp.Eq, POINT, POINT), sp.Add(*masses))
        return
    if len(parts) == 1:
        (part,) = parts
        beyond = (relation(sp.Lt, POINT, part.lo), relation(sp.Gt, POINT, part.hi))
        outside = [condition for condition in beyond if not condition.has(oo, -oo)]
        if isinstance(part, Lattice):
            outside.append(whole(POINT).negated)
        if outside:
            yield Piece(sp.Or(*outside), -oo if logarithm else S.Zero)
    ranges = {(part.lo, part.hi, part.when) for part in parts}
    if law.overlapping and len(ranges) == 1 and not logarithm:
        first = [next(_of_a_part(part, law, False)) for part in parts]
        yield Piece(first[0].when, sp.Add(*(p.value for p in first)), sum((p.accurate for p in first), ()))
    elif not law.overlapping:
        yield from (piece for part in parts for piece in _of_a_part(part, law, logarithm))


def _of_a_part(part: Part, law: Formulas, logarithm: bool) -> Iterator[Piece]:
    when = sp.And(part.when, part.interior(POINT))
    stable = Stable(law.facts.assume(when) if not isinstance(part, Atom) else law.facts)
    formula = in_basic_functions(part.formula)
    if isinstance(part, Lattice) and not law.unnormalised:  # whole arguments are exact, so a product is best
        product = stable.value(formula)
        in_range = relation(sp.Le, SMALLEST, product)
        if logarithm:
            yield Piece(when, sp.log(product, evaluate=False), (in_range, _at_most_half(product)))
        else:
            yield Piece(when, product, (in_range,))
    forms = [(list(stable.log_terms(formula)), False)]
    if (saddle := _about_the_saddle(formula, stable)) is not None:
        forms.append((saddle, True))
    for terms, centred in forms:
        if law.unnormalised:
            terms.append(-log_total(*law.parameters))
        value, accurate = sp.Add(*terms), tuple(_small_enough(terms, part, centred, logarithm))
        if logarithm:
            yield Piece(when, value, accurate, relative=False)
        elif law.unnormalised or any(depends(term, POINT) for term in terms):
            yield Piece(when, sp.exp(value, evaluate=False), accurate, relative=False)
        else:
            yield Piece(when, stable.value(formula))


def _small_enough(terms: list[Expr], part: Part, centred: bool, logarithm: bool) -> Iterator[Basic]:
    """The conditions under which the terms of a log-density leave it, or its exponential, its digits."""
    constants, varying = separate(terms, POINT)
    result, discrete = _size([sp.Add(*terms)]), not isinstance(part, Stretch)
    if centred or discrete:
        yield relation(sp.Le, _size(terms), LARGEST_TERMS + (3 if centred or logarithm else 0) * result)
        if logarithm and discrete:
            yield relation(sp.Le, _size(terms) + 1, 100 * result)
    elif constants and varying:
        yield relation(sp.Le, _size(constants), LARGEST_CONSTANT)
    fixed_powers = [term for term in varying if term.as_coeff_Mul()[1].func is sp.log]
    if fixed_powers and not logarithm:  # rounding such a logarithm is not like rounding any argument
        yield relation(sp.Le, _size(fixed_powers), LARGEST_TERMS)


def _about_the_saddle(formula: Expr, stable: Stable) -> list[Expr] | None:
    """With Stirling's formula for each gamma function, a large symbol multiplies the log of a ratio near 1.

    The first-order parts of those products are taken together in symbols, where they cancel exactly.
    """
    small, exponent, powers, gammas = list[Expr](), S.Zero, list[tuple[Expr, Expr]](), False
    for base, n in (factor.as_base_exp() for factor in sp.Mul.make_args(formula)):
        if isinstance(base, sp.gamma) and symbols_in(base):
            (z,), gammas = base.args, True
            if z.as_coeff_Add()[0] == 1:  # a factorial, which leaves simpler ratios than its gamma function
                z -= 1
                powers.append((z, n))
            powers += [(z, n * (z - S.Half)), (2 * sp.pi, n / 2)]
            exponent, small = exponent - n * z, [*small, n * stirling_error(z)]
        elif base is S.Exp1:
            exponent += n
        else:
            powers.append((base, n))
    ratios: dict[Expr, Expr] = {}
    for base, n in powers:
        for term in sp.Add.make_args(expanded(n)):
            share, symbol = term.as_coeff_Mul()
            ratios[symbol] = ratios.get(symbol, S.One) * base**share
    rest = ratios.pop(S.One, S.One)
    for symbol, ratio in ratios.items():
        degree = sp.ilcm(
            1, *(f.as_base_exp()[1].q for f in sp.Mul.make_args(ratio) if f.as_base_exp()[1].is_Rational)
        )
        whole_ratio = sp.Mul(*(b ** (n * degree) for b, n in map(Expr.as_base_exp, sp.Mul.make_args(ratio))))
        if not gammas or not is_rational(whole_ratio) or not is_rational(exponent):
            return None
        exponent += symbol / degree * (whole_ratio - 1)
        small.append(-symbol / degree * deviance(whole_ratio))
    return [*small, stable.value(factored(exponent)), *stable.log_terms(rest)] if gammas and ratios else None


def _cases(formula: Expr, earlier: Basic = sp.true) -> Iterator[tuple[Basic, Expr]]:
    """Each branch, with all that must hold for it to apply."""
    if not isinstance(formula, sp.Piecewise):
        yield earlier, formula
        return
    for value, condition in formula.args:
        yield from _cases(value, sp.And(earlier, condition))
        earlier = sp.And(earlier, sp.Not(condition).to_nnf(simplify=False))


def _branches(
    formulas: list[Expr], facts: Facts, within: Basic = sp.true
) -> Iterator[tuple[Basic, Expr, Stable]]:
    for when, value in (case for formula in formulas for case in _cases(in_basic_functions(formula), within)):
        when = _shortened(when, facts)
        yield when, value, Stable(inside(when, facts))


def inside(condition: Basic, facts: Facts) -> Facts:
    """Its equations are left out, since they would replace symbols that the code still names."""
    return facts.assume(sp.And(*(part for part in conjuncts(condition) if not isinstance(part, sp.Eq))))


def _shortened(condition: Basic, facts: Facts) -> Basic:
    """Without the alternatives that the rest rules out, and the bounds that it implies."""
    parts = list(conjuncts(condition))
    for part in sorted(parts, key=lambda part: not isinstance(part, sp.Or)):
        parts.remove(part)
        known = facts.assume(sp.And(*parts))
        if not known.truth(part):
            parts.append(
                sp.Or(*(a for a in part.args if known.truth(a) is not False))
                if isinstance(part, sp.Or)
                else part
            )
    return sp.And(*parts)


def _is_a_plain_product(law: Formulas) -> bool:
    """Masses made of powers and factorials, which cannot fall to nothing and rise again."""
    sums = (total for total in law.parts[0].formula.atoms(sp.Add) if depends(total, POINT))
    lattices = all(isinstance(part, Lattice) for part in law.parts)
    one_formula = len({part.formula for part in law.parts}) == 1 and not law.overlapping
    one_at_a_time = len(law.parts) == 1 or all(part.when is not sp.true for part in law.parts)
    plain = lattices and one_formula and one_at_a_time and not law.unnormalised
    return plain and all(linear_in(total, POINT) for total in sums)


def tails(law: Formulas, side: int, logarithm: bool) -> Iterator[Piece]:
    if not law.tails[side] and _is_a_plain_product(law):
        yield from _summed_tails(law, side, logarithm)
    if logarithm:
        yield from _log_tails(law, side)
    else:
        for when, value, stable in _branches(law.tails[side], law.facts):
            yield Piece(when, stable.value(value))


def _summed_tails(law: Formulas, side: int, logarithm: bool) -> Iterator[Piece]:
    own, other = (summed_tail(POINT, way, *law.parameters) for way in (side, -side))
    if logarithm:
        yield Piece(sp.true, sp.log(own, evaluate=False), (_at_most_half(own),))
        yield Piece(sp.true, log1p(-other), (_at_most_half(other),))
    else:
        yield Piece(sp.true, own)
        yield Piece(sp.true, 1 - other, (_at_most_half(other),))


def _log_tails(law: Formulas, side: int) -> Iterator[Piece]:
    """First where no logarithm is left to take, then from the other tail, and then from this one."""
    own = list(_branches(law.tails[side], law.facts))
    for when, value, stable in own:
        if value in (0, 1):
            yield Piece(when, S.Zero if value else -oo)
        elif not (found := stable.log(value)).has(sp.log, sp.Piecewise) and not found.is_Add:
            yield Piece(when, found)
    for when, value, stable in _branches(law.tails[-side], law.facts):
        if value not in (0, 1):
            other = stable.value(value)
            yield Piece(when, log1p(-other), (_at_most_half(other),))
    for when, value, stable in own:
        if value not in (0, 1):
            found = sp.log(stable.value(value), evaluate=False) if value.is_Add else stable.log(value)
            yield Piece(when, found, (relation(sp.Le, found, -S.Half),))


def quantiles(law: Formulas, side: int) -> Iterator[Piece]:
    if law.quantile is not None:
        formula = law.quantile if side < 0 else _mirrored(law.quantile)
        within = sp.And(relation(sp.Gt, POINT, 0), relation(sp.Lt, POINT, 1))
        for when, value, stable in _branches([formula], law.facts, within):
            yield Piece(when, stable.value(value), relative=False)
        if is_rational(median := substitute(law.quantile, {POINT: S.Half})):  # a zero there is no underflow
            yield Piece(relation(sp.Eq, POINT, S.Half), median)


def _mirrored(expr: Basic) -> Basic:
    """At 1 - u, with the ones cancelled wherever they can be."""
    if isinstance(expr, Relational) and (line := linear_in(expr.lhs - expr.rhs, POINT)):
        return relation(expr.func, factored(line[0] + line[1]), line[1] * POINT)
    if isinstance(expr, Expr) and (line := linear_in(expr, POINT)) and not symbols_in(line[1]):
        return line[0] + line[1] - line[1] * POINT
    return rebuild(expr, [*map(_mirrored, expr.args)]) if depends(expr, POINT) else expr
