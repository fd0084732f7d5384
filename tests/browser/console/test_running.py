"""A launched study in the console, in Chromium, on the real server with its workers and a real SMTP server."""

import csv
import io
import zipfile

import pytest
from playwright.sync_api import expect

from harness.server import eventually
from studies.mail import opt_outs
from studies.people import colleagues, tokens
from studies.people.accounts import owner_link
from tests.browser.room import Room
from tests.colleagues import PASSWORD, new_user, sign_in
from tests.making import case_rows, launch_plain, load_plain, load_study, new_reader
from tests.post import links_in

QUICK = {"options": {"analyses": ["influence"], "resamples": 200}}


@pytest.fixture
def console(server, new_context):
    page = new_context(base_url=server.url, permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    page.wait_for_load_state()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path().read_bytes()


def test_a_reader_reads_the_study_and_the_coordinator_signs_in_and_downloads_the_report(server, console, page, axe):
    load_study(case_rows(2), readers=1, analysis=QUICK)
    console.goto(owner_link())
    axe(console)
    console.get_by_label("Your email address").fill("owner@example.org")
    console.get_by_label("Choose a password").fill(PASSWORD)
    console.get_by_label("The password again").fill(PASSWORD)
    press(console, "Create the account")
    press(console, "A short study", "link")
    axe(console)
    press(console, "Launch")
    press(console, "Add readers", "link")
    console.get_by_label("Paste addresses").fill("name,email,site\nFirst Reader,first@example.org,North")
    press(console, "Check the list")
    console.get_by_role("checkbox", name="site").check()
    axe(console)
    press(console, "Add 1 reader")
    expect(console.locator("#tally")).to_have_text("Mail: 1 sent, 0 queued, 0 failed")
    eventually(lambda: server.mail)
    link = links_in(server.mail[0])[0]
    press(console, "Copy link of R001")
    expect(console.get_by_role("button", name="Copied")).to_be_visible()
    assert console.evaluate("navigator.clipboard.readText()") == link

    press(console, "Monitor", "link")
    console.evaluate("window.sameDocument = true")
    tile = console.locator("#tile-R001")
    expect(tile).to_contain_text("Not started")
    tile.focus()
    Room(page, link).go_on()
    expect(tile).to_contain_text("2 / 2")
    expect(console.locator("#study-state")).to_have_text("Closed")
    expect(tile).to_be_focused()
    assert console.evaluate("window.sameDocument")

    console.locator(".menu summary").click()
    press(console, "Sign out")
    console.goto("/studies/short/results/")
    console.get_by_label("Email").fill("owner@example.org")
    console.get_by_label("Password").fill(PASSWORD)
    press(console, "Sign in")
    expect(console.locator("#report-state")).to_have_text("Done", timeout=180_000)
    expect(console.frame_locator("iframe").locator("h1")).to_have_text("A short study")
    axe(console)
    report = download(console, "report.html")
    with zipfile.ZipFile(io.BytesIO(download(console, "Download the bundle"))) as bundle:
        assert bundle.read("report.html") == report
        rows = list(csv.DictReader(io.StringIO(bundle.read("decisions.csv").decode("utf-8-sig"))))
    assert sorted((row["case"], row["final"], row["site"]) for row in rows) == [
        ("c0", "yes", "North"),
        ("c1", "yes", "North"),
    ]
    number = console.locator("#report h2").inner_text().split()[1]
    console.goto(f"/studies/short/results/{number}/compare/?with={number}")
    axe(console)


def test_every_other_page_passes_axe_and_fits_a_phone(server, console, axe):
    owner = new_user(password=PASSWORD, is_superuser=True)
    study = launch_plain(by=owner, open_link={}, arms=[{"name": "a"}, {"name": "b"}])
    load_plain(by=owner, name="draft")
    new_user("monitor", study)
    offer = colleagues.offer_role(study, "new@example.org", "editor", owner)
    reader = new_reader(study, name="First Reader", email="first@example.org", attributes={"site": "North"})
    reader.until(visible_ms=200)
    new_reader(study).until("final")

    def check_pages(*addresses):
        for address in addresses:
            console.set_viewport_size({"width": 375, "height": 700})
            console.goto(address)
            assert console.evaluate("document.documentElement.scrollWidth") <= 375, address
            console.set_viewport_size({"width": 1366, "height": 768})
            console.locator("main details").evaluate_all("all => all.forEach(one => one.open = true)")
            axe(console)

    check_pages("/", "/account/password/reset/", "/nowhere/", offer.link, opt_outs.opt_out_link(reader.reader.pk))
    sign_in(console, server.url, owner)
    tokens.issue_token(owner, "The analysis script on the laptop of the department", days=30)
    check_pages("/tokens/")
    console.set_viewport_size({"width": 375, "height": 700})
    revoke = console.get_by_role("button", name="Revoke").bounding_box()
    assert revoke["x"] + revoke["width"] <= 375
    check_pages("/", "/accounts/", "/account/password/", "/account/two-factor/", "/studies/draft/readers/")
    pages = ("", "readers/", "readers/add/", "mail/", "monitor/", "monitor/R001/", "results/", "colleagues/", "audit/")
    check_pages(*(f"/studies/short/{page}" for page in pages))
    console.goto("/studies/short/readers/add/")
    press(console, "Check the list")
    expect(console.get_by_text("Either paste a list or choose a file.")).to_be_visible()
    axe(console)
    check_pages("/account/two-factor/totp/activate/")
    console.get_by_label("Password").fill(PASSWORD)
    press(console, "Confirm")
    expect(console.get_by_label("Authenticator code")).to_be_visible()
    axe(console)


def test_a_live_page_says_when_it_has_lost_the_server(server, console):
    owner = new_user()
    launch_plain(by=owner)
    sign_in(console, server.url, owner)
    console.clock.install()
    console.add_init_script("console.error = () => {}")  # htmx logs each request that fails, as these are meant to.
    console.goto("/studies/short/monitor/")
    for offline in (True, False):
        console.context.set_offline(offline)
        console.clock.run_for(3_000)
        expect(console.locator("#offline")).to_be_visible(visible=offline)
