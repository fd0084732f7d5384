"""The blind as the browser meets it, and computers that several people use."""

import json

from playwright.sync_api import expect

from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from tests.browser.room import Room


def test_the_next_case_is_fetched_ahead_but_never_its_explanation(enter, page):
    fetched = []
    page.on("request", lambda request: "/media/" in request.url and fetched.append(request.url.split("/")[-3:-1]))
    task = {"views": ["image"], "explanations": [{"kind": "heatmap", "column": "map"}]}
    with page.expect_request("**/media/2/view0/*"):
        room = enter(task=task, columns={"image": "a.png", "map": "b.png"})
    assert fetched == [["1", "view0"], ["2", "view0"]]
    room.go_on(until="final")
    with page.expect_request("**/media/3/view0/*"):
        room.go_on(until="initial")
    assert fetched == [["1", "view0"], ["2", "view0"], ["1", "explanation0"], ["3", "view0"]]


def test_the_next_person_on_a_shared_computer_finds_nothing_of_the_last(enter, page, server):
    referrers = []
    page.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    room = enter("final")
    page.route("**/answers", lambda route: route.abort())
    room.press(["2", "e", "Enter"])
    expect(room.notice).to_contain_text("kept on this device")
    page.goto(server.url + "/read/")
    page.unroute("**/answers")

    kept = page.context.storage_state(indexed_db=True)
    assert kept["cookies"] == []
    assert "unsent" in json.dumps(kept)
    assert room.reader.token not in json.dumps(kept) + page.evaluate("JSON.stringify(sessionStorage)")
    assert not [referrer for referrer in referrers if room.reader.token in referrer]

    (second,) = invite_readers(room.reader.study, [Invitee()])
    assert Room(page, second.link).go_on(until="initial") == ["consent"]
    assert (room.reader.answers.count(), second.answers.count()) == (2, 1)
