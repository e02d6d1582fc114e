"""A sheet as CSV, so that its titles, totals and words among numbers are read as usual."""

import csv
import datetime
import io
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from saltus import _core
from saltus._formats.files import File, ScratchFile, number_text


def _chosen(book: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = book.sheet_names
    listed = ", ".join(map(_core.quote, names))
    if not wanted:
        shown = (
            book.get_sheet_by_name(sheet.name)
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        )
        filled = list(islice((sheet for sheet in shown if sheet.start), 2))
        if len(filled) > 1:
            raise ValueError(
                f"it has several sheets. Pass {_core.option('sheet')} with one of {listed}."
            )
        return filled[0] if filled else book.get_sheet_by_index(0)
    for position, name in enumerate(names):
        if name.casefold() == wanted.casefold():
            return book.get_sheet_by_index(position)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return book.get_sheet_by_index(int(wanted) - 1)
    raise ValueError(f"it has no sheet {_core.quote(wanted)}, only {listed}.")


def _text(cell: Any) -> Any:
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else number_text(cell)
    return cell


def read_sheet(path: str, wanted: str) -> File:
    with open(path, "rb") as source:
        sheet = _chosen(CalamineWorkbook.from_filelike(source), wanted)
    text = io.StringIO("\n" * (sheet.start or (0, 0))[0])  # so that a line's number is its row's
    text.seek(0, io.SEEK_END)
    # An empty row is a blank line, and not a record of blanks, which would get a prediction.
    rows = (row if row.count("") < len(row) else [] for row in sheet.to_python())
    csv.writer(text).writerows(map(_text, row) for row in rows)
    file = ScratchFile()
    file.is_sheet = True
    file.write(text.getvalue().encode())
    return file
