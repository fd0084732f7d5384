from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, transaction

from studies import folders
from studies.audit.recording import record_action
from studies.jobs.report_jobs import request_report
from studies.lifecycle.states import close_study
from studies.mail import letters
from studies.mail.recipients import readers_not_mailed
from studies.models import Answer, AuditEntry, Erasure, Invitation, Letter, Offer, Reader
from studies.models.erasures import link_digest
from studies.people import colleagues
from studies.readers import roster
from studies.readers.erasure import drop_identities, erase_reader
from studies.readers.listing import holds_identities
from studies.refusals import Refused
from tests.colleagues import client_of, new_user
from tests.making import launch_plain, new_reader
from tests.post import run_pending_jobs, smtp_server

pytestmark = pytest.mark.django_db
WHO = {"name": "Zqname", "email": "zqaddress@example.org", "participant": "zqparticipant"}


def tables_with(text):
    return {model.__name__ for model in apps.get_models() if text in str(list(model.objects.values())).lower()}


@pytest.fixture
def known():
    """A reader who was mailed, has read, and has been the subject of every act that takes a note."""
    study = launch_plain(profile=[{"name": "about", "text": "About you", "type": "text"}])
    visitor = new_reader(study, **WHO, attributes={"site": "xqsite"})
    with smtp_server():
        letters.send_invitations(study)
        run_pending_jobs()
    visitor.until("final", decide=lambda step: {"about": "xqtyped"} if step["key"] == "profile" else {})
    visitor.post("events", {"index": 2, "events": [{"type": "slip", "note": "xqslip"}]})
    roster.change_identity(visitor.reader, WHO["name"], WHO["email"])
    roster.exclude_reader(visitor.reader, "Not a clinician")
    return visitor


def test_only_the_invitation_says_who_a_reader_is(known):
    assert tables_with("zq") == {"Invitation"}


def test_erasure_leaves_nothing_of_the_reader_and_all_of_the_others(known):
    study, other = known.reader.study, new_reader(known.reader.study)
    other.until()
    # As a worker leaves it that is killed between storing a file and noting it.
    stray = request_report(study).stored_name("figures/stray.svg")
    default_storage.save(stray, ContentFile(b"answers"))
    assert tables_with("xq") == {"Reader", "Answer", "Event"}
    erase_reader(known.reader, None, "Asked for it")
    assert tables_with("zq") | tables_with("xq") == set()
    assert not default_storage.exists(stray)
    assert not study.reports.exists()
    assert known.step["key"] == "withdrawn"
    assert Answer.objects.count() == other.reader.position
    assert study.audit.last().details == {"reader": "R001", "answers": 3, "reason": "Asked for it"}
    with pytest.raises(DatabaseError), transaction.atomic():
        Answer.objects.all().delete()


def test_an_erased_reader_has_no_link_and_cannot_be_given_one(known):
    reader, study = known.reader, known.reader.study
    token, console = reader.token, client_of(new_user("owner", study))
    erase_reader(reader, None, "Asked for it")
    assert tables_with(token) == set()
    pages = [console.get(f"/studies/short/{page}").text for page in ("readers/", "monitor/R001/")]
    pages.append(console.post("/studies/short/readers/links/").getvalue().decode())
    assert not any("/read/" in page for page in pages)
    assert known.step["kind"] == "end"
    for change in (
        lambda: roster.reissue_link(reader),
        lambda: roster.change_identity(reader, "Zqname", ""),
        lambda: roster.change_attributes(reader, {"site": "North"}),
    ):
        with pytest.raises(Refused, match="R001 was erased"):
            change()
    close_study(study)
    drop_identities(study)
    assert tables_with(link_digest(token)) == set()
    assert known.get().status_code == 404


def test_the_database_keeps_no_samples_of_identities_in_its_statistics(known):
    new_reader(known.reader.study, name=WHO["name"], email="zqother@example.org")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE studies_invitation")
        cursor.execute("SELECT attname FROM pg_stats WHERE tablename = 'studies_invitation'")
        assert {name for (name,) in cursor.fetchall()} == {"reader_id", "study_id", "opted_out"}


