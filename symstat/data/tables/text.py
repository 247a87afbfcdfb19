"""Cells of text, read as numbers or as words."""

import contextlib
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from symstat.data.tables.cells import (
    DATE_LIKE,
    MISSING_NUMBER,
    NUMBER_LIKE,
    BadCell,
    Floats,
    Levels,
    finite_or_missing,
    folded,
    has_digit,
    is_number_like,
    levels_of,
    levels_of_words,
)

LOOK_ALIKES = dict(zip("０１２３４５６７８９．＋－−\xa0\u202f\u2009’", "0123456789.+--   '", strict=True))
TRUTHS = {"true": 1.0, "false": 0.0}
OTHER_MARK = {".": ",", ",": "."}
FIRST_LOOK = 200


def _spelling(mark: str) -> str:
    """Numbers with this decimal mark, whose thousands may be set apart."""
    whole = rf"[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]} '][0-9]{{3}})+|[0-9]+"
    return rf"^[-+]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"


def _first(mask: pl.Series) -> int:
    return int(mask.arg_true()[0])


def _refuse_slips(levels: Levels) -> None:
    first: dict[str, int] = {}
    for code, label in enumerate(levels.labels):
        if (other := first.setdefault(folded(label), code)) != code:
            rare, usual = sorted((code, other), key=lambda each: (levels.codes == each).sum())
            raise BadCell(
                int((levels.codes == rare).argmax()),
                f"{levels.labels[rare]!r} may be a slip for {levels.labels[usual]!r}; "
                "spell them alike, or rename one if they differ",
            )


class Text:
    """`1,234` is read by the marks in the rest of its column, or else in its `neighbours`: a file's columns.

    Where the fields were set apart by semicolons, `1.234` is in as much doubt.
    """

    def __init__(self, cells: pl.Series, neighbours: Sequence["Text"] = (), semicolons: bool = False) -> None:
        self.cells, self.neighbours, self.semicolons = cells, neighbours, semicolons

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        """At least half of the values are meant as numbers, so that a stray word is an error."""
        if self._quick is not None:
            return True
        if len(self._distinct) < FIRST_LOOK and not any(map(has_digit, self._distinct)):
            return False
        cells = self._tidy.drop_nulls()
        numbers = cells.str.contains(NUMBER_LIKE) & ~cells.str.contains(DATE_LIKE)
        return 2 * numbers.sum() >= len(cells) > 0

    @property
    def holds_codes(self) -> bool:
        return not self.neighbours and self.is_numeric and self._tidy.str.contains("^[0-9]+$").all()

    @cached_property
    def numbers(self) -> Floats:
        return finite_or_missing((self._spelled() if self._quick is None else self._quick).to_numpy())

    @cached_property
    def levels(self) -> Levels:
        if self.is_numeric and not self.holds_codes:
            with contextlib.suppress(BadCell):  # "1", "2" and "3+" are good categories
                if not (abs(self.numbers) >= 2**53).any():  # longer codes would lose their last digits
                    return levels_of(self.numbers)
        codes = self.cells.cast(pl.Enum(self._distinct)).to_physical().cast(pl.Int64).fill_null(-1)
        levels = levels_of_words([*self._distinct, None], codes.to_numpy())
        if self.neighbours:
            _refuse_slips(levels)
        return levels

    @cached_property
    def _distinct(self) -> list[str]:
        return [cell for cell in self.cells.unique().to_list() if cell is not None]

    @cached_property
    def _quick(self) -> pl.Series | None:
        """The numbers, if the first cells show the decimal mark and no cell needs more care."""
        cells, first = self.cells, self.cells.head(FIRST_LOOK)
        if not first.str.contains("[0-9]").any():
            return None
        if self.semicolons or first.str.contains(",", literal=True).any():
            votes = Text(first)._votes
            mark = max(votes, key=votes.__getitem__)
            unwanted = [OTHER_MARK[mark]] if votes[mark] else [*OTHER_MARK]
            if any(cells.str.contains(other, literal=True).any() for other in unwanted):
                return None
            cells = cells.str.replace(",", ".", literal=True) if mark == "," else cells
        values = cells.cast(pl.Float64, strict=False)
        if unread := values.null_count() - cells.null_count():
            many = 2 * unread > len(cells)
            if many or Text(cells.filter(values.is_null()).unique())._tidy.is_not_null().any():
                return None
        return values

    @cached_property
    def _tidy(self) -> pl.Series:
        """Null where a number would be missing."""
        cells = self.cells.str.replace_many(LOOK_ALIKES).str.strip_chars()
        missing = cells.str.to_lowercase().is_in(list(MISSING_NUMBER))
        return cells.set(missing.fill_null(False), None)

    @cached_property
    def _fits(self) -> dict[str, pl.Series]:
        return {mark: self._tidy.str.contains(_spelling(mark)) for mark in OTHER_MARK}

    @cached_property
    def _votes(self) -> dict[str, int]:
        """For each decimal mark, how many cells can be read with no other."""
        return {
            mark: int((self._fits[mark] & ~self._fits[other]).sum()) for mark, other in OTHER_MARK.items()
        }

    def _mark(self) -> str:
        if any(self._votes.values()):
            return max(self._votes, key=self._votes.__getitem__)
        doubtful = self._tidy.str.contains("[.,]" if self.semicolons else ",") & self._fits["."]
        if not doubtful.any():
            return "."
        numeric = [column for column in self.neighbours if column.is_numeric]
        marks = {mark for column in numeric for mark, votes in column._votes.items() if votes}
        if len(marks) == 1:
            return marks.pop()
        cell = self._tidy[row := _first(doubtful)]
        whole, decimal = cell.replace(",", "").replace(".", ""), cell.replace(",", ".")
        raise BadCell(
            row,
            f"{cell!r} may be {decimal} or {whole}; write it as {cell}0 if it has decimals, "
            "or else save the numbers with no thousands separator",
        )

    def _spelled(self) -> pl.Series:
        cells, mark = self._tidy, self._mark()
        if (strays := ~self._fits[mark]).any():
            words = cells.str.to_lowercase()
            if words.is_in(list(TRUTHS)).all():
                return words.replace_strict(TRUTHS, return_dtype=pl.Float64)
            row = _first(strays)
            if self._fits[OTHER_MARK[mark]][row]:
                raise BadCell(row, f"{cells[row]!r} does not have the decimal mark of other rows, {mark!r}")
            hint = "; write one number plainly, like -1234.5" if is_number_like(cells[row]) else ""
            raise BadCell(row, f"{cells[row][:40]!r} is not a finite number{hint}")
        return cells.str.replace_many({OTHER_MARK[mark]: "", " ": "", "'": "", mark: "."}).cast(pl.Float64)
