"""The design of each kind of test."""

from symstat.data.testing.designs.base import Design
from symstat.data.testing.designs.normal import OfPivot
from symstat.data.testing.designs.proportion import OfProportion
from symstat.data.testing.designs.squares import OfCells, OfGroups
from symstat.data.testing.pivots import PIVOTS

DESIGNS: dict[str, type[Design]] = {
    **dict.fromkeys(PIVOTS, OfPivot),
    "proportion": OfProportion,
    "anova": OfGroups,
    "chi2": OfCells,
    "independence": OfCells,
}
