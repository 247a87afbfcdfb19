"""A regression formula: which names are columns, and the term that each coefficient multiplies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, S

from symstat.core.build import NOT_FINITE, only_if, parameter, substitute, symbols_in, unused
from symstat.core.errors import DataError, ModelError, NotationError
from symstat.core.memo import memo
from symstat.core.text import text
from symstat.data.tables.table import listed, matching
from symstat.notation.reader import Reader, names_in
from symstat.notation.syntax import Node, parse
from symstat.notation.vocabulary import CONSTANTS, suggestion
from symstat.numeric.floats import FUNCTIONS, Array

MOST_COEFFICIENTS = 300
PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
QUOTED = r"`[^`]+`|\"[^\"]+\"|'[^']+'"
EXAMPLE = "y = a + b*x"


@dataclass(frozen=True, eq=False)
class Formula:
    """response = offset + the sum of each coefficient times its term."""

    response: Expr
    offset: Expr
    terms: dict[str, Expr]
    columns: dict[str, str]
    """The column that each symbol stands for."""

    @cached_property
    def predictors(self) -> list[str]:
        used = symbols_in(sp.Tuple(self.offset, *self.terms.values()))
        return [name for name in self.columns if parameter(name) in used]

    @cached_property
    def constant(self) -> str | None:
        """The coefficient whose term is a number."""
        return next((name for name, term in self.terms.items() if term.is_number), None)

    @cached_property
    def order(self) -> list[str]:
        """The coefficients, with the constant first."""
        return sorted(self.terms, key=lambda name: name != self.constant)

    @cached_property
    def target(self) -> Expr:
        """What the terms are to explain."""
        return self.response - self.offset

    def by_name(self, values: Array) -> dict[str, float]:
        """From `order` to the formula's own."""
        named = dict(zip(self.order, values.tolist(), strict=True))
        return {name: named[name] for name in self.terms}

    def shown(self, expr: Expr) -> str:
        """With the columns' own names."""
        indicators = {
            case: sp.Function("indicator")(case.args[0].cond, evaluate=False)
            for case in expr.atoms(sp.Piecewise)
            if case == only_if(case.args[0].cond)
        }
        return PLAIN.sub(
            lambda found: self.columns.get(found[0], found[0]), text(substitute(expr, indicators))
        )

    def summand(self, name: str) -> str:
        term = self.terms[name]
        return (
            name
            if term == 1
            else f"{name}*({self.shown(term)})"
            if term.is_Add
            else f"{name}*{self.shown(term)}"
        )


def read_formula(
    source: str, header: tuple[str, ...] | None, coefficients: str | Sequence[str] | None
) -> Formula:
    if not isinstance(source, str):
        raise NotationError(f"the formula must be text, such as '{EXAMPLE}', not {type(source).__name__}")
    if isinstance(coefficients, str):
        coefficients = coefficients.replace(",", " ").split()
    if coefficients is not None and not isinstance(coefficients, Sequence):
        raise ModelError("give the coefficients' names, as in coefficients='a b'")
    if header is None and not coefficients:
        raise ModelError("with no data, say which names are the coefficients, such as 'a b'")
    return _read(source, header, tuple(map(str, coefficients or ())))


