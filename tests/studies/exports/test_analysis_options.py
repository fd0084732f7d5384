import pytest

from studies.exports.analysis_options import options_for
from studies.exports.decisions import DecisionTable
from studies.exports.participant_flow import participant_flow
from studies.exports.snapshot import take_snapshot
from studies.lifecycle.states import close_study
from studies.readers.erasure import erase_reader
from tests.making import case_rows, launch_plain, launch_study, load_plain, new_reader

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("include", "plan_leaves_out_unfinished", "departs"),
    [
        ({}, True, False),
        ({"with_excluded": True}, True, True),
        ({"with_unfinished": True}, True, True),
        ({"with_unfinished": True}, False, False),
    ],
)
def test_a_report_with_answers_that_the_plan_leaves_out_is_not_the_plans(include, plan_leaves_out_unfinished, departs):
    plan = {"primary": "accuracy_gain", "margin": 0.05, "exclude": {"unfinished": plan_leaves_out_unfinished}}
    with take_snapshot(launch_study(case_rows(1), analysis=plan)) as moment:
        options = options_for(DecisionTable(moment, **include), None, interim=False)
    expected = (True, False, None) if departs else (False, True, 0.05)
    assert (options.departs_from_plan, options.stated, options.margin) == expected


def options_of(study, by=None):
    with take_snapshot(study) as snapshot:
        return options_for(DecisionTable(snapshot), by, interim=False)


def test_each_task_is_scored_by_its_own_rule():
    answers = {
        "size": {"type": "number", "tolerance": 2},
        "grade": {"type": "ordinal", "options": ["1", "2", "3"], "cut": 2},
        "risk": {"type": "rating", "cut": 30},
    }
    tasks = [{"name": name, "question": "?", "answer": answer} for name, answer in answers.items()]
    tasks[0]["confidence"] = {"levels": 7}
    labels = {"size": "3", "grade": "3", "risk": "yes"}
    rows = [
        {"task": name, "case": name, "truth": label, "advice": label, "image": "a.png"}
        for name, label in labels.items()
    ]
    options = options_of(launch_study(rows, tasks=tasks))
    scoring = {name: (rule.positive, rule.tolerance, rule.cut) for name, rule in options.tasks.items()}
    # The export has already turned ratings into yes and no, so their cut must not be applied again.
    assert scoring == {"size": (None, 2, None), "grade": (None, None, 2), "risk": ("yes", None, None)}
    assert options.confidence_levels is None


def test_the_strata_are_those_asked_for_or_else_the_plans_or_else_what_varies():
    design = {
        "profile": [{"name": "role", "text": "?", "options": ["nurse", "doctor"]}],
        "arms": [{"name": "a", "support": ["AI", "XAI"]}, {"name": "b"}],
    }
    assert options_of(launch_study(**design)).by == ["role", "arm", "support"]
    planned = launch_study(name="planned", analysis={"by": ["role"]}, **design)
    assert options_of(planned).by == ["role"]
    regrouped = options_of(planned, by=["arm"])
    assert (regrouped.by, regrouped.stated_by) == (["arm"], ["role"])


def test_the_remarks_and_the_flow_account_for_readers_who_stopped():
    study = launch_plain(readers=3)
    finishes, stops, erases = (new_reader(study) for _ in range(3))
    finishes.until()
    stops.until("final")
    erases.post("withdraw", {"keep_answers": False})
    close_study(study)
    with take_snapshot(study) as snapshot:
        table = DecisionTable(snapshot)
        for record in snapshot.records():
            table.rows(record)
        remarks = options_for(table, None, interim=False).remarks
        lost = [row for row in participant_flow(table).rows() if row[1]]
    assert remarks == [
        "Readers: 3 invited, 2 started, 2 allocated and 1 analysed.",
        "1 reader withdrew with no answers left on record.",
        "Left out because the reader did not finish the task: 1 decision of 1 reader in 1 unfinished task.",
        "The study closed with 1 of 3 planned readers finished.",
    ]
    assert lost == [("Invited", "Withdrawn, nothing kept", 1), ("Arm all", "Did not finish", 1)]


def remarks_and_flow(study):
    with take_snapshot(study) as snapshot:
        table = DecisionTable(snapshot)
        for record in snapshot.records():
            table.rows(record)
        return options_for(table, None, interim=True).remarks, list(participant_flow(table).rows())


def test_an_erased_reader_who_had_a_place_counts_as_allocated_in_the_remarks_as_in_the_flow():
    study = launch_plain()
    finishes, is_erased = new_reader(study), new_reader(study)
    finishes.until()
    is_erased.until("final")
    erase_reader(is_erased.reader, None, "They asked for it.")
    remarks, flow = remarks_and_flow(study)
    assert remarks[0] == "Readers: 2 invited, 2 started, 2 allocated and 1 analysed."
    assert ("Allocated", "", 2) in flow


def test_the_remarks_name_a_version_under_which_only_an_initial_decision_was_taken():
    study = launch_plain()
    visitor = new_reader(study)
    visitor.until("final")
    load_plain(task={"question": "Is it fractured?"}, reason="Plainer wording.")
    visitor.until()
    remarks, _ = remarks_and_flow(study)
    assert "The analysed decisions were taken under versions 1, 2. steps.csv has each decision's version." in remarks
