"""What a reader's position brings to their screen, of their own answers and of the cases."""

import pytest

from tests.making import case_rows, launch_plain, launch_study, new_reader

pytestmark = pytest.mark.django_db


def reminders(screen):
    return [(earlier["key"], earlier["answer"]) for earlier in screen["earlier"]]


def test_reminders_are_of_this_read_alone_and_feedback_is_on_its_last_decision():
    practice = {"case": "practice", "use": "practice", "truth": "yes", "advice": "yes", "image": "a.png"}
    reader = new_reader(launch_plain([practice, *case_rows(2)], {"intermediate": True}))
    reader.until("initial")
    reader.send(answer="no")
    final = reader.send(answer="no").json()
    assert reminders(final) == [("initial", "no"), ("intermediate", "no")]
    feedback = reader.send(answer="yes").json()["feedback"]
    assert (feedback["answer"], feedback["truth"], feedback["right"]) == ("yes", "yes", True)
    assert reminders(reader.send().json()) == []


def test_nothing_can_be_fetched_during_a_washout():
    study = launch_study(case_rows(1), arms=[{"name": "a", "flow": "separate"}], schedule={"washout_days": 1})
    reader = new_reader(study)
    (part,) = reader.until("initial")["case"]["views"][0]["manifest"]["parts"]
    assert reader.until()["kind"] == "wait"
    for address in ("1/view0", "2/view0", "2/explanation0"):
        assert reader.get(f"media/{address}/{part}").status_code == 404
