"""Numbers as a test's report shows them."""

import math
from decimal import Decimal

import sympy as sp
from sympy import Basic

from symstat.core.build import relation
from symstat.core.law import Distribution
from symstat.core.special import HeldPower
from symstat.core.step import Argument, Message, caption, captions
from symstat.data.testing.laws import Law, NullLaw
from symstat.derivation import Derivation
from symstat.render.outline import Block, Grid, Heading, Prose

SMALLEST = 1e-300
OPPOSED = {"two-sided": (sp.Eq, sp.Ne), "less": (sp.Ge, sp.Lt), "greater": (sp.Le, sp.Gt)}


def say(key: str, /, **arguments: Argument) -> Prose:
    return Prose([Message(key, **arguments)])


def appendix(derivation: Derivation, *preface: Block) -> list[Block]:
    return [Heading(2, Message("test part derivation")), *preface, *derivation.outline()[1:]]


def counted_grid(cells: dict[str, str | float], dropped: int) -> Grid:
    cells = cells | ({"rows dropped": dropped} if dropped else {})
    return Grid(captions(*cells), [[*cells.values()]])


def digits_for(value: float, spread: float) -> int:
    """Six, or as many more as it takes to see a change of that size."""
    if not (value and 0 < spread < math.inf and math.isfinite(value)):
        return 6
    return min(max(6, 4 + math.ceil(math.log10(abs(value)) - math.log10(spread))), 15)


def numeral(value: float, digits: int = 6) -> Basic:
    """For an equation."""
    if math.isinf(value):
        return sp.oo if value > 0 else -sp.oo
    if abs(value) < 1e15 and value == int(value):
        return sp.Integer(int(value))
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    shown = (
        sp.Float(mantissa, len(Decimal(mantissa).as_tuple().digits))
        if "." in mantissa
        else sp.Integer(mantissa)
    )
    return (
        sp.Mul(shown, HeldPower(sp.Integer(10), sp.Integer(exponent)), evaluate=False) if exponent else shown
    )


def shown_law(law: NullLaw) -> Argument:
    if not isinstance(law, Law):
        return str(law)
    return Distribution.named(law.family, {word: numeral(value) for word, value in law.parameters.items()})


def chance(value: float) -> str:
    return f"{value:.6g}" if value >= SMALLEST else caption("below", value=f"{SMALLEST:g}")


def hypotheses(parameter: Basic, claimed: float, alternative: str, alpha: float) -> Message:
    null, other = (relation(kind, parameter, numeral(claimed, 15)) for kind in OPPOSED[alternative])
    return Message("test hypotheses", null=null, other=other, alpha=numeral(alpha))


def region_condition(letter: str, region: tuple[float, float]) -> Basic | None:
    """None if nothing is rejected."""
    x, (low, high) = sp.Symbol(letter), region
    if math.isfinite(high) and math.isclose(-low, high, rel_tol=1e-9) and high:
        return relation(sp.Ge, sp.Abs(x, evaluate=False), numeral(high))
    digits = digits_for(high, high - low)
    sides = [
        relation(k, x, numeral(end, digits)) for k, end in ((sp.Le, low), (sp.Ge, high)) if math.isfinite(end)
    ]
    return None if not sides else sides[0] if len(sides) == 1 else Basic.__new__(sp.Or, *sides)
