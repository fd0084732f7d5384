"""A crowd participant, from the platform's link and back to it."""

import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.room import Room

SCREENING = [{"name": "doctor", "text": "A doctor?", "options": ["yes", "no"], "expect": ["yes"]}]


class Platform(BaseHTTPRequestHandler):
    """`/ID` offers the study to that participant. `/back/ENDING` is where they return."""

    def do_GET(self):
        link = escape(f"{self.server.open_link}?PID={self.path[1:]}")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f'<h1>{escape(self.path)}</h1><a href="{link}">Open the study</a>'.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def platform(study_of, server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}"
        link = {"parameter": "PID", "quota": 1, "completion_code": "DONE-1", "completion_url": f"{address}/back/done"}
        link |= {name: {"code": name.upper(), "url": f"{address}/back/{name}"} for name in ("screened_out", "full")}
        study = study_of(open_link=link, screening=SCREENING, cases=1)
        site.open_link = f"{server.url}/join/{study.join_code}/"
        yield address
        site.shutdown()


def come_from(platform, page, participant):
    page.goto(f"{platform}/{participant}")
    page.get_by_role("link", name="Open the study").click()


def go_in(page, button):
    page.get_by_role("button", name=button).click()
    return Room(page)


def return_with(page, code):
    expect(page.locator(".code")).to_have_text(code)
    expect(page.locator("main")).not_to_contain_text("You can close")
    page.get_by_role("link", name="Return to the platform").click()
    return page.get_by_role("heading", name="/back/").inner_text()


def test_a_participant_can_always_go_on_and_returns_with_the_code_for_their_ending(platform, page, new_context, audit):
    stranger = new_context().new_page()
    come_from(platform, stranger, "unfit")
    unfit = go_in(stranger, "Start")
    unfit.go_on(until="screening")
    unfit.press(["2", "Enter"])
    assert return_with(stranger, "SCREENED_OUT") == "/back/screened_out"

    come_from(platform, page, "ann")
    go_in(page, "Start").go_on(until="initial")
    page.go_back()
    assert go_in(page, "Go on").go_on(until="final") == ["initial"]
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".personal-link")).to_have_text(page.url)
    audit(page)
    assert page.url.split("/")[-2] not in str(page.context.storage_state())

    come_from(platform, stranger, "ann")
    stranger.get_by_role("button", name="Go on").click()
    expect(stranger.get_by_role("heading")).to_have_text("You have already joined this study")
    come_from(platform, stranger, "late")
    audit(stranger)
    assert return_with(stranger, "FULL") == "/back/full"

    come_from(platform, page, "ann")
    assert go_in(page, "Go on").go_on() == ["final"]
    assert return_with(page, "DONE-1") == "/back/done"
    come_from(platform, page, "ann")
    go_in(page, "See the last page")
    assert return_with(page, "DONE-1") == "/back/done"
