"""Answers that meet another request half-way, and values of a form that no question here takes."""

import csv
import json

import pytest

from studies.exports.tables import TABLES, stream_table
from studies.lifecycle.states import close_study
from studies.models import Answer, Event, Reader
from studies.reading import answering, events
from tests.making import case_rows, first_values, launch_plain, load_plain, new_reader

pytestmark = pytest.mark.django_db
# As JSON, since some of them have no spelling in Python that `json.dumps` would keep.
ODD_VALUES = [
    "[1, 2.5]",
    '{"x": 1}',
    '{"a": "uncertain"}',
    '[{"x": 1}, {"x": "a"}]',
    "[{}]",
    '[""]',
    '{"\\u0000\\ud800": "\\u0000\\ud800"}',
    '{"\\ud800": [1]}',
    '[1, "a"]',
    "[[1]]",
    "[true]",
    '{"x": null}',
    "[1e400]",
    '{"x": -1e400}',
    f"[{10**400}]",
]


def just_before_storing(monkeypatch, action):
    """Let `action` happen once, after the next answer has been checked and before it is stored."""
    check = answering._require_acceptable

    def check_then_act(position, sent):
        visible = check(position, sent)
        monkeypatch.setattr(answering, "_require_acceptable", check)
        action()
        return visible

    monkeypatch.setattr(answering, "_require_acceptable", check_then_act)


@pytest.mark.parametrize(("key", "question"), [("consent", "consent"), ("initial", "answer")])
@pytest.mark.parametrize(("late_answer", "status"), [("yes", 200), ("no", 409)])
def test_an_answer_that_another_tab_overtakes_succeeds_only_if_it_is_the_same(
    monkeypatch, key, question, late_answer, status
):
    reader = new_reader(launch_plain())
    step = reader.until(key)
    just_before_storing(monkeypatch, lambda: reader.send(step, **{question: "yes"}))
    assert reader.send(step, **{question: late_answer}).status_code == status
    assert Answer.objects.get(index=step["index"]).values[question] == "yes"
    stored = Reader.objects.get()
    assert (stored.position, stored.state, stored.place) == (step["index"] + 1, "started", 0)


@pytest.mark.parametrize(
    ("interruption", "code"),
    [
        (lambda reader: close_study(reader.reader.study), "closed"),
        (lambda reader: reader.post("withdraw", {"keep_answers": True}), "closed"),
        (lambda reader: Reader.objects.update(token=None), "unknown"),
    ],
    ids=["closed", "withdrawn", "revoked"],
)
def test_an_answer_that_an_ending_overtakes_is_neither_stored_nor_acknowledged(monkeypatch, interruption, code):
    reader = new_reader(launch_plain())
    step = reader.until("initial")
    just_before_storing(monkeypatch, lambda: interruption(reader))
    assert reader.send(step).json()["code"] == code
    assert not Answer.objects.filter(key="initial").exists()


def test_lists_of_numbers_and_records_are_refused_by_every_question_that_does_not_ask_for_them():
    way_out = {"text": "?", "dont_know": "No idea"}
    questions = [{"name": kind, "type": kind, "options": ["a", "b"], **way_out} for kind in ("choice", "multiple")]
    questions += [{"name": kind, "type": kind, **way_out} for kind in ("scale", "number", "rating", "text")]
    follow_up = {"name": "why", "text": "?", "type": "text", "show_if": {"question": "multiple", "is": ["b"]}}
    task = {"answer": {"uncertain": True}, "questions": {"initial": [*questions, follow_up]}}
    study = launch_plain(case_rows(1), task, choose_tasks=True)
    reader = new_reader(study)

    for key in ("consent", "tasks", "initial"):
        step = reader.until(key)
        sound = first_values(step)
        for name in [*sound, "unasked"]:
            body = json.dumps({"index": step["index"], "values": sound | {name: "ODD"}})
            for odd in ODD_VALUES:
                response = reader.post("answers", body.replace('"ODD"', odd))
                assert response.status_code == 400, (name, odd)
                assert response.json()["errors"].keys() & {name, f"values.{name}"}, (name, odd)
        assert reader.step == step

    reader.until()
    tables = {name: list(csv.DictReader(stream_table(study, name))) for name in TABLES}
    assert len(tables["decisions.csv"]) == 1


def test_events_are_refused_ahead_of_the_reader_and_beyond_the_limit_but_answers_go_on(monkeypatch):
    monkeypatch.setattr(events, "MAX_EVENTS_A_READER", 2)
    reader = new_reader(launch_plain())
    index = reader.until("initial")["index"]
    pause = {"type": "pause", "note": None}
    assert reader.post("events", {"index": index + 1, "events": [pause]}).json()["code"] == "ahead"
    assert reader.post("events", {"index": index, "events": [pause, pause]}).status_code == 204
    assert reader.post("events", {"index": index, "events": [pause]}).json()["code"] == "too_many"
    assert [event.details for event in Event.objects.all()] == [{"note": None}] * 2
    assert reader.send().status_code == 200


@pytest.mark.parametrize(("on_screen", "stored"), [(1, 1), (None, 2), (3, 2)])
def test_an_answer_names_the_version_on_screen_but_never_one_that_does_not_exist_yet(on_screen, stored):
    reader = new_reader(launch_plain())
    reader.send()
    load_plain(task={"question": "Is it fractured?"}, reason="Clearer")
    reader.post("answers", {"index": 1, "values": first_values(reader.step), "version": on_screen})
    assert Answer.objects.get(index=1).version.number == stored


def test_a_page_without_a_case_has_no_clip_to_play():
    reader = new_reader(launch_plain())
    assert reader.post("media/1/view0/plays", {"play": 1}).json()["code"] == "not_shown"
