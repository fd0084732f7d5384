"""Every screen of a reader, each checked by axe in both themes."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from harness.server import eventually
from studies.models import Reader
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.reading.admission import admit_participant
from tests.browser.room import Room
from tests.making import Visitor

YES_NO = ["yes", "no"]


def test_every_step(enter, audit):
    kinds = {"heatmap": "b.png", "text": "A *step*.", "features": "Size: 0.4 | Age: -0.2", "similar": "c.png"}
    task = {
        "views": ["image"],
        "instructions": "Look at the bone.",
        "intermediate": True,
        "explanations": [{"kind": kind, "column": f"ai_{kind}"} for kind in kinds],
    }
    others = [
        {"name": kind, "text": kind, "type": kind, "dont_know": "Unsure", "required": False}
        for kind in ("number", "rating", "text", "scale")
    ]
    room = enter(
        "consent",
        task=task,
        columns={
            "image": "a.png",
            "use": ["practice", "study", "study"],
            "feedback": "See the cortex.",
            **{f"ai_{kind}": cell for kind, cell in kinds.items()},
        },
        contact="team@example.org",
        screening=[{"name": "doctor", "text": "Are you a doctor?", "options": YES_NO, "expect": ["yes"]}],
        profile=[{"name": "tools", "text": "Tools", "type": "multiple", "options": ["CT", "MRI"]}, *others],
        instructions="## First\n\nSee [the guide](https://example.org).",
        schedule={"break_every": 1},
        after=[{"name": "trust", "scale": {"items": ["I trust it", "It helps"], "low": "No", "high": "Yes"}}],
        debrief="There was no AI.",
        open_link={"completion_code": "DONE-1", "completion_url": "https://example.org/done"},
    )
    seen = set()

    def audit_once():
        if room.key not in seen:
            seen.add(room.key)
            audit(room.page)

    room.go_on(each=audit_once)
    assert seen >= {"consent", "screening", "profile", "instructions", "initial", "intermediate", "final"}
    assert seen >= {"task", "feedback", "break", "questionnaire", "debrief"}
    expect(room.page.locator(".code")).to_have_text("DONE-1")
    expect(room.page.get_by_role("link")).to_have_attribute("href", "https://example.org/done")
    audit(room.page)


def test_declining_and_being_screened_out(enter, audit):
    screening = [{"name": "doctor", "text": "Are you a doctor?", "options": YES_NO, "expect": ["yes"]}]
    room = enter("screening", screening=screening)
    room.press(["2", "Enter"])
    expect(room.heading).to_have_text("Thank you for your interest")
    audit(room.page)

    (reader,) = invite_readers(room.reader.study, [Invitee()])
    Room(room.page, reader.link).press(["2", "Enter"])
    expect(room.heading).to_have_text("You chose not to take part")
    assert not reader.events.exists()


def test_a_study_that_has_not_opened(enter, audit):
    room = enter(schedule={"opens": "2100-01-01T00:00:00Z"})
    expect(room.heading).to_have_text("This study has not opened yet")
    audit(room.page)


def test_a_washout_shows_when_to_return_in_the_readers_time_zone(enter, new_context, audit):
    page = new_context(timezone_id="Asia/Tokyo", locale="en-GB").new_page()
    room = enter(
        "sitting", page=page, cases=1, arms=[{"name": "all", "flow": "separate"}], schedule={"washout_days": 14}
    )
    audit(page)
    room.go_on()
    Reader.objects.update(resume_at=datetime(2100, 3, 1, 20, 29, 30, tzinfo=UTC))
    page.reload()
    expect(page.locator("time")).to_have_text("Tuesday, 2 March 2100 05:30 Japan Standard Time")
    audit(page)

    Reader.objects.update(resume_at=None)
    room.hide(False)
    expect(room.heading).to_have_text("Sitting 2 of 2")


def test_a_small_screen_is_turned_away_and_a_large_one_recorded(study_of, new_context, audit):
    (reader,) = invite_readers(study_of(screen={"width": 1000, "height": 700}), [Invitee()])
    phone = Room(new_context(viewport={"width": 320, "height": 640}).new_page(), reader.link)
    expect(phone.main).to_contain_text("at least 1000 × 700 pixels, and this one has 320 × 640")
    expect(phone.button).to_have_count(0)
    audit(phone.page)

    upright = new_context(viewport={"width": 768, "height": 1024}, device_scale_factor=2)
    Room(upright.new_page(), reader.link).go_on(until="initial")
    eventually(reader.events.exists)
    assert reader.events.get(type="open").details.items() >= {"width": 768, "height": 1024, "pixel_ratio": 2}.items()


def test_the_dialogs_and_flagging_a_slip(enter, audit):
    room = enter("final", task={"views": ["image"]}, columns={"image": "a.png"})
    for name in ("Pause", "Keys", "Help"):
        room.press(["Escape"])
        room.page.get_by_role("button", name=name).click()
        audit(room.page)
    room.page.get_by_role("button", name="Flag a slip").click()
    audit(room.page)
    room.page.get_by_label("What happened?").press_sequentially("I meant 2")
    room.page.get_by_role("button", name="Send").click()
    expect(room.notice).to_contain_text("Your note is stored")
    audit(room.page)
    slip = room.reader.events.get(type="slip")
    assert (slip.index, slip.details["note"]) == (1, "I meant 2")
    expect(room.page.locator(".question :checked")).to_have_count(0)


def test_the_theme_is_remembered(enter):
    room = enter("consent")
    room.page.get_by_role("button", name="Theme").click()
    room.page.reload()
    expect(room.page.locator("body")).to_have_css("background-color", "rgb(243, 245, 247)")


def test_the_open_link_admits_by_its_button_until_the_study_is_full(study_of, server, page, audit):
    study = study_of(open_link={"parameter": "PID", "quota": 1})
    link = f"{server.url}/join/{study.join_code}/?PID=abc"
    page.goto(link)
    audit(page)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Consent")).to_be_visible()
    page.wait_for_selector("[data-state=ready]")
    assert page.url == study.readers.get().link

    Visitor(admit_participant(study.join_code, {"PID": "quicker"})).until("initial")
    page.keyboard.type("1\n")
    expect(page.get_by_role("heading")).to_have_text("This study is full")
    audit(page)

    page.goto(f"{server.url}/read/{'0' * 32}/")
    expect(page.get_by_role("heading")).to_have_text("This link does not work")
    audit(page)
