"""A stored file stays while anything uses it, or could go back to it, and no longer."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone

from studies.definition.faults import FaultyStudy
from studies.drafts.review import review_draft
from studies.editing import changes, importing, uploads
from studies.jobs import cleanup
from studies.local.backups import stored_files
from studies.models import Job, Medium, Upload
from studies.readers import erasure
from studies.refusals import Refused
from studies.rehearsal import trials
from studies.versions.protocols import protocol_of
from tests.colleagues import new_user
from tests.drafting import TABLE, draft_of, drop, picture
from tests.making import Visitor, case_rows, launch_plain, load_study, new_reader
from tests.post import run_pending_jobs

pytestmark = pytest.mark.django_db
IMAGES = {"a.png": picture("a"), "b.png": picture("b")}


@pytest.fixture
def study(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return changes.create_study(new_user(), "Mine")


def files_of(study):
    """The pictures in the study's downloaded folder, by their paths."""
    content = b"".join(uploads.open_folder(study).chunks)
    with zipfile.ZipFile(io.BytesIO(content)) as folder:
        names = [name for name in folder.namelist() if name.endswith(".png")]
        return {name.removeprefix(f"{study.name}/"): folder.read(name) for name in names}


def stored(folder):
    """The digests or ids that this folder of the storage holds."""
    return {name.split("/")[1] for name in stored_files(f"{folder}/")}


@pytest.fixture
def launched(study):
    """One of its cases is a series."""
    files = {"a/1.png": picture("1"), "a/2.png": picture("2"), "b.png": IMAGES["b.png"]}
    drop(study, {"cases.csv": TABLE.replace("a.png", "a"), **files}, prepare=True)
    changes.launch_revision(study)
    return study


def test_readers_get_a_medium_whole_that_was_deleted_and_then_prepared_otherwise(study):
    """As by a later release. The preview's protocol has the same digest both times."""

    def seen():
        visitor = Visitor(trials.start_preview(study))
        view = visitor.until("initial")["case"]["views"][0]
        return view["manifest"]["width"], visitor.get(view["url"] + "0").getvalue()

    drop(study, {"cases.csv": TABLE, **IMAGES}, prepare=True)
    width, _ = seen()
    erasure.delete_study(study.copies.get())
    anew = b"x" * 5000
    for medium in Medium.objects.all():
        default_storage.save(medium.stored_name("0"), io.BytesIO(anew))
        medium.manifest, medium.sizes = medium.manifest | {"width": width + 1}, {"0": len(anew)}
        medium.save()
    assert seen() == (width + 1, anew)


def test_dropping_the_changes_brings_back_the_media_in_force_with_their_files(launched):
    study = launched
    sources = stored("sources")
    media = draft_of(study).media
    folder = files_of(study)
    new_reader(study).until()
    drop(study, {"a/2.png": picture("other"), "a/3.png": picture("3"), "b.png": picture("first try")})
    drop(study, {"b.png": picture("second try")}, prepare=True)
    run_pending_jobs("release")
    assert sorted(change.key for change in review_draft(study).changes) == [("a",), ("b.png",)]
    changes.revert_draft(study)
    assert (review_draft(study).changes, review_draft(study).ready, draft_of(study).media) == ([], True, media)
    run_pending_jobs("release")
    assert (stored("sources"), files_of(study)) == (sources, folder)
    changes.replace_design(study, draft_of(study).data | {"title": "Reworded"}, draft_of(study).revision)
    assert changes.apply_corrections(study, "A typo")
    assert protocol_of(study).media == {path: one["digest"] for path, one in media.items()}


def test_a_file_that_a_correction_replaced_goes_and_what_readers_could_see_of_it_stays(launched):
    study = launched
    old_medium = protocol_of(study).media["b.png"]
    old_source = study.sources.get(path="b.png").digest
    drop(study, {"b.png": picture("mended")})
    with pytest.raises(Refused, match="uses these files"):
        uploads.remove_files(study, "b.png")
    run_pending_jobs("prepare")
    changes.apply_corrections(study, "The wrong film")
    changes.revert_draft(study)
    run_pending_jobs("release")
    assert (files_of(study)["b.png"], review_draft(study).changes) == (picture("mended"), [])
    assert old_source not in stored("sources")
    assert old_medium in stored("media")


