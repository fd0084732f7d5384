"""Requests that arrive at the same moment, each on its own connection."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from studies.lifecycle.states import close_study
from studies.models import Answer, Reader, Report
from studies.reading.admission import admit_participant
from studies.refusals import Refused
from tests.making import Visitor, launch_study, new_reader

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*calls):
    barrier = Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            barrier.wait()
            return call()
        except Refused as refused:
            return refused
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def test_double_clicks_all_succeed_and_store_one_answer_and_one_plan():
    reader = new_reader(launch_study())
    for count in range(1, 10):
        step = reader.step
        responses = at_once(*(partial(Visitor(reader.reader).send, step) for _ in range(3)))
        assert [response.status_code for response in responses] == [200] * 3
        assert Answer.objects.count() == count
    assert reader.reader.steps.count() == 8


def test_of_two_tabs_with_different_answers_the_one_that_is_acknowledged_is_stored():
    reader = new_reader(launch_study())
    step = reader.until("initial")
    while step["kind"] != "end":
        responses = at_once(*(partial(Visitor(reader.reader).send, step, answer=answer) for answer in ("yes", "no")))
        statuses = dict(zip((response.status_code for response in responses), ("yes", "no"), strict=True))
        assert statuses.keys() == {200, 409}
        assert Answer.objects.get(index=step["index"]).values["answer"] == statuses[200]
        step = reader.step


def test_readers_who_enrol_at_the_same_moment_fill_balanced_blocks():
    profile = [{"name": "role", "text": "?", "options": ["a", "b"]}]
    arms = [{"name": "p"}, {"name": "q"}, {"name": "r"}]
    study = launch_study(profile=profile, stratify_by=["role"], arms=arms)
    readers = [new_reader(study) for _ in range(12)]
    at_once(*(partial(reader.send, reader.until("profile"), role="ab"[n % 2]) for n, reader in enumerate(readers)))
    assert set(Counter(Reader.objects.values_list("stratum", "arm")).values()) == {2}
    assert sorted(Reader.objects.values_list("place", flat=True)) == sorted([*range(6)] * 2)


def test_a_quota_holds_against_a_rush():
    study = launch_study(open_link={"parameter": "id", "quota": 3})
    admitted = at_once(*(partial(admit_participant, study.join_code, {"id": str(n // 2)}, "key") for n in range(12)))
    readers = [Visitor(reader) for reader in set(admitted)]
    responses = at_once(*(partial(reader.send, reader.step) for reader in readers))
    assert Counter(response.json()["key"] for response in responses) == {"initial": 3, "full": 3}


def test_closing_waits_for_answers_under_way_so_that_none_comes_after_it():
    study = launch_study()
    readers = [new_reader(study) for _ in range(8)]

    def close_and_count():
        close_study(study)
        return Answer.objects.count()

    *responses, counted = at_once(*(partial(r.send, r.until("initial")) for r in readers), close_and_count)
    assert counted == Answer.objects.count() == 8 + sum(response.status_code == 200 for response in responses)


def test_the_last_readers_finishing_together_make_one_report():
    study = launch_study(readers=3, debrief="d")
    readers = [new_reader(study) for _ in range(3)]
    at_once(*(partial(reader.send, reader.until("debrief")) for reader in readers))
    study.refresh_from_db()
    assert (study.state, Report.objects.count()) == ("closed", 1)
