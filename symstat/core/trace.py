"""Everything that answering a question produced."""

from dataclasses import dataclass, field

from sympy import Basic

from symstat.core.network import Laws
from symstat.core.nodes import RandomVariable
from symstat.core.step import Step


@dataclass(frozen=True)
class Trace:
    question: Basic
    result: Basic
    steps: tuple[Step, ...]
    assumptions: tuple[Basic, ...]
    laws: Laws
    definitions: dict[RandomVariable, Basic]
    """The variables that are functions of others."""
    solved: bool
    introduced: dict[RandomVariable, Basic] = field(default_factory=dict)
    """What each variable stands for that a step names, and the outcomes that make up each event."""
    stated: tuple[Basic, ...] = ()
    """What the model says of its events."""
    independent: tuple[tuple[Basic, ...], ...] = ()
    """The groups of events that it says are independent."""
    estimated: tuple[Basic, ...] = ()
    """The unknown parameters, if this derives an estimator."""
    source: str = ""
    """The model's text, if this derives an estimator."""
