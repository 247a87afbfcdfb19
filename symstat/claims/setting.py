"""Where the sides of a claim are compared: on its domain, or on a small law."""

from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.claims.claim import Claim
from symstat.claims.comparing import Comparison
from symstat.claims.outcome import Undecided
from symstat.claims.resolving import Resolver
from symstat.claims.witnesses import Witness, in_expectations
from symstat.core.build import conjuncts, parameter, relation, substitute, symbols_in, unused, whole_subject
from symstat.core.nodes import (
    Binder,
    Quantity,
    RandomVariable,
    outermost,
    random_variables,
)


def compared(claim: Claim, everywhere: bool = False) -> Comparison:
    for variable in sorted(random_variables(claim.sides), key=str):
        law = claim.model.laws.get(variable)
        if law is None or law.size is not None or len(law.parts) != 1 or random_variables(law.formulas):
            claim = _at_a_value(claim, variable)
    resolver = Resolver(claim.given, claim.conditions)
    left, right, *stated = resolver.formula(sp.Tuple(*claim.sides, *claim.conditions))
    left, right = (resolver.closed(side, stated) for side in (left, right))
    conditions = [*stated, *resolver.conditions]
    for variable in random_variables(claim.sides):  # as in E[X | Y] = Y/2
        conditions.append(claim.model.laws[variable].parts[0].interior(parameter(variable.name)))
        values = dict.fromkeys((variable, sp.Symbol(variable.name)), parameter(variable.name))
        left, right = (substitute(side, values) for side in (left, right))
    written = everywhere or any(isinstance(side, sp.Piecewise) for side in claim.sides)
    spoken_of, masses = (
        symbols_in(sp.Tuple(*claim.stated)),
        any(q.name in ("pmf", "P") for q in claim.sides.atoms(Quantity)),
    )
    support = [
        c
        for c in resolver.support
        if (
            (masses or not written)
            if whole_subject(c) is not None
            else not written and not symbols_in(c) & (spoken_of - claim.parameters)
        )
    ]
    support += [
        part for c in resolver.support for part in conjuncts(c) if whole_subject(part) is not None and masses
    ]
    excused = not written and not _says_where_it_is_finite(claim, resolver.finite)
    may_diverge = [side.has(Quantity, Binder) and excused for side in claim.sides]
    dense = any(q.name in ("pdf", "hazard") for q in claim.sides.atoms(Quantity)) or sp.Tuple(
        left, right
    ).has(Binder)
    ties = not dense or (
        any(whole_subject(part) is not None for c in conditions for part in conjuncts(c))
        and not any(q.name == "pdf" for q in claim.sides.atoms(Quantity))
    )
    return Comparison(
        left,
        claim.sign,
        right,
        conditions,
        resolver.finite if excused else [],
        support,
        (may_diverge[0], may_diverge[1]),
        ties,
    )


def _says_where_it_is_finite(claim: Claim, finite: list[Basic]) -> bool:
    """A condition that is left out is excused, but a wrong one is not."""
    facts = claim.model.assumptions.facts
    news = (c for c in claim.stated if isinstance(c, sp.Lt | sp.Le | sp.Gt | sp.Ge) and not facts.truth(c))
    return any(symbols_in(new) == symbols_in(needed) for new in news for needed in finite)


def _at_a_value(claim: Claim, variable: RandomVariable) -> Claim:
    """E[X | Y] = g(Y) as E[X | Y = y] = g(y), which brings the range of Y with it."""
    value = parameter(
        unused(variable.name.lower(), {*claim.model.reader.names, *map(str, symbols_in(claim.sides))})
    )
    quantities = {
        q: Quantity.of(q.name, q.subject, *q.options, given=relation(sp.Eq, variable, value))
        if q.given == sp.Tuple(variable)
        else q
        for q in outermost(claim.sides, Quantity)
    }
    left, right = substitute(claim.sides, {variable: value, **quantities})
    if all(old == new for old, new in quantities.items()) or variable in random_variables(left - right):
        raise Undecided(f"{variable.name} is random, and stands outside any expectation")
    return replace(claim, left=left, right=right)


def on_a_witness(claim: Claim, kind: str) -> tuple[Witness, Comparison]:
    everything = in_expectations(sp.Tuple(*claim.sides, *claim.conditions))
    witness = Witness(sorted(everything.atoms(RandomVariable), key=str), kind)
    left, right, *conditions = witness.at(everything, witness.outcomes[0])
    weights = sorted(symbols_in(sp.Tuple(*witness.weights)), key=str)
    allowed, usual = ([relation(kind, weight, 0) for weight in weights] for kind in (sp.Ge, sp.Gt))
    return witness, Comparison(left, claim.sign, right, [*conditions, *allowed], ties=True, usually=usual)
