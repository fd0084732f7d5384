"""Nothing is lost and nothing is doubled."""

from subprocess import run

import pytest
from PIL import Image
from playwright.sync_api import expect

from studies.editing.loading import load_folder
from studies.media.clips import ffmpeg
from studies.models import Reader
from tests.browser.room import Room

IMAGES = {"task": {"views": ["image"]}, "columns": {"image": ["a.png", "b.png", "c.png"]}}


def reads(room):
    return [(a.key, a.values["answer"]) for a in room.reader.answers.filter(index__gt=0).order_by("index")]


def test_a_double_click_answers_once_and_reports_no_failure(enter):
    room = enter()
    room.press("1e")
    room.button.dblclick()
    room.reaches(2)
    # The second click may also come late, when the next step is already under the pointer.
    room.question("answer").locator("input").first.dispatch_event("click", {"detail": 2})
    expect(room.page.locator(".question :checked")).to_have_count(0)
    expect(room.page.locator(".fault:not(:empty)")).to_have_count(0)
    expect(room.notice).to_be_empty()
    assert reads(room) == [("initial", "yes")]


def test_a_held_enter_key_skips_no_page(enter):
    room = enter("consent", instructions="Read this.")
    room.press("1")
    room.page.keyboard.down("Enter")
    room.reaches(1)
    expect(room.button).to_have_attribute("aria-disabled", "false")
    room.page.keyboard.down("Enter")
    assert (room.key, room.main.get_attribute("data-state")) == ("instructions", "ready")


def test_of_two_tabs_the_first_answer_stands(enter):
    room = enter()
    other = Room(room.page.context.new_page(), room.reader.link)
    room.press("1e")
    other.press("2e")
    room.confirm()
    other.confirm()
    expect(other.notice).to_contain_text("the first answer stands")
    expect(other.page.locator(".own")).to_contain_text("Yes")
    assert reads(room) == [("initial", "yes")]

    room.go_on(until="initial")
    other.hide(False)
    other.reaches(room.index)


def test_back_reload_and_another_device_show_the_current_step(enter, new_context, server):
    room = enter("final")
    room.page.reload()
    room.reaches(2)
    room.page.goto(f"{server.url}/health/live")
    elsewhere = Room(new_context().new_page(), room.reader.link)
    elsewhere.go_on(until="initial")
    room.page.go_back()
    room.reaches(3)
    assert reads(room) == [("initial", "yes"), ("final", "yes")]

    # The last answer that this browser saw is no longer the reader's last.
    room.page.get_by_role("button", name="Help").click()
    expect(room.page.get_by_role("button", name="Leave the study")).to_be_visible()
    expect(room.page.get_by_role("button", name="Flag a slip")).to_be_hidden()


def test_an_answer_waits_on_the_device_while_the_network_is_down(enter):
    room = enter()
    room.press("2e")
    room.page.context.set_offline(True)
    room.press(["Enter"])
    expect(room.notice).to_contain_text("Your answer is kept on this device")
    room.press(["1", "Enter"])
    expect(room.page.locator(".advice")).to_have_count(0)
    assert reads(room) == []
    room.page.get_by_role("button", name="Pause").click()
    pause = room.page.get_by_role("dialog")
    expect(pause.get_by_text("has not reached the server")).to_be_visible()
    expect(pause.get_by_text("is saved")).to_be_hidden()

    room.page.context.set_offline(False)
    room.reaches(2)
    expect(pause.get_by_text("has not reached the server")).to_be_hidden()
    expect(pause.get_by_text("is saved")).to_be_visible()
    expect(room.notice).to_be_empty()
    assert reads(room) == [("initial", "no")]


def test_a_waiting_answer_outlives_its_tab_a_sign_in_page_and_a_tab_that_is_behind(enter):
    room = enter()
    context = room.page.context
    behind = Room(context.new_page(), room.reader.link)
    room.go_on(until="final")
    context.route("**/answers", lambda route: route.fulfill(content_type="text/html", body="<p>Sign in to Wi-Fi"))
    for tab in (room, behind):
        tab.press(["2", "e", "Enter"])
        expect(tab.notice).to_contain_text("kept on this device")
        tab.page.close()
    context.unroute("**/answers")

    assert Room(context.new_page(), room.reader.link).index == 3
    assert reads(room) == [("initial", "yes"), ("final", "no")]


def test_an_answer_whose_reply_is_lost_is_stored_once(enter):
    room = enter()

    def lose_reply(route):
        route.fetch()
        route.abort()

    room.page.route("**/answers", lose_reply, times=1)
    room.press("2e")
    room.confirm()
    expect(room.notice).to_be_empty()
    assert reads(room) == [("initial", "no")]


def test_a_server_killed_mid_study_loses_nothing(enter, server):
    room = enter("final", **IMAGES)
    room.press("2e")
    with server.down("web"):
        room.press(["Enter"])
        expect(room.notice).to_contain_text("kept on this device")
    room.reaches(3)
    room.go_on()
    assert room.key == "finished"
    assert reads(room) == [("initial", "yes"), ("final", "no"), *[("initial", "yes"), ("final", "yes")] * 2]


def test_a_file_that_is_corrected_after_it_was_fetched_ahead_is_shown_as_corrected(enter, page, tmp_path):
    with page.expect_response("**/media/2/view0/*"):
        room = enter("final", **IMAGES)
    Image.new("L", (16, 16), 7).save(tmp_path / "b.png")
    load_folder(tmp_path, reason="It was another patient's.")
    room.go_on(until="initial")
    middle = "canvas => canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[0]"
    assert page.locator("canvas").evaluate(middle) == 7


def test_a_link_revoked_mid_study_says_so(enter):
    room = enter()
    Reader.objects.update(token=None)
    room.press(["1", "e", "Enter"])
    expect(room.page.get_by_role("heading")).to_have_text("This link does not work")


@pytest.mark.parametrize("kind", ["image", "clip"])
def test_a_case_that_stays_blank_cannot_be_answered(enter, tmp_path, audit, kind):
    if kind == "clip":
        run([ffmpeg(), "-v", "error", "-f", "lavfi", "-i", "testsrc=d=1:s=64x64", tmp_path / "a.avi"], check=True)
    room = enter("consent", task={"views": ["image"]}, columns={"image": "a.avi" if kind == "clip" else "a.png"})
    room.page.route("**/media/**", lambda route: route.fulfill(body="no medium"))
    room.press(["1", "Enter"])
    expect(room.page.get_by_text("This case could not be shown")).to_be_visible()
    room.press(["1", "e", "Enter"])
    expect(room.page.locator(".question :checked")).to_have_count(0)
    audit(room.page)

    room.page.unroute("**/media/**")
    room.page.get_by_role("button", name="Try again").click()
    room.reaches(1)
    room.press("2e")
    room.fill_in()
    room.confirm()
    assert reads(room) == [("initial", "no")]
    assert room.reader.events.filter(type="media_failure", index=1).exists()
