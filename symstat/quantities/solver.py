"""Derives quantities one after another, each once, and keeps the steps in order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import sympy as sp
from sympy import Basic, Expr

from symstat.calculus.evaluate import evaluate_case, is_closed
from symstat.calculus.existence import extended
from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen
from symstat.calculus.working import Working
from symstat.core.build import bound, substitute
from symstat.core.errors import Declined, ModelError
from symstat.core.facts import Facts, Split
from symstat.core.law import Law
from symstat.core.network import fixed_values, observation, with_ancestors
from symstat.core.nodes import Quantity, RandomVariable, outermost, random_variables
from symstat.core.step import Step
from symstat.core.text import text
from symstat.model.build import Model
from symstat.quantities.constants import of_a_constant

Method = Callable[["Solver", Working, Quantity], None]


class Solver:
    def __init__(
        self, model: Model, facts: Facts, methods: Mapping[str, Method], averaging: bool = False
    ) -> None:
        self.model, self.facts, self.methods = model, facts, methods
        self.averaging = averaging
        """Whether some symbols stand for variables that will be averaged over."""
        self.steps: list[Step] = []
        self.known: dict[Quantity, Expr] = {}

    def value(self, quantity: Quantity, method: Method | None = None, facts: Facts | None = None) -> Expr:
        """The quantity's formula, as far as it could be derived."""
        if quantity not in self.known:
            work = Working(quantity, facts or self.facts)
            self.known[quantity] = quantity  # a line that is stuck may still mention it
            try:
                self.derive(work, quantity, method or self.methods[quantity.name])
            except Declined:
                pass
            except ModelError:
                del self.known[quantity]
                raise
            except Split as split:
                # A question that makes sense in only some cases is split from the very start.
                raise Restart(split.fact) from None
            self.steps += work.steps
            self.known[quantity] = work.line
        return self.known[quantity]

    def derive(self, work: Working, quantity: Quantity, method: Method) -> None:
        if not random_variables(quantity.subject):
            raise ModelError(self._nothing_random(quantity))
        if (spelt := self.spelt_out(quantity)) != quantity:
            special = spelt == work.facts.reduce(quantity)
            line = spelt if random_variables(spelt.subject) else of_a_constant(spelt)
            work.then(line, "special value" if special else "definition of a variable")
            self.use(work)
        else:
            method(self, work, quantity)

    def _nothing_random(self, quantity: Quantity) -> str:
        names = ", ".join(variable.name for variable in (*self.model.laws, *self.model.definitions))
        return f"{text(quantity)} has no random variable in it; the model declares {names or 'none'}"

    def spelt_out(self, quantity: Quantity) -> Quantity:
        """With each variable that is a function of others, or is given a value, replaced by that."""
        args = [self.facts.reduce(arg) for arg in quantity.args[1:]]
        for variable, definition in reversed(self.model.definitions.items()):
            args = [substitute(arg, {variable: definition}) for arg in args]
        subject, given, *options = args
        subject = substitute(subject, fixed_values(subject, given, self.model.laws) or {})
        return Quantity.of(quantity.name, subject, *options, given=given)

    def closed(self, quantity: Quantity, facts: Facts) -> Expr:
        """The quantity's closed form in one case."""
        value = chosen(self.value(quantity), facts)
        if not is_closed(value):
            raise Declined(f"{text(quantity)} has no closed form")
        return value

    def use(self, work: Working) -> None:
        """Replace the quantities in a line by their values."""
        for quantity in outermost(work.line, Quantity):
            self.value(quantity)
        work.cases(self.use_in_case)

    def use_in_case(self, work: Working) -> None:
        facts = work.facts
        work.then(chosen(work.line, facts), "this case" if work.line.has(sp.Piecewise) else "special value")
        values = {q: self.closed(q, facts) for q in outermost(work.line, Quantity)}
        work.then(refine(extended(work.line, values, facts), facts), "known values" if values else "simplify")
        evaluate_case(work, absolutely=False)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget what was derived here if it ends by declining."""
        count, known = len(self.steps), dict(self.known)
        try:
            yield
        except Declined:
            del self.steps[count:]
            self.known = known

    def variable(self, quantity: Quantity) -> tuple[RandomVariable, Law]:
        """The one variable that a quantity is about, and its law in a name that the quantity does not use."""
        laws = self.model.laws
        fixed = fixed_values(quantity.subject, quantity.given, laws) or {}
        variables = with_ancestors(random_variables(sp.Tuple(quantity.subject, quantity.given)), laws, fixed)
        if observed := observation(quantity.subject, quantity.given, laws):
            variables = [observed[0]]
        if len(variables) != 1 or random_variables(quantity.subject) & set(fixed):
            raise Declined("several variables")
        (variable,) = variables
        law = laws[variable].substituted(fixed) if fixed else laws[variable]
        if self.name([law.x.name], quantity) != law.x.name:
            law = law.substituted({law.x: bound(self.name("jik" if law.discrete else "tywv", quantity))})
        return variable, law

    def name(self, preferred: Sequence[str], *avoid: Basic) -> str:
        return self.facts.fresh(preferred, *avoid).name


class Restart(BaseException):
    """Carries a `Split` past the cases of the work in hand, to the start of the whole derivation."""
