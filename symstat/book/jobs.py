"""The work on a block that runs in a worker. Each job is a generator of values that pickle."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sympy import Basic

from symstat.book.solution import Solution
from symstat.core.wording import language
from symstat.document.nodes import Node, node
from symstat.model.build import build_model
from symstat.render.documents import to_nodes
from symstat.render.estimators import with_equations_apart
from symstat.render.outline import Block, Equations, Heading, Prose, asking, sheet_outline
from symstat.sheet import Entry

if TYPE_CHECKING:
    from symstat.data.result import Result

FIGURES = ("svg", "pdf")


def model(given: str) -> Iterator[None]:
    """Raises its fault, if it has one."""
    build_model(given)
    yield from ()


def of_entries(entries: Sequence[Entry], asked: bool, lang: str) -> Iterator[Solution]:
    """Unless they were `asked`, they are a fact sheet."""
    traces = [entry.derivation.trace for entry in entries if entry.derivation]
    titles = [trace.question for trace in traces] if asked else [entry.title for entry in entries]
    with language(lang):
        outline = sheet_outline(
            [
                (t, e.derivation.trace if e.derivation else e.problem)
                for t, e in zip(titles, entries, strict=True)
            ]
        )
        statement, *sections = _sections(outline)
        summary, sections = sections[: -len(entries)], sections[-len(entries) :]
        if any(trace.estimated for trace in traces):
            sections = [list(with_equations_apart(section)) for section in sections]
        answers = (
            [block for section in sections for block in _answer(section)]
            if asked
            else [block for section in summary for block in section[1:]]
        )
        working = [block for section in (sections if asked else summary + sections) for block in section]
        yield Solution(
            statement=_typeset(statement[1:]),
            questions=_questions([trace.question for trace in traces]),
            answers=_typeset(answers),
            working=_typeset(working[len(entries) == 1 :]),
        )


def of_result(result: "Result", has_plot: bool) -> Solution:
    return Solution(
        answers=_typeset(_untitled(result.findings())),
        working=_typeset(_untitled(result.outline())),
        figure=dict(_pictures(result)) if has_plot else {},
    )


def _sections(outline: Sequence[Block]) -> list[list[Block]]:
    sections: list[list[Block]] = [[]]
    for block in outline:
        if isinstance(block, Heading) and block.level > 1:
            sections.append([])
        sections[-1].append(block)
    return sections


def _answer(section: Sequence[Block]) -> Iterator[Block]:
    """With what this question alone assumes."""
    for block in section:
        if isinstance(block, Equations) and block.boxed:
            yield block
        elif isinstance(block, Prose) and block.sentences[0].key == "assume":
            yield replace(block, sentences=block.sentences[:1])


def _questions(questions: Sequence[Basic]) -> tuple[Node, ...]:
    asked = [_typeset([Prose([asking(question)])]) for question in questions]
    return asked[0] if len(asked) == 1 else (node("list", (node("item", words) for words in asked), "1"),)


def _untitled(outline: Sequence[Block]) -> Sequence[Block]:
    """The page has its own headings."""
    return outline[1:] if outline and isinstance(outline[0], Heading) and outline[0].level == 1 else outline


def _typeset(outline: Iterable[Block]) -> tuple[Node, ...]:
    nodes = to_nodes(list(outline))
    return tuple(node("label", part.children) if part.kind == "heading" else part for part in nodes)


def _pictures(result: "Result") -> Iterator[tuple[str, str]]:
    from symstat.plots.figure import as_bytes  # Matplotlib is slow to import

    figure = result.plot()
    for suffix in FIGURES:
        yield suffix, base64.b64encode(as_bytes(figure, suffix, dpi=200)).decode()
