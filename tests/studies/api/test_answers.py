"""An answer is final, stored once, and the server knows where the reader is."""

from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from studies.lifecycle.states import close_study
from studies.models import Answer, AuditEntry, Event, PlannedStep, Reader, Truth, Version
from tests.making import case_rows, launch_study, load_study, new_reader

pytestmark = pytest.mark.django_db


@pytest.fixture
def reader():
    return new_reader(launch_study())


def refusal(response):
    return response.status_code, response.json()["code"]


def test_a_reader_goes_from_consent_to_thanks():
    profile = [{"name": "role", "text": "Role?", "options": ["resident", "specialist"]}]
    reader = new_reader(launch_study(case_rows(2), profile=profile, instructions="Look.", thanks="**Thanks**"))
    steps = [reader.step]
    while steps[-1]["kind"] != "end":
        steps.append(reader.send(steps[-1]).json())
        assert steps[-1] == reader.step
    assert (
        " ".join(step["key"] for step in steps) == "consent profile instructions initial final initial final finished"
    )
    assert [step["progress"]["done"] for step in steps[2:-1]] == [0, 0, 0, 1, 1]
    assert steps[-1]["html"] == "<p><strong>Thanks</strong></p>\n"
    assert Answer.objects.count() == Reader.objects.get().position == 7


def test_opening_the_link_changes_nothing_and_sets_no_cookie(reader):
    before = Reader.objects.values().get()
    response = reader.get()
    assert reader.post("events", {"index": 0, "events": [{"type": "open"}]}).status_code == 204
    assert (Reader.objects.values().get(), Event.objects.count()) == (before, 0)
    assert not response.cookies
    assert (response["Cache-Control"], response["Referrer-Policy"]) == ("private, no-store", "no-referrer")


def test_a_second_click_succeeds_and_stores_nothing_more(reader):
    step = reader.until("initial")
    first, second = reader.send(step, answer="no"), reader.send(step, answer="no", visible_ms=9999)
    assert (second.status_code, second.json()) == (200, first.json())
    assert Answer.objects.get(index=step["index"]).visible_ms == 5000


def test_another_answer_is_refused_and_shown_the_current_step(reader):
    step = reader.until("initial")
    following = reader.send(step, answer="no").json()
    response = reader.send(step, answer="yes")
    assert refusal(response) == (409, "answered")
    assert response.json()["step"] == following
    assert Answer.objects.get(index=step["index"]).values["answer"] == "no"


def test_a_later_step_is_refused_and_tells_nothing_of_itself(reader):
    step = reader.until("initial")
    for ahead in (1, 2, 1000):
        response = reader.send({**step, "index": step["index"] + ahead})
        assert refusal(response) == (409, "ahead")
        assert response.json()["step"] == step
    assert Answer.objects.count() == step["index"]


@pytest.mark.parametrize(
    ("values", "errors"),
    [
        ({"answer": "perhaps"}, {"answer": "not_an_option"}),
        ({"answer": ["yes"]}, {"answer": "not_an_option"}),
        ({"confidence": None}, {"confidence": "required"}),
        ({"confidence": "6"}, {"confidence": "not_an_option"}),
        ({"other": "x"}, {"other": "not_asked"}),
        ({"answer": True}, {"values.answer": "malformed"}),
    ],
)
def test_a_bad_answer_is_refused_by_name_and_the_step_stays(reader, values, errors):
    step = reader.until("initial")
    response = reader.send(step, **values)
    assert (response.status_code, response.json()["errors"]) == (400, errors)
    assert reader.step == step


def test_numbers_keep_to_their_range_and_relative_advice_follows_them():
    task = {"answer": {"type": "number", "min": 10, "max": 2000, "unit": "EUR"}, "advice": {"source": "relative"}}
    reader = new_reader(launch_study([{"case": "a", "image": "a.png"}], {**task, "explanations": []}, debrief="d"))
    step = reader.until("initial")
    assert reader.send(step, answer=2001).json()["errors"] == {"answer": "out_of_range"}
    assert reader.send(step, answer="1000").json()["errors"] == {"answer": "not_a_number"}
    advice = reader.send(step, answer=1000).json()["advice"]["label"]
    assert reader.send(step, answer=1000.0).status_code == 200
    assert 100 <= abs(int(advice.removesuffix(" EUR")) - 1000) <= 200
    reader.send()
    assert f"{Answer.objects.get(key='final').advice} EUR" == advice


def test_confidence_is_not_asked_with_an_uncertain_answer():
    reader = new_reader(launch_study(task={"answer": {"uncertain": True}}))
    step = reader.until("initial")
    assert reader.send(step, answer="uncertain").json()["errors"] == {"confidence": "not_asked"}
    assert reader.send(step, answer="uncertain", confidence=None).status_code == 200


def test_no_typed_character_or_event_can_block_an_answer():
    reader = new_reader(launch_study(task={"questions": {"initial": [{"name": "why", "text": "?", "type": "text"}]}}))
    index = reader.until("initial")["index"]
    values = {"answer": "yes", "confidence": "1", "why": "a\x00b\x1b é 🙂"}
    events = [{"type": "x\x00", "nested": {"a": 1}, "big": 10**400}] + [{"type": "seek"}] * 6000
    assert reader.post("answers", {"index": index, "values": values, "events": events}).status_code == 200
    stored = Answer.objects.get(index=index)
    assert (stored.values["why"], len(stored.events), stored.events[0]["type"]) == ("ab é 🙂", 5000, "x")


