"""The derivatives of a log-density, sorted by the sums over the data that they need."""

from contextlib import suppress
from itertools import product

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import depends, substitute, symbols_in
from symstat.core.errors import Declined, NoClosedForm
from symstat.core.facts import Facts
from symstat.inference.estimation.plan import Kernel, Piece
from symstat.inference.estimation.sample import Sample
from symstat.inference.estimation.source import Program
from symstat.inference.estimation.steady import Side, steady


def program(sample: Sample, **names: Basic) -> Program:
    return Program((*sample.unknown, *sample.known), sample.x, {expr: name for name, expr in names.items()})


def of_each(sample: Sample, expr: Basic, arguments: str = "t, x") -> str:
    body = program(sample)
    return body.function(arguments, body.listed(expr) if isinstance(expr, sp.Tuple) else body.name(expr))


def piece(sample: Sample, log: Expr, facts: Facts, region: Basic | None, exact: bool = True) -> Piece:
    """It has a kernel only if `log` is `exact`, lacking no constant."""
    log, kernel = steady(log, sample.x, facts), None
    with suppress(Declined):
        kernel = _kernel(sample, log) if exact else None
    try:
        return Piece(of_each(sample, log), None if region is None else of_each(sample, region), kernel)
    except Declined as reason:
        raise NoClosedForm(f"the likelihood cannot be computed: {reason}") from None


def _kernel(sample: Sample, log: Expr) -> Kernel:
    x, unknown = sample.x, sample.unknown
    slopes = [S.Zero if sample.facts.integer(theta) else log.diff(theta) for theta in unknown]

    def bend(i: int, j: int) -> Expr:
        if i == j and not sample.is_smooth(unknown[i]):
            # At a corner the curvature is a spike, whose mean is minus the mean square of the score.
            square = -(slopes[i] ** 2)
            return substitute(square, {side**2: S.One for side in square.atoms(Side)})
        return S.Zero if sample.facts.integer(unknown[j]) else slopes[i].diff(unknown[j])

    bends = [bend(i, j) for i in range(len(unknown)) for j in range(i + 1)]
    outputs = [_terms(expr, x) for expr in (log, *slopes, *bends)]
    keys = sorted({key for output in outputs for key in output} - {S.One}, key=sp.default_sort_key)
    fixed = [key for key in keys if symbols_in(key) == {x}]
    moving = [key for key in keys if key not in fixed]

    terms = program(sample)
    columns = terms.columns = list[Expr]()
    computed = f"[{', '.join(map(terms.summed, moving))}]"
    prepare = program(sample)
    sums = {key: sp.Dummy() for key in (S.One, *fixed, *moving)}
    names = {f"s{i}": symbol for i, symbol in enumerate(sums.values())}
    combine = program(sample, **names)
    totals = combine.listed(sp.Add(*(c * sums[key] for key, c in output.items())) for output in outputs)
    return Kernel(
        prepare.function("x", f"{prepare.listed(columns)}, {prepare.listed(fixed)}"),
        terms.function(", ".join(["t", "weights", "dot", *(f"c{i}" for i in range(len(columns)))]), computed),
        combine.function(", ".join(["t", *names]), totals),
        of_each(sample, sp.Tuple(*slopes)),
    )


def _terms(expr: Expr, x: Expr) -> dict[Expr, Expr]:
    """Each product of functions of x, with its coefficient."""
    if not depends(expr, x):
        return {S.One: expr}
    if expr.is_Add:
        pairs = [pair for term in expr.args for pair in _terms(term, x).items()]
    elif expr.is_Mul:
        choices = product(*(_terms(factor, x).items() for factor in expr.args))
        pairs = [(sp.Mul(*(k for k, _ in choice)), sp.Mul(*(c for _, c in choice))) for choice in choices]
    else:
        return {expr: S.One}
    found: dict[Expr, Expr] = {}
    for key, coefficient in pairs:
        found[key] = found.get(key, S.Zero) + coefficient
    return {key: coefficient for key, coefficient in found.items() if coefficient != 0}
