from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd
import pytest

from metrics import analyze
from metrics.report import style
from metrics.report.blocks import Bullets, Figure, Table


def words(block):
    if isinstance(block, Table):
        return " ".join([block.caption, *block.header, *(str(cell) for row in block.rows for cell in row), block.note])
    if isinstance(block, Figure):
        return block.caption
    return " ".join(block.items) if isinstance(block, Bullets) else block.text


class Reading:
    """A report, to be asked what it says."""

    def __init__(self, analysis):
        assert not analysis.failures
        assert not analysis.report.failures
        self.analysis, self.report = analysis, analysis.report
        self.parts = {part.title: " ".join(map(words, part.blocks)) for part in self.report.parts}
        self.brief, self.all = self.parts["In brief"], " ".join(self.parts.values())
        self.tables = [block for part in self.report.parts for block in part.blocks if isinstance(block, Table)]

    def figure(self, name):
        return next(figure for figure in self.report.figures if figure.name.endswith(name))

    def result(self, metric, **group):
        return self.analysis.findings["influence"].get(metric, group)


@pytest.fixture(scope="session")
def report():
    """Figures are always built, but rendered only where `drawn`: that takes longer than all the rest."""

    def read(table, drawn=False, **options):
        with nullcontext() if drawn else patch.object(style, "svg", return_value=""):
            return Reading(analyze(table, "influence", **{"resamples": 300} | options))

    return read


@pytest.fixture(scope="session")
def patterned():
    """A table in which each of some readers has these counts of patterns, such as {"011": 3}."""

    def build(counts, readers=8):
        codes = [code for code, count in counts.items() for _ in range(count)]
        rows = [
            (f"R{reader}", f"C{case}", "a", *("a" if digit == "1" else "b" for digit in code))
            for reader in range(readers)
            # One more case that the even readers alone get right, so that readers differ.
            for case, code in enumerate([*codes, "000" if reader % 2 else "101"])
        ]
        return pd.DataFrame(rows, columns=["reader", "case", "truth", "initial", "advice", "final"])

    return build
