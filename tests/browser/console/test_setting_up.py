"""From a folder of images and a spreadsheet to the bundle, in Chromium alone. No file on the server is touched."""

import csv
import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from playwright.sync_api import expect

from harness.server import eventually
from metrics import bundle
from studies.editing import changes
from studies.lifecycle.states import close_study
from studies.models import Study
from tests.browser.room import Room
from tests.colleagues import new_user, sign_in
from tests.drafting import draft_of, picture
from tests.making import launch_study, new_reader
from tests.post import links_in

WORKER_MS = 180_000
ROWS = [("x1", "x1_cam", 1, 0.91), ("x2", "x2_cam", 0, 0.72), ("x3", "x3_cam", 0, 0.08)]


@pytest.fixture
def console(server, new_context):
    page = new_context(base_url=server.url).new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    return page


@pytest.fixture
def folder(tmp_path):
    for film, heat, _, _ in ROWS:
        for name in (f"films/{film}.png", f"maps/{heat}.png"):
            (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "mine" / name).write_bytes(picture(name))
    with xlsxwriter.Workbook(tmp_path / "mine/Reference.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Film", "Heat map", "CT reference", "AI score", "Patient name"])
        for number, row in enumerate(ROWS, start=1):
            sheet.write_row(number, 0, [*row, "Zqpatient"])
    return tmp_path / "mine"


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def drop_on(page, *paths):
    """As from a file manager: Chromium itself makes the events, and reads the folders from the disk."""
    box = page.locator("#drop").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": event, "x": box["x"] + 20, "y": box["y"] + 20, "data": data})


def expect_heading(page, heading):
    expect(page.get_by_role("heading", name=heading, exact=True).first).to_be_visible()
    page.wait_for_load_state()


def go_to_section(page, name):
    page.get_by_role("navigation", name="Set-up").get_by_role("link", name=name).click()
    expect_heading(page, name)


