import pytest
from click.testing import CliRunner

from studies.cli import new
from studies.definition.checks.check import check, check_folder
from studies.definition.faults import closest, suggest
from tests.making import SHORT, case_rows, write_study


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("questoin", "question"),
        ("acuracy_gain", "accuracy_gain"),
        ("Images", "image"),
        ("heat map", "heatmap"),
        ("washout", "washout_days"),
        ("min_seconds", "minimum_seconds"),
        ("minimun-second", "minimum_seconds"),
        ("grade 2", "Grade_2"),
        ("ye", "yes"),
    ],
)
def test_a_slip_of_the_keyboard_is_recognised(typed, meant):
    assert closest(typed, ["other", meant]) == meant


@pytest.mark.parametrize(
    ("typed", "lookalike"),
    [
        ("maximum_seconds", "minimum_seconds"),
        ("auc_final_difference", "accuracy_final_difference"),
        ("abnormal", "normal"),
        ("hypertension", "hypotension"),
        ("no fracture", "fracture"),
        ("unaided", "aided"),
        ("grade 3", "grade 2"),
        ("HER2+", "HER2-"),
        ("b", "a"),
        ("?", "yes"),
    ],
)
def test_a_name_with_another_meaning_is_not_suggested(typed, lookalike):
    assert suggest(typed, [lookalike]) == f"Use one of: {lookalike}."


def test_an_unknown_key_is_not_read_as_its_opposite():
    checked = check(SHORT | {"schedule": {"maximum_seconds": 30}}, None, ())
    assert checked.faults[0].message.startswith("Unknown key. Use one of: opens, closes")
    assert checked.definition.schedule.minimum_seconds == 0


def test_of_many_names_the_nearest_are_listed():
    known = [*(f"name_{letter * 4}" for letter in "abcdefghijklmnopqrstuvwxyz01234"), "auc_difference"]
    assert suggest("auc_final_difference", known).startswith("Use one of 32, such as: auc_difference, ")


@pytest.mark.parametrize("name", ["null", "007"])
def test_a_new_study_takes_its_folders_name_whatever_yaml_would_make_of_it(tmp_path, name):
    assert CliRunner().invoke(new.command, [str(tmp_path / name)]).exit_code == 0
    checked = check_folder(tmp_path / name)
    assert (checked.faults, checked.definition.name) == ([], name)


def test_a_class_that_no_case_has_is_not_taken_for_a_slip_of_its_opposite(tmp_path):
    options = [{"value": "1", "counts_as": "normal"}, {"value": "2", "counts_as": "abnormal"}]
    rows = [row | {"truth": "normal", "advice": "normal"} for row in case_rows()]
    assert check_folder(write_study(tmp_path, rows, {"answer": {"type": "choice", "options": options}})).faults == []
