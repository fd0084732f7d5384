from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.core import signing
from django.core.cache import cache
from django.db.models import F
from django.test import Client

from studies.jobs import queue
from studies.lifecycle.states import close_study
from studies.local.stack import free_port
from studies.mail import letter_jobs, letters, opt_outs
from studies.mail.recipients import count_letters, delivery_errors, readers_not_mailed
from studies.models import Answer, AuditEntry, Event, Invitation, Job, Letter, Reader
from studies.readers import roster
from studies.readers.erasure import drop_identities, erase_reader
from studies.refusals import Refused
from tests.making import launch_plain, load_plain, new_reader
from tests.post import links_in, run_pending_jobs, smtp_server, use_smtp_port

pytestmark = pytest.mark.django_db
WASHOUT = {
    "arms": [{"name": "a", "flow": "separate"}],
    "schedule": {"batches": 2, "batches_per_round": 1, "washout_days": 14},
}


@pytest.fixture
def mail():
    with smtp_server() as messages:
        yield messages


def invited(study, name, **more):
    visitor = new_reader(study, email=f"{name}@example.org", **more)
    letters.send_invitations(study)
    run_pending_jobs()
    return visitor


def days_pass(days):
    span = timedelta(days=days)
    Reader.objects.update(last_answer_at=F("last_answer_at") - span, resume_at=F("resume_at") - span)
    Letter.objects.update(sent_at=F("sent_at") - span, link_changed_at=F("link_changed_at") - span)
    Letter.objects.update(address_changed_at=F("address_changed_at") - span)


def sweep(mail):
    """Whom the sweep now writes to, and what about."""
    mail.clear()
    cache.clear()
    letters.send_automatic_reminders()
    run_pending_jobs()
    return sorted((message["To"].partition("@")[0], message["Subject"].partition(":")[0]) for message in mail)


def test_an_invitation_goes_once_with_the_link_and_is_sent_only_when_the_server_has_it(mail):
    study = launch_plain(title="Røntgen & <b>\nBcc: other@example.org", contact="team@example.org")
    letters.set_mailing(
        study, None, revision=0, message="It takes <10 minutes.", reply_to="pi@example.org", remind_after_days=7
    )
    reader = new_reader(study, name="Zoë O'Reader", email="first@example.org").reader
    new_reader(study)
    assert letters.send_invitations(study) == 1
    assert letters.send_invitations(study) == 0
    assert count_letters(study) == {"sent": 0, "queued": 1, "failed": 0}
    run_pending_jobs()
    letter_jobs.send_letter(Job.objects.get(kind="letter"))
    (message,) = mail
    assert count_letters(study) == {"sent": 1, "queued": 0, "failed": 0}
    assert message["Subject"].strip() == "Invitation: Røntgen & <b> Bcc: other@example.org"
    assert message["To"] == "first@example.org"
    assert message["Reply-To"] == "pi@example.org"
    assert message["Bcc"] is None
    assert all(text in message.get_content() for text in ("Dear Zoë O'Reader,", "It takes <10 minutes.", reader.link))
    assert "first@" not in str([*Job.objects.values(), *AuditEntry.objects.values()])


def test_mail_speaks_the_studys_language(mail):
    invited(launch_plain(language="it"), "first")
    assert mail[0]["Subject"] == "Invito: A short study"


def test_a_scanner_that_opens_every_link_in_a_mail_changes_nothing(mail):
    visitor = invited(launch_plain(), "first")
    before = [*Reader.objects.values(), *Invitation.objects.values()]
    links = [*links_in(mail[0]), mail[0]["List-Unsubscribe"].strip(" <>"), visitor.base]
    assert len(links) == 4
    assert {fetch(link).status_code for link in links for fetch in (Client().get, Client().head)} == {200}
    assert [*Reader.objects.values(), *Invitation.objects.values()] == before
    assert not Answer.objects.exists()
    assert not Event.objects.exists()
    assert visitor.until()["key"] == "finished"


