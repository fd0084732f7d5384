"""The page runs on a scripted clock here, so the sums are exact. `./run bench reading` uses the real one."""

import pytest
from playwright.sync_api import expect

from harness.server import eventually


@pytest.fixture
def timed(enter, page):
    """A room at its first case, whose clock moves only by `page.clock.run_for`."""

    def make(**study):
        page.clock.install(time=0)
        room = enter("consent", **study)
        page.clock.pause_at(3600)
        room.press(["1", "Enter"])
        page.wait_for_selector("#room[data-index='1']")
        return room

    return make


def painted(room):
    """Lets frames pass one by one until the step is ready, so its clock has run for one frame at most."""
    eventually(lambda: room.main.get_attribute("data-state") == "ready" or room.page.clock.run_for(16))


def times(room, index=1):
    room.press(["1", "e", "Enter"])
    room.page.wait_for_selector(f"#room[data-index='{index + 1}']")
    answer = room.reader.answers.get(index=index)
    return answer.visible_ms, answer.hidden_ms


def about(*milliseconds):
    return pytest.approx(milliseconds, abs=20)


def test_hidden_and_paused_time_is_kept_apart(timed):
    task = {"views": ["image"], "explanations": [{"kind": "heatmap", "column": "map"}]}
    room = timed(task=task, columns={"image": "a.png", "map": "b.png"}, arms=[{"name": "all", "flow": "ai_first"}])
    painted(room)
    room.page.clock.run_for(1200)
    room.hide(True)
    room.page.clock.run_for(60_000)
    room.hide(False)
    room.page.clock.run_for(300)
    room.page.get_by_role("button", name="Pause").click()
    room.hide(True)
    room.page.clock.run_for(4000)
    room.hide(False)
    room.page.clock.run_for(5000)
    room.page.get_by_role("button", name="Go on").click()
    expect(room.heading).to_be_focused()
    room.page.clock.run_for(500)
    assert times(room) == about(2000, 69_000)
    *away, overlay, view = room.reader.answers.get(index=1).events
    assert [event["type"] for event in away] == ["hidden", "visible", "paused", "hidden", "visible", "resumed"]
    assert (overlay["type"], view["type"]) == ("overlay_viewed", "viewed")
    assert (overlay["ms"], view["ms"]) == about(2000, 2000)


def test_time_before_a_reload_is_counted_once(timed):
    room = timed()
    for _ in range(2):
        painted(room)
        room.page.clock.run_for(3000)
        room.hide(True)
        room.hide(False)
        room.page.reload()
        room.page.wait_for_selector("#room[data-index='1']")
    painted(room)
    room.page.clock.run_for(1000)
    visible, _ = times(room)
    assert visible == pytest.approx(7000, abs=60)

    painted(room)
    room.page.clock.run_for(500)
    assert times(room, 2) == about(500, 0)
    eventually(lambda: room.reader.events.filter(type="open", index=1).count() == 3)


def test_time_runs_from_the_painted_image_to_the_confirmation(timed, page):
    held = []
    page.route("**/media/1/**", lambda route: held.append(route))
    room = timed(task={"views": ["image"]}, columns={"image": "a.png"})
    page.clock.run_for(8000)
    room.press(["1", "e"])
    expect(page.locator(".question :checked")).to_have_count(0)
    page.unroute("**/media/1/**")
    painted(room)
    page.clock.run_for(2500)

    page.context.set_offline(True)
    room.press(["1", "e", "Enter"])
    expect(room.notice).to_contain_text("No connection")
    page.clock.run_for(30_000)
    page.context.set_offline(False)
    eventually(lambda: page.clock.run_for(1000) or room.index == 2)
    answer = room.reader.answers.get(index=1)
    assert (answer.visible_ms, answer.hidden_ms) == about(2500, 0)


def test_the_minimum_viewing_time_counts_visible_time_only(timed):
    room = timed(schedule={"minimum_seconds": 600})
    painted(room)
    room.page.clock.run_for(2100)
    room.hide(True)
    room.page.clock.fast_forward(900_000)
    room.hide(False)
    room.page.clock.run_for(1000)
    room.press(["1", "e", "Enter"])
    expect(room.button).to_contain_text("Confirm in 597 s")
    assert room.main.get_attribute("data-state") == "ready"

    # The server's clock has hardly moved, so it still refuses, and the picks stay.
    room.page.clock.fast_forward(600_000)
    room.press(["Enter"])
    expect(room.notice).to_contain_text("too soon")
    expect(room.page.locator(".question :checked")).to_have_count(2)
    assert room.reader.answers.count() == 1


def test_time_left_follows_the_readers_pace(timed):
    room = timed(cases=12)
    for index in range(1, 5):
        painted(room)
        room.page.clock.fast_forward(29_000)
        times(room, index)
    expect(room.page.locator("#place")).to_have_text("Case 3 of 12")
    expect(room.page.locator("#time-left")).to_have_text("about 10 min left")


def test_the_time_that_each_explanation_was_open_is_logged(enter):
    explanations = [{"kind": "text", "column": "why"}, {"kind": "similar", "column": "like"}]
    room = enter(
        "final",
        task={"views": ["image"], "explanations": explanations},
        columns={
            "image": "a.png",
            "why": "A step in the cortex.",
            "like": "b.png: Broken | c.png",
            "b": "b.png",
            "c": "c.png",
        },
    )
    panes = room.page.locator(".stage-host canvas:visible")
    expect(panes).to_have_count(3)
    room.page.get_by_text("Similar cases").click()
    expect(panes).to_have_count(1)
    room.page.get_by_text("Similar cases").click()
    expect(panes).to_have_count(3)
    room.go_on(until="initial")

    answer = room.reader.answers.get(key="final")
    for kind, stretches in (("text", 1), ("similar", 2)):
        events = [event for event in answer.events if event.get("kind") == kind]
        assert [event["type"] for event in events] == ["explanation_opened", "explanation_closed"] * stretches
        for opened, closed in zip(events[::2], events[1::2], strict=True):
            assert closed["duration_ms"] == pytest.approx(closed["at_ms"] - opened["at_ms"], abs=2)
        assert events[-1]["at_ms"] == answer.visible_ms