def test_no_file_stays_on_the_server_once_nothing_names_it(study):
    other = changes.create_study(new_user("another"), "Other")
    drop(other, {"shared": b"of both"})
    drop(study, {"shared": b"of both", "own": b"of one"})
    uploads.receive_files(other, "abandoned", [("a", io.BytesIO(b"1"))])
    Upload.objects.filter(batch="abandoned").update(created_at=timezone.now() - timedelta(days=2))
    uploads.receive_files(other, "underway", [("a", io.BytesIO(b"1"))])
    names = {one.path: one.stored_name for one in study.sources.all()}
    names |= {one.pk: one.stored_name for one in Upload.objects.all()}
    erasure.delete_study(study)
    run_pending_jobs("release")
    uploads.delete_finished_uploads()
    assert {key for key, name in names.items() if default_storage.exists(name)} == {"shared", Upload.objects.get().pk}


def test_a_slow_upload_is_taken_whole_or_not_at_all(study):
    def send(name, days_ago):
        uploads.receive_files(study, "slow", [(name, io.BytesIO(b"1"))], continued=name != "a")
        newest = Upload.objects.latest("pk")
        Upload.objects.filter(pk=newest.pk).update(created_at=timezone.now() - timedelta(days_ago))

    send("a", 3)
    send("b", 0)
    uploads.delete_finished_uploads()
    assert Upload.objects.count() == 2
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    uploads.delete_finished_uploads()
    with pytest.raises(Refused, match="first files are gone"):
        send("c", 0)


def test_prepared_media_go_with_the_last_draft_or_copy_that_uses_them(study):
    other = changes.create_study(new_user("another"), "Other")
    drop(other, {"cases.csv": TABLE, "a.png": IMAGES["a.png"]}, prepare=True)
    drop(study, {"cases.csv": TABLE, **IMAGES}, prepare=True)
    shared, own = (draft_of(study).media[name]["digest"] for name in IMAGES)
    trials.start_pilot(study)
    uploads.remove_files(study, ".")
    run_pending_jobs("release")
    assert stored("media") == {shared, own}
    erasure.delete_study(study)
    run_pending_jobs("release")
    assert (stored("media"), Medium.objects.get().digest) == ({shared}, shared)
    assert default_storage.listdir("media") == ([shared], [])


def test_nothing_is_deleted_while_another_process_keeps_the_files(study):
    drop(study, {"a": b"1"})
    erasure.delete_study(study)
    backup = connections.create_connection("default")
    backup.cursor().execute("SELECT pg_advisory_lock_shared(%s, %s)", cleanup.STORAGE_LOCK)
    run_pending_jobs("release")
    uploads.delete_finished_uploads()
    backup.cursor().execute("SELECT pg_advisory_unlock_all()")
    backup.close()
    assert len(stored("sources")) == 1
    assert len(stored("uploads")) == 1
    assert Job.objects.get().state == "queued"
    run_pending_jobs("release")
    uploads.delete_finished_uploads()
    assert not list(stored_files())


def test_an_upload_to_a_study_that_is_deleted_meanwhile_leaves_nothing(study, monkeypatch):
    store_sources = importing.store_sources

    def store_and_delete_the_study(files):
        sources = store_sources(files)
        erasure.delete_study(study)
        return sources

    monkeypatch.setattr(importing, "store_sources", store_and_delete_the_study)
    uploads.receive_files(study, "batch", [("a", io.BytesIO(b"1"))])
    uploads.finish_upload(study, "batch")
    run_pending_jobs("import")
    run_pending_jobs("release")
    assert not stored("sources")


def test_a_folder_that_is_refused_leaves_nothing(study):
    launch_plain()
    with pytest.raises(FaultyStudy, match="meaning of stored answers"):
        load_study(case_rows(1))
    run_pending_jobs("release")
    assert not list(stored_files())
