"""No decision before its clip was shown, and no play given back."""

from playwright.sync_api import expect

from harness.server import eventually
from tests.browser.room import Room
from tests.studies.media.samples import clip

LIMITED = {"views": [{"column": "clip", "max_plays": 2}], "advice": {"media": "aided", "in_words": False}}


def play_through(room):
    with room.page.expect_response(lambda reply: reply.url.endswith("plays") and reply.json()["ended"]):
        room.press("k")


def is_held_back(room, words):
    room.press(["1", "e", "Enter"])
    expect(room.notice).to_have_text(words)
    return room.main.get_attribute("data-state") == "ready"


def test_a_limited_clip_is_seen_through_and_counted_on_every_device(enter, new_context, tmp_path):
    clip(tmp_path / "a.webm", frames=4)
    clip(tmp_path / "b.webm", frames=5)
    room = enter(task=LIMITED, columns={"clip": "a.webm", "aided": "b.webm"}, cases=1)
    room.press([".", "End"])
    assert is_held_back(room, "Play the clip to its end before you decide.")
    play_through(room)

    other = Room(new_context().new_page(), room.reader.link)
    expect(other.page.locator(".viewer-plays")).to_have_text("Plays left: 1")
    play_through(other)
    room.press("k")
    expect(room.page.locator(".viewer-plays")).to_have_text("Plays left: 0")
    expect(room.page.locator(".viewer-transport button")).to_be_disabled()
    assert room.page.evaluate("document.querySelector('video').paused")

    room.confirm()
    assert is_held_back(room, "Play the clip to its end before you decide.")
    play_through(room)
    room.confirm()
    assert room.key == "finished"


def test_an_interrupted_play_goes_on_where_it_stopped(enter, new_context, tmp_path):
    clip(tmp_path / "a.webm", frames=600)
    room = enter(task={"views": [{"column": "clip", "max_plays": 1}]}, columns={"clip": "a.webm"}, cases=1)
    room.press("k")
    room.page.wait_for_selector(".viewer-slice:text-matches('Frame ([7-9]|[0-9]{2,}) ')")
    room.press("k")
    eventually(room.reader.events.filter(type="play_counted", details__seconds__gt=0.5).exists)

    other = Room(new_context().new_page(), room.reader.link)
    assert int(other.page.locator(".viewer-slice").inner_text().split()[1]) >= 6
    expect(other.page.locator(".viewer-plays")).to_have_text("Plays left: 0")
    other.press("k")
    expect(other.page.locator(".viewer-transport button")).to_have_accessible_name("Pause")


def test_a_clip_that_did_not_start_by_itself_must_be_started(enter, tmp_path):
    clip(tmp_path / "a.webm", frames=4)
    room = enter(task={"views": ["clip"]}, columns={"clip": "a.webm"}, cases=1)
    assert is_held_back(room, "Play the clip before you decide.")
    room.press("k")
    room.confirm()
    expect(room.notice).to_be_empty()
