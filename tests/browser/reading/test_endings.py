"""The last page says only what is true, also where a reply was lost."""

from datetime import timedelta

import pgtrigger
from django.utils import timezone
from playwright.sync_api import expect

from studies.lifecycle.states import close_study
from studies.models import Reader
from studies.readers.enrolment import reopen_place


def press_buttons(room, *names):
    for name in names:
        room.page.get_by_role("button", name=name).click()


def test_an_answer_that_comes_after_closing_is_not_passed_off_as_saved(enter, audit):
    room = enter("final")
    room.page.context.set_offline(True)
    room.press(["1", "e", "Enter"])
    expect(room.notice).to_contain_text("kept on this device")
    close_study(room.reader.study)
    room.page.context.set_offline(False)
    told = "Your last answer arrived too late, and was not stored. The earlier ones are saved."
    expect(room.heading).to_have_text("This study has closed")
    expect(room.main).to_contain_text(told)
    audit(room.page)
    room.page.reload()
    expect(room.main).to_contain_text(told)


def test_a_replaced_reader_is_not_told_that_the_study_has_closed(enter):
    room = enter("final")
    reopen_place(room.reader)
    room.hide(False)
    expect(room.main).to_contain_text("released your place")
    expect(room.main).not_to_contain_text("closed")


def test_a_reader_who_left_the_answers_can_erase_them_later(enter, audit):
    room = enter("final", debrief="There was no AI.")
    press_buttons(room, "Help", "Leave the study")
    expect(room.page.locator("dialog[open] :checked")).to_have_count(0)
    room.page.get_by_label("The researchers may use them").check()
    audit(room.page)
    press_buttons(room, "Leave for good")
    expect(room.heading).to_have_text("You have left the study")
    expect(room.main).to_contain_text("The researchers may use your answers")
    assert room.reader.answers.count() == 2

    press_buttons(room, "Help", "Erase my answers")
    audit(room.page)
    press_buttons(room, "Erase them")
    expect(room.main).to_contain_text("All your answers have been erased.")
    audit(room.page)
    assert not room.reader.answers.exists()


def test_an_erasure_whose_reply_is_lost_is_still_confirmed(enter):
    room = enter("final", language="it")

    def lose_reply(route):
        route.fetch()
        route.abort()

    room.page.route("**/withdraw", lose_reply, times=1)
    for control in ("#help", "#withdraw", "label:has([value=erase])", "dialog[open] .danger"):
        room.page.click(control)
    expect(room.main).to_contain_text("Tutte le sue risposte sono state cancellate.")
    assert not room.reader.answers.exists()
    room.page.reload()
    expect(room.main).to_contain_text("Tutte le sue risposte sono state cancellate.")


def test_a_reader_is_told_when_the_washout_no_longer_fits(enter, audit):
    schedule = {"washout_days": 14, "closes": (timezone.now() + timedelta(days=20)).isoformat()}
    room = enter("sitting", cases=1, arms=[{"name": "all", "flow": "separate"}], schedule=schedule)
    expect(room.main).to_contain_text("finish this one by")
    audit(room.page)
    room.go_on()
    expect(room.main).to_contain_text("You can go on from")

    with pgtrigger.ignore("studies.Answer:no_update"):
        room.reader.answers.update(answered_at=timezone.now() + timedelta(days=12))
    Reader.objects.update(resume_at=timezone.now() + timedelta(days=26))
    room.page.reload()
    expect(room.main).to_contain_text("The study closes before your last sitting can open.")
    expect(room.main).not_to_contain_text("go on")
