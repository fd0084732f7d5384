import pytest
from django.utils import timezone

from studies.editing import changes
from studies.editing.reopening import reopen_study
from studies.lifecycle.states import close_study
from studies.models import Draft
from studies.readers import roster
from studies.readers.erasure import drop_identities
from studies.refusals import Refused
from studies.results.listing import planned_report
from studies.versions.protocols import protocol_of
from tests.ending import (
    TWO_ARMS,
    consented_reader,
    finished_reader,
    in_days,
    launch_short_study,
    let_the_closing_date_pass,
    report_remarks,
    state_after_sweep,
)

pytestmark = pytest.mark.django_db


def test_readers_go_on_and_the_report_states_the_reopening():
    study = launch_short_study(readers=1)
    visitor = consented_reader(study)
    close_study(study)
    reopen_study(study, "Closed by a slip")
    assert state_after_sweep(study) == "running"
    assert study.closed_at is None
    assert study.versions.count() == 1
    assert planned_report(study) is None
    assert (visitor.until()["key"], state_after_sweep(study)) == ("finished", "closed")
    assert list(study.reports.order_by("pk").values_list("interim", flat=True)) == [True, False]
    assert f"It was reopened on {timezone.now():%Y-%m-%d}: Closed by a slip" in report_remarks(study)


def test_a_complete_study_reopens_only_with_room_for_someone():
    study = launch_short_study(readers=1)
    first = finished_reader(study)
    with pytest.raises(Refused, match="would close at once"):
        reopen_study(study, "One more")
    assert (state_after_sweep(study), study.audit.filter(action="reopened").count()) == ("closed", 0)
    assert planned_report(study)
    roster.exclude_reader(first.reader, "Not a clinician")
    reopen_study(study, "To replace an excluded reader")
    assert state_after_sweep(study) == "running"


@pytest.mark.parametrize("format", [1, 2])
def test_more_readers_are_a_version_that_the_draft_follows_with_its_other_edits(format):
    study = launch_short_study(format=format, readers=2, arms=TWO_ARMS)
    finished_reader(study)
    finished_reader(study)
    draft = Draft.objects.get()
    changes.replace_design(study, draft.data | {"title": "A better title"}, draft.revision)
    reopen_study(study, "The reviewers ask for more", readers=4)
    protocol = protocol_of(study)
    assert state_after_sweep(study) == "running"
    assert (study.planned_readers, study.title) == (4, "A short study")
    assert protocol.format == format
    assert changes.apply_corrections(study, "A clearer title")
    assert (study.planned_readers, study.title, study.version.number) == (4, "A better title", 3)


def test_a_study_whose_date_has_passed_needs_a_later_one():
    study = launch_short_study(schedule={"closes": in_days(1).isoformat()})
    let_the_closing_date_pass(study)
    assert state_after_sweep(study) == "closed"
    for closes in (None, in_days(-1)):
        with pytest.raises(Refused, match="has passed"):
            reopen_study(study, "More time", closes=closes)
    reopen_study(study, "More time", closes=in_days(7))
    assert (state_after_sweep(study), consented_reader(study).step["key"]) == ("running", "initial")
    assert not changes.apply_corrections(study, "Nothing is left to apply")


def test_what_cannot_be_reopened_stays_as_it_was():
    study = launch_short_study(readers=5)
    consented_reader(study, name="Ada Zqname")
    with pytest.raises(Refused, match="not closed"):
        reopen_study(study, "Why not")
    close_study(study)
    for reason, arguments, code in (
        ("", {}, "reason"),
        ("For zqname", {}, "reason"),
        ("Fewer", {"readers": 4}, "readers"),
    ):
        with pytest.raises(Refused) as refused:
            reopen_study(study, reason, **arguments)
        assert refused.value.code == code
    drop_identities(study)
    with pytest.raises(Refused, match="identities were dropped"):
        reopen_study(study, "Too late")
    assert state_after_sweep(study) == "closed"
