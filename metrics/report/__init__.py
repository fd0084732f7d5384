"""The report on an analysis, as a web page, a PDF and a workbook.

1. Each analysis has a module in `sections`, which words its findings as `blocks`: paragraphs, tables and figures.
2. `compose` puts the sections in order, after the stated `analysis_plan` and before the `provenance`.
3. `formats` writes the finished `Report`.

Sections share `wording` (numbers), `phrases` (metrics and groups), `footnotes`, `lookup`, `style` and `drawing`.
Two modules stand apart from the report: `terminal` prints results, and `planning` describes a sample-size plan.
"""
