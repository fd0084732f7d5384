"""Results for a terminal."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from metrics.report import wording


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def figure(value: float) -> str:
    return wording.number(value, 0 if math.isfinite(value) and abs(value) >= 2 and value == round(value) else 3)


def result_lines(results: pd.DataFrame, marks: Sequence[str] = ()) -> Iterator[str]:
    """A table for each analysis and group, with each distinct method and note once, as a footnote."""
    footnotes: dict[str, int] = {}
    for (analysis, group), part in results.groupby(["analysis", "group"], sort=False):
        rows = [["metric", "estimate", "95% interval", "p", "n", "notes", "verdict" if any(part["verdict"]) else ""]]
        for row in part.to_dict("records"):
            cited = [footnotes.setdefault(text, len(footnotes) + 1) for text in (row["method"], row["note"]) if text]
            ends = (
                "" if pd.isna(row["low"]) and pd.isna(row["high"]) else f"{figure(row['low'])} to {figure(row['high'])}"
            )
            p_value = "" if pd.isna(row["p_value"]) else wording.p_value(row["p_value"])
            total = "" if pd.isna(row["n"]) else f"{row['n']:,}"
            notes = ",".join(map(str, cited))
            rows.append([row["metric"], figure(row["estimate"]), ends, p_value, total, notes, row["verdict"]])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield printable(f"{analysis}: {group or 'all readers'}" + "".join(f" [{mark.upper()}]" for mark in marks))
        for cells in rows:
            padded = (f"{cell:{side}{width}}" for cell, side, width in zip(cells, "<>>>><<", widths, strict=True))
            yield printable("  " + "  ".join(padded).rstrip())
        yield ""
    for text, number in footnotes.items():
        yield printable(f"{number:>3}  {text}")
