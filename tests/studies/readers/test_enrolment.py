import pytest

from studies.lifecycle.states import close_study
from studies.readers.enrolment import invite_readers, reopen_place
from studies.readers.invitees import Invitee
from studies.reading.admission import admit_participant
from studies.refusals import Refused
from tests.making import Visitor, case_rows, launch_study, new_reader

pytestmark = pytest.mark.django_db
LINK = {"parameter": "PID", "quota": 2, "completion_code": "DONE-1"}


def code_of(study, query):
    with pytest.raises(Refused) as refused:
        admit_participant(study.join_code, query)
    return refused.value.code


def test_pseudonyms_do_not_follow_the_list_of_names():
    readers = invite_readers(launch_study(), [Invitee(name=f"Reader {n}") for n in range(30)])
    pseudonyms = [reader.pseudonym for reader in readers]
    assert pseudonyms != sorted(pseudonyms) == [f"R{n:03}" for n in range(1, 31)]


def test_an_open_link_admits_an_id_once_and_ends_with_the_code():
    study = launch_study(open_link=LINK)
    reader = admit_participant(study.join_code, {"PID": "abc"})
    again = admit_participant(study.join_code, {"PID": " ABC"})
    assert again == reader
    assert Visitor(again).until()["completion"] == {"code": "DONE-1", "url": ""}
    assert code_of(study, {"PID": "abc"}) == "used"


def test_an_open_link_refuses_with_the_cause():
    study = launch_study(open_link=LINK)
    assert [code_of(study, query) for query in ({}, {"PID": "{{%PROLIFIC_PID%}}"})] == ["missing_id"] * 2
    for participant in "ab":
        Visitor(admit_participant(study.join_code, {"PID": participant})).send()
    assert code_of(study, {"PID": "c"}) == "full"
    close_study(study)
    assert code_of(study, {"PID": "c"}) == "closed"
    assert code_of(launch_study(name="personal"), {"PID": "c"}) == "unknown"


def test_a_reopened_place_goes_to_the_next_reader_with_the_same_plan():
    def plan(visitor):
        visitor.until("final")
        return (
            visitor.reader.place,
            visitor.reader.arm,
            list(visitor.reader.steps.order_by("index").values_list("case", "reveals")),
        )

    study = launch_study(arms=[{"name": "p"}, {"name": "q"}])
    first, dropout, third, fourth, fifth = (new_reader(study) for _ in range(5))
    plans = [plan(visitor) for visitor in (first, dropout, third)]
    reopen_place(dropout.reader)
    assert plan(fourth) == plans[1]
    assert plan(fifth)[0] == 3
    assert dropout.step["key"] == "replaced"
    assert dropout.reader.answers.count() == 2


def test_readers_do_the_tasks_that_they_choose():
    tasks = [{"name": name, "question": f"{name}?"} for name in ("one", "two")]
    reader = new_reader(
        launch_study(
            [row | {"task": t} for t in ("one", "two") for row in case_rows(2)], tasks=tasks, choose_tasks=True
        )
    )
    assert reader.send(reader.until("tasks"), tasks=["two"]).json()["title"] == "two?"
    assert set(reader.reader.steps.values_list("task", flat=True)) == {"two"}


def test_the_place_of_a_reader_who_skipped_only_the_debrief_is_not_given_away():
    reader = new_reader(launch_study(debrief="d"))
    reader.until("debrief")
    with pytest.raises(Refused, match="has finished the cases"):
        reopen_place(reader.reader)