@memo
def _read(source: str, header: tuple[str, ...] | None, declared: tuple[str, ...]) -> Formula:
    disguised, spelt = _disguised(source, header or ())
    try:
        left, right = _sides(disguised)
        names = list(dict.fromkeys(node.text for side in (left, right) for node in _names(side)))
        declared = tuple(node.text for name in declared for node in parse(name))
        if absent := [name for name in declared if name not in names]:
            raise ModelError(f"the coefficient {absent[0]} is not in the formula")
        if header is None:
            ordinary = [name for name in names if not _is_constant(name, left, right) or name in declared]
            found = {name: spelt.get(name, name) for name in ordinary if name not in declared}
        else:
            found = _matched([name for name in names if name not in declared], spelt, header)
            ordinary = [n for n in names if n in found or n in declared or not _is_constant(n, left, right)]
        unknowns = [name for name in ordinary if name not in found]
        symbols = _symbols(found, spelt, unknowns)
        meanings = {name: parameter(symbols.get(name, name)) for name in ordinary}
        reader = Reader(names_in([left, right]), meanings)
        response, mean = reader.value(left), reader.value(right)
    except NotationError as error:
        raise NotationError(error.problem, error.source and source, error.position) from None
    columns = {symbols[name]: column for name, column in found.items()}
    loose = {symbols[name] for name, column in found.items() if spelt.get(name, name) != column}
    strangers = [name for name in unknowns if name not in declared]
    if header is not None and strangers and (declared or (strangers := _among(strangers, response))):
        raise _no_column(strangers, header)
    formula = _assembled(response, mean, unknowns, columns, None if declared else header)
    if not declared and (doubtful := _among(sorted(loose), formula.offset)):
        raise DataError(
            f"{doubtful[0]} may be a coefficient or the column {columns[doubtful[0]]!r}: "
            "write a column's name as it is, or list the coefficients (coefficients= or --coefficients)"
        )
    if not formula.terms:
        raise ModelError(f"every name is a column; write a coefficient before each term, as in {EXAMPLE}")
    return formula


def _disguised(source: str, header: Sequence[str]) -> tuple[str, dict[str, str]]:
    """With a plain name, padded to keep positions, for each name that is quoted or not in the notation."""
    wordy = (name for name in header if re.fullmatch(r"[\w .]+", name) and re.search(r"[^\d .]", name))
    odd = sorted((name for name in wordy if not PLAIN.fullmatch(name)), key=len, reverse=True)
    patterns = (rf"(?<![\w.]){r' +'.join(map(re.escape, name.split()))}(?![\w.(])" for name in odd)
    spelt: dict[str, str] = {}

    def disguise(found: re.Match[str]) -> str:
        name = found[0][1:-1] if re.fullmatch(QUOTED, found[0]) else found[0]
        taken = {*PLAIN.findall(source), *spelt}
        plain = next((old for old in spelt if spelt[old] == name), None) or unused("QWJUVZ", taken)
        spelt[plain] = name
        return plain.ljust(len(found[0]))

    return re.sub("|".join([QUOTED, *patterns]), disguise, source, flags=re.IGNORECASE), spelt


def _sides(source: str) -> tuple[Node, Node]:
    match parse(source):
        case [Node("comparison", (left, Node(text="=" | "=="), right))]:
            return left, right
        case [Node("draw") as node]:
            raise node.error(f"write an equation that names each coefficient, such as {EXAMPLE}")
    raise NotationError(f"expected one equation, such as {EXAMPLE}", source)


def _names(side: Node) -> Iterator[Node]:
    """A function's name that stands alone is an ordinary name here."""
    return (node for node in side.walk() if node.kind == "name")


def _is_constant(name: str, *sides: Node) -> bool:
    """After a, b, c and d comes e, which is Euler's number only where it is raised to a power."""
    if name != "e":
        return name in CONSTANTS
    nodes = [node for side in sides for node in side.walk()]
    bases = [node.children[0] for node in nodes if node.kind == "power"]
    return all(node in bases for node in nodes if node.kind == "name" and node.text == name)


def _matched(names: Sequence[str], spelt: dict[str, str], header: Sequence[str]) -> dict[str, str]:
    """A column that is named exactly is not also named in another case."""
    written = [spelt.get(name, name) for name in names]
    found = {}
    for name, word in zip(names, written, strict=True):
        if (column := matching(word, header)) is None and name in spelt:
            raise _no_column([word], header)
        if column is None or (column != word and column in written and name not in spelt):
            continue
        if column != word and word in CONSTANTS:
            raise DataError(
                f"{word} may or may not be the column {column!r}: write {column} for the column, "
                "exp(...) for a power of e, or else rename the column"
            )
        found[name] = column
    return found


def _symbols(found: dict[str, str], spelt: dict[str, str], unknowns: Sequence[str]) -> dict[str, str]:
    """A symbol for each column that can be printed anywhere."""
    symbols = {name: name for name in found if name not in spelt}
    for name in (name for name in found if name in spelt):
        same = [symbols[other] for other in symbols if found[other] == found[name]]
        letters = re.sub(r"^[0-9]+", "", re.sub(r"[^A-Za-z0-9]", "", found[name])) or "x"
        symbols[name] = same[0] if same else unused([letters], [*symbols.values(), *unknowns])
    return symbols


