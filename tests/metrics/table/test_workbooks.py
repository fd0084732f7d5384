import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter

from metrics.table import TableError
from metrics.table.files import read_grid

SHOWN = [
    (0.3770333333333333, "0%", "38%"),
    (0.625, 10, "62.50%"),
    (1, "000", "001"),
    (1234567, "000-00-000", "012-34-567"),
    (0.1 + 0.2, "General", "0.3"),
    (2 / 3, "General", "0.6666666667"),
    (123456789012, "General", "123456789012"),
    (2.675, "0.00", "2.68"),
    (2.5, "0", "3"),
    (1.5, "0.0##", "1.5"),
    (7, "@", "7"),
    (1250.5, "#,##0.00", "1\u202f250.50"),
    (1250, '"$"#,##0', "$1\u202f250"),
    (1250, "#,##0.00\\ [$€-407]", "1\u202f250.00 €"),
    (2_400_000, '0.0,," M"', "2.4 M"),
    (12.34, '0.0" mm"', "12.3 mm"),
    (38, '0"%"', "38%"),
    (-3.2, "0.0", "-3.2"),
    (-3.2, "+0.0;-0.0", "-3.2"),
    (-3.2, "0.0;[Red]0.0", "-3.2"),
    (-3.2, "0.0_);(0.0)", "(3.2)"),
    (0, '0;-0;"none"', "none"),
    (9_100_000_000, "0.0E+00", "9.1E+09"),
    (1.25, "# ?/?", "1 1/4"),
    (date(2026, 3, 4), 14, "2026-03-04"),
    (date(2026, 3, 4), "dd.mm.yyyy", "04.03.2026"),
    (date(2026, 3, 4), "d mmm yy", "4 Mar 26"),
    (datetime.fromisoformat("2026-03-04 15:07"), "yyyy-mm-dd h:mm AM/PM", "2026-03-04 3:07 PM"),
    (time(0, 2, 30), "mm:ss", "02:30"),
    (1.5, "[h]:mm", "36:00"),
    ("0.30", "0%", "0.30"),
]


def test_cells_read_as_the_sheet_shows_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["case", "fact"])
        for row, (value, code, _) in enumerate(SHOWN, 3):
            sheet.write(row, 1, row)
            sheet.write(row, 2, value, book.add_format({"num_format": code}))
    assert list(read_grid(tmp_path / "a.xlsx", as_shown=True)["fact"]) == [shown for _, _, shown in SHOWN]
    assert read_grid(tmp_path / "a.xlsx")["fact"].iloc[0] == "0.3770333333333333"


def opendocument(path, rows):
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in SPACES)
    table = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f"<office:body>{table}</office:body>"
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return path


SPACES = ("office", "table", "text")


def row(*texts, times=1):
    cells = (
        f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>' for text in texts
    )
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}{rest}</table:table-row>'


def test_an_opendocument_sheet_is_read(tmp_path):
    path = opendocument(tmp_path / "a.ods", row("reader", "final") + row("A", "yes") + row(times=1_048_000))
    assert read_grid(path).to_dict("records") == [{"reader": "A", "final": "yes"}]
    with pytest.raises(TableError, match="as XLSX or CSV"):
        read_grid(path, as_shown=True)


def test_an_opendocument_row_that_repeats_past_the_limit_is_refused_before_it_is_loaded(tmp_path):
    with pytest.raises(TableError, match="more than 1,000,000 rows"):
        read_grid(opendocument(tmp_path / "a.ods", row("reader", "final") + row("A", "yes", times=10**9)))
