"""Short studies, and the passing of time, for tests of how a study ends."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from studies.drafts.storing import check_draft
from studies.exports.analysis_options import options_for
from studies.exports.decisions import DecisionTable
from studies.exports.snapshot import take_snapshot
from studies.lifecycle.freezing import freeze_version, protocol_from
from studies.lifecycle.states import close_if_due, launch_protocol
from studies.models import Reader
from studies.versions.protocols import protocol_of
from tests.making import case_rows, load_plain, new_reader

TWO_ARMS = [{"name": "a"}, {"name": "b", "flow": "unaided"}]
SEPARATE = [{"name": "a", "flow": "separate"}]


def launch_short_study(cases=1, format=2, by=None, task=None, **changes):
    study = load_plain(case_rows(cases), task, by, **changes)
    checked, draft = check_draft(study)
    launch_protocol(study, protocol_from(checked, draft.media, 0).in_format(format), by)
    return study


def consented_reader(study, **identity):
    """A new reader who has consented, and so holds a place."""
    visitor = new_reader(study, **identity)
    assert visitor.send().status_code == 200
    visitor.reader.refresh_from_db()
    return visitor


def finished_reader(study, **identity):
    visitor = new_reader(study, **identity)
    visitor.until()
    return visitor


def state_after_sweep(study):
    """Run the scheduler's sweep, and return the study's state. "complete" means that it waits for its last readers."""
    close_if_due()
    study.refresh_from_db()
    return "complete" if study.completed_at else study.state


def go_quiet(visitor, **span):
    """Move the reader's last answer into the past, as in `go_quiet(visitor, days=8)`."""
    Reader.objects.filter(pk=visitor.reader.pk).update(last_answer_at=F("last_answer_at") - timedelta(**span))


def let_the_closing_date_pass(study):
    protocol = protocol_of(study)
    schedule = protocol.definition.schedule.model_copy(update={"closes": in_days(-1)})
    definition = protocol.definition.model_copy(update={"schedule": schedule})
    freeze_version(study, replace(protocol, definition=definition))


def in_days(days):
    return (timezone.now() + timedelta(days=days)).replace(microsecond=0)


def decisions_of(study):
    """The decision table, with its rows read."""
    with take_snapshot(study) as snapshot:
        table = DecisionTable(snapshot)
        for record in snapshot.records():
            table.rows(record)
    return table


def report_remarks(study):
    options = options_for(decisions_of(study), None, False)
    return " ".join(options.remarks)
