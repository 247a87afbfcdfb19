"""The questions of a fact sheet."""

from collections.abc import Iterator

from symstat.core.build import unused
from symstat.core.law import Atom
from symstat.model.build import Model


def sheet_questions(model: Model) -> Iterator[tuple[str, str]]:
    """The title and the question of each entry, for the last variable that the model declares."""
    variable = model.last_variable
    law = model.laws.get(variable) or [*model.laws.values()][-1]
    taken = {*model.assumptions.facts.names, variable.name}
    name = variable.name
    x, k, u, t, z = (unused(names, taken) for names in ("xyw", "kjn", "uqv", "tsw", "zsw"))
    if law.continuous:
        yield "Density", f"pdf({name}, {x})"
    elif law.discrete:
        yield "Probability mass function", f"pmf({name}, {k})"
    yield "Distribution function", f"cdf({name}, {x})"
    if law.continuous:
        yield "Hazard", f"hazard({name}, {x})"
    yield "Quantile function", f"quantile({name}, {u})"
    yield "Median", f"median({name})"
    if law.continuous or law.discrete:
        yield "Mode", f"mode({name})"
    yield "Mean", f"E[{name}]"
    yield "Variance", f"Var[{name}]"
    yield "Skewness", f"Skew[{name}]"
    yield "Kurtosis", f"Kurt[{name}]"
    yield "Moment generating function", f"mgf({name}, {t})"
    yield "Characteristic function", f"cf({name}, {t})"
    if law.discrete and all(not isinstance(part, Atom) or part.lo.is_Integer for part in law.parts):
        yield "Probability generating function", f"pgf({name}, {z})"
    if law.continuous or law.discrete:
        yield "Entropy", f"entropy({name})"