def _among(names: Sequence[str], expr: Basic) -> list[str]:
    return [name for name in names if parameter(name) in symbols_in(expr)]


def _no_column(names: Sequence[str], header: Sequence[str], problem: str = "") -> DataError:
    hint = next(filter(None, (suggestion(name, header) for name in names)), "")
    absent = " or ".join(map(repr, names))
    return DataError(f"{problem}there is no column {absent}, only {listed(header)}{hint}")


def _assembled(
    response: Expr, mean: Expr, unknowns: list[str], columns: dict[str, str], header: Sequence[str] | None
) -> Formula:
    """With a `header`, a coefficient may be a column that was misspelt."""
    if not symbols_in(response) or _among(unknowns, response):
        raise ModelError(f"the left side must be a column or a function of columns, as in {EXAMPLE}")
    for part in (*sp.preorder_traversal(response), *sp.preorder_traversal(mean)):
        known = part.func.__name__ in FUNCTIONS or part.func.__name__ in ("Piecewise", "ExprCondPair")
        if part in (*NOT_FINITE, sp.I) or (part.args and not known):
            raise ModelError(f"{text(part)} cannot be part of a regression formula")
    if len(unknowns) > MOST_COEFFICIENTS:
        raise ModelError(f"the formula has {len(unknowns):,} coefficients; the limit is {MOST_COEFFICIENTS}")
    try:
        parts = _linear(mean, frozenset(map(parameter, unknowns)))
    except _NotLinear as fault:
        (part,), suspects = fault.args, _among(unknowns, fault.args[0])
        problem = (
            f"{Formula(response, mean, {}, columns).shown(part)} is not linear in {' and '.join(suspects)}"
        )
        if header is not None and len(suspects) > 1 and not _among([*columns], part):
            raise _no_column(suspects, header, f"{problem}, which count as coefficients: ") from None
        raise ModelError(f"{problem}: a coefficient may only multiply a function of the columns") from None
    terms = {name: parts.get(parameter(name), S.Zero) for name in unknowns}
    formula = Formula(response, parts.get(S.One, S.Zero), terms, columns)
    _check_distinct(formula, header)
    return formula


def _check_distinct(formula: Formula, header: Sequence[str] | None) -> None:
    if idle := [name for name, term in formula.terms.items() if term == 0]:
        raise ModelError(f"the coefficient {idle[0]} cancels out of the formula")
    shapes = {name: S.One if t.is_number else t.as_coeff_Mul()[1] for name, t in formula.terms.items()}
    for shape in (shape for shape, count in Counter(shapes.values()).items() if count > 1):
        alike = [name for name in shapes if shapes[name] == shape]
        problem = f"{' and '.join(map(formula.summand, alike))} are collinear"
        if header is not None and shape == 1:
            raise _no_column(alike, header, f"{problem}, as constants (an error term is not written): ")
        raise (ModelError if header is None else DataError)(f"{problem} whatever the data; leave one out")


class _NotLinear(Exception):
    pass


def _linear(expr: Expr, unknowns: frozenset[Basic]) -> dict[Basic, Expr]:
    """What multiplies each unknown, and 1. Nothing is multiplied out, so (x - 1950)^2 stays as it is."""
    if not symbols_in(expr) & unknowns:
        return {S.One: expr}
    if expr in unknowns:
        return {expr: S.One}
    if expr.is_Add:
        total: dict[Basic, Expr] = {}
        for part in expr.args:
            for unknown, term in _linear(part, unknowns).items():
                total[unknown] = total.get(unknown, S.Zero) + term
        return total
    varying = [factor for factor in expr.args if symbols_in(factor) & unknowns]
    if not expr.is_Mul or len(varying) > 1:
        raise _NotLinear(expr)
    rest = sp.Mul(*(factor for factor in expr.args if factor not in varying))
    return {unknown: term * rest for unknown, term in _linear(varying[0], unknowns).items()}
