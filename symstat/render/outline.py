"""The content of a derivation in reading order, before any choice of format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import mpmath
import sympy as sp
from sympy import Basic

from symstat.core.build import relation, symbols_in, whole_subject
from symstat.core.law import Distribution, Law, Stretch
from symstat.core.network import Laws, parents
from symstat.core.nodes import Event, LeastInteger, Quantity, RandomVariable, Root, declared
from symstat.core.step import Message, Step
from symstat.core.trace import Trace
from symstat.core.wording import SECTIONS
from symstat.numeric.evaluate import evaluate
from symstat.numeric.numbers import Unevaluable, ball
from symstat.render.condensing import OTHERWISE, condensed, joint_law
from symstat.render.means import with_long_means_as_sums
from symstat.render.statement import follows, in_cases, listed, parents_of, stated_moments


@dataclass
class Heading:
    level: int
    message: Message


@dataclass
class Prose:
    sentences: list[Message]
    case: Message | None = None
    """The condition that opens a case."""
    depth: int = 0
    """How many steps it is a substep of."""


@dataclass
class Equations:
    """left = rows[0] = rows[1] = ...; with no `left`, it goes on from the equations before."""

    left: Basic | None
    rows: list[Basic] = field(default_factory=list)
    boxed: bool = False
    depth: int = 0

    @property
    def drawn(self) -> Basic | None:
        """The X of law(X), if that is all that it names: books write X ~ ..."""
        named = len(self.rows) == 1 and isinstance(self.rows[0], Distribution)
        plain = isinstance(self.left, Quantity) and self.left.name == "law" and self.left.given is sp.true
        return self.left.subject if self.left is not None and named and plain else None

    @property
    def rounded(self) -> bool:
        """Whether `decimal` is only near the result."""
        return self.rows[-1] != sp.Rational(self.decimal)

    @cached_property
    def decimal(self) -> str | None:
        """The value of a result that is a number but not a whole one."""
        last = self.rows[-1]
        if (
            not self.boxed
            or not isinstance(last, sp.Expr)
            or symbols_in(last)
            or last.is_Integer
            or last.has(sp.I)
        ):
            return None
        try:
            value = ball(evaluate(last, {}))
        except Unevaluable:
            return None
        return mpmath.nstr(mpmath.mpf(value.mid()), 6) if value.rel_accuracy_bits() > 30 else None


@dataclass
class Grid:
    """A table. Its strings stay text in every format, and its floats are shown to six digits.

    Only a message may hold formulas.
    """

    header: Sequence[str | Message]
    rows: Sequence[Sequence[str | Message | float]]

    @property
    def cells(self) -> list[list[str]]:
        def shown(cell: str | float | Message) -> str:
            return f"{cell:.6g}" if isinstance(cell, float) else " ".join(str(cell).split())

        return [[*map(shown, self.header)], *([*map(shown, row)] for row in self.rows)]

    @property
    def numeric(self) -> list[bool]:
        """For each column."""
        return [
            any(not isinstance(row[i], str | Message) for row in self.rows) for i in range(len(self.header))
        ]


Block = Heading | Prose | Equations | Grid
_ROUTINE = ("simplify", "limits", "known values")
"""Steps whose rules begin so are one more row of the equations before."""


def derivation_outline(trace: Trace) -> list[Block]:
    trace = with_long_means_as_sums(trace)
    writer = _Writer(
        [
            Heading(1, Message("text", text=trace.question)),
            *_laws(trace.laws, trace),
            *_assume(trace.assumptions, trace),
        ]
    )
    writer.derivation(trace)
    return writer.blocks


def sheet_outline(entries: Sequence[tuple[str | Basic, Trace | str]]) -> list[Block]:
    """A step that an earlier entry showed is not shown again."""
    entries = [(title, with_long_means_as_sums(t) if isinstance(t, Trace) else t) for title, t in entries]
    traces = [trace for _, trace in entries if isinstance(trace, Trace)]
    shared = (
        [condition for condition in traces[0].assumptions if all(condition in t.assumptions for t in traces)]
        if traces
        else []
    )
    writer = _Writer([])
    if traces:
        laws = {variable: law for trace in traces for variable, law in trace.laws.items()}
        subjects = {declared(v) for trace in traces for v in trace.question.atoms(RandomVariable)}
        writer.blocks += [
            Heading(1, Message("facts about", variables=tuple(sorted(subjects, key=str) or laws))),
            *_laws(laws, traces[0]),
            *_assume(shared, traces[0]),
        ]
    solved = [trace for trace in traces if trace.solved]
    if len(solved) > 1:
        writer.blocks += [
            Heading(2, Message("summary")),
            *(Equations(t.question, [t.result]) for t in solved),
        ]
    for title, trace in entries:
        asked = trace.question if isinstance(title, Basic) and isinstance(trace, Trace) else title
        writer.blocks.append(Heading(2, _title(asked)))
        if isinstance(trace, str):
            writer.blocks.append(Prose([Message("not derived", text=trace)]))
            continue
        writer.blocks += _assume([c for c in trace.assumptions if c not in shared], trace)
        writer.derivation(trace)
    return writer.blocks


def asking(question: Basic) -> Message:
    """The mark over an estimator does not say by which method it is found."""
    named = isinstance(question, Quantity) and f"find {question.name}" in SECTIONS["document"]
    return Message(f"find {question.name}" if named else "find", question=question)


def _title(title: str | Basic) -> Message:
    """A fact sheet's own titles are in the catalogue; a question that was asked stands as it was typed."""
    if isinstance(title, Basic):
        return asking(title)
    return Message(f"fact {title}") if f"fact {title}" in SECTIONS["facts"] else Message("text", text=title)