def test_a_study_goes_from_a_folder_to_its_bundle_in_the_browser(server, console, page, axe, folder, tmp_path):
    sign_in(console, server.url, new_user())
    console.goto("/")
    press(console, "New study", "link")
    console.get_by_label("Title").fill("Fractures")
    console.get_by_label("What do readers decide?").fill("Is it broken?")
    axe(console)
    press(console, "Create the study")
    expect_heading(console, "Files")
    drop_on(console, folder)
    expect(console.get_by_text("added 6 files. mine/Reference.xlsx became the case table")).to_be_visible(
        timeout=WORKER_MS
    )
    axe(console)
    press(console, "Continue", "link")

    expect_heading(console, "Question and advice")
    press(console, "Add an explanation")
    explanation = console.get_by_role("group", name="Explanation", exact=True)
    expect(explanation.get_by_label("Kind")).to_be_focused()
    explanation.get_by_label("Kind").select_option("heatmap")
    press(console, "Save and continue")
    expect(explanation.get_by_label("Column", exact=True)).to_have_accessible_description(re.compile("Fill this in"))
    expect_heading(console, "Question and advice")
    axe(console)
    explanation.get_by_label("Column", exact=True).fill("map")
    press(console, "Save and continue")

    expect_heading(console, "Columns")
    expect(console.get_by_text("3 of 3 files found")).to_have_count(2)
    console.get_by_label("Truth (the reference answer)").select_option("")
    expect(console.get_by_label("What 1 means as truth")).to_have_count(0)
    console.get_by_label("Truth (the reference answer)").select_option("CT reference")
    expect(console.get_by_label("What 1 means as truth")).to_have_value("yes")
    console.get_by_label("from this score on").fill("0.5")
    axe(console)
    press(console, "Save and continue")
    expect_heading(console, "Flow and arms")
    axe(console)
    go_to_section(console, "Readers and schedule")
    console.get_by_label("Planned number of readers").fill("1")
    axe(console)
    go_to_section(console, "Analysis plan")  # Leaving by the list of steps saves.
    console.locator("summary", has_text="More options").click()
    console.locator("summary", has_text="Further options").click()
    console.get_by_label("influence", exact=True).check()
    console.get_by_label("Bootstrap resamples").fill("200")
    axe(console)
    press(console, "Save and continue")

    expect_heading(console, "Cases")
    go_to_section(console, "Check and launch")
    expect(console.get_by_text("No faults")).to_be_visible(timeout=WORKER_MS)
    expect(console.locator(".figures")).to_contain_text("AI accuracy66.7%2 of 3")
    axe(console)
    with console.expect_popup() as preview:
        press(console, "Preview as a reader")
    expect(preview.value.locator("#room[data-key=consent]")).to_be_visible()
    preview.value.close()
    console.get_by_role("spinbutton").fill("2")
    press(console, "Rehearse")
    expect(console.get_by_role("link", name="Open the rehearsal’s report")).to_be_visible(timeout=WORKER_MS)
    go_to_section(console, "Cases")
    axe(console)
    press(console, "x2", "link")
    console.get_by_role("radio", name="Heatmap").check()
    expect(console.locator("#stage")).to_have_attribute("data-shown", "heatmap")
    axe(console)
    go_to_section(console, "Check and launch")
    press(console, "Launch the study")

    press(console, "Add readers", "link")
    console.get_by_label("Paste addresses").fill("first@example.org")
    press(console, "Check the list")
    press(console, "Add 1 reader")
    eventually(lambda: server.mail)
    assert server.mail[0]["To"] == "first@example.org"
    assert Room(page, links_in(server.mail[0])[0]).go_on().count("final") == 3
    eventually(lambda: Study.objects.filter(name="fractures", state="closed").exists())
    press(console, "Results", "link")
    expect(console.locator("#report-state")).to_have_text(re.compile("Done|Failed"), timeout=WORKER_MS)
    assert console.locator("#report-state").inner_text() == "Done", console.locator("#report").inner_text()
    with console.expect_download() as download:
        press(console, "Download the bundle", "link")
    download.value.save_as(tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as files:
        rows = list(csv.DictReader(io.StringIO(files.read("decisions.csv").decode("utf-8-sig"))))
        assert not any(re.search(rb"Zqpatient|x1\.png|x1_cam", files.read(name)) for name in files.namelist())
    assert sorted((row["case"], row["truth"], row["advice"], row["final"]) for row in rows) == [
        ("anon-001", "yes", "yes", "yes"),
        ("anon-002", "no", "yes", "yes"),
        ("anon-003", "no", "no", "yes"),
    ]
    assert bundle.verify(tmp_path / "bundle.zip") == []


def test_columns_lose_no_choice_to_a_slow_reply_and_fit_a_phone(server, console, axe, folder):
    owner = new_user()
    study = changes.create_study(owner, "Mine", question="Broken?")
    sign_in(console, server.url, owner)
    console.goto("/studies/mine/setup/files/")
    console.get_by_label("Choose a folder").set_input_files(folder)
    expect(console.get_by_text("became the case table")).to_be_visible(timeout=WORKER_MS)
    console.set_viewport_size({"width": 320, "height": 640})
    go_to_section(console, "Columns")
    held = []
    console.route("**/columns/", lambda route: held.append(route), times=1)
    truth = console.get_by_label("Truth (the reference answer)")
    with console.expect_request("**/columns/"):
        truth.select_option("")
    console.get_by_label("from this score on").fill("0.5")
    console.get_by_role("checkbox", name="Heat map").check()
    held[0].continue_()
    expect(console.get_by_label("What 1 means as truth")).to_have_count(0)
    expect(console.get_by_label("from this score on")).to_have_value("0.5")
    expect(console.get_by_role("checkbox", name="Heat map")).to_be_checked()
    for column in ("AI score", "", "CT reference"):
        truth.select_option(column)
    expect(console.get_by_label("What 1 means as truth")).to_have_value("yes")
    assert console.evaluate("document.documentElement.scrollWidth") <= 320
    axe(console)
    go_to_section(console, "Cases")
    assert draft_of(study).grid["columns"] == ["case", "image", "Heat map", "truth", "advice"]
    assert draft_of(study).grid["rows"][0][-2:] == ["yes", "yes"]


def test_going_on_by_the_steps_leaves_out_a_column_that_shows_unticked(server, console):
    owner = new_user()
    study = changes.create_study(owner, "Mine", question="Broken?")
    sign_in(console, server.url, owner)
    with changes.changing_draft(study) as (_, sheet):
        columns = ["case", "image", "truth", "advice", "Hospital number"]
        sheet.grid = {"file": "own.csv", "columns": columns, "rows": [["1", "a.png", "yes", "no", "7"]], "numbers": [2]}
    console.goto("/studies/mine/setup/columns/")
    expect(console.get_by_role("checkbox", name="Hospital number")).not_to_be_checked()
    go_to_section(console, "Cases")
    assert draft_of(study).grid["columns"] == columns[:4]


def test_lists_are_edited_in_place_and_a_drop_outlasts_a_failed_request(server, console, axe):
    owner = new_user()
    study = changes.create_study(owner, "Mine")
    sign_in(console, server.url, owner)
    console.goto("/studies/mine/setup/design/questions/")
    press(console, "Add an option")
    options = console.get_by_label("Stored value")
    expect(options.nth(2)).to_be_focused()
    options.nth(2).fill("Student")
    console.get_by_label("Move this option up").nth(2).click()
    console.get_by_label("Remove this option").first.click()
    expect(console.get_by_label("Unit", exact=True)).to_be_hidden()
    console.get_by_label("Kind of answer").select_option("number")
    expect(options.first).to_be_hidden()
    console.get_by_label("Kind of answer").select_option("choice")
    axe(console)
    go_to_section(console, "Files")
    assert draft_of(study).data["profile"][0]["options"] == [{"value": "Student"}, {"value": "Specialist"}]

    console.route("**/upload/", lambda route: route.abort(), times=1)
    console.evaluate("""() => {
      for (const count of [51, 2]) {  // The second comes while the first is being sent.
        const dataTransfer = new DataTransfer();
        for (let n = 0; n < count; n++) dataTransfer.items.add(new File([String(n)], `${count}-${n}.png`));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer, cancelable: true}));
      }
    }""")
    expect(console.get_by_text("53 files")).to_be_visible(timeout=WORKER_MS)


def test_the_other_pages_pass_axe_and_the_documented_script_reads_a_study(server, console, axe):
    owner = new_user()
    study = launch_study(by=owner)
    sign_in(console, server.url, owner)
    console.goto("/studies/short/setup/truth/")
    console.get_by_label("Truth of c0").select_option("no")
    axe(console)
    press(console, "Save and review")
    console.get_by_label("Reason").fill("Histology")
    axe(console)
    press(console, "Apply the correction")
    expect(console.get_by_text("The correction is in force.")).to_be_visible()
    for address in ("/studies/short/setup/design/texts/", "/api/docs/", "/analyse/", "/plan/"):
        console.goto(address)
        axe(console)
    console.get_by_label("Numbers of readers").fill("5, 10")
    console.get_by_label("Numbers of cases").fill("20")
    press(console, "Simulate")
    expect(console.get_by_role("heading", name="What was assumed")).to_be_visible(timeout=WORKER_MS)
    axe(console)

    console.goto("/tokens/")
    console.get_by_label("What is it for?").fill("pandas")
    press(console, "Make a token")
    token = console.locator("#secret").input_value()
    axe(console)
    new_reader(study).until()
    close_study(study)
    script = re.search(r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/api.md").read_text(), re.DOTALL)[1]
    assert len(script.splitlines()) <= 10
    script = script.replace("https://studies.example.org", server.url).replace("/xray/", "/short/")
    ran = subprocess.run([sys.executable, "-c", script], env={"FIRSTREAD_TOKEN": token}, capture_output=True, text=True)
    assert re.search(r"R001 +0.25", ran.stdout), ran.stderr
