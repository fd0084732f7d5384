import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, transaction

from studies.actions import Refused, letters, roster
from studies.actions.erasure import drop_identities, erase
from studies.actions.lifecycle import close
from studies.actions.reports import request_report
from studies.models import Answer, AuditEntry, Letter
from studies.queries.roster import holds_identities
from tests.making import launch_plain, new_reader
from tests.post import post_office, work

pytestmark = pytest.mark.django_db
WHO = {"name": "Zqname", "email": "zqaddress@example.org", "participant": "zqparticipant"}


def tables_with(text):
    return {model.__name__ for model in apps.get_models() if text in str(list(model.objects.values())).lower()}


@pytest.fixture
def known():
    """A reader who was mailed, has read, and has been the subject of every act that takes a note."""
    study = launch_plain(profile=[{"name": "about", "text": "About you", "type": "text"}])
    visitor = new_reader(study, **WHO, attributes={"site": "xqsite"})
    with post_office():
        letters.send_invitations(study)
        work()
    visitor.until("final", decide=lambda step: {"about": "xqtyped"} if step["key"] == "profile" else {})
    visitor.post("events", {"index": 2, "events": [{"type": "slip", "note": "xqslip"}]})
    roster.change_identity(visitor.reader, WHO["name"], WHO["email"])
    roster.exclude(visitor.reader, "Not a clinician")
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
    erase(known.reader, None, "Asked for it")
    assert tables_with("zq") | tables_with("xq") == set()
    assert (default_storage.exists(stray), study.reports.exists(), known.step["key"]) == (False, False, "withdrawn")
    assert Answer.objects.count() == other.reader.position
    assert study.audit.last().details == {"reader": "R001", "answers": 3, "reason": "Asked for it"}
    with pytest.raises(DatabaseError), transaction.atomic():
        Answer.objects.all().delete()


def test_erasing_a_reader_who_never_answered_also_removes_the_reports_that_list_their_attributes():
    reader = new_reader(study := launch_plain(), attributes={"site": "North"}).reader
    for reports_left in (0, 1):  # The second time there is nothing to erase.
        request_report(study)
        erase(reader, None, "Asked for it")
        assert study.reports.count() == reports_left


@pytest.mark.parametrize(("keep", "answers", "action"), [(True, 3, "withdrew"), (False, 0, "erased")])
def test_a_reader_who_withdraws_chooses_whether_the_answers_stay(known, keep, answers, action):
    assert known.post("withdraw", {"keep_answers": keep}).json()["key"] == "withdrawn"
    assert (Answer.objects.count(), AuditEntry.objects.last().action) == (answers, action)


def test_identities_and_links_are_dropped_only_once_the_study_has_ended(known):
    study = known.reader.study
    with pytest.raises(Refused, match="once the study is closed"):
        drop_identities(study)
    close(study)
    assert holds_identities(study)
    drop_identities(study)
    assert not holds_identities(study)
    assert (Letter.objects.count(), study.jobs.filter(kind="letter").count()) == (0, 0)
    assert tables_with("zq") | tables_with(known.reader.token) == set()
    assert (Answer.objects.count(), study.audit.last().action) == (3, "identities dropped")


@pytest.mark.parametrize("change", [lambda entries: entries.update(actor="x"), lambda entries: entries.delete()])
def test_the_audit_trail_only_grows(change):
    study = launch_plain()
    with pytest.raises(DatabaseError), transaction.atomic():
        change(study.audit.all())
