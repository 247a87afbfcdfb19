"""One reading of a document, under one choice of conventions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from symstat.claims.link import Link
from symstat.claims.outcome import AN_EQUATION, Outcome
from symstat.notation.latex.statements import Statement
from symstat.verifying.declarations import (
    Declaration,
    Scope,
    as_a_sample,
    displayed_function,
    mentioned,
    name_of,
)
from symstat.verifying.doubts import doubt, subjects
from symstat.verifying.form import suspicion
from symstat.verifying.links import Judged, links
from symstat.verifying.solving import Equation
from symstat.verifying.surroundings import Conditions, Item
from symstat.verifying.verdict import Verdict

A_DECLARATION = Outcome("skipped", "not a claim: a declaration")
OTHERWISE = re.compile(r"other|else|remain|opposite|not |whereas|while|否则|反之|其[他它]", re.IGNORECASE)
A_CASE = re.compile(r"\W*(If|When|当)\s*[,:时]")
IN_BITS = re.compile(r"\bbits?\b|比特")
UNKNOWN = re.compile("the meaning of (.+) is not known")
MOST_RETRIES = 8


@dataclass
class Reading:
    scope: Scope
    judge: Callable[[Link], Outcome]
    equation: Equation | None = None
    """The one that is being solved."""

    def verdicts(self, items: Sequence[Item]) -> Iterator[list[Verdict]]:
        """One list for each item."""
        for item in items:
            self.scope.note_families(item.families)
            self.scope.doubt(self.scope.declared if item.shifted else item.introduced)
            if item.statement:
                yield list(self._of_a_statement(item, item.statement))
                continue
            problem = item.problem
            if item.passage.kind == "heading":
                self.scope.end_section()
                self.equation = None
            elif item.passage.kind == "directive" and (fault := self.directed(item.passage.text)):
                problem = f"unreadable: {fault}"
            yield [_verdict(item, Outcome("skipped", problem), 0, len(item.passage.text), 0)] * bool(problem)

    def directed(self, model: str) -> str:
        """Takes a model in the notation, and gives its fault if it has one."""
        variables, fault = self.scope.translate("variables", model) or ((), "it took too long")
        if fault:
            self.scope.declared = {}
        else:
            self.scope.declare(Declaration(model, frozenset(variables or ["X"]), stated=True))
        return fault

    def _of_a_statement(self, item: Item, statement: Statement) -> Iterator[Verdict]:
        chain, scope = statement.chain, self.scope.copy() if statement.laws or item.freed else self.scope
        for letter in item.freed:
            scope.forget(letter)
        for law in statement.laws:
            scope.declare_law(law)
        first, second = (side.readings[0] if side.readings else None for side in chain.sides[:2])
        name = name_of(first) if first else None
        old = scope.declared.get(name or "")
        subject = first.children[0] if first and first.kind == "given" else first
        if chain.signs == ("∼",) and subject and name_of(subject, small=True) and not (old and old.defined):
            known = scope.declare_law(chain, statement.others)
            outcome = A_DECLARATION if known else Outcome("skipped", "unreadable: this law is not known")
            yield _verdict(item, outcome, chain.sides[0].start, chain.sides[1].end, chain.sides[0].end)
            return
        nodes = (*item.chain, *(node for side in chain.sides for node in side.readings[:1]))
        declarations = [as_a_sample(d, nodes, item.independent) for d in scope.needed(mentioned(nodes))]
        base = replace(scope.link(nodes, declarations), chain=item.chain, alone=not item.chain)
        found = list(links(statement, base, partial(self._in_context, item, declarations)))
        if found[0].outcome.holds:
            scope.confirm(declarations, found[0].left.readings[0], found[0].right.readings[0])
        if item.passage.kind == "display":
            found[0] = replace(found[0], outcome=self._as_a_step(item, statement, base, found[0].outcome))
        if found[0].outcome.status in ("skipped", "undecided") and not item.chain:
            scope.unsettled |= subjects(chain)
        if name and second and chain.signs[0] in ("=", ":="):
            equal = takewhile(
                lambda pair: pair[0] in ("=", ":="), zip(chain.signs, chain.sides[1:], strict=True)
            )
            scope.define(name, [side.readings[0] for _, side in equal if side.readings])
        elif (
            first
            and not found[0].outcome.holds
            and (function := displayed_function(first, item.before.variables))
            and chain.signs[0] == "="
        ):
            found[0] = replace(
                found[0], outcome=self._of_a_density(item, statement, scope, function) or found[0].outcome
            )
        for link in found:
            yield _of_a_link(item, link, base.given)

    def _as_a_step(self, item: Item, statement: Statement, base: Link, outcome: Outcome) -> Outcome:
        """Only an unbroken run of equations is taken for the solving of its first."""
        equation, self.equation = self.equation, None
        if outcome != AN_EQUATION or statement.chain.signs != ("=",) or item.chain:
            return outcome
        left, right = (side.readings for side in statement.chain.sides)
        link = replace(base, left=left, sign="=", right=right, conditions=tuple(statement.conditions))
        if equation is None or (step := equation.leading_to(link, item)) is None:
            self.equation = None if equation else Equation.of(link)
            return outcome
        self.equation, found = equation, self._in_context(item, [], step)
        return replace(found, reason=f"given the equation that is being solved, {found.reason}")

    def _of_a_density(
        self, item: Item, statement: Statement, scope: Scope, function: tuple[str, str, str]
    ) -> Outcome | None:
        """A distribution is a declaration. Any other formula in new parameters ends the model before it."""
        name, side = function[0], statement.chain.sides[1]
        if not side.readings or any(part.kind in ("big", "derivative") for part in side.readings[0].walk()):
            if not side.readings:
                scope.forget(name)
            return None
        around = tuple(node for group in item.nearby for node, _ in group)
        for conditions in dict.fromkeys((around, ())):
            link = Link((), "", (), (*statement.conditions, *conditions))
            if text := scope.translate("displayed_law", link, *function, side.readings[0]):
                old = scope.declared.get(name)
                family = item.families[-1] if item.families else old.family if old else None
                scope.declare(
                    Declaration(f"{name} ~ {text}", frozenset({name}), family, old and (old.replaces or old))
                )
                return A_DECLARATION
        old, letters = (
            scope.declared.get(name),
            {part.text for part in side.readings[0].walk() if part.kind == "letter" and part.text.islower()},
        )
        if old and any(
            not re.search(rf"\b{letter[:3]}", old.text) for letter in letters - {function[1], "e", "pi"}
        ):
            scope.forget(name)
        return None

    def _in_context(self, item: Item, declarations: list[Declaration], link: Link) -> Outcome:
        outcome = self.judge(link)
        if outcome.holds or outcome.reason.startswith(("unreadable", "it was not finished")):
            return outcome
        outcome = self._narrowed(item, link, outcome)
        if outcome.holds:
            return outcome
        if spelt_out := _abbreviations(item, link, outcome):
            link = replace(link, conditions=(*link.conditions, *(node for node, _ in spelt_out)))
            outcome = self._in_context(item, declarations, link)
            where = ", ".join(source for _, source in spelt_out)
            return replace(outcome, reason=f"where {where}, {outcome.reason}")
        if outcome.reason.endswith("is not declared") and declarations and all(d.old for d in declarations):
            return self._in_context(item, [], replace(link, given="", labels=()))
        if outcome.reason.startswith("this is in bits") and IN_BITS.search(item.before.prose):
            return Outcome("confirmed", "it holds in bits")
        if any(d.replaces for d in declarations):
            given = "; ".join((d.replaces or d).text for d in declarations)
            if (earlier := self._in_context(item, [], replace(link, given=given))).holds or (
                outcome.status == "undecided" and earlier.status == "refuted"
            ):
                return replace(earlier, reason=f"under {given}, {earlier.reason}")
        why = outcome.refutation and doubt(item, declarations, link, outcome.refutation, self.scope.unsettled)
        return Outcome("undecided", f"it does not hold as it was read, but {why}") if why else outcome

    def _narrowed(self, item: Item, link: Link, outcome: Outcome) -> Outcome:
        """Under the conditions of the sentences around it, and earlier ones that are still in force."""
        nodes, in_part = (*link.left[:1], *link.right[:1]), outcome.reason.startswith("it holds only on part")
        letters = mentioned((*nodes, *link.chain)) | set(re.findall(r"[A-Za-z]+", link.given))
        has_cases = any(part.text == "Piecewise" for node in nodes for part in node.walk())
        groups = [item.before.conditions] if has_cases else item.nearby
        earlier = [] if has_cases or not (in_part or outcome.status == "refuted") else _in_force(item)
        tried = [(choice, group) for group in (*groups, *earlier) for choice in _choices(group, letters)]
        failure = None
        for conditions, group in tried[:MOST_RETRIES]:
            narrowed = self.judge(
                replace(link, conditions=(*link.conditions, *(node for node, _ in conditions)))
            )
            where = ", ".join(dict.fromkeys(source for _, source in conditions))
            if narrowed.holds and (
                outcome.status != "skipped" or link.chain or any(map(str.isupper, letters))
            ):
                if group in groups or in_part:
                    return Outcome(narrowed.status, f"where {where}, {narrowed.reason}")
                return Outcome("undecided", f"it holds where {where}")
            if (
                (in_part or (outcome == AN_EQUATION and A_CASE.match(item.before.prose) and not group[1:]))
                and narrowed.refutation
                and group == item.before.conditions
                and not OTHERWISE.search(item.before.prose)
            ):
                failure = failure or narrowed
        return failure or outcome


def _abbreviations(item: Item, link: Link, outcome: Outcome) -> Conditions:
    """Such as q = 1 - p: the one condition of the section on each letter whose meaning is not known."""
    unknown, parameters = UNKNOWN.fullmatch(outcome.reason), set(re.findall(r"\w+", link.given))
    conditions = {source: node for group in (*item.earlier, *item.nearby) for node, source in group}
    found = []
    for letter in unknown[1].split(", ") if unknown else ():
        on_it = [(node, source) for source, node in conditions.items() if letter in mentioned([node])]
        if len(on_it) != 1 or (node := on_it[0][0]).kind != "comparison" or node in link.conditions:
            return ()
        subject, sign, *value = node.children
        if name_of(subject, small=True) != letter or sign.text != "=" or not mentioned(value) & parameters:
            return ()
        found += on_it
    return tuple(found)


def _in_force(item: Item) -> list[Conditions]:
    """A condition lasts until there is another on the same letters."""
    found, seen = [], mentioned(node for node, _ in item.before.conditions)
    for group in item.earlier:
        if (letters := mentioned(node for node, _ in group)) - seen:
            found.append(group)
        seen |= letters
    return found


def _choices(group: Conditions, letters: set[str]) -> list[Conditions]:
    """All the conditions that bear on it; then each alone, since a paragraph may have several cases."""
    bearing = tuple(c for c in group if mentioned([c[0]]) & letters - {"e"})
    return [bearing, *((c,) for c in bearing[::-1] if bearing[1:])] if bearing else []


def _of_a_link(item: Item, link: Judged, given: str) -> Verdict:
    source = item.passage.text
    slip = suspicion(link.right, source) or (
        suspicion(link.left, source)
        if item.statement and link.left is item.statement.chain.sides[0] and link.left.end
        else None
    )
    outcome = Outcome("suspect", slip) if slip else link.outcome
    sign = re.compile(r"[=<>～∼≤≥≈]|\\(le|ge|ne|sim|approx|overset)").search(
        source, link.left.end, link.right.start
    )
    verdict = _verdict(
        item,
        outcome,
        link.left.start if link.left.end else sign.start() if sign else 0,
        link.right.end,
        sign.start() if sign else link.right.start,
    )
    return replace(verdict, given=given)


def _verdict(item: Item, outcome: Outcome, start: int, end: int, place: int) -> Verdict:
    passage = item.passage
    source = " ".join(re.sub(r"\\\\\s*&|&(?=\s*[=<>\\])", " ", passage.text[start:end]).split())
    line = passage.line + passage.text.count("\n", 0, place)
    return Verdict(
        outcome.status, outcome.reason, source, "", line, passage.file, passage.cell, outcome.refutation
    )
