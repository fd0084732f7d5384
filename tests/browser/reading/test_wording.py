"""What a reader is shown at the edges, in each language."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from studies.models import Reader
from studies.readers.erasure import erase_reader
from tests.browser.reading.test_phone import PHONE
from tests.browser.room import Room

LINES = "node => Math.round(node.offsetHeight / parseFloat(getComputedStyle(node).lineHeight))"


def test_a_fact_wraps_on_a_phone_only_where_it_was_typed(enter, new_context):
    columns = {"image": "a.png", "note": "PSA <4 & rising since May\nno biopsy", "sex": "F"}
    task = {"views": ["image"], "facts": ["age", "note", "sex"]}
    room = enter(page=new_context(**PHONE).new_page(), task=task, columns=columns, cases=1)
    assert [fact.evaluate(LINES) for fact in room.page.locator(".facts dd").all()] == [1, 2, 1]


@pytest.mark.parametrize(
    ("language", "left", "erased"), [("en", "left", "erased"), ("it", "abbandonato", "cancellate")]
)
def test_a_reader_whom_the_coordinator_erased_is_not_told_that_they_left(enter, language, left, erased):
    room = enter(cases=1, language=language)
    erase_reader(room.reader, None, "A test entry")
    room.page.reload()
    expect(room.main).to_contain_text(erased)
    expect(room.main).not_to_contain_text(left)


@pytest.mark.parametrize(("language", "advice"), [("en", "enter this code"), ("it", "inserisca questo codice")])
def test_a_code_without_an_address_says_where_it_goes(study_of, server, page, language, advice):
    study = study_of(open_link={"parameter": "PID", "completion_code": "PAID"}, language=language, cases=1)
    page.goto(f"{server.url}/join/{study.join_code}/?PID=a")
    page.click("#start")
    room = Room(page)
    room.press(["2", "Enter"])
    expect(page.locator(".code")).to_have_text("DECLINED")
    expect(room.main).to_contain_text(advice)


@pytest.mark.parametrize("language", ["en", "it"])
def test_rounding_puts_no_return_after_the_closing(enter, language):
    closes = (timezone.now() + timedelta(days=20)).replace(second=50, microsecond=0)
    schedule = {"washout_days": 14, "closes": closes.isoformat()}
    room = enter("", cases=1, arms=[{"name": "all", "flow": "separate"}], schedule=schedule, language=language)
    Reader.objects.update(resume_at=closes - timedelta(seconds=30))
    room.page.reload()
    expect(room.page.locator("time span")).to_contain_text([f":{closes:%M}:20", f":{closes:%M}:50"])
