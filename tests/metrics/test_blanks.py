"""Answers that are blank, and readers who stop early, make no claim."""

import numpy as np
import pytest

from metrics import analyze
from metrics.blanks import fill_blanks
from metrics.endpoints import endpoint_of
from metrics.influence.case_mix import case_mix_adjustment
from tests.metrics.designs import Arm, planned, said, study, verdicts

FINAL = "accuracy_final_difference"
NO_EFFECT = {"control": Arm("unaided"), "aided": Arm("ai_first")}


def verdict(found):
    [only] = verdicts(found).values()
    return only


def without_errors(table, rows, read="final"):
    """The table with three in four of these rows' wrong answers left blank."""
    wrong = table[read] != table.truth
    blank = rows & wrong & (table.index % 4 > 0)
    return table.assign(**{read: table[read].mask(blank, "")})


@pytest.mark.parametrize("primary", [FINAL, "sensitivity_final_difference", "specificity_final_difference"])
@pytest.mark.parametrize("arm", ["aided", "control"])
def test_an_arm_that_leaves_its_errors_blank_is_neither_better_nor_worse(primary, arm):
    table = study(NO_EFFECT, cases=60)
    found = planned(without_errors(table, table.arm == arm), primary, positive="yes")
    assert found.judgements[0].result.p_value < 0.05
    assert verdict(found) == "none"


def test_the_blanks_of_each_arm_stand_beside_the_verdict():
    table = study(NO_EFFECT)
    table = without_errors(table, table.arm == "aided")
    found, blank = planned(table, FINAL), (table.final == "").sum()
    shares = f"blank in {blank} of 480 decisions ({blank / 480:.1%}) in the arm aided and 0 of 480 decisions"
    for text in (said(found, "The stated plan"), said(found, "In brief"), " ".join(found.results.note)):
        assert shares in text
        assert "does not hold once the blanks are counted against it" in text
    assert "with every blank counted against it" in said(found, "Methods")
    for each in (found, analyze(table, "influence", resamples=100)):
        assert "difference was shown" not in said(each, "In brief")


@pytest.mark.parametrize(
    ("primary", "analysis"),
    [
        ("accuracy_gain", "influence"),
        ("decision_impact", "influence"),
        ("accuracy_difference", "mrmc"),
        ("auc_difference", "mrmc"),
        ("accuracy_or", "hybrid"),
    ],
)
def test_blank_second_reads_matter_only_where_they_could_explain_the_gain(primary, analysis):
    def judged(table):
        scores = {f"{read}_score": table[read].map({"yes": 1, "no": 0}) for read in ("initial", "final")}
        return verdict(planned(table.assign(**scores), primary, analysis, positive="yes"))

    assert judged(without_errors(study({"only": Arm("sequential")}, cases=60), True)) == "none"
    table = study({"only": Arm("sequential", 0.35)})
    table.loc[[3, 50], "final"] = table.loc[[7, 90], "initial"] = ""
    assert judged(table) == "superior"


def test_without_a_plan_blanks_do_not_make_the_ai_help():
    found = analyze(without_errors(study({"only": Arm("sequential")}), True), "influence", resamples=100)
    assert said(found, "In brief").startswith("These data cannot tell. An answer is blank in")


def test_blanks_can_leave_non_inferiority_where_they_take_superiority():
    table = study(NO_EFFECT, cases=60)
    table = without_errors(table, table.arm == "aided")
    assert verdict(planned(table, FINAL, margin=0.3)) == "non_inferior"
    assert verdict(planned(table, FINAL, margin=0.01)) == "none"


def test_each_task_answers_for_its_own_blanks_in_the_plans_order():
    table = study({"control": Arm("unaided"), "aided": Arm("ai_first", 0.3)})
    table["task"] = np.where(table.case.str[-1].isin(list("0145")), "a", "b")
    table.loc[(table.task == "a") & (table.arm == "aided") & (table.index % 3 > 0), "final"] = ""
    table.loc[2, "final"] = ""
    found = planned(table, FINAL, primary_group="arm=control vs aided")
    assert list(verdicts(found).values()) == ["none", "worse"]


