"""Results for a terminal."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from metrics.report import wording

ALIGNMENTS = "<>>>><<"  # of metric, estimate, interval, p, n, notes and verdict


def printable(text: str) -> str:
    """The text with `?` in place of control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def result_lines(results: pd.DataFrame, marks: Sequence[str] = ()) -> Iterator[str]:
    """A table for each analysis and group. Each distinct method and note is given once, as a footnote."""
    bracketed_marks = "".join(f" [{mark.upper()}]" for mark in marks)
    footnotes: dict[str, int] = {}
    for (analysis, group), group_results in results.groupby(["analysis", "group"], sort=False):
        verdict_heading = "verdict" if any(group_results["verdict"]) else ""
        rows = [["metric", "estimate", "95% interval", "p", "n", "notes", verdict_heading]]
        for result in group_results.to_dict("records"):
            rows.append(_result_cells(result, footnotes))

        yield printable(f"{analysis}: {group or 'all readers'}{bracketed_marks}")
        yield from _aligned_lines(rows)
        yield ""
    for text, number in footnotes.items():
        yield printable(f"{number:>3}  {text}")


def _result_cells(result: Mapping[Hashable, Any], footnotes: dict[str, int]) -> list[str]:
    """One row of a table. A method or note that is new gets the next number in `footnotes`."""
    cited = []
    for text in (result["method"], result["note"]):
        if text:
            footnotes.setdefault(text, len(footnotes) + 1)
            cited.append(str(footnotes[text]))

    interval = p_value = n = ""
    if pd.notna(result["low"]) or pd.notna(result["high"]):
        interval = f"{_format_number(result['low'])} to {_format_number(result['high'])}"
    if pd.notna(result["p_value"]):
        p_value = wording.p_value(result["p_value"])
    if pd.notna(result["n"]):
        n = f"{result['n']:,}"
    estimate = _format_number(result["estimate"])
    return [result["metric"], estimate, interval, p_value, n, ",".join(cited), result["verdict"]]


def _format_number(value: float) -> str:
    """Three decimals, except for what looks like a count. 0 and 1 may be proportions, so they keep theirs."""
    if math.isfinite(value) and abs(value) >= 2 and value == round(value):
        return wording.whole(value)
    return wording.three_decimals(value)


def _aligned_lines(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        padded = [f"{cell:{side}{width}}" for cell, side, width in zip(cells, ALIGNMENTS, widths, strict=True)]
        yield printable("  " + "  ".join(padded).rstrip())
