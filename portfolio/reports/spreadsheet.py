"""Writes a spreadsheet in which text is always text."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import TypeAlias

Cell: TypeAlias = str | Decimal | int | date | None


def workbook(sheets: Mapping[str, Sequence[Sequence[Cell]]]) -> bytes:
    """Each sheet's first row is its heading."""
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font

    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for letter in "ABCDEFGHIJKL":
            sheet.column_dimensions[letter].width = 18
        for number, row in enumerate(rows):
            cells = [WriteOnlyCell(sheet) for _ in row]
            for cell, value in zip(cells, row, strict=True):
                cell.value = value
                if number == 0:
                    cell.font = Font(bold=True)
                if isinstance(value, str):
                    cell.data_type, cell.quotePrefix = "s", True  # or a leading = makes a formula
            sheet.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
