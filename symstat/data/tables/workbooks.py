"""Spreadsheets: xlsx, xls and ods."""

import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from symstat.core.errors import DataError
from symstat.data.tables.layout import Row
from symstat.data.tables.table import listed


def sheet_rows(content: bytes, source: str, sheet: str | None) -> list[Row]:
    """Of the named sheet, or of the only visible one with a table in it."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(f"{source} has no sheet {sheet!r}, only {listed(book.sheet_names)}")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in (visible if sheet is None else [sheet])
        }
    except CalamineError as error:
        raise DataError(f"cannot read {source} as a spreadsheet: {error}") from None
    tables = [name for name, rows in sheets.items() if _has_numbers(rows)] or [*filter(sheets.get, sheets)]
    if len(tables) > 1:
        raise DataError(f"{source} has the sheets {listed(tables)}; choose one, as in {source}#{tables[0]}")
    return [[*map(_spelled, row)] for name in tables for row in sheets[name]]


def _has_numbers(rows: list[list[Any]]) -> bool:
    return any(type(cell) in (int, float) for row in rows for cell in row)


def _spelled(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
