"""Refusing a workbook that is too large before it is loaded.

One stray cell far from the table would cost the whole rectangle in memory, so the sheets' XML is measured first.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from metrics.table import limits
from metrics.table.errors import TableError

# The part of the zip file by which each format is known.
EXCEL_PART = "xl/workbook.xml"
OPENDOCUMENT_PART = "content.xml"

EXCEL_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')
CHUNK_BYTES = 4 * 1024 * 1024
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def check_archive(archive: ZipFile, file_name: str) -> None:
    parts = archive.namelist()
    if EXCEL_PART not in parts and OPENDOCUMENT_PART not in parts:
        raise TableError(f"{file_name} is not an Excel workbook. Unpack it, or save the table as XLSX or CSV.")
    unpacked_bytes = sum(part.file_size for part in archive.infolist())
    if unpacked_bytes > limits.UNPACKED_BYTES:
        raise TableError(f"{file_name} unpacks to more than {limits.UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")

    if EXCEL_PART not in parts:
        _check_opendocument_sheets(archive)
        return
    for part in parts:
        if part.startswith("xl/worksheets/"):
            _check_excel_sheet(archive, part)


def _check_excel_sheet(archive: ZipFile, part: str) -> None:
    height = 0
    width = 0
    with archive.open(part) as sheet:
        # Reading on a little keeps most tags from being cut in two.
        while chunk := sheet.read(CHUNK_BYTES) + sheet.readline(1024):
            cells = EXCEL_FILLED_CELL.findall(chunk)
            for row in {row for _, row in cells}:
                height = max(height, int(row))
            for column in {column for column, _ in cells}:
                width = max(width, _column_number(column))
            limits.check_size(height - 1, width)


def _column_number(letters: bytes) -> int:
    """`A` is 1, and `AA` is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number


def _check_opendocument_sheets(archive: ZipFile) -> None:
    """In this format, one element can stand for a million rows."""
    height = 0
    width = 0
    with archive.open(OPENDOCUMENT_PART) as content:
        for _, element in iterparse(content):
            if element.tag == f"{TABLE}table":  # the end of a sheet
                height = 0
                width = 0
            elif element.tag == f"{TABLE}table-row":
                height += _repeat_count(element, "number-rows-repeated")
                for column in _filled_columns(element):
                    width = max(width, column)
                    limits.check_size(height - 1, width)
                element.clear()


def _filled_columns(row: Element) -> Iterator[int]:
    column = 0
    for cell in row:
        column += _repeat_count(cell, "number-columns-repeated")
        if VALUE_TYPE in cell.attrib:
            yield column


def _repeat_count(element: Element, attribute: str) -> int:
    count = element.get(f"{TABLE}{attribute}", "")
    if count.isdecimal():
        return int(count[:12])  # Twelve digits are past any limit, and `int` refuses thousands of them.
    return 1
