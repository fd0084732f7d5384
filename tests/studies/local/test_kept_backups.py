"""Backups that earlier releases made. If one no longer opens whole, mend the code and not the backup."""

import csv
import hashlib
import io
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.core.files.storage import default_storage

from studies.cli import main
from studies.drafts.review import review_draft
from studies.editing import changes
from studies.jobs import cleanup, queue
from studies.local.home import save_setting
from studies.media.digests import is_outdated
from studies.models import Answer, Invitation, Reader, Report, Source, Study
from tests.colleagues import PASSWORD
from tests.making import Visitor
from tests.post import run_pending_jobs

KEPT = Path(__file__).parent / "kept"


@pytest.fixture(params=["0.1.0", "0.2.0", "0.3.0"])
def kept(request, transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    done = CliRunner().invoke(main, ["restore", str(KEPT / request.param / "backup.zip")], catch_exceptions=False)
    save_setting("secret_key", settings.SECRET_KEY)
    assert done.exit_code == 0, done.output
    return KEPT / request.param


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_draft_is_prepared_again_and_a_launched_study_keeps_its_media_and_is_told(kept):
    draft = Study.objects.get(name="still-a-draft")
    launched = Study.objects.get(name="kept")
    media_before = launched.draft.media
    assert not review_draft(draft).ready
    run_pending_jobs("prepare")

    reviewed = review_draft(draft)
    assert reviewed.ready
    assert {is_outdated(medium["digest"]) for medium in reviewed.draft.media.values()} == {False}
    assert review_draft(launched).draft.media == media_before
    assert "prepared_by_earlier_release" in [note.code for note in review_draft(launched).checked.notes]


def test_it_opens_whole_and_the_study_goes_on(kept):
    with ZipFile(kept / "backup.zip") as archive:
        files = {name.removeprefix("files/"): archive.read(name) for name in archive.namelist() if "files/" in name}
    assert files
    assert {name: default_storage.open(name).read() for name in files} == files
    assert User.objects.get().check_password(PASSWORD)
    assert dict(Study.objects.values_list("name", "state")) == {"kept": "running", "still-a-draft": "draft"}
    assert set(Invitation.objects.values_list("email", flat=True)) == {"yes@example.org", "no@example.org", ""}
    assert Answer.objects.count() == 2 * 9 + 2
    versions = Study.objects.get(name="kept").versions.all()
    # In format 1, the digest is that of the whole protocol.
    digests = [hashlib.sha256(version.published or version.canonical).hexdigest() for version in versions]
    assert [digest == version.digest for digest, version in zip(digests, versions, strict=True)] == [True, True]

    report = Report.objects.get()
    queue.run_job(report.job_id)
    then = rows((kept / "decisions.csv").read_text("utf-8-sig"))
    now = rows(default_storage.open(report.stored_name("decisions.csv")).read().decode("utf-8-sig"))
    assert len(then) == 8
    assert [{column: row[column] for column in then[0]} for row in now] == then

    changes.revert_draft(report.study)
    cleanup.schedule_cleanup(Source.objects.all())
    run_pending_jobs("release")
    assert (review_draft(report.study).changes, review_draft(report.study).ready) == ([], True)
    assert [default_storage.exists(source.stored_name) for source in report.study.sources.all()] == [True] * 8

    visitor = Visitor(Reader.objects.get(state="started"))
    [explanation] = visitor.step["explanations"]
    address = explanation["medium"]["url"] + next(iter(explanation["medium"]["manifest"]["parts"]))
    assert visitor.get(address).getvalue() in files.values()
    assert visitor.until()["key"] == "finished"
