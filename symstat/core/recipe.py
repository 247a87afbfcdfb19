"""How to draw a function of a model's variables, as plain data."""

from dataclasses import dataclass

from sympy import Basic

from symstat.core.law import Law
from symstat.core.nodes import RandomVariable


@dataclass(frozen=True)
class Ingredient:
    """A variable to be drawn once its parents have been."""

    variable: RandomVariable
    law: Law
    subject: str
    """Its law given its parents, as the subject of a question: "Y | X = x"."""
    inputs: dict[str, Basic]
    """What each new symbol in `subject` stands for: a parent, or the place in a sample."""


@dataclass(frozen=True)
class Recipe:
    subject: Basic
    condition: Basic
    """The event on which draws are kept."""
    pinned: dict[Basic, Basic]
    """The variables whose values the question gives."""
    ingredients: tuple[Ingredient, ...]
    """Parents come first."""
    assumptions: tuple[Basic, ...]
    names: frozenset[str]
    """Of all the model's parameters, needed here or not."""
    whole: bool
    """Whether every value is an integer."""
