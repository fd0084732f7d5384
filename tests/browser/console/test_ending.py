from playwright.sync_api import expect

from tests.colleagues import new_user, sign_in
from tests.ending import SEPARATE, consented_reader, in_days, launch_short_study


def test_an_owner_sees_who_is_left_closes_and_reopens(server, page, axe):
    owner = new_user("owner")
    schedule = {"washout_days": 14, "closes": in_days(30).isoformat()}
    study = launch_short_study(cases=2, readers=2, by=owner, arms=[*SEPARATE, {"name": "b"}], schedule=schedule)
    visitors = [consented_reader(study) for _ in range(4)]
    for visitor in visitors[:3]:
        visitor.until()
    study.readers.filter(pk=visitors[0].reader.pk).update(resume_at=None)
    sign_in(page, server.url, owner)
    page.goto(f"{server.url}/studies/short/monitor/")
    expect(page.locator("#uneven")).to_contain_text("Arm a has 0 of 1")
    axe(page)

    visitors[0].until()
    page.goto(f"{server.url}/studies/short/")
    expect(page.locator("#complete")).to_contain_text("R004: 0 of 4 cases, reading")
    axe(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Close now").click()
    page.wait_for_url("**/results/")

    page.goto(f"{server.url}/studies/short/")
    page.get_by_role("link", name="Reopen").click()
    page.get_by_label("Reason").fill("One reader was cut off")
    axe(page)
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_text("The study is running again")).to_be_visible()
    assert visitors[3].step["kind"] != "end"
