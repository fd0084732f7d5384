"""The report as a PDF. It reaches Typst as data, never as markup, so no label can become code."""

import json
from pathlib import Path

import matplotlib as mpl
import typst

from metrics.report.blocks import Report
from metrics.report.formats.layout import lay_out


def render_pdf(report: Report) -> bytes:
    template = Path(__file__).with_name("report.typ")
    fonts = Path(mpl.get_data_path(), "fonts", "ttf")
    inputs = {"report": json.dumps(lay_out(report))}
    return typst.compile(str(template), font_paths=[str(fonts)], sys_inputs=inputs)
