"""Each example's flow, on a shortened copy."""

import pytest
from playwright.sync_api import expect

from studies import examples
from studies.editing.loading import store_folder_media
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.rehearsal.copies import make_disposable_copy
from tests.browser.room import Room


@pytest.fixture
def example(server, page, tmp_path):
    def make(name, cases, arm=None):
        examples.write(name, tmp_path, cases)
        study = make_disposable_copy(*store_folder_media(tmp_path), "pilot", arm=arm)
        (reader,) = invite_readers(study, [Invitee()])
        room = Room(page, reader.link)
        room.reader = reader
        return room

    return make


def assert_finished(room):
    assert (room.kind, room.key) == ("end", "finished")
    room.reader.refresh_from_db()
    assert room.reader.state == "finished"
    assert room.reader.answers.count() == room.reader.steps_total
    assert not room.reader.media_failures
    expect(room.page.get_by_text("Synthetic cases", exact=True)).to_be_visible()
    expect(room.page.get_by_text("Rehearsal: answers do not count")).to_be_visible()


def test_xray(example):
    room = example("xray", 2)
    room.go_on(until="initial")
    expect(room.page.locator(".advice")).to_have_count(0)
    room.go_on(until="final")
    expect(room.page.locator(".advice")).to_be_visible()
    assert room.go_on()[:3] == ["final", "initial", "final"]
    assert_finished(room)


def test_mri(example, audit):
    room = example("mri", 2)
    room.go_on(until="initial")
    expect(room.page.locator(".stage-host canvas:visible")).to_have_count(3)
    audit(room.page)
    assert room.go_on().count("final") == 2
    assert_finished(room)


def test_ecg(example):
    room = example("ecg", 2)
    room.go_on(until="feedback")
    expect(room.page.locator(".truth")).to_be_visible()
    room.go_on(until="intermediate")
    expect(room.page.locator(".advice")).to_be_visible()
    expect(room.page.locator(".explanation")).to_have_count(0)
    room.go_on(until="final")
    expect(room.page.locator(".explanation")).to_be_visible()
    expect(room.page.locator(".own")).to_have_count(2)
    room.go_on()
    assert_finished(room)


def test_endoscopy(example, audit):
    room = example("endoscopy", 2)
    room.go_on(until="tasks")
    room.pick(tasks="colitis")
    audit(room.page)
    room.confirm()
    room.go_on(until="initial")
    room.press(".5E")
    room.confirm()
    room.press(".0Q0")
    audit(room.page)
    room.confirm()
    assert room.go_on().count("final") == 1
    given = [answer.values for answer in room.reader.answers.filter(key__in=["initial", "final"]).order_by("index")]
    assert given[:2] == [
        {"answer": "5", "confidence": "3"},
        {"answer": "0", "confidence": "1", "usefulness": "uncertain"},
    ]
    assert_finished(room)


def test_polyps(example):
    room = example("polyps", 6)
    room.go_on(until="final")
    expect(room.page.locator(".own")).to_have_count(0)
    expect(room.question("perceived_advice")).to_be_visible()
    room.go_on()
    reads = room.reader.answers.filter(key__in=["initial", "final"]).order_by("index")
    assert [read.key for read in reads] == (["initial"] * 3 + ["final"] * 3) * 2
    assert_finished(room)


def test_prices(example):
    room = example("prices", 2, arm="feature_importance")
    room.go_on(until="final")
    expect(room.page.locator(".own")).to_contain_text("900 USD")
    expect(room.page.locator(".facts")).to_contain_text("Bedrooms")
    expect(room.page.locator(".features .bar").first).to_be_visible()
    assert room.go_on()[-4:] == ["questionnaire"] * 3 + ["debrief"]
    expect(room.page.locator(".code")).to_have_text("PILOT")
    assert_finished(room)
