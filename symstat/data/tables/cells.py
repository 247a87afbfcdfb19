"""The cells of one column, and the spellings that they may have."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "?"])
MISSING_NUMBER = frozenset([*(word.lower() for word in MISSING), "none", "-", "--", "–", "—", "."])
"""In lower case. Among words, these may be categories."""

NUMBER_LIKE = (
    r"^\(?[-+−－]?[$€£¥￥]? ?-?[.,]?\d[\d.,．'’\s]*([eE][-+−]?\d+)?\)?-?\s?[%$€£¥元]?$"
    r"|^[-+]?(?i:inf(inity)?)$"
)
"""Meant as a number, even if it cannot be read as one. Both `re` and polars understand it."""
DATE_LIKE = r"^\d{1,4}\.\d\d?\.\d\d(\d\d)?$"
GENOTYPE = re.compile(r"(([a-z])\2)+", re.IGNORECASE)


def is_number_like(cell: str) -> bool:
    return bool(re.search(NUMBER_LIKE, cell)) and not re.search(DATE_LIKE, cell)


class BadCell(Exception):
    """A table turns this into a `DataError` that says where the cell is."""

    def __init__(self, index: int, problem: str) -> None:
        self.index, self.problem = index, problem


@dataclass(frozen=True)
class Levels:
    """The distinct values in order, and each row's place among them: -1 where it is missing."""

    labels: list[Any]
    codes: Indices


class Cells(Protocol):
    def __len__(self) -> int: ...

    @property
    def is_numeric(self) -> bool: ...

    @property
    def holds_codes(self) -> bool: ...

    @property
    def numbers(self) -> Floats: ...

    @property
    def levels(self) -> Levels: ...


class Numbers:
    """An array of floats, integers or truth values."""

    def __init__(self, array: NDArray[Any], holds_codes: bool = False) -> None:
        self.array, self.holds_codes = array, holds_codes
        self.is_numeric = array.dtype != bool

    def __len__(self) -> int:
        return len(self.array)

    @cached_property
    def numbers(self) -> Floats:
        values = np.ascontiguousarray(self.array, dtype=float)
        return finite_or_missing(values) if self.array.dtype.kind == "f" else values

    @cached_property
    def levels(self) -> Levels:
        return levels_of(self.numbers if self.array.dtype.kind == "f" else self.array)


def finite_or_missing(values: Floats) -> Floats:
    if np.count_nonzero(infinite := np.isinf(values)):
        raise BadCell(int(infinite.argmax()), "the value is infinite")
    return values


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def folded(word: str) -> str:
    """Without the differences that are usually slips. Case counts in a genotype, such as Aa."""
    plain = unicodedata.normalize("NFKC", word).rstrip(".\0")
    return plain if GENOTYPE.fullmatch(plain) else plain.casefold()


def levels_of_words(distinct: Iterable[str | None], codes: NDArray[Any]) -> Levels:
    """Spaces around a word, and the way that its accents are stored, make no difference."""
    words = [unicodedata.normalize("NFC", (cell or "").strip()) for cell in distinct]
    labels = sorted(set(words) - MISSING)
    place = {label: code for code, label in enumerate(labels)}
    return Levels(labels, np.array([place.get(word, -1) for word in words], dtype=np.intp).take(codes))


def levels_of(values: NDArray[Any]) -> Levels:
    """Whole numbers are labelled by integers."""
    if values.dtype.kind == "i" and int(values.max()) - (least := int(values.min())) < len(values):
        offsets = np.subtract(values, least, dtype=np.intp)
        present = np.bincount(offsets).nonzero()[0]  # counting is quicker than sorting
        gaps = len(present) <= present[-1]
        codes = present.searchsorted(np.arange(present[-1] + 1)).take(offsets) if gaps else offsets
        return Levels((present + least).tolist(), codes)
    known = values == values
    distinct = np.unique(values[known])
    labels = [int(x) if isinstance(x, float) and x.is_integer() else x for x in distinct.tolist()]
    return Levels(labels, np.where(known, distinct.searchsorted(values), -1))
