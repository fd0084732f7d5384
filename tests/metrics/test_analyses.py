import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics import Options, TableError, analyze, influence
from metrics.simulation import simulate
from metrics.table.writing import write_csv


@pytest.fixture(scope="module")
def study():
    return simulate(10, 12).assign(Role=lambda table: np.where(table.reader < "R06", "junior", "senior"))


def test_a_dataframe_and_its_file_give_the_same_results(study, tmp_path):
    write_csv(study, tmp_path / "a.csv")
    one, other = (metrics.analyze(t, "influence", by=["Role"], resamples=200) for t in (study, str(tmp_path / "a.csv")))
    assert " ".join(one.results) == "analysis group metric estimate low high p_value n method note verdict"
    pd.testing.assert_frame_equal(one.results, other.results, check_exact=True)


def test_keywords_override_the_options_and_strata_take_the_columns_spelling(study):
    found = analyze(study, "influence", Options(seed=1, resamples=200), seed=2, by="role")
    assert (found.options.seed, found.options.resamples, found.options.by) == (2, 200, ["Role"])
    assert "Role=junior" in set(found.results["group"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"analysis": "influense"}, "Did you mean “influence”"),
        ({"by": ["Roles"]}, "Did you mean “Role”"),
        ({"analysis": "trust"}, "The trust analysis needs tpa_1"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(study, arguments, message):
    with pytest.raises(TableError, match=message):
        analyze(study, **arguments)


def test_too_many_groups_are_refused():
    with pytest.raises(TableError, match="600 groups, and the limit is 500"):
        analyze(simulate(20, 30), by=["reader", "case"])


def test_one_analysis_failing_does_not_stop_the_others(monkeypatch):
    monkeypatch.setattr(influence, "run", lambda *_: 1 / 0)
    found = analyze(simulate(8, 6, tolerance=5), tolerance=5, resamples=100)
    assert found.failures == {"influence": "ZeroDivisionError: division by zero"}
    assert {"woa_mean", "failed"} <= set(found.results["metric"])
    assert "The influence analysis gave no results" in found.html()


def test_the_worked_example_prints_what_its_page_shows(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    code, printed = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed
    assert (tmp_path / "report" / "report.pdf").exists()
