"""A displayed formula as its statements: chains of sides, each with its conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symstat.core.errors import NotationError
from symstat.notation.latex.cursor import FENCES
from symstat.notation.latex.operations import RELATIONS
from symstat.notation.latex.parser import readings
from symstat.notation.latex.tokens import Token, tokens
from symstat.notation.syntax import Node

LINKS = (*RELATIONS, "≈", ":=", "∼", "→", "∈", "∉", "\\propto", "\\subset", "\\subseteq", "\\ll", "\\gg")
CONTINUING = (*LINKS, "+", "-", "*", "/")
OPENERS = {*FENCES, "\\begincases", "\\beginarray"} - {"\\lvert"}
CLOSERS = {*FENCES.values(), "\\endcases", "\\endarray"} - {"\\rvert"}
Run = list[Token]


@dataclass(frozen=True)
class Side:
    readings: tuple[Node, ...]
    """None if it could not be read."""
    start: int
    end: int
    problem: str = ""

    @property
    def is_elementary(self) -> bool:
        """Whether it is algebra, with no operator or function of statistics or of calculus."""
        return bool(self.readings) and not any(map(_is_advanced, self.readings[0].walk()))


@dataclass(frozen=True)
class Chain:
    sides: tuple[Side, ...]
    signs: tuple[str, ...]
    label: str = ""
    """The P of "P: X ~ ..."."""
    condition: Node | None = None
    """The whole of it, if it is elementary enough to be one."""


@dataclass
class Statement:
    chain: Chain
    conditions: list[Node] = field(default_factory=list)
    laws: list[Chain] = field(default_factory=list)
    """Those declared for it alone, before an arrow."""
    qualified: bool = False
    """Whether it has a hypothesis or a remark that could not be read."""
    others: tuple[str, ...] = ()
    """The X of "X, Y ~ ..."."""


def _is_advanced(node: Node) -> bool:
    if node.kind == "letter":
        tail = next(part for part in node.children[2].walk() if part.kind in ("group", "none"))
        simple = len(tail.children) != 1 or tail.children[0].kind not in ("sum", "unary")
        return tail.kind == "group" and (simple or node.text[0].isupper())
    return node.kind in ("big", "bracket", "derivative") or (node.kind == "call" and node.text[0].isupper())


def _levels(run: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """Each token, with how many brackets enclose it."""
    depth = 0
    for i, token in enumerate(run):
        sign = token.text if token.kind == "sign" else ""
        depth -= sign in CLOSERS and depth > 0
        yield depth, token
        depth += sign in OPENERS and not (
            sign == "\\{" and run[i + 1 : i + 2] and run[i + 1].text == "\\beginarray"
        )


def _is(token: Token, *signs: str) -> bool:
    return token.kind == "sign" and token.text in signs


def _split(run: Run, *signs: str) -> tuple[list[Run], list[str]]:
    parts, found = [Run()], list[str]()
    for depth, token in _levels(run):
        if not depth and _is(token, *signs):
            parts, found = [*parts, []], [*found, token.text]
        else:
            parts[-1].append(token)
    return parts, found


def _rows(run: Run) -> list[Run]:
    """Without the marks of alignment. A row that goes on from the one before is joined to it."""
    while run[1:] and _is(run[0], "{") and not any(depth == 0 for depth, _ in list(_levels(run))[1:-1]):
        run = run[1:-1]
    kept, tables = Run(), 0
    for i, (depth, token) in enumerate(_levels(run)):
        tables += _is(token, "\\begincases", "\\beginarray") - _is(token, "\\endcases", "\\endarray")
        if tables or not (_is(token, "&") or (depth and _is(token, "\\\\", "\\quad"))):
            kept.append(token)
        elif not depth and _parts_columns(kept[-1:], run[i + 1 : i + 2]):
            kept.append(replace(token, text="\\quad"))
    rows = list[Run]()
    for row in filter(None, _split(kept, "\\\\")[0]):
        indented = _is(row[0], "\\quad") and not _split(row, "=")[1]
        row = [
            t
            for t, after in zip(row, [*row[1:], row[0]], strict=True)
            if not (_is(t, "\\quad") and _is(after, *CONTINUING, "\\quad"))
        ]
        row = row[bool(row) and _is(row[0], "\\quad") :]
        goes_on = bool(row) and (
            _is(row[0], *LINKS) or (_is(row[0], *CONTINUING) and not _split(row, "=")[1])
        )
        if rows and rows[-1] and (goes_on or indented or _is(rows[-1][-1], *CONTINUING)):
            rows[-1] = _without_remark(rows[-1]) + row
        elif row:
            rows.append(row)
    return rows


def _parts_columns(before: Run, after: Run) -> bool:
    """Whether an alignment mark between them stands between two formulas, or before a remark."""
    ends = (*CONTINUING, "\\\\", "\\quad", "&", "⇒", "⇔", ":")
    return bool(before and after) and not _is(before[0], *ends) and not _is(after[0], *ends)


def _without_remark(row: Run) -> Run:
    """A row of a proof may end in a comma, or in its reason."""
    (first, *rest), _ = _split(row, "\\quad", ",")
    return (
        first
        if not any(_is(token, *LINKS) for part in rest for token in part) and _split(first, *LINKS)[1]
        else row
    )


def _side(run: Run, source: str, start: int) -> Side:
    start, end = (run[0].start, run[-1].end) if run else (start, start)
    try:
        return Side(readings(run, source), start, end)
    except NotationError as error:
        return Side((), start, end, error.problem)


def _chain(run: Run, source: str) -> Chain:
    label, run = (run[0].text, run[2:]) if run[2:] and _is(run[1], ":") else ("", run)
    subject, *law = _split(run, "∼")[0]
    is_conditional = law and len(_split(subject, "|", "\\mid")[1]) == 1  # as in X | Y = y ~ ...
    parts, signs = _split(run, *(("∼",) if is_conditional else LINKS))
    sides = tuple(_side(part, source, run[0].start) for part in parts)
    whole = _side(run, source, 0) if signs and set(signs) <= {*RELATIONS, "∈", "∉"} else None
    return Chain(sides, tuple(signs), label, whole.readings[0] if whole and whole.is_elementary else None)


def _clauses(row: Run) -> Iterator[Run]:
    for clause in filter(None, _split(row, ",", ";", "\\quad", "and", ".")[0]):
        outer = [i for i, (depth, _) in enumerate(_levels(clause)) if not depth]
        if len(outer) > 1 and _is(clause[-1], ")"):  # such as p^k (0 < p < 1)
            before, inner = clause[: outer[-2]], clause[outer[-2] + 1 : -1]
            if _split(inner, *LINKS)[1] and not (
                before and (before[-1].kind == "word" or before[-1].text in ("P", "I", "}"))
            ):
                yield from (*filter(None, [before]), *_clauses(inner))
                continue
        yield clause


def _with_lists(chains: list[Chain]) -> Iterator[Chain]:
    """With k = 0, 1, ..., n and a, b > 0 each as one condition."""
    while chains:
        run = next(
            (i for i, chain in enumerate(chains[1:], 1) if chain.signs or not chain.sides[0].is_elementary),
            len(chains),
        )
        first, listed = chains[0], [chain.sides[0].readings[0] for chain in chains[1:run]]
        if (
            first.condition
            and first.signs == ("=",)
            and listed
            and not (chains[run:] and listed[-1].kind == "letter" and listed[0].kind == "letter")
        ):
            yield replace(
                first, condition=replace(first.condition, kind="list", children=(first.condition, *listed))
            )
        elif (
            not first.signs
            and first.sides[0].is_elementary
            and chains[run:]
            and (last := chains[run].condition)
        ):
            subjects = (first.sides[0].readings[0], *listed)
            yield from (
                replace(chains[run], condition=replace(last, children=(s, *last.children[1:])))
                for s in subjects
                if s.kind == "letter"
            )
        else:
            yield first
            run = 1
        chains = chains[run:]


def statements(source: str) -> list[Statement]:
    found = list[Statement]()
    run = [
        replace(t, text="∼") if _is(t, "~") and _names_a_law(source[t.end :]) else t for t in tokens(source)
    ]
    for row in _rows(_with_keywords([token for token in run if not _is(token, "~")])):
        parts, arrows = _split(row, "⇒", "⇔")
        before = list[Chain]()
        for part in parts:
            chains = list(_with_lists([_chain(clause, source) for clause in _clauses(part)]))
            if part is parts[-1] or "⇔" in arrows:
                found += _stated(chains, before, "⇔" in arrows or not parts[0])
            before += chains
    return found


def _with_keywords(run: Run) -> Run:
    """The word of "X ~ Exp(rate = 2)" is a name, as a letter is."""
    start = next((i for i, token in enumerate(run) if _is(token, "∼")), len(run))
    return [
        replace(token, kind="letter")
        if start < i < len(run) - 1 and token.kind == "word" and _is(run[i + 1], "=") and depth
        else token
        for i, (depth, token) in enumerate(_levels(run))
    ]


def _names_a_law(rest: str) -> bool:
    return rest.lstrip()[:2] in ("N(", "U(", "B(") or rest.lstrip().startswith("\\mathcal")


def _stated(chains: list[Chain], hypotheses: list[Chain], qualified: bool) -> list[Statement]:
    claims = [chain for chain in chains if not chain.condition and chain.signs] or chains[:1]
    others = [*hypotheses, *(chain for chain in chains if chain not in claims)]
    laws = [chain for chain in hypotheses if chain.signs == ("∼",)]
    qualified = qualified or any(not chain.condition and chain not in laws for chain in others)
    qualified |= any(
        chain.condition and chain.condition.kind == "list" for chain in claims
    )  # as in 2,598,960
    conditions = [chain.condition for chain in others if chain.condition]
    listed = (chain.sides[0].readings[0] for chain in chains if not chain.signs and chain.sides[0].readings)
    bare = [node for node in listed if node.kind == "letter"]
    names = tuple("_".join(filter(None, (node.text, node.children[0].text))) for node in bare)
    dots = any(node.kind == "dots" for chain in chains for node in chain.sides[0].readings)
    return [Statement(chain, conditions, laws, qualified, () if dots else names) for chain in claims]
