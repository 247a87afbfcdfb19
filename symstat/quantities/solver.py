"""Derives quantities one after another, each once, and keeps the steps in order."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import evaluate_case, is_closed
from symstat.calculus.existence import extended
from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen
from symstat.calculus.working import Working, agrees
from symstat.core.build import NOT_FINITE, arms, bound, conjuncts, parameter, substitute, unused
from symstat.core.cases import Case, join, tried_by_cases
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.law import Distribution, Law
from symstat.core.network import Laws, sources
from symstat.core.nodes import Binder, Quantity, RandomVariable, Statistic, depth, outermost
from symstat.core.step import Step, almost_everywhere, mapped
from symstat.core.text import text
from symstat.model.build import Model
from symstat.quantities.arithmetic import hides_arithmetic, written_out

Method = Callable[["Solver", Working, Quantity], None]
Preparation = Callable[["Solver", Working, Quantity, Method], bool]
"""Rewrites a quantity, whatever its kind, and goes on to derive it; or returns False."""


@dataclass(frozen=True)
class Solver:
    """A copy with other `laws` or another `condition` shares the steps and all that is known."""

    model: Model
    facts: Facts
    laws: Laws
    methods: Mapping[str, Method]
    preparations: Sequence[Preparation]
    introduced: dict[Basic, RandomVariable]
    """The variable that names each expression."""
    condition: Basic = sp.true
    """The values that have been put into `laws`. The steps show it as a condition of each quantity."""
    averaging: bool = False
    """Whether some symbols stand for variables that will be averaged over."""
    steps: list[Step] = field(default_factory=list)
    known: dict[Quantity, Expr] = field(default_factory=dict)

    def value(self, quantity: Quantity, method: Method | None = None, facts: Facts | None = None) -> Expr:
        """The quantity's formula, as far as it could be derived."""
        if (key := conditioned(quantity, self.condition)) not in self.known:
            work = Working(quantity, facts or self.facts)
            self.known[key] = quantity  # a line that is stuck may still mention it
            try:
                self.derive(work, quantity, method)
            except Declined:
                pass
            except ModelError:
                del self.known[key]
                raise
            except Split as split:
                # A question that makes sense in only some cases is split from the very start.
                raise Restart(split.fact) from None
            self.record(work.steps)
            self.known[key] = work.line
        return self.known[key]

    def derive(self, work: Working, quantity: Quantity, method: Method | None = None) -> None:
        """Go on from a line that is this quantity."""
        method = method or self.methods[quantity.name]
        if not any(prepare(self, work, quantity, method) for prepare in self.preparations):
            method(self, work, quantity)

    def record(self, steps: Iterable[Step]) -> None:
        self.steps.extend(steps if self.condition is sp.true else conditioned_steps(steps, self.condition))

    def closed(self, quantity: Quantity, facts: Facts) -> Expr:
        """The quantity's closed form in one case."""
        value = chosen(self.value(quantity), facts)
        if not is_closed(value):
            raise Declined(f"{text(quantity)} has no closed form")
        return value

    def is_finite(self, quantity: Quantity) -> bool:
        """Whether it has a closed form that is finite in every case."""
        return is_closed(value := self.value(quantity)) and not value.has(*NOT_FINITE)

    def use(self, work: Working) -> None:
        """Replace the quantities in a line by their values."""
        for quantity in outermost(work.line, Quantity):
            self.value(quantity)
        work.cases(self.use_in_case)

    def use_in_case(self, work: Working) -> None:
        facts = work.facts
        work.then(chosen(work.line, facts), "this case" if work.line.has(sp.Piecewise) else "special value")
        values = {q: self.closed(q, facts) for q in outermost(work.line, Quantity)}
        after = refine(extended(work.line, values, facts), facts)
        if hides_arithmetic(work.line, values, after):
            work.then(written_out(work.line, values), "known values")
            values = {}
        work.then(after, "known values" if values else "simplify")
        evaluate_case(work, absolutely=False)

    def aside(self) -> "Solver":
        """A solver whose steps are not shown."""
        return replace(self, steps=[], known=dict(self.known))

    def apart(self, quantity: Quantity, facts: Facts, wherever_defined: bool = False) -> Expr:
        """The value under facts about new symbols, in as many cases of them as it needs."""

        def derive(local: Facts) -> tuple[Expr, list[Step]]:
            stage = replace(self.aside(), facts=local, averaging=not wherever_defined)
            with starting_point():
                return stage.value(quantity), stage.steps

        done, failed = tried_by_cases(derive, facts)
        if failed and not wherever_defined:
            raise Declined("a quantity has no meaning for some values of the other variables")
        self.steps.extend(almost_everywhere((step for case in done for step in case.value[1]), facts.generic))
        return join([Case(case.facts, case.path, case.value[0]) for case in done], facts, agrees)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget what was derived here if it ends by declining."""
        count, known = len(self.steps), dict(self.known)
        try:
            yield
        except Declined:
            del self.steps[count:]
            self.known.clear()
            self.known.update(known)

    def first_of(self, routes: Iterable[Method], work: Working, quantity: Quantity) -> None:
        """Take the first route to a closed form; failing that, the one that leaves least to be done."""
        best = None
        for route in routes:
            trial, solver = Working(work.line, work.facts), self.aside()
            with suppress(Declined):
                route(solver, trial, quantity)
            left = _left_to_do(trial.line)
            if trial.steps and (best is None or left < best[0]):
                best = left, trial, solver
                if is_answer(trial.line):
                    break
        if best is not None:
            _, trial, solver = best
            self.steps.extend(solver.steps)
            self.known.update(solver.known)
            work.steps, work.line = work.steps + trial.steps, trial.line

    def variable(self, quantity: Quantity) -> tuple[RandomVariable, Law]:
        """The one variable that a quantity is about, and its law in a name that the quantity does not use."""
        if self.has_several(quantity):
            self.require_laws(quantity)
            raise Declined("several variables")
        (variable,) = sources(sp.Tuple(quantity.subject, quantity.given), self.laws)
        law = self.laws[variable]
        if self.name([law.x.name], quantity) != law.x.name:
            law = law.substituted(
                {law.x: bound(self.name("jik" if law.discrete else "tywv", quantity, law.formulas))}
            )
        return variable, law

    def has_several(self, quantity: Quantity) -> bool:
        """Whether it needs more than the law of one variable."""
        about = sp.Tuple(quantity.subject, quantity.given)
        first, *others = sources(about, self.laws)
        joint = isinstance(quantity.subject, sp.Tuple)
        equations = (part for part in conjuncts(quantity.given) if isinstance(part, sp.Eq))
        exact = not self.laws[first].discrete and any(
            not part.has(sp.floor, sp.ceiling) for part in equations
        )
        return bool(others or joint or exact or self.laws[first].moments or about.has(Statistic))

    def is_unspecified(self, expr: Basic) -> bool:
        """Whether it rests on a variable of which only some moments are known."""
        return any(self.laws[variable].moments for variable in sources(expr, self.laws))

    def require_laws(self, quantity: Quantity) -> None:
        for variable in sources(quantity.arguments, self.laws):
            if self.laws[variable].moments:
                raise ModelError(
                    f"{text(quantity)} needs the law of {variable.name}, and only its moments are known"
                )

    def name(self, preferred: Sequence[str], *avoid: Basic) -> str:
        return self.facts.fresh(preferred, *avoid).name

    def symbol(self, preferred: Sequence[str], *avoid: Basic) -> Expr:
        return parameter(self.name(preferred, *avoid))

    def introduce(self, meaning: Basic, preferred: str = "") -> RandomVariable:
        """The variable that stands for an expression, the same throughout the derivation."""
        if meaning.has(sp.I):
            raise Declined("a complex value has no law on the line")
        if meaning not in self.introduced:
            names = {*self.facts.names, *self.facts.asked, *self.model.reader.meanings}
            taken = names | {variable.name for variable in self.introduced.values()}
            self.introduced[meaning] = RandomVariable(unused(f"{preferred}TWVUZY", taken), real=True)
        return self.introduced[meaning]


class Restart(BaseException):
    """Carries a `Split` past the cases of the work in hand, to the start of the whole derivation."""


@contextmanager
def starting_point() -> Iterator[None]:
    """Here a `Restart` is a `Split` again."""
    try:
        yield
    except Restart as restart:
        raise Split(*restart.args) from None


def _left_to_do(line: Basic) -> int:
    if is_answer(line):
        return 0
    return 10 * len(line.atoms(Quantity)) + 1 + max(map(depth, outermost(line, Binder)), default=0)


def is_answer(line: Basic) -> bool:
    return all(isinstance(value, Distribution) or is_closed(value) for value, _ in arms(line))


def conditioned(expr: Basic, condition: Basic) -> Basic:
    """With a condition added to each quantity."""
    if condition is sp.true or not expr.has(Quantity):
        return expr
    if not isinstance(expr, Quantity):
        return substitute(expr, {part: conditioned(part, condition) for part in outermost(expr, Quantity)})
    subject, *options = (conditioned(arg, condition) for arg in (expr.subject, *expr.options))
    if isinstance(expr.given, sp.Tuple):
        return Quantity.of(expr.name, subject, *options, given=expr.given)
    return Quantity.of(expr.name, subject, *options, given=sp.And(expr.given, condition))


def conditioned_steps(steps: Iterable[Step], condition: Basic) -> list[Step]:
    def change(step: Step) -> Step:
        return replace(
            step, before=conditioned(step.before, condition), after=conditioned(step.after, condition)
        )

    return mapped(steps, change)