def test_within_one_arm_blanks_count_against_the_cases_on_which_advice_was_shown():
    table = study({"aided": Arm("ai_first")}, readers=24, cases=60)
    withheld = (table.index // 60 + table.index // 2) % 2 == 0
    table.loc[withheld, "advice"] = ""
    found = planned(without_errors(table, ~withheld), FINAL)
    assert found.judgements[0].result.low > 0
    assert verdict(found) == "none"
    table.loc[~withheld, "final"] = table.truth
    table.loc[[2, 4], "final"] = ""
    assert verdict(planned(table, FINAL)) == "superior"


def test_a_task_without_blanks_keeps_its_verdict_whichever_analysis_gave_it():
    table = study({"only": Arm("sequential", 0.35)}, cases=60)
    table["task"] = np.where(table.index % 4 < 2, "a", "b")
    table.loc[0, "final"] = ""
    found = planned(table, "accuracy_difference", None, analyses=["influence", "mrmc"], positive="yes")
    assert list(found.findings) == ["influence", "mrmc"]
    assert verdicts(found) == {"task=a": "superior", "task=b": "superior"}


def test_blanks_leave_a_result_that_shows_nothing_as_it_is():
    table = study(NO_EFFECT)
    table.loc[[3, 500], "final"] = ""
    assert verdict(planned(table, FINAL)) == "not_shown"


def test_an_arm_whose_long_times_are_blank_is_not_faster():
    table = study(NO_EFFECT)
    table["final_seconds"] *= np.where(np.random.default_rng(0).random(len(table)) < 0.3, 4, 1)
    table.loc[(table.arm == "aided") & (table.final_seconds > 10), "final_seconds"] = np.nan
    assert verdict(planned(table, "seconds_difference")) == "none"
    table = study({"control": Arm("unaided", seconds=(0, 20)), "aided": Arm("sequential")})
    table.loc[[3, 500], "final_seconds"] = table.loc[600, "initial_seconds"] = np.nan
    assert verdict(planned(table, "seconds_difference")) == "superior"


@pytest.mark.parametrize("scoring", [{"cut": 50, "positive": "yes"}, {"cut": 50}, {"tolerance": 5}])
def test_a_blank_number_is_filled_with_a_right_or_a_wrong_answer(scoring):
    table = study({"only": Arm("sequential")}, readers=2, cases=6)
    columns = ["initial", "advice", "final"]
    if "positive" not in scoring:
        columns.append("truth")
    table[columns] = table[columns].replace({"yes": "80", "no": "20"})
    table.loc[[0, 1], "final"] = ""
    task = analyze(table, "influence", resamples=100, **scoring).table
    for higher in (True, False):
        right = fill_blanks(task, endpoint_of("accuracy_gain"), None, higher=higher).right("final")
        assert list(right) == [higher, higher, *task.right("final")[2:]]


def tiring(readers=16, cases=60):
    """Each reader has an order of their own and tires along it, as much in either arm."""
    table, rng = study(NO_EFFECT, readers, cases), np.random.default_rng(1)
    table["position"] = np.concatenate([rng.permutation(cases) + 1 for _ in range(2 * readers)])
    right = rng.random(len(table)) < 0.95 - 0.6 * table.position / cases
    return table.assign(final=np.where(right == (table.truth == "yes"), "yes", "no"))


@pytest.mark.parametrize("own_cases", [False, True])
def test_an_arm_that_stops_before_it_tires_is_not_superior(own_cases):
    table = tiring()
    table = table[(table.arm == "control") | (table.position <= 25)]
    if own_cases:
        table = table.assign(case=table.case + table.arm)
    assert planned(table.drop(columns="position"), FINAL).judgements[0].result.estimate > 0.12
    found = planned(table, FINAL)
    assert (verdict(found), found.judgements[0].result.estimate) == ("not_shown", pytest.approx(0, abs=0.05))
    assert "for learning and fatigue" in said(found, "The stated plan")


def test_arms_that_read_equally_far_are_not_adjusted():
    table = tiring(6, 20)
    known, unknown = (planned(each, FINAL, positive="yes").results for each in (table, table.drop(columns="position")))
    assert known.equals(unknown)


def test_advice_that_always_came_first_gives_no_verdict():
    table = tiring().assign(arm="aided", advice=lambda table: table.truth.where(table.position <= 30, ""))
    assert verdict(planned(table, FINAL)) == "none"


def test_positions_add_nothing_where_everyone_has_one_order():
    rng = np.random.default_rng(0)
    case, first = rng.integers(0, 20, 200), rng.random(200) < 0.4
    given = rng.normal(size=200), case, first, np.ones(200)
    assert case_mix_adjustment(*given, case + 1.0) == pytest.approx(case_mix_adjustment(*given))
