"""Pages whose choices come from an uploaded file, in Chromium."""

import pytest
from playwright.sync_api import expect

from harness.server import eventually
from studies.drafts.review import review_draft
from studies.models import Calculation
from tests.colleagues import new_user, sign_in
from tests.drafting import picture, workbook
from tests.making import case_rows, launch_study

WORKER_MS = 180_000


@pytest.fixture
def owner(server):
    return new_user()


@pytest.fixture
def console(server, new_context, owner):
    page = new_context(base_url=server.url).new_page()
    sign_in(page, server.url, owner)
    return page


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size(size)
    return fits


def test_a_loose_map_is_placed_by_its_picture_and_reviewed_beside_the_one_in_force(console, owner, axe):
    rows = [row | {"image": f"X-rays/0{n}.png", "map": f"Maps/0{n}.png"} for n, row in enumerate(case_rows(2))]
    study = launch_study(rows, by=owner)
    console.goto("/studies/short/setup/files/")
    console.get_by_label("Choose files").set_input_files(file("01.png", picture("mended")))
    console.get_by_role("img", name="Maps/01.png").click(timeout=WORKER_MS)
    expect(console.get_by_role("img", name="01.png", exact=True)).to_be_visible()
    axe(console)
    assert fits_a_phone(console)
    console.get_by_role("button", name="Save this choice").click()
    console.get_by_role("link", name="Review them").click()
    expect(console.get_by_role("img", name="Maps/01.png")).to_have_count(2)
    axe(console)
    assert fits_a_phone(console)
    assert [change.key for change in review_draft(study).changes] == [("Maps/01.png",)]
    console.get_by_label("Reason").fill("The map was mirrored")
    console.get_by_role("button", name="Apply the correction").click()
    expect(console.get_by_role("heading", name="What version 2 changed")).to_be_visible()
    axe(console)


def test_the_menus_follow_the_chosen_file_and_its_sheet(console, axe):
    book = workbook(Notes="About,this\nBy,us", Reads="Rater,Case,Before,AI,After,Truth\nA,1,yes,no,no,no")
    console.goto("/analyse/")
    console.get_by_label("The decision table").set_input_files(file("own.xlsx", book))
    expect(console.get_by_label("Sheet", exact=True)).to_be_visible()
    # The reply to the choice of sheet is held back until a column has been chosen.
    held = []
    console.route("**/*menus*", lambda route: held.append(route), times=1)
    with console.expect_request("**/*menus*"):
        console.get_by_label("Sheet", exact=True).select_option("Reads")
    console.get_by_label("Reader", exact=True).select_option("Rater")
    with console.expect_request("**/*menus*"):
        held[0].continue_()
    console.get_by_label("Final decision", exact=True).select_option("After")
    axe(console)
    assert fits_a_phone(console)
    console.get_by_role("button", name="Make the report").click()
    eventually(Calculation.objects.exists)
    inputs = Calculation.objects.get().job.payload["inputs"]
    assert inputs == {"sheet": "Reads", "columns": {"reader": "Rater", "final": "After"}}
