"""What quadrature cannot reach, as symbols whose values come from simulation or enumeration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import arb
from sympy import Basic, Expr

from symstat.core.build import conjuncts, parameters_in, substitute, symbols_in
from symstat.core.network import Laws, with_ancestors
from symstat.core.nodes import Binder, Observation, RandomVariable, Unsolved, declared, outermost
from symstat.numeric.evaluate import Point, evaluate
from symstat.numeric.numbers import Unevaluable, Value, ball, real, size, widened

if TYPE_CHECKING:
    from symstat.numeric.simulation import Experiment

Pair = tuple[Expr, Expr]
FAR_OUT = (sp.Integer(100), sp.Integer(400))


class LazyPoint(dict[str, Value]):
    """A point that works out each estimate when it is first needed, and notes how."""

    def __init__(self, point: Point, estimates: "Estimates") -> None:
        super().__init__(point)
        self.estimates, self.methods = estimates, set[str]()
        self.blind = False
        """Whether a simulation saw nothing, which may confirm a value but cannot refute one."""

    def __missing__(self, name: str) -> Value:
        if name not in self.estimates.recipes:
            raise Unevaluable("a quantity of several variables inside an integral or a sum")
        with import_module("numpy").errstate(all="ignore"):
            self[name] = self.estimates.recipes[name](self)
        return self[name]

    def number(self, expr: Basic) -> float:
        return float(real(ball(evaluate(expr, self))).mid())


@dataclass
class _Trial:
    """An experiment, with the expressions in the form that it evaluates."""

    experiment: "Experiment"
    constants: dict[Basic, Basic]
    windows: list[Pair]
    event: Basic

    def values(self, expr: Basic) -> Any:
        return self.experiment.values(substitute(expr, self.constants))

    def within(self, scale: float = 1.0, more: Sequence[Pair] = ()) -> Any:
        pairs = [
            (substitute(a, self.constants), substitute(b, self.constants)) for a, b in (*self.windows, *more)
        ]
        return self.values(self.event) * self.experiment.near(pairs, scale, len(pairs) > 1)


class Estimates:
    def __init__(self, laws: Laws) -> None:
        self.laws = laws
        self.recipes: dict[str, Callable[[LazyPoint], Value]] = {}
        self._names: dict[tuple[Any, ...], Expr] = {}
        self._drawn = lru_cache(maxsize=8)(self._draw)

    def symbol(self, recipe: Callable[..., Value], *args: Any) -> Expr:
        if (key := (recipe, *args)) not in self._names:
            self._names[key] = sp.Symbol(f"#estimate{len(self._names)}")
            self.recipes[self._names[key].name] = lambda point: recipe(point, *args)
        return self._names[key]

    def _draw(self, variables: tuple[RandomVariable, ...], *items: tuple[tuple[str, float], ...]) -> Any:
        import numpy as np  # NumPy and SciPy are slow to import

        from symstat.numeric.draws import drawn

        constants, pinned = map(dict, items)
        laws = {variable: self.laws[variable] for variable in variables}
        laws = {v: law.substituted(_named_constants(law.formulas)) for v, law in laws.items()}
        draws = drawn(laws, {name: np.float64(value) for name, value in constants.items()}, pinned)
        if not pinned and abs(draws.weights.sum() / (1 if draws.exact else len(draws.weights)) - 1) > 0.02:
            raise Unevaluable("sampling did not find all of the probability")
        return draws

    def _trial(self, point: LazyPoint, about: Basic, given: Basic, more: Sequence[Pair] = ()) -> _Trial:
        import numpy as np

        from symstat.numeric.draws import Draws
        from symstat.numeric.simulation import Experiment

        everything = sp.Tuple(about, given, *(side for pair in more for side in pair))
        variables = with_ancestors((declared(v) for v in everything.atoms(RandomVariable)), self.laws)
        laws = sp.Tuple(*(sp.Tuple(self.laws[v].formulas, self.laws[v].count) for v in variables))
        needed = {s for s in parameters_in(laws) if s.name in point}
        constants = {s.name: point.number(s) for s in needed}
        constants |= {s.name: point.number(part) for part, s in _named_constants(laws).items()}
        pinned, windows, event = self._sorted_conditions(point, given, more)
        draws = self._drawn(tuple(variables), tuple(sorted(constants.items())), tuple(sorted(pinned.items())))
        point.methods.add("enumeration" if draws.exact else "simulation")
        names = _named_constants(everything)
        plain = substitute(everything, names)
        own = (
            s for s in plain.atoms(sp.Symbol) if not isinstance(s, RandomVariable) and s not in names.values()
        )
        indices = (s for member in plain.atoms(Observation) for s in symbols_in(member.index))
        values = {
            s.name: point.number(s) for s in (*own, *indices) if s.name in point or s.name in self.recipes
        }
        values |= {s.name: point.number(part) for part, s in names.items()}
        columns = {**draws.columns, **{name: np.float64(value) for name, value in values.items()}}
        experiment = Experiment(Draws(columns, draws.weights, draws.exact))
        return _Trial(experiment, names, windows, event)

    def _sorted_conditions(
        self, point: LazyPoint, given: Basic, more: Sequence[Pair]
    ) -> tuple[dict[str, float], list[Pair], Basic]:
        """An equation on one variable pins it; one on a continuous function becomes a narrow window.

        The rest is an event.
        """
        pinned, windows, event = dict[str, float](), list[Pair](), list[Basic]()
        equations = [
            (*sorted(part.args, key=lambda side: not side.has(RandomVariable)), part)
            for part in conjuncts(given)
            if isinstance(part, sp.Eq)
        ]
        for a, b, part in (*equations, *((a, b, None) for a, b in more)):
            gives_a_value = isinstance(a, RandomVariable) and not b.has(RandomVariable)
            if gives_a_value and self._name(a, point) not in pinned:
                pinned[self._name(a, point)] = point.number(b)
            elif part is None or self._is_smooth(a, b):
                windows.append((a, b))
            else:
                event.append(part)
        event += [part for part in conjuncts(given) if not isinstance(part, sp.Eq)]
        return pinned, windows, sp.And(*event)

    def _name(self, variable: RandomVariable, point: LazyPoint) -> str:
        if isinstance(variable, Observation):
            return f"{variable.sample.name}[{round(point.number(variable.index))}]"
        return variable.name if self.laws[variable].size is None else f"{variable.name}[1]"

    def _is_smooth(self, function: Expr, value: Expr) -> bool:
        """Whether the equation has probability 0. A sum of a random number of terms has an atom at 0."""
        laws = [self.laws[declared(v)] for v in (function - value).atoms(RandomVariable)]
        empty = value == 0 and any(law.count.has(RandomVariable) for law in laws)
        return any(law.continuous for law in laws) and not empty and not function.has(sp.floor, sp.ceiling)

    def mean(self, point: LazyPoint, weight: Expr, given: Basic) -> Value:
        trial = self._trial(point, weight, given)
        if trial.windows and weight.has(sp.Eq):
            raise Unevaluable("an equation within a condition of probability 0")
        values = trial.values(weight)
        value = _extrapolated(
            lambda s: trial.experiment.ratio(values * trial.within(s), trial.within(s)), bool(trial.windows)
        )
        point.blind |= (
            not isinstance(weight, sp.Piecewise) and "simulation" in point.methods and size(value) < 1e-50
        )
        return value

    def density(self, point: LazyPoint, pairs: tuple[Pair, ...], given: Basic) -> Value:
        """Its two totals pin different variables, so each has an experiment of its own."""
        trials = [self._trial(point, sp.Tuple(*(a for a, _ in pairs)), given, more) for more in (pairs, ())]

        def total(trial: _Trial, scale: float) -> Value:
            return trial.experiment.total(trial.within(scale))

        value = _extrapolated(lambda s: total(trials[0], s) / total(trials[1], s), bool(trials[0].windows))
        point.blind |= size(value) == 0  # as at the very end of a range
        return value

    def quantile(self, point: LazyPoint, subject: Expr, given: Basic, level: Expr) -> Value:
        trial = self._trial(point, subject, given)
        return trial.experiment.quantile(trial.values(subject), trial.within(), point.number(level))

    def independent(self, point: LazyPoint, a: Basic, b: Basic, given: Basic) -> Value:
        trial = self._trial(point, sp.Tuple(a, b), given)
        seems_so = trial.experiment.are_independent(trial.values(a), trial.values(b), trial.within())
        point.blind |= seems_so and not trial.experiment.draws.exact
        return seems_so

    def nested(self, point: LazyPoint, total: Binder) -> Value:
        import numpy as np

        from symstat.numeric.nested import nested

        point.methods.add("simulation")
        names = _named_constants(total.body, Unsolved)
        values = {s.name: point.number(s) for s in symbols_in(total)}
        values |= {s.name: point.number(part) for part, s in names.items()}
        value = nested(substitute(total, names), {name: np.float64(value) for name, value in values.items()})
        point.blind |= value is None
        return arb(0, 1e-6) if value is None else value

    def far_out(self, point: LazyPoint, body: Expr, n: Expr) -> Value:
        """A limit, judged from two large values of n."""
        given = {name: value for name, value in point.items() if name not in self.recipes}
        near, far = (
            ball(evaluate(body, LazyPoint(given | {n.name: evaluate(far, {})}, self))) for far in FAR_OUT
        )
        point.methods.add("simulation")
        return widened(far, abs(far.mid() - near.mid()) + arb(0.005))


def _extrapolated(estimate: Callable[[float], Value], windowed: bool) -> Value:
    """A window twice as wide shows the bias of the narrow one."""
    narrow = estimate(1.0)
    return widened(narrow, abs(narrow.mid() - estimate(2.0).mid())) if windowed else narrow


def _named_constants(expr: Basic, kinds: Any = (Binder, Unsolved)) -> dict[Basic, Basic]:
    """A symbol for each integral that is a constant, since those have no floating-point form."""
    parts = (part for part in outermost(expr, kinds) if not part.has(RandomVariable))
    return {part: sp.Symbol(f"#constant{hash(part)}") for part in parts}
