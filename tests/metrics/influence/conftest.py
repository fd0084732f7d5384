import pandas as pd
import pytest

from metrics import analyze


@pytest.fixture(scope="session")
def influence():
    """The influence findings of a table, with few resamples unless told otherwise."""

    def run(table, **options):
        found = analyze(table, "influence", **{"resamples": 300} | options)
        assert not found.failures
        return found.findings["influence"]

    return run


@pytest.fixture(scope="session")
def patterns():
    """A table from one string for each reader, such as "011 101": were HD1, the advice and FHD right on each case?"""

    def build(*readers, **columns):
        answer_for = {"1": "yes", "0": "no"}
        rows = []
        for reader, own_patterns in enumerate(readers):
            for case, pattern in enumerate(own_patterns.split()):
                answers = [answer_for[digit] for digit in pattern]
                rows.append([f"R{reader}", f"C{case}", "yes", *answers])
        table = pd.DataFrame(rows, columns=["reader", "case", "truth", "initial", "advice", "final"])
        return table.assign(**columns)

    return build
