"""Remakes the pictures of the console, on a throwaway server: `.venv/bin/python -m docs.screenshots`."""

import csv
import os
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from PIL import Image

from harness.browser import chromium
from harness.home import throwaway_home
from harness.mailbox import mailbox
from harness.server import eventually
from studies import examples, local

IMAGES = Path(__file__).parent / "images"
PASSWORD = "only for the pictures"
WIDTH = 1200
# How many steps each reader answers. The study has 27.
STEPS = (99, 99, 99, 99, 99, 99, 99, 21, 15, 11, 7, 0, 0, 0)
RUSHING_READER = 6
STALLED_READER = 9


def reader_list():
    """As a coordinator would paste it."""
    lines = ["name,email,site,phone"]
    for number, letter in enumerate("ABCDEFGHIJKLMN"):
        site = "South" if number % 2 else "North"
        lines.append(f"Reader {letter},reader.{letter.lower()}@example.org,{site},555 01{number:02}")
    return "\n".join(lines) + "\n"


@contextmanager
def owners_console():
    """A page that is signed in as the owner of a server with the xray example on it, not yet launched."""
    throwaway_home()
    with mailbox() as (email_url, _), TemporaryDirectory() as folder:
        os.environ["EMAIL_URL"] = email_url
        with local.services() as url, chromium() as browser:
            from studies.editing.loading import load_folder
            from studies.people.accounts import owner_link

            examples.write("xray", Path(folder))
            file = Path(folder, "study.yaml")
            file.write_text(file.read_text().replace("\nreaders: 7", "\nreaders: 12"))
            study, _ = load_folder(Path(folder))
            page = browser.new_page(viewport={"width": WIDTH, "height": 720}, base_url=url, reduced_motion="reduce")
            page.set_default_timeout(180_000)
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(urlsplit(owner_link()).path)
            page.fill("[name=email]", "coordinator@example.org")
            page.fill("[name=password]", PASSWORD)
            page.fill("[name=again]", PASSWORD)
            page.get_by_role("button").click()
            yield page, study, url


def simulate_readers(study, url):
    """Simulated readers get on as far as `STEPS` says. One rushes, and one stopped some days ago."""
    import httpx
    from django.db.models import F

    from studies.rehearsal.running import Visit, bots_for
    from studies.versions.protocols import protocol_of

    study.refresh_from_db()
    readers = list(study.readers.order_by("pk"))
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        for reader, bot, steps in zip(readers, bots_for(protocol_of(study), len(STEPS), 3), STEPS, strict=True):
            if not steps:
                continue
            if bot.number == RUSHING_READER:
                make_hasty(bot)
            visit = Visit(client, reader, bot)
            visit.take_opening_steps()
            while not visit.has_ended and visit.screen["index"] < steps:
                visit.answer_step()
    five_days_earlier = F("started_at") - timedelta(days=5)
    stalled = study.readers.filter(pk=readers[STALLED_READER].pk)
    stalled.update(started_at=five_days_earlier, last_answer_at=five_days_earlier)
    return readers


def make_hasty(bot):
    usual_submission = bot.submission
    bot.submission = lambda screen: usual_submission(screen) | {"visible_ms": 600}


def save(page, name, height):
    picture = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    small = Image.open(BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)
    small.save(IMAGES / f"console-{name}.png", optimize=True)


def picture_running_a_study(page, study, url):
    page.goto("/studies/xray/")
    save(page, "launch", 470)
    page.get_by_role("button", name="Launch").click()
    page.get_by_role("link", name="Add readers").click()
    page.get_by_label("Paste addresses").fill(reader_list())
    page.get_by_role("button", name="Check the list").click()
    page.wait_for_selector("[name=keep]")
    save(page, "invite", 550)
    page.get_by_role("button", name="Add 14 readers").click()
    page.wait_for_selector("#roster")
    eventually(lambda: not study.jobs.exclude(state="done").exists())
    readers = simulate_readers(study, url)
    page.goto("/studies/xray/readers/")
    save(page, "readers", 560)
    page.goto("/studies/xray/monitor/")
    save(page, "monitor", 965)
    page.goto(f"/studies/xray/monitor/{readers[RUSHING_READER].pseudonym}/")
    page.get_by_label("Reason for excluding").fill("Every first decision took under a second")
    save(page, "reader", 1130)
    page.get_by_role("button", name="Exclude").click()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Close now").click()
    page.wait_for_selector("iframe")
    page.reload()
    save(page, "results", 1392)
    page.goto("/studies/xray/audit/")
    save(page, "audit", 600)


def write_own_files(folder):
    """The xray example as a researcher would bring it: images, maps, and a spreadsheet in their own words."""
    examples.write("xray", folder / "example")
    brought = folder / "fractures"
    rows = []
    cases = csv.DictReader((folder / "example/cases.csv").read_text().splitlines())
    for number, case in enumerate(cases, start=1):
        film = f"xr{number:02}"
        names = {"image": f"films/{film}", "saliency": f"maps/{film}_cam"}
        for column, name in names.items():
            source = folder / "example" / case[column]
            (brought / name).parent.mkdir(parents=True, exist_ok=True)
            source.rename(brought / (name + source.suffix))
        lowest_score = 0.55 if case["advice"] == "yes" else 0.05
        score = lowest_score + number * 0.03
        rows.append([film, f"{film}_cam", int(case["truth"] == "yes"), f"{score:.2f}", 70400 + number])
    with (brought / "reference.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Film", "Heat map", "CT reference", "AI score", "Record number"], *rows])
    return brought


def save_form(page, name, height):
    page.set_viewport_size({"width": WIDTH, "height": height})  # The Save button sticks to the window's foot.
    page.mouse.wheel(0, -10_000)
    save(page, name, height)


def open_setup_page(page, name):
    page.get_by_role("navigation", name="Set-up").get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name, level=2).wait_for()


def picture_setting_up(page):
    page.goto("/new/")
    page.get_by_label("Title").fill("Vertebral fractures with AI support")
    page.get_by_label("What do readers decide?").fill("Is a vertebra fractured?")
    page.get_by_label("With a heat map").check()
    save_form(page, "new", 980)
    page.get_by_role("button", name="Create the study").click()
    with TemporaryDirectory() as folder:
        page.get_by_label("Choose a folder").set_input_files(write_own_files(Path(folder)))
        page.get_by_text("became the case table").wait_for()
    save_form(page, "files", 860)
    open_setup_page(page, "Question and advice")
    save_form(page, "question", 1520)
    open_setup_page(page, "Columns")
    page.get_by_label("from this score on").fill("0.5")
    save_form(page, "columns", 1290)
    page.get_by_role("button", name="Save and continue").click()
    page.get_by_role("heading", name="Flow and arms").wait_for()
    page.get_by_role("link", name="Check and launch").click()
    page.get_by_text("No faults").wait_for()
    save_form(page, "check", 1360)
    open_setup_page(page, "Cases")
    page.wait_for_load_state("networkidle")
    save_form(page, "cases", 880)


def main():
    with owners_console() as (page, study, url):
        picture_running_a_study(page, study, url)
        picture_setting_up(page)


if __name__ == "__main__":
    main()
