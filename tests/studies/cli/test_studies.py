"""`new`, `validate`, `load`, `rehearse` and `export`, as a researcher calls them."""

import io

import pandas as pd
import pytest
from click.testing import CliRunner

from studies import examples
from studies.cli import main
from studies.models import Job, Study
from tests.making import write_study


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_new_writes_a_valid_study_and_overwrites_nothing(tmp_path):
    assert run("new", tmp_path / "mine").exit_code == 0
    assert run("validate", tmp_path / "mine").output == "No faults: 4 cases, 4 media.\n"
    assert "\nname: mine\n" in (tmp_path / "mine/study.yaml").read_text()
    assert "is not empty" in run("new", tmp_path / "mine", "--from", "xray").stderr


def test_validate_lists_the_faults_and_fails(tmp_path):
    write_study(tmp_path, titel="x")
    (tmp_path / "image0.png").write_text("notes")
    result = run("validate", tmp_path)
    assert result.exit_code == 1
    count, *faults = result.stderr.splitlines()
    assert count == "Error: The study has 2 faults."
    assert [fault.split(": ")[:2] for fault in faults] == [
        ["study.yaml, line 10", "titel"],
        ["cases.csv, row 2", "image"],
    ]


@pytest.mark.django_db(transaction=True)
def test_load_makes_a_draft_and_export_says_what_it_lacks(tmp_path):
    assert "Loaded 'short' with 4 cases" in run("load", write_study(tmp_path)).output
    assert Study.objects.get().state == "draft"
    assert "not launched" in run("export", "short", "--out", tmp_path / "out").stderr
    assert "Did you mean 'short'?" in run("export", "shirt", "--out", tmp_path / "out").stderr


def test_rehearsing_xray_leaves_84_decisions_and_a_report_that_can_be_recomputed(server, tmp_path):
    assert run("rehearse", "xray", "--readers", 7, "--out", tmp_path).exit_code == 0
    decisions = pd.read_csv(tmp_path / "decisions.csv")
    assert (len(decisions), decisions["reader"].nunique(), decisions["simulated"].all()) == (84, 7, True)
    assert Job.objects.values_list("kind", "state").get() == ("report", "done")
    results = pd.read_csv(tmp_path / "results.csv")
    gains = results.query("metric == 'accuracy_gain'").set_index("group")["estimate"]
    right = decisions[["initial", "final"]].eq(decisions["truth"], axis=0)
    gain = right["final"].astype(int) - right["initial"]
    assert gains[gains.index.isna()].item() == pytest.approx(gain.mean())
    assert gains["role=resident"] == pytest.approx(gain[decisions["role"] == "resident"].mean())
    assert results["note"].str.contains("simulated").all()

    again = run("analyze", tmp_path / "decisions.csv", "--by", "role", "--positive", "yes", "--format", "csv")
    numbers = ["analysis", "group", "metric", "estimate", "low", "high", "p_value", "n"]
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(again.stdout))[numbers], results[numbers])
    assert run("verify", tmp_path / "bundle.zip").exit_code == 0


@pytest.mark.parametrize(
    ("name", "analyses"),
    [
        ("mri", {"influence", "mrmc"}),
        ("ecg", {"influence"}),
        ("endoscopy", {"influence"}),
        ("polyps", {"influence", "hybrid", "mrmc"}),
        ("prices", {"advice", "trust"}),
    ],
)
def test_each_example_rehearses_to_a_report(server, tmp_path, name, analyses):
    # The stated safety odds ratio of polyps needs readers who differ on some case with wrong advice.
    examples.write(name, tmp_path / "study", cases=18 if name == "polyps" else 6)
    result = run("rehearse", tmp_path / "study", "--readers", 6, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    results = pd.read_csv(tmp_path / "out/results.csv")
    assert set(results["analysis"]) >= analyses
    assert "failed" not in set(results["metric"])
    assert "could not be" not in (tmp_path / "out/report.html").read_text()