@pytest.mark.parametrize("model", [Answer, Event, PlannedStep, Version, Truth, AuditEntry])
@pytest.mark.parametrize("statement", ["UPDATE {table} SET {column} = {column}", "DELETE FROM {table}"])
def test_the_database_refuses_to_change_the_record(reader, model, statement):
    reader.until("final")
    reader.post("events", {"index": 1, "events": [{"type": "slip", "note": "I meant no"}]})
    names = {"table": model._meta.db_table, "column": "study_id" if hasattr(model, "study") else "index"}
    with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format(**names))


def test_the_database_refuses_a_second_answer_to_a_step(reader):
    reader.send()
    with pytest.raises(DatabaseError, match="duplicate key"):
        Answer.objects.bulk_create([Answer.objects.get()])


def test_a_step_takes_two_statements_wherever_the_reader_is():
    reader = new_reader(launch_study([{**case_rows()[0], "case": str(n)} for n in range(30)]))
    step = reader.until("initial")
    for _ in range(58):
        with CaptureQueriesContext(connection) as queries:
            step = reader.send(step).json()
        assert len(queries) == 2


def test_a_closed_study_takes_no_answer_but_confirms_a_stored_one(reader):
    initial = reader.until("initial")
    final = reader.send(initial).json()
    close_study(reader.reader.study)
    assert refusal(reader.send(final)) == (409, "closed")
    assert reader.send(initial).json()["key"] == "closed"


def test_a_revoked_link_leads_nowhere(reader):
    step = reader.until("initial")
    Reader.objects.update(token=None)
    responses = [reader.get(), reader.send(step), reader.get(step["case"]["views"][0]["url"] + "0")]
    assert [response.status_code for response in responses] == [404] * 3


def test_readers_wait_for_launch_and_for_the_opening_date():
    assert new_reader(load_study(name="draft")).step["key"] == "opening"
    opens = timezone.now() + timedelta(days=1)
    reader = new_reader(launch_study(schedule={"opens": opens.isoformat()}))
    assert (reader.step["kind"], reader.step["opens_at"]) == ("wait", opens.isoformat())
    assert refusal(reader.send(consent="yes")) == (409, "early")


def test_the_minimum_viewing_time_holds_on_the_servers_clock():
    reader = new_reader(launch_study(schedule={"minimum_seconds": 60}))
    step = reader.until("initial")
    assert refusal(reader.send(step, visible_ms=61_000)) == (409, "early")
    Reader.objects.update(last_answer_at=timezone.now() - timedelta(seconds=61))
    assert reader.send(step).status_code == 200


def test_a_washout_runs_from_the_last_unaided_read_of_that_batch():
    reader = new_reader(
        launch_study(arms=[{"name": "a", "flow": "separate"}], schedule={"batches": 2, "washout_days": 14})
    )
    wait = reader.until()
    ended = Answer.objects.filter(key="initial").order_by("index")[1].answered_at
    assert (wait["kind"], wait["opens_at"]) == ("wait", (ended + timedelta(days=14)).isoformat())
    assert (wait["next"], wait["case"], wait["sitting"]) == ([], None, {"number": 3, "total": 4})
    assert refusal(reader.send(wait)) == (409, "early")
    Reader.objects.update(resume_at=timezone.now())
    aided = reader.until("final")
    assert (aided["advice"]["status"], aided["earlier"]) == ("given", [])


def test_those_who_decline_or_fail_screening_get_no_place():
    study = launch_study(screening=[{"name": "licensed", "text": "?", "options": ["no", "yes"], "expect": ["yes"]}])
    assert new_reader(study).send(consent="no").json()["key"] == "declined"
    assert new_reader(study).until()["key"] == "screened_out"
    assert not Reader.objects.filter(holds_place=True).exists()
    passed = new_reader(study)
    passed.send()
    assert passed.send(licensed="yes").json()["key"] == "initial"


def test_it_counts_what_the_monitor_flags():
    rows = [*case_rows(3), {**case_rows()[1], "case": "catch", "use": "check"}]
    check = {"name": "pick", "text": "Pick b", "options": ["a", "b"], "expect": ["b"]}
    reader = new_reader(launch_study(rows, after=[{"name": "end", "questions": [check]}]))
    step = reader.until("initial")
    reader.post("events", {"index": step["index"], "events": [{"type": "media_failure"}]})
    reader.until(visible_ms=300)
    found = reader.reader
    assert (found.cases_done, found.fast_answers, found.failed_checks, found.media_failures) == (4, 4, 2, 1)
    assert not found.varied
    other = new_reader(found.study)
    other.until(decide=lambda step: {"answer": "no"} if step["case"] and step["case"]["number"] == 2 else {})
    assert other.reader.varied


@pytest.mark.parametrize("keep", [True, False])
def test_a_reader_who_withdraws_chooses_whether_the_answers_stay(keep):
    reader = new_reader(launch_study(debrief="The AI was simulated."), name="Reader one")
    reader.until("final")
    step = reader.post("withdraw", {"keep_answers": keep}).json()
    assert (step["key"], step["html"]) == ("withdrawn", "<p>The AI was simulated.</p>\n")
    assert Answer.objects.count() == (2 if keep else 0)
