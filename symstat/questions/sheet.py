"""The questions of a fact sheet."""

from collections.abc import Iterator
from contextlib import suppress

from symstat.core.build import unused
from symstat.core.errors import Declined
from symstat.core.facts import Split
from symstat.core.law import Atom
from symstat.core.nodes import RandomVariable, declared
from symstat.model.build import Model
from symstat.quantities.several.values import is_discrete, is_whole
from symstat.questions.answer import Setting


def sheet_questions(model: Model) -> Iterator[tuple[str, str]]:
    """The title and the question of each entry, for the last variable that the model declares."""
    variable = model.last_variable
    continuous, discrete, whole = _kind_of_values(model)
    taken = {*model.assumptions.facts.names, variable.name}
    name = variable.name
    x, k, u, t, z = (unused(names, taken) for names in ("xyw", "kjn", "uqv", "tsw", "zsw"))
    if continuous:
        yield "Density", f"pdf({name}, {x})"
    elif discrete:
        yield "Probability mass function", f"pmf({name}, {k})"
    yield "Distribution function", f"cdf({name}, {x})"
    if continuous:
        yield "Hazard", f"hazard({name}, {x})"
    yield "Quantile function", f"quantile({name}, {u})"
    yield "Median", f"median({name})"
    if continuous or discrete:
        yield "Mode", f"mode({name})"
    yield "Mean", f"E[{name}]"
    yield "Variance", f"Var[{name}]"
    yield "Skewness", f"Skew[{name}]"
    yield "Kurtosis", f"Kurt[{name}]"
    yield "Moment generating function", f"mgf({name}, {t})"
    yield "Characteristic function", f"cf({name}, {t})"
    if discrete and whole:
        yield "Probability generating function", f"pgf({name}, {z})"
    if continuous or discrete:
        yield "Entropy", f"entropy({name})"


def _kind_of_values(model: Model) -> tuple[bool, bool, bool]:
    """Whether the last variable is continuous, whether it is discrete, and whether its atoms are whole."""
    if law := model.laws.get(variable := model.last_variable):
        return law.continuous, law.discrete, all(p.lo.is_Integer for p in law.parts if isinstance(p, Atom))
    function = model.spelt_out(variable)
    solver = Setting(model, function).solver(model.assumptions.facts)
    with suppress(Split, Declined):
        discrete = is_discrete(solver, function)
        laws = (model.laws.get(declared(v)) for v in function.atoms(RandomVariable))
        return (
            not discrete and any(law and law.continuous for law in laws),
            discrete,
            discrete and is_whole(solver, function),
        )
    return False, False, False