def test_the_owner_is_told_which_backups_the_server_made_itself(known, tmp_path, monkeypatch):
    console = client_of(new_user("owner", known.reader.study))
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups" / "before-upgrade-1.zip").touch()
    monkeypatch.setattr(folders, "home", lambda: tmp_path)
    before = console.get("/studies/short/monitor/R001/")
    after = console.post("/studies/short/monitor/R001/erase/", {"erase-reason": "Asked", "erase-sure": 1}, follow=True)
    assert ["backups/before-upgrade-1.zip" in page.text for page in (before, after)] == [True, True]


def test_the_upgrade_finishes_what_release_0_2_left_undone():
    study = launch_plain()
    erased, reissued, untouched = (new_reader(study, email=f"r{number}@example.org").reader for number in range(3))
    with smtp_server():
        letters.send_invitations(study)
        run_pending_jobs()
    Invitation.objects.filter(reader=erased).update(email="", opted_out=True)
    Invitation.objects.filter(reader=untouched).update(opted_out=True)
    record_action(study, None, "erased", reader=erased.pseudonym)
    record_action(study, None, "link reissued", reader=reissued.pseudonym)
    stays, leaves = new_user("stays", study, "owner"), new_user("leaves", study, "owner")
    for owner in (stays, leaves):
        colleagues.offer_role(study, f"friend.{owner.email}", "owner", owner)
    Offer.objects.update(made_by=None)
    leaves.memberships.update(role="editor")

    migration = import_module("studies.migrations.0004_erasures_and_mail_by_address")
    with connection.cursor() as cursor:
        for statements in migration.Migration.operations[-1].sql:
            cursor.execute(statements)

    assert list(Erasure.objects.values_list("reader", "link_digest")) == [(erased.pk, link_digest(erased.token))]
    assert list(Reader.objects.filter(token=None)) == [erased]
    assert list(Reader.objects.filter(invitation__opted_out=True)) == [untouched]
    assert list(readers_not_mailed(study)) == [reissued]
    assert list(Offer.objects.values_list("email", "made_by")) == [("friend.stays@example.org", stays.pk)]


def test_erasing_a_reader_who_never_answered_also_removes_the_reports_that_list_their_attributes():
    study = launch_plain()
    reader = new_reader(study, attributes={"site": "North"}).reader
    for reports_left in (0, 1):  # The second time there is nothing to erase.
        request_report(study)
        erase_reader(reader, None, "Asked for it")
        assert study.reports.count() == reports_left


@pytest.mark.parametrize(("keep", "answers", "action"), [(True, 3, "withdrew"), (False, 0, "erased")])
def test_a_reader_who_withdraws_chooses_whether_the_answers_stay(known, keep, answers, action):
    assert known.post("withdraw", {"keep_answers": keep}).json()["key"] == "withdrawn"
    assert Answer.objects.count() == answers
    assert AuditEntry.objects.last().action == action


def test_identities_and_links_are_dropped_only_once_the_study_has_ended(known):
    study = known.reader.study
    with pytest.raises(Refused, match="once the study is closed"):
        drop_identities(study)
    close_study(study)
    assert holds_identities(study)
    drop_identities(study)
    assert not holds_identities(study)
    assert Letter.objects.count() == 0
    assert study.jobs.filter(kind="letter").count() == 0
    assert tables_with("zq") | tables_with(known.reader.token) == set()
    assert Answer.objects.count() == 3
    assert study.audit.last().action == "identities dropped"


@pytest.mark.parametrize("change", [lambda entries: entries.update(actor="x"), lambda entries: entries.delete()])
def test_the_audit_trail_only_grows(change):
    study = launch_plain()
    with pytest.raises(DatabaseError), transaction.atomic():
        change(study.audit.all())
