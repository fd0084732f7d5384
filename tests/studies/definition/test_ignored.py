"""Keys that a design would ignore, and plans that it cannot carry out, bar a launch and nothing else."""

from datetime import UTC, datetime, timedelta

import pytest

from studies.definition.checks.check import check
from studies.definition.faults import FaultyStudy
from studies.lifecycle.states import launch_draft
from tests.making import SHORT, case_rows, load_study

QUESTION = {"name": "q", "text": "?", "options": ["a", "b"]}
ROLE = {"profile": [{"name": "role", "text": "?", "options": ["junior", "senior"]}]}
TWO_ARMS = {"arms": [{"name": "aided"}, {"name": "alone", "flow": "unaided"}]}
BETWEEN = {"primary": "accuracy_final_difference"}
SEPARATE = [{"name": "all", "flow": "separate"}]


def checked(task=None, cases=4, columns=None, **changes):
    rows = [row | {name: cell(n) for name, cell in (columns or {}).items()} for n, row in enumerate(case_rows(cases))]
    table = [list(row.values()) for row in rows]
    grid = {"file": "cases.csv", "columns": list(rows[0]), "rows": table, "numbers": list(range(2, cases + 2))}
    data = {**SHORT, "tasks": [{**SHORT["tasks"][0], **(task or {})}], **changes}
    return check(data, grid, [cell for row in table for cell in row])


def keys_of(faults):
    return [".".join(map(str, fault.key)) for fault in faults]


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def shown_if(**condition):
    return {"questions": {"final": [QUESTION | {"show_if": {"question": "answer", **condition}}]}}


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        (
            {"arms": [{"name": "a"}, {"name": "b", "flow": "unaided", "explanations": ["heatmap"]}]},
            "arms.1.explanations",
        ),
        (
            {"arms": [{"name": "a"}, {"name": "b", "support": ["AI"], "explanations": ["heatmap"]}]},
            "arms.1.explanations",
        ),
        ({"arms": [{"name": "a", "support": ["AI"]}]}, "tasks.0.explanations.0"),
        ({"arms": [{"name": "a", "flow": "ai_first"}], "task": {"intermediate": True}}, "tasks.0.intermediate"),
        ({"task": shown_if(**{"is": ["uncertain"]})}, "tasks.0.questions.final.0.show_if"),
        ({"task": shown_if(is_not=["yes", "no"])}, "tasks.0.questions.final.0.show_if"),
        (
            {
                "after": [
                    {"name": "p", "scale": {"items": ["i", "j"]}, "questions": [QUESTION | {"only_with": "advice"}]}
                ]
            },
            "after.0.questions.0.only_with",
        ),
        ({"after": [{"name": "p", "arms": []}]}, "after.0.arms"),
        ({"open_link": {"screened_out": {"code": "OUT"}}}, "open_link.screened_out"),
        ({"open_link": {"full": {"code": "FULL"}}}, "open_link.full"),
        ({"analysis": {"exclude": {"failed_checks": 1}}}, "analysis.exclude.failed_checks"),
        (
            {"analysis": {"exclude": {"faster_than_seconds": 2}}, "schedule": {"minimum_seconds": 2}},
            "analysis.exclude.faster_than_seconds",
        ),
        ({"analysis": {"options": {"by": ["truth"]}}}, "analysis.options.by"),
        ({"schedule": {"closes": "2020-01-01T00:00Z"}}, "schedule.closes"),
        ({"arms": SEPARATE, "schedule": {"washout_days": 14, "closes": in_days(8)}}, "schedule.closes"),
        (
            {"arms": SEPARATE, "schedule": {"washout_days": 14, "opens": in_days(20), "closes": in_days(30)}},
            "schedule.closes",
        ),
        (
            {
                "arms": SEPARATE,
                "schedule": {"washout_days": 14, "batches": 3, "batches_per_round": 2, "closes": in_days(20)},
            },
            "schedule.closes",
        ),
        ({**TWO_ARMS, "readers": 1}, "readers"),
        ({**TWO_ARMS, "readers": 9, "analysis": BETWEEN}, "readers"),
        (
            {
                **ROLE,
                "readers": 9,
                "analysis": {"primary": "accuracy_gain", "by": ["role"], "primary_group": "role=junior vs senior"},
            },
            "readers",
        ),
    ],
)
def test_it_bars_a_launch(changes, key):
    found = checked(**changes)
    assert keys_of(found.faults) == [key]
    found.excuse()
    assert found.faults == []