def test_reminders_reach_those_who_did_not_start_who_stopped_and_whose_washout_ended_once_each(mail):
    study = launch_plain(**WASHOUT)
    invited(study, "idle")
    invited(study, "stopped").until("initial")
    waiting = invited(study, "waiting")
    assert waiting.until()["kind"] == "wait"
    invited(study, "declined").send(consent="no")
    roster.revoke_link(invited(study, "revoked").reader)
    roster.exclude_reader(invited(study, "excluded").reader, "Not a clinician")
    new_reader(study, email="unmailed@example.org")
    days_pass(6)
    assert sweep(mail) == []
    days_pass(2)
    assert sweep(mail) == [("idle", "Reminder"), ("stopped", "Reminder")]
    days_pass(7)
    assert sweep(mail) == [("waiting", "Your next sitting is open")]
    assert sweep(mail) == []
    assert waiting.until()["kind"] == "wait"
    days_pass(30)
    assert sweep(mail) == [("waiting", "Your next sitting is open")]
    assert sweep(mail) == []
    days_pass(8)
    assert sweep(mail) == [("waiting", "Reminder")]
    days_pass(100)
    assert sweep(mail) == []
    assert letters.send_reminders(study) == 0


def test_reminders_can_be_left_to_the_coordinator(mail):
    study = launch_plain()
    letters.set_mailing(study, None, revision=0, message="", reply_to="", remind_after_days=None)
    invited(study, "idle")
    assert letters.send_reminders(study) == 0
    days_pass(30)
    assert sweep(mail) == []
    assert letters.send_reminders(study, groups=["stopped"]) == 0
    assert letters.send_reminders(study) == 1
    assert letters.send_reminders(study) == 0


def test_a_reader_opts_out_with_a_button_and_back_in(mail):
    visitor = invited(launch_plain(), "idle")
    stop = links_in(mail[0])[1]
    assert visitor.reader.token not in stop + Client().get(stop).text
    days_pass(8)
    assert "no more reminders" in Client(enforce_csrf_checks=True).post(stop, {"reminders": "off"}).text
    assert sweep(mail) == []
    Client().post(stop, {"reminders": "on"})
    assert sweep(mail) == [("idle", "Reminder")]


@pytest.mark.parametrize(
    "meanwhile", ["answers", "opts out", "is excluded", "is revoked", "is erased", "moves", "closes"]
)
def test_a_queued_reminder_is_dropped_when_it_has_lost_its_point(mail, meanwhile):
    study = launch_plain()
    visitor = invited(study, "idle")
    days_pass(8)
    assert letters.send_reminders(study) == 1
    events = {
        "answers": visitor.send,
        "opts out": lambda: opt_outs.opt_out(visitor.reader.invitation),
        "is excluded": lambda: roster.exclude_reader(visitor.reader, "Not a clinician"),
        "moves": lambda: roster.change_identity(visitor.reader, "", "elsewhere@example.org"),
        "is revoked": lambda: roster.revoke_link(visitor.reader),
        "is erased": lambda: erase_reader(visitor.reader, None, "Asked for it"),
        "closes": lambda: close_study(study),
    }
    events[meanwhile]()
    run_pending_jobs()
    assert len(mail) == 1
    assert not Letter.objects.filter(kind="not_started").exists()


def test_a_new_link_or_address_counts_as_not_mailed(mail):
    study = launch_plain()
    reader = invited(study, "frist").reader
    roster.change_identity(reader, "", "first@example.org")
    assert list(readers_not_mailed(study)) == [reader]
    letters.send_link(reader)
    run_pending_jobs()
    roster.reissue_link(reader)
    assert letters.send_invitations(study) == 1
    run_pending_jobs()
    assert [(message["To"], reader.link in links_in(message)) for message in mail[1:]] == [
        ("first@example.org", False),
        ("first@example.org", True),
    ]


def test_an_excluded_reader_is_mailed_their_link_only_when_asked_for_singly(mail):
    study = launch_plain()
    reader = new_reader(study, email="first@example.org").reader
    letters.send_invitations(study)
    roster.exclude_reader(reader, "Not a clinician")
    run_pending_jobs()
    assert mail == []
    letters.send_link(reader)
    run_pending_jobs()
    assert len(mail) == 1


@pytest.mark.parametrize(("mailed_again", "subject"), [(True, "Reminder"), (False, "Invitation")])
def test_a_mended_address_gets_its_own_reminder_and_the_record_stays(mail, mailed_again, subject):
    study = launch_plain()
    reader = invited(study, "frist").reader
    days_pass(8)
    assert sweep(mail) == [("frist", "Reminder")]
    opt_outs.opt_out(reader.invitation)
    days_pass(8)
    roster.change_identity(reader, "", "first@example.org")
    roster.reissue_link(reader)
    assert sweep(mail) == []
    assert count_letters(study)["sent"] == 2
    if mailed_again:
        letters.send_link(reader)
        assert sweep(mail) == [("first", "Invitation")]
    days_pass(8)
    assert sweep(mail) == [("first", subject)]
    assert reader.link in links_in(mail[0])
    days_pass(8)
    assert sweep(mail) == []
    assert readers_not_mailed(study).count() == 0


