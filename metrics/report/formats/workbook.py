"""The results at full precision, and each of the report's tables, as an Excel workbook."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from metrics.report.blocks import Report, Table

FITTED = 500  # rows that decide the columns' widths


def write_workbook(report: Report, results: pd.DataFrame, path: Path) -> None:
    tables = [(part, block) for part in report.parts for block in part.blocks if isinstance(block, Table)]
    about: list[tuple[str, ...]] = [("Title", report.title), ("Data", report.subtitle), *report.marks.items()]
    about += [("Results", "Every figure at full precision. An empty estimate is undefined, and its note says why.")]
    about += [(table.label, table.caption, part.tag) for part, table in tables]
    marks = "".join(f" [{mark}]" for mark in report.marks)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": report.title[:255]})
        sheet = fill(book, "Results", list(results.columns), results.itertuples(index=False))
        sheet.autofilter(0, 0, len(results), len(results.columns) - 1)
        fill(book, "About", ["Sheet or item", "Description", "Status"], about)
        for _, table in tables:
            sheet = fill(book, table.label, table.header, table.rows, top=2)
            sheet.write_string(0, 0, f"{table.label}. {table.caption}{marks}")
            sheet.write_string(len(table.rows) + 4, 0, table.note)
    path.write_bytes(content.getvalue())


def fill(book: Any, name: str, header: Sequence[str], rows: Iterable[Iterable[Any]], top: int = 0) -> Any:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bottom": 1})
    for column, title in enumerate(header):
        sheet.write_string(top, column, title, heading)
    rows = list(rows)
    write_rows(sheet, rows[:FITTED], top + 1)
    sheet.autofit(420)
    write_rows(sheet, rows[FITTED:], top + 1 + FITTED)
    sheet.freeze_panes(top + 1, 0)
    return sheet


def write_rows(sheet: Any, rows: Iterable[Iterable[Any]], top: int) -> None:
    """Each cell is written as a number or as a string, so that no text becomes a formula or a link."""
    for row, cells in enumerate(rows, top):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row, column, cell)
            elif cell is not None and cell is not pd.NA and not math.isnan(cell):
                sheet.write(row, column, str(cell) if math.isinf(cell) else float(cell))
