"""Readers who step off the straight path: reloads, second tabs, slow lines and crowds at the door."""

import json
import re

from playwright.sync_api import expect

from harness.server import eventually
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from tests.browser.reading.test_crowd import come_from, go_in, platform, return_with  # noqa: F401
from tests.browser.room import Room
from tests.studies.media.samples import clip

ONE_PLAY = {"views": [{"column": "clip", "max_plays": 1}]}
PAUSED = "document.querySelector('video').paused"


def frame_of(room):
    return int(room.page.locator(".viewer-slice").inner_text().split()[1])


def test_a_reload_in_mid_play_neither_gives_the_play_back_nor_loses_it(enter, tmp_path):
    clip(tmp_path / "a.webm", frames=600)
    room = enter(task=ONE_PLAY, columns={"clip": "a.webm"}, cases=1)
    room.press("k")
    room.page.wait_for_selector(".viewer-slice:text-matches('Frame [0-9]{2,} ')")
    room.page.reload()
    room.settle()
    eventually(room.reader.events.filter(type="play_counted", details__seconds__gt=0.5).exists)
    expect(room.page.locator(".viewer-plays")).to_have_text("Plays left: 0")
    room.press("k")
    expect(room.page.locator(".viewer-transport button")).to_have_accessible_name("Pause")
    assert frame_of(room) >= 9


def test_a_play_that_is_granted_late_does_not_run_out_behind_pause(enter, tmp_path):
    clip(tmp_path / "a.webm", frames=600)
    room = enter(task=ONE_PLAY, columns={"clip": "a.webm"}, cases=1)
    held = []
    room.page.route("**/plays", lambda route: held.append(route), times=1)
    with room.page.expect_request("**/plays"):
        room.press("k")
    room.page.click("#pause")
    held[0].continue_()
    expect(room.page.locator(".viewer-plays")).to_have_text("Plays left: 0")
    assert room.page.evaluate(PAUSED)
    room.page.get_by_role("button", name="Go on").click()
    room.page.locator(".viewer-transport button").click()
    expect(room.page.locator(".viewer-transport button")).to_have_accessible_name("Pause")


def test_a_clip_seen_through_elsewhere_counts_in_a_window_that_was_already_open(enter, new_context, tmp_path):
    clip(tmp_path / "a.webm", frames=4)
    room = enter(task=ONE_PLAY, columns={"clip": "a.webm"}, cases=1)
    other = Room(new_context().new_page(), room.reader.link)
    other.press("k")
    eventually(lambda: other.page.evaluate(PAUSED) and room.reader.events.filter(details__ended=True).exists())
    room.hide(True)
    room.hide(False)
    expect(room.page.locator(".viewer-plays")).to_have_text("Plays left: 0")
    room.go_on(until="final")


def test_a_crowd_at_the_last_places_fills_each_arm_once_and_the_rest_get_their_code(study_of, server, new_context):
    link = {"parameter": "PID", "completion_code": "PAID"}
    study = study_of(open_link=link, readers=2, arms=[{"name": "one"}, {"name": "two"}], cases=1)
    context, rooms, held = new_context(), [], []
    for participant in "abcd":
        page = context.new_page()
        page.goto(f"{server.url}/join/{study.join_code}/?PID={participant}")
        rooms.append(go_in(page, "Start"))
        page.route("**/answers", lambda route: held.append(route), times=1)
        with page.expect_request("**/answers"):
            rooms[-1].press(["1", "Enter"])
    eventually(lambda: page.evaluate("true") and len(held) == len(rooms))
    for route in held:
        route.continue_()
    for room in rooms:
        room.reaches(1)
    assert sorted(study.readers.values_list("arm", flat=True)) == ["", "", "one", "two"]
    for room in rooms:
        room.go_on()
    assert sorted(room.page.inner_text(".code") for room in rooms) == ["FULL", "FULL", "PAID", "PAID"]


def test_a_participant_who_leaves_in_one_tab_has_left_in_the_other(platform, page):  # noqa: F811
    come_from(platform, page, "ann")
    room = go_in(page, "Start")
    room.go_on(until="final")
    second = Room(page.context.new_page(), page.url)
    for control in ("#help", "#withdraw", "label:has([value=erase])", "dialog[open] .danger"):
        page.click(control)
    expect(page.locator(".code")).to_have_text("WITHDRAWN")
    expect(page.locator("#pause")).to_be_hidden()
    second.press(["1", "e", "Enter"])
    expect(second.main).to_contain_text("All your answers have been erased.")
    page.go_back()
    page.click("#start")
    expect(page.locator(".code")).to_have_text("WITHDRAWN")


def test_the_traffic_before_the_first_decision_tells_neither_advice_nor_arm(study_of, new_context, tmp_path):
    for name, frames in (("a", 4), ("b", 5)):
        clip(tmp_path / f"{name}.webm", frames=frames)
    task = {**ONE_PLAY, "advice": {"text": "sentence", "media": "aided"}}
    columns = {"clip": "a.webm", "aided": "b.webm", "sentence": "The AI sees no fracture"}
    arms = [{"name": "aided"}, {"name": "control", "flow": "unaided"}]
    schedule = {"closes": "2100-01-01T00:00:00Z"}
    study = study_of(task=task, columns=columns, arms=arms, readers=2, schedule=schedule, cases=1)

    def traffic(reader):
        page, seen = new_context().new_page(), set()

        def note(route):
            reply = route.fetch()
            seen.add((route.request.url, reply.status, reply.body().decode("latin-1")))
            route.fulfill(response=reply)

        page.route(re.compile(reader.token), note)
        room = Room(page, reader.link)
        room.go_on(until="initial")
        with page.expect_response(lambda reply: reply.url.endswith("plays") and reply.json()["ended"]):
            room.press("k")
        page.unroute_all(behavior="wait")
        return {json.dumps(exchange).replace(reader.token, "") for exchange in seen}

    first, second = map(traffic, invite_readers(study, [Invitee()] * 2))
    assert set(study.readers.values_list("arm", flat=True)) == {"aided", "control"}
    assert first == second
    assert not re.search(r"fracture|/aided/|\bcontrol\b", "".join(first))