def _laws(laws: Laws, trace: Trace) -> Iterator[Block]:
    if events := tuple(variable for variable in trace.introduced if isinstance(variable, Event)):
        yield Prose(
            [
                Message("events", events=events),
                *[Message("assume", conditions=trace.stated)] * bool(trace.stated),
                *(Message("are independent", variables=group) for group in trace.independent),
            ]
        )
    laws = {variable: law for variable, law in laws.items() if not variable.name.startswith("#")}
    joint = {variable: step for step in trace.steps for variable in joint_law(step)}
    for variable, law in laws.items():
        if step := joint.get(variable):
            if variable == joint_law(step)[0]:
                key = "has density" if law.continuous else "has masses"
                yield Prose([Message(key, variable=step.before.subject)])
                yield Equations(step.before, [step.after])
            continue
        if law.size is not None:
            yield Prose(
                [Message("sample by place" if law.indexed else "sample", variable=variable, size=law.size)]
            )
        if law.moments:
            yield Prose([Message("any law", variable=variable, moments=tuple(stated_moments(variable, law)))])
            continue
        sentences = [follows(variable, law)] if law.family else []
        key = "has density" if law.continuous else "has masses" if law.discrete else "has mixed law"
        if (causes := parents_of(law)) is not sp.true:
            sentences.append(Message("given its parents", parents=causes))
        yield Prose([*sentences, Message(key, variable=variable)])
        for name, kind in (("pdf", True), ("pmf", False)):
            if parts := tuple(part for part in law.parts if isinstance(part, Stretch) == kind):
                yield Equations(
                    Quantity.of(name, variable, law.x, given=causes), [in_cases(Law(law.x, parts))]
                )
    if len(laws) > 1 and not joint and not any(map(parents, laws.values())):
        yield Prose([Message("are independent", variables=tuple(laws))])
    for variable, function in trace.definitions.items():
        yield Prose([Message("defined as", definition=relation(sp.Eq, variable, function))])


def _assume(conditions: Sequence[Basic], trace: Trace) -> list[Block]:
    """The values of unknown constants are among the assumptions, but are derived."""
    sides = sp.Tuple(*(step.before for step in trace.steps if step.rule == "equation for the unknowns"))
    found = [c for c in conditions if isinstance(c, sp.Eq) and whole_subject(c) is None and sides.has(c.lhs)]
    groups = {"assume": [c for c in conditions if c not in found], "as found below": found}
    return [Prose([Message(key, conditions=listed(group))]) for key, group in groups.items() if group]


class _Writer:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.head: Basic | None = None
        """What the chain of equations in hand began with."""
        self.line: Basic | None = None
        self.conditions: tuple[Basic, ...] = ()
        self.outer: tuple[Basic, ...] = ()
        """The conditions of the case that these cases are in, which need not be said again."""
        self.shown: set[tuple[Basic, ...]] = set()

    def derivation(self, trace: Trace) -> None:
        self.head, self.line, self.conditions = None, None, ()
        self._steps(condensed(trace.steps, trace.laws, self.shown))
        last = self.blocks[-1]
        if not trace.solved:
            self.blocks.append(Prose([Message("no closed form")]))
        elif isinstance(last, Equations) and self.head == trace.question and last.rows[-1] == trace.result:
            last.rows.pop()
            self.blocks[-1:] = [
                *([last] if last.rows else []),
                Equations(trace.question, [trace.result], boxed=True),
            ]
        else:
            self.blocks += [Prose([Message("result")]), Equations(trace.question, [trace.result], boxed=True)]

    def _steps(self, steps: Sequence[Step], start: tuple[Basic, Basic] | None = None, depth: int = 0) -> None:
        """`start` is the head of the chain, and the line, from which each of these cases sets out."""
        for step in steps:
            continues = step.before == self.line and step.conditions == self.conditions
            if not continues:
                self.head = start[0] if start and step.before == start[1] else step.before
                self.head = self.head if step.label is None else step.label
            if step.substeps:
                head, outer, is_open = self.head, self.outer, step.conditions == self.conditions
                self.outer = step.conditions if is_open else outer
                self._steps(step.substeps, (head, step.before), depth + 1)
                self.head, self.outer, continues = head, outer, False
                self.conditions = step.conditions if is_open else self.conditions
            self._add(step, continues, depth)
            self.line, self.conditions = step.after, step.conditions

    def _add(self, step: Step, continues: bool, depth: int) -> None:
        prose, equations = [None, None, *self.blocks][-2:]
        if (
            continues
            and step.rule.startswith(_ROUTINE)
            and isinstance(prose, Prose)
            and isinstance(equations, Equations)
        ):
            prose.sentences.append(step.message)
            equations.rows.append(step.after)
            return
        new, case = [condition for condition in step.conditions if condition not in self.outer], None
        if step.conditions == OTHERWISE:
            case = Message("in other cases")
        elif new and step.conditions != self.conditions:
            case = Message("in case", conditions=sp.And(*new))
        left, right = (
            None if continues and not isinstance(step.before, Root | LeastInteger) else self.head,
            step.after,
        )
        if step.rule == "equation for the unknowns":
            left = step.before
        elif isinstance(right, Root):
            left, right = right.body.args
        self.blocks += [Prose([step.message], case, depth), Equations(left, [right], depth=depth)]