def test_a_new_link_brings_no_second_reminder_to_the_same_address(mail):
    reader = invited(launch_plain(), "idle").reader
    days_pass(8)
    assert sweep(mail) == [("idle", "Reminder")]
    roster.reissue_link(reader)
    days_pass(8)
    assert sweep(mail) == []


@pytest.mark.parametrize(
    ("language", "subject", "warning"),
    [("en", "Your new link", "no longer works"), ("it", "Il suo nuovo link", "non è più valido")],
)
def test_a_reissued_link_comes_as_a_new_link(mail, language, subject, warning):
    reader = invited(launch_plain(language=language), "first").reader
    roster.reissue_link(reader)
    letters.send_link(reader)
    assert sweep(mail) == [("first", subject)]
    assert warning in mail[0].get_content()


def test_a_reader_who_has_begun_is_not_invited_again(mail):
    visitor = invited(launch_plain(), "first")
    visitor.until("initial")
    letters.send_link(visitor.reader)
    assert sweep(mail) == [("first", "Your link")]
    assert "no longer works" not in mail[0].get_content()


@pytest.mark.parametrize("end", ["erased", "identities dropped", "address mended"])
def test_the_opt_out_and_its_link_end_with_the_address(mail, end):
    study = launch_plain()
    reader = invited(study, "first").reader
    stop = links_in(mail[0])[1]
    Client().post(stop, {"reminders": "off"})
    if end == "erased":
        erase_reader(reader, None, "Asked for it")
    elif end == "identities dropped":
        close_study(study)
        drop_identities(study)
    else:
        roster.change_identity(reader, "", "other@example.org")
    page = Client().post(stop, {"reminders": "off"})
    assert page.status_code == 404
    assert Invitation.objects.get().opted_out is False
    assert "This link does not work" in page.text
    assert study.title not in page.text


def test_an_opt_out_link_that_release_0_2_mailed_still_works_and_a_mangled_one_does_not():
    reader = new_reader(launch_plain(), email="first@example.org").reader
    key = signing.Signer(salt="reminders", sep=".").sign(str(reader.pk))
    keys = (key, key[:-1], f"x{key}", "9" * 30 + key)
    assert [Client().get(f"/reminders/{one}/").status_code for one in keys] == [200, 404, 404, 404]


def test_a_draft_mails_no_one(mail):
    study = load_plain()
    new_reader(study, email="first@example.org")
    with pytest.raises(Refused, match="only while the study runs"):
        letters.send_invitations(study)


def test_mail_waits_for_a_server_that_is_down_and_a_refusal_is_shown_without_the_address():
    study = launch_plain()
    port = free_port()
    accepted = []

    class RefusingServer:
        async def handle_RCPT(self, server, session, envelope, address, options):
            code = {"gone@example.org": 550, "later@example.org": 451}.get(address)
            if code:
                return f"{code} No mail for {address}"
            envelope.rcpt_tos.append(address)
            accepted.append(address)
            return "250 OK"

    for name in ("first", "gone", "later"):
        new_reader(study, email=f"{name}@example.org")
    with use_smtp_port(port):
        letters.send_invitations(study)
        run_pending_jobs()
        assert count_letters(study)["queued"] == 3
        assert "cannot be reached" in delivery_errors(study)[0]
        server = Controller(RefusingServer(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
        server.start()
        try:
            run_pending_jobs()
        finally:
            server.stop()
        assert accepted == ["first@example.org"]
        assert count_letters(study) == {"sent": 1, "queued": 1, "failed": 1}
        assert delivery_errors(study) == [
            "The mail server put off the address (code 451).",
            "The mail server refused the address (code 550).",
        ]
        assert letters.retry_failed(study) == 1
        assert count_letters(study)["queued"] == 2


def test_a_worker_without_a_mail_server_claims_nothing():
    study = launch_plain()
    new_reader(study, email="first@example.org")
    with use_smtp_port(free_port()):
        letters.send_invitations(study)
    queue.run_job(Job.objects.get(kind="letter").pk)
    assert count_letters(study) == {"sent": 0, "queued": 0, "failed": 1}