@pytest.mark.parametrize(
    ("changes", "key", "words"),
    [
        (
            {
                "arms": SEPARATE,
                "schedule": {"washout_days": 14, "batches": 2, "batches_per_round": 1, "closes": "2100-03-01T12:00Z"},
            },
            "schedule.closes",
            "Washouts take 28 days, so a reader who begins after 2100-02-01 cannot finish.",
        ),
        ({**TWO_ARMS, "readers": 9}, "readers", "The arm 'alone' gets 4 of the readers"),
        ({"readers": 4, "analysis": {"primary": "accuracy_gain"}}, "readers", "these readers only"),
        ({**ROLE, "readers": 9, "analysis": {"by": ["role"]}}, "analysis.by", "9 readers in 2 subgroups"),
        ({**ROLE, "readers": 1, "stratify_by": ["role"]}, "stratify_by", "in 2 strata"),
        ({"readers": 9, "open_link": {"quota": 8}}, "open_link.quota", "below `readers`"),
        ({"schedule": {"batches": 6}}, "schedule.batches", "fill only 4"),
        ({"schedule": {"batches": 3}, "columns": {"batch": lambda n: "13"[n % 2]}}, "schedule.batches", "fill only 2"),
        ({"columns": {"batch": lambda n: "12"[n % 2]}}, "schedule.batches", "in one sitting"),
        ({"schedule": {"batches": 2, "break_every": 2}}, "schedule.break_every", "no break"),
    ],
)
def test_it_is_told_beforehand(changes, key, words):
    found = checked(**changes)
    assert found.faults == []
    (note,) = (note for note in found.notes if note.file == "study.yaml")
    assert keys_of([note]) == [key]
    assert words in note.message


@pytest.mark.parametrize(
    "changes",
    [
        {**TWO_ARMS, "readers": 10, "analysis": BETWEEN},
        {"columns": {"use": lambda n: "" if n else "check"}, "analysis": {"exclude": {"failed_checks": 1}}},
        {"task": {"answer": {"uncertain": True}, **shown_if(**{"is": ["uncertain"]})}},
        {"task": {"explanations": [{"kind": "text", "column": "map"}, {"kind": "text", "column": "map"}]}},
        {"schedule": {"break_every": 3}},
    ],
)
def test_what_just_suffices_passes_in_silence(changes):
    found = checked(**changes)
    assert [fault for fault in (*found.faults, *found.notes) if fault.file == "study.yaml"] == []


def test_a_small_arm_that_the_primary_result_leaves_out_bars_nothing():
    arms = [{"name": "aided", "weight": 5}, {"name": "alone", "flow": "unaided", "weight": 5}, {"name": "extra"}]
    assert checked(arms=arms, readers=11, analysis=BETWEEN | {"primary_group": "arm=aided vs alone"}).faults == []


def test_the_advice_as_a_sentence_is_checked_like_an_explanation():
    sentence = {"advice": {"text": "sentence"}}
    assert keys_of(checked(sentence, columns={"sentence": lambda n: "Broken." * n}).faults) == ["sentence"]
    (fault,) = checked(sentence | {"facts": ["sentence"]}, columns={"sentence": lambda n: "Broken."}).faults
    assert "breaks the blind" in fault.message
    simulated = {"advice": {"text": "sentence", "source": "simulated", "accuracy": 0.5}, "explanations": []}
    assert keys_of(checked(simulated, debrief="Simulated.").faults) == ["tasks.0.advice.text"]


def test_a_folder_with_an_ignored_key_loads_and_does_not_launch(db):
    study = load_study(arms=[{"name": "a"}, {"name": "b", "flow": "unaided", "explanations": ["heatmap"]}])
    with pytest.raises(FaultyStudy, match="applies only with `flow: sequential`"):
        launch_draft(study)
