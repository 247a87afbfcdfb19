"""The law of a density, kernel, distribution function, hazard or table that a user typed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import sympy as sp
from sympy import Basic, Expr, S, oo

from symstat.calculus.cutting import regular_cells
from symstat.calculus.evaluate import evaluate, is_closed
from symstat.calculus.growth import end_limits
from symstat.calculus.ranges import Integers, Interval
from symstat.calculus.refine import refine
from symstat.calculus.regions import chosen, pieces, where_true
from symstat.calculus.tidy import tidy
from symstat.calculus.working import Working
from symstat.core.build import INFINITE, NOT_FINITE, conjuncts, depends, parameter, substitute, whole
from symstat.core.errors import ModelError
from symstat.core.facts import Facts
from symstat.core.law import Atom, Lattice, Law, Part, Stretch
from symstat.core.nodes import DerivativeAt, Integral, Unsolved
from symstat.core.signs import NONZERO, POSITIVE, ZERO
from symstat.core.step import Step
from symstat.core.text import text
from symstat.model.forms import FORMS, pairs
from symstat.model.multivariate import USAGE
from symstat.model.named import Named, without_double_counting
from symstat.model.parts import in_order, includes, mass, restricted, span
from symstat.model.validity import may_be_infinite, negative_place, wrong_total
from symstat.notation.reader import Reader
from symstat.notation.syntax import Node


@dataclass
class Declaration:
    """Builds one variable's law, in one case of the parameters."""

    x: Expr
    reader: Reader
    facts: Facts
    unknowns: frozenset[Expr] = frozenset()
    """While there are unknowns, what would be checked is collected in `equations`."""
    parents: frozenset[Basic] = frozenset()
    """The symbols that stand for other variables, or for the place in a sample."""
    steps: list[Step] = field(default_factory=list)
    equations: list[tuple[Expr, Expr]] = field(default_factory=list)
    joints: list[tuple[Expr, Expr]] = field(default_factory=list)
    """The equations that would make a distribution function continuous."""

    def law(self, call: Node) -> Law:
        form = call.text.lower()
        if form in USAGE:
            raise call.error(f"{call.text} stands alone: write {USAGE[form]}")
        if form not in FORMS:
            return Named.read(call, self.reader, FORMS).law(self.x, self.facts)
        build: Callable[[Node], Law] = getattr(self, f"_{form}")
        return build(call)

    def value(self, node: Node) -> Expr:
        return self.facts.reduce(self.reader.value(node))

    def probability(self, node: Node) -> Expr:
        """One that is a symbol is taken to be above 0."""
        value = self.value(node)
        if depends(value, self.x):
            raise ModelError(f"the probability {text(value)} must be a constant")
        if not self.unknowns and (sign := self.facts.sign(value)) <= 0 and (sign or self.facts.conditions):
            raise ModelError(f"the probability {text(self.reader.value(node))} is not positive")
        return value

    def _worked(self, line: Expr, facts: Facts | None = None) -> Working:
        work = Working(line, facts or self.facts)
        evaluate(work)
        return work

    def _pieces(self, call: Node, kind: type[Part] = Stretch) -> list[Part]:
        items, x, facts = call.children, self.x, self.facts
        if not items or (len(items) % 2 and len(items) > 1):
            hint = "; the conditions of one range are joined by 'and'" * bool(items)
            raise call.error(f"write {call.text}(formula, range), or several such pairs{hint}")
        supports = [facts.reduce(self.reader.condition(item)) for item in items[1::2]] or [sp.true]
        parts = []
        for item, support in zip(items[::2], supports, strict=True):
            if support is not sp.true and not depends(support, x):
                raise ModelError(f"the range {text(support)} does not mention the variable, {x.name}")
            bounds = [part for part in conjuncts(support) if part != whole(x)]
            kind = Lattice if whole(x) in conjuncts(support) else kind
            cells = where_true(
                sp.And(*bounds), (Integers if kind is Lattice else Interval)(x, -oo, oo, facts)
            )
            if not cells:
                raise ModelError(
                    f"the range {text(support)} {'has no integer in it' if kind is Lattice else 'is empty'}"
                )
            self._assume_positive_bases(self.reader.value(item))
            for cell in cells:
                low, high = (
                    kind is Lattice or includes(support, x, end, facts) for end in (cell.lo, cell.hi)
                )
                parts.append(kind(refine(self.value(item), cell.inside), cell.lo, cell.hi, (low, high)))
        parts = in_order(parts, facts)
        if any(facts.less(b.lo, a.hi + int(kind is Lattice)) for a, b in pairwise(parts)):
            raise ModelError(f"the pieces of this {call.text} overlap")
        return list(without_double_counting(parts))

    def _assume_positive_bases(self, formula: Expr) -> None:
        """The p of p^x is positive, unless the model says something else of it."""
        powers = sorted(formula.atoms(sp.Pow), key=sp.default_sort_key)
        for base in (
            power.base for power in powers if depends(power.exp, self.x) and not depends(power.base, self.x)
        ):
            if self.facts.given.signs(base) >= NONZERO and not self.facts.decide(base, POSITIVE):
                raise ModelError(f"{text(base)} must be positive")

    def checked(self, law: Law, noun: str) -> Law:
        if self.unknowns:
            self._require(self._worked(mass(law)), S.One)
            return law
        place = negative_place(law, self.facts)
        total = wrong_total(self._worked(mass(law)).line, self.facts)
        verb = "integrates" if noun == "density" else "adds up"
        if place:
            problem = f"this {noun} is negative {place} (it {verb} to {total or 1})"
            raise ModelError(f"{problem}; not even a kernel(...) may be negative")
        if total:
            form = "kernel(...)" if noun == "density" else f"kernel(..., {self.x.name} integer and ...)"
            advice = (
                ""
                if noun == "table" or total in ("0", "oo")
                else f"; to have the constant derived, write {form} or mark one as unknown"
            )
            raise ModelError(f"this {noun} {verb} to {total}, not 1{advice}")
        return law

    def _require(self, work: Working, value: Expr) -> None:
        self.steps += work.steps
        self.equations.append((chosen(work.line, self.facts), value))

    def _density(self, call: Node) -> Law:
        return self.checked(Law(self.x, tuple(self._pieces(call))), "density")

    def _pmf(self, call: Node) -> Law:
        parts = self._pieces(call, Lattice)
        for part in parts:
            for rounded in sp.Tuple(part.lo, part.hi).atoms(sp.floor, sp.ceiling):
                if rounded.args[0].is_Symbol and not self.facts.settle(whole(rounded.args[0])):
                    raise ModelError(f"{text(rounded.args[0])} must be an integer")
        return self.checked(Law(self.x, tuple(parts)), "pmf")

    def _table(self, call: Node) -> Law:
        entries = [(self.value(value), self.probability(weight)) for value, weight in pairs(call)]
        if len(dict(entries)) < len(entries) or any(depends(value, self.x) for value, _ in entries):
            raise ModelError("a table lists constant values, each once")
        if any(value in NOT_FINITE or value.has(sp.I) for value, _ in entries):
            raise ModelError("the values in a table must be real and finite")
        atoms = tuple(Atom(weight, value, value) for value, weight in entries if weight != 0)
        return self.checked(Law(self.x, atoms), "table")

    def _kernel(self, call: Node) -> Law:
        typed = self._pieces(call)
        scaled = zip(self.as_kernel(Law(self.x, tuple(typed))).parts, typed, strict=True)
        return Law(self.x, tuple(replace(part, kernel=old.formula) for part, old in scaled))

    def as_kernel(self, law: Law) -> Law:
        if not self.unknowns and (place := negative_place(law, self.facts)):
            raise ModelError(f"this kernel is negative {place}")
        return self._normalised(law, "this kernel has the total {}, so no constant makes it a distribution")

    def _truncated(self, call: Node) -> Law:
        if len(call.children) != 2:
            raise call.error(f"write truncated(a law, a condition on {self.x.name})")
        event = self.reader.condition(call.children[1])
        if not depends(event, self.x):
            raise ModelError(f"the condition {text(event)} does not mention the variable, {self.x.name}")
        law = restricted(self.law(call.children[0]), event, self.facts)
        return self._normalised(law, f"the truncation to {text(event)} keeps a probability of {{}}")

    def _normalised(self, law: Law, complaint: str) -> Law:
        work = self._worked(mass(law))
        total = chosen(work.line, self.facts)
        if total in NOT_FINITE or total == 0 or (not is_closed(total) and may_be_infinite(total, self.facts)):
            raise ModelError(complaint.replace("{}", text(total)))
        self.steps += work.steps
        constant = (
            tidy(1 / total, self.facts) if is_closed(total) and not total.has(sp.Sum) else 1 / Unsolved(total)
        )
        return law.scaled(constant)

    def _mixture(self, call: Node) -> Law:
        weights = [self.probability(weight) for weight, _ in pairs(call)]
        if self.unknowns:
            self.equations.append((sp.Add(*weights), S.One))
        elif total := wrong_total(sp.Add(*weights), self.facts):
            raise ModelError(f"the weights of this mixture add up to {total}, not 1")
        laws = (self.law(law).scaled(w) for w, (_, law) in zip(weights, pairs(call), strict=True) if w != 0)
        return Law(self.x, tuple(part for law in laws for part in law.parts))

    def _smooth(self, call: Node) -> list[Part]:
        found: list[Part] = []
        for part in self._pieces(call):
            if isinstance(part, Lattice) or any(
                depends(f, self.x) for f in part.formula.atoms(sp.floor, sp.ceiling, sp.Mod)
            ):
                raise ModelError(
                    f"a {call.text} is made of continuous pieces; for a law on the integers, write pmf(...)"
                )
            smooth = pieces(part.formula, span(part, self.x, self.facts))
            cells = [(formula, cell) for formula, piece in smooth for cell in regular_cells(formula, piece)]
            found += [Stretch(f, c.lo, c.hi, (c.lo != part.lo or part.closed[0], False)) for f, c in cells]
        return in_order(found, self.facts)

    def _cdf(self, call: Node) -> Law:
        x, facts, parts, level = self.x, self.facts, [], S.Zero
        smooth = self._smooth(call)
        for piece in smooth:
            start, end = end_limits(piece.formula, x, piece.lo, piece.hi, facts)
            parts += self._jump(piece.lo, level, start)
            work = Working(DerivativeAt.over(piece.formula, x, x, S.One), span(piece, x, facts).inside)
            work.then(tidy(piece.formula.diff(x), work.facts), "density from cdf")
            if work.line != 0:
                if not self.unknowns:
                    self.steps += work.steps
                parts.append(replace(piece, formula=work.line, primitive=piece.formula))
            level = end
        law = Law(x, (*parts, *self._jump(smooth[-1].hi, level, S.One)))
        if not self.unknowns and (place := negative_place(law, facts)):
            raise ModelError(f"this cdf decreases {place}")
        return law

    def _jump(self, point: Expr, before: Expr, after: Expr) -> list[Part]:
        if before in NOT_FINITE or after in NOT_FINITE:
            raise ModelError(f"this cdf is unbounded near {text(point)}")
        if self.unknowns:
            (self.equations if point in INFINITE else self.joints).append((after - before, S.Zero))
            return []
        height = tidy(after - before, self.facts)
        if point in INFINITE and not self.facts.zero(height):
            reached, wanted = (after, 0) if point is -oo else (before, 1)
            raise ModelError(f"this cdf tends to {text(reached)} at {text(point)}, not to {wanted}")
        return [] if self.facts.decide(height, ZERO) else [Atom(height, point, point)]

    def _hazard(self, call: Node) -> Law:
        x, facts, parts, so_far = self.x, self.facts, [], S.Zero
        rates = self._smooth(call)
        if not self.unknowns and (place := negative_place(Law(x, tuple(rates)), facts)):
            raise ModelError(f"this hazard is negative {place}")
        t, upto = facts.fresh("tsv", x), parameter(x.name)
        for piece in rates:
            work = self._worked(
                Integral.over(substitute(piece.formula, {x: t}), t, piece.lo, upto),
                facts.within(upto, piece.lo, piece.hi),
            )
            gained = chosen(work.line, facts)
            if so_far is oo or gained in NOT_FINITE:
                raise ModelError(f"this hazard has an infinite integral already at {text(piece.lo)}")
            self.steps += work.steps
            survival = sp.exp(
                -so_far - substitute(gained if is_closed(gained) else Unsolved(gained), {upto: x})
            )
            survival = tidy(survival, span(piece, x, facts).inside)
            if piece.formula != 0:
                density = tidy(piece.formula * survival, span(piece, x, facts).inside)
                parts.append(
                    replace(piece, formula=density, primitive=-survival if is_closed(gained) else None)
                )
            so_far += chosen(self._worked(piece.total(S.One, x)).line, facts)
        if not so_far.has(oo):
            raise ModelError(
                f"this hazard integrates to {text(so_far)}; a distribution needs an infinite integral"
            )
        return Law(x, tuple(parts))
