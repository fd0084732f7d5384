import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone

from studies import examples
from studies.definition.case_table.matching import Matching
from studies.definition.checks.check import check_folder, files_in
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import paths_of
from studies.drafts.review import review_draft
from studies.editing import archives, changes, importing, preparing, uploads
from studies.jobs import cleanup
from studies.local.backups import stored_files
from studies.models import Job, Medium, Upload
from studies.readers import erasure
from studies.refusals import Refused
from studies.rehearsal import trials
from studies.versions.protocols import protocol_of
from tests.colleagues import new_user
from tests.drafting import TABLE, draft_of, drop, picture, zipped
from tests.making import Visitor, case_rows, launch_plain, load_study, new_reader
from tests.post import run_pending_jobs

pytestmark = pytest.mark.django_db
IMAGES = {"a.png": picture("a"), "b.png": picture("b")}


@pytest.fixture
def study(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return changes.create_study(new_user(), "Mine")


def folder_of(study):
    return b"".join(uploads.open_folder(study).chunks)


def files_of(study):
    with zipfile.ZipFile(io.BytesIO(folder_of(study))) as folder:
        return {name.partition("/")[2]: folder.read(name) for name in folder.namelist() if name.endswith(".png")}


@pytest.mark.parametrize("example", examples.NAMES)
def test_a_folder_comes_back_with_nothing_lost_but_its_comments(example, tmp_path):
    given, back = tmp_path / "given", tmp_path / "back"
    examples.write(example, given, cases=2)
    (given / "notes.txt").write_text("Not named by any case.")
    before = check_folder(given)
    study = changes.create_study(new_user(), "Other", name=before.definition.name)
    job = drop(
        study, {"study.zip": zipped({f"around/{name}": (given / name).read_bytes() for name in files_in(given)})}
    )
    assert job.state == "done", job.error
    zipfile.ZipFile(io.BytesIO(folder_of(study))).extractall(back)
    after = check_folder(back / study.name)
    assert (after.definition, after.grid, after.faults) == (before.definition, before.grid, before.faults)
    assert files_in(back / study.name) == files_in(given)
    for name in set(files_in(given)) - {"study.yaml", "cases.csv"}:
        assert (back / study.name / name).read_bytes() == (given / name).read_bytes()


def test_an_invalid_draft_also_comes_back(study):
    design = {"name": "mine", "title": "null", "readers": "many", "tasks": [{"question": "a: b # c"}]}
    changes.replace_design(study, design, 1)
    other = changes.create_study(new_user("another"), "Other")
    drop(other, {"mine.zip": folder_of(study)})
    assert draft_of(other).data == design | {"name": "other"}


def test_the_worker_prepares_what_the_table_names_and_again_what_is_replaced(study):
    drop(study, {"cases.csv": TABLE, "a.png": IMAGES["a.png"], "b.png": b"no image", "spare.png": b"unused"})
    assert (review_draft(study).unprepared, review_draft(study).ready) == (2, False)
    run_pending_jobs("prepare")
    assert [fault.row for fault in review_draft(study).faults] == [3]
    assert drop(study, {"b.png": IMAGES["b.png"]}, prepare=True).result["replaced"] == 1
    changes.launch_revision(study)
    with pytest.raises(Refused, match="uses these files"):
        uploads.remove_files(study, "a.png")
    assert uploads.remove_files(study, "spare.png") == 1


def stored(folder):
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
    study, sources, media, folder = launched, stored("sources"), draft_of(launched).media, files_of(launched)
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
    study, old, source = launched, protocol_of(launched).media["b.png"], launched.sources.get(path="b.png").digest
    drop(study, {"b.png": picture("mended")})
    with pytest.raises(Refused, match="uses these files"):
        uploads.remove_files(study, "b.png")
    run_pending_jobs("prepare")
    changes.apply_corrections(study, "The wrong film")
    changes.revert_draft(study)
    run_pending_jobs("release")
    assert (files_of(study)["b.png"], review_draft(study).changes) == (picture("mended"), [])
    assert (source in stored("sources"), old in stored("media")) == (False, True)


def test_a_study_is_not_launched_or_corrected_past_an_upload_that_waits(study):
    drop(study, {"cases.csv": TABLE, **IMAGES}, prepare=True)
    for freeze in (changes.launch_revision, lambda study: changes.apply_corrections(study, "A reason")):
        uploads.receive_files(study, "late", [("a.png", io.BytesIO(IMAGES["a.png"]))])
        uploads.finish_upload(study, "late")
        with pytest.raises(Refused, match="still being imported"):
            freeze(study)
        run_pending_jobs("import")
        freeze(study)


def test_a_file_that_changes_during_preparation_is_not_taken_as_prepared(study, monkeypatch):
    drop(study, {"cases.csv": TABLE, **IMAGES})
    store_media = preparing.store_media

    def store_and_replace_a_file(media, out):
        store_media(media, out)
        drop(study, {"a.png": picture("new")})

    monkeypatch.setattr(preparing, "store_media", store_and_replace_a_file)
    run_pending_jobs("prepare")
    assert list(draft_of(study).media) == ["b.png"]
    assert study.jobs.filter(kind="prepare", state="queued").count() == 1


def test_zips_of_loose_files_stay_apart_and_clutter_is_dropped(study):
    first = zipped({"1.png": b"film", "__MACOSX/._1.png": b"", "Thumbs.db": b"", "~$cases.xlsx": b""})
    drop(study, {"films.zip": first, "maps.zip": zipped({"1.png": b"map"})})
    assert sorted(paths_of(study)) == ["films/1.png", "maps/1.png"]


def with_flag(content, bit):
    at = content.index(b"PK\x01\x02") + 8
    return content[:at] + bytes([content[at] | bit]) + content[at + 1 :]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x.zip": zipped({"ok.png": b"1", "../out.png": b"1"})}, "outside the study's folder"),
        ({"x.zip": zipped({"/etc/out.png": b"1"})}, "outside the study's folder"),
        ({"x.zip": zipped({"a\\..\\..\\out.png": b"1"})}, "outside the study's folder"),
        ({"x.zip": zipped({"C:/out.png": b"1"})}, "outside the study's folder"),
        ({"x.zip": zipped({"d/a": b"1", "d/a/b": b"2"})}, "both a file and a folder"),
        ({"x.zip": zipped({"d/" + "n" * 300: b"1"})}, "too long"),
        ({"x.zip": with_flag(zipped({"a.png": b"1"}), 1)}, "password"),
        ({"x.zip": zipped({"aa.png": b"1"}).replace(b"aa.png", b"\x82a.png")}, "not UTF-8"),
        ({"x.zip": zipped({"a.png": b"1" * 99})[:-30]}, "damaged"),
        ({"x.zip": zipped({"d/a": b"1"}), "y.zip": zipped({"d/a": b"2"})}, "Two different files"),
        ({"x.zip": zipped({".hidden": b"1"})}, "holds no files"),
        ({"a.png": b"1", "study.yaml": "title: T\nconsnet: Yes\n"}, "line 2: consnet: Unknown key"),
        ({"a.png": b"1", "own.csv": "case,truth\n\u00e9,yes\n".encode("cp1252")}, "own.csv is not plain UTF-8"),
        ({"a.png": b"1", "own.csv": "case,truth\na\x07,yes\n"}, "Row 2 holds the invisible character U+0007"),
    ],
)
def test_an_upload_that_cannot_be_taken_adds_nothing_and_names_the_cause(study, files, cause):
    job = drop(study, files)
    assert (job.state, paths_of(study), draft_of(study).revision) == ("failed", [], 1)
    assert cause in job.error


@pytest.mark.parametrize(("limit", "cause"), [("MAX_FILES", "3 files"), ("MAX_BYTES", "GB")])
def test_limits_hold_for_one_zip_and_for_the_study_as_a_whole(study, monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, 2)
    assert cause in drop(study, {"x.zip": zipped(dict.fromkeys("abc", b"1"))}).error
    assert drop(study, dict.fromkeys("ab", b"1")).state == "done"
    assert cause in drop(study, {"c": b"1"}).error


def test_a_loose_file_cannot_leave_the_folder_either(study):
    with pytest.raises(FaultyStudy, match="outside"):
        drop(study, {"../a.png": b"1"})


def test_a_spreadsheet_among_the_media_replaces_no_table(study):
    drop(study, {"mine.csv": TABLE})
    job = drop(study, {"films/scanner.csv": "x,y\n1,2\n"})
    assert (job.result["passed_over"], len(draft_of(study).grid["rows"])) == (["films/scanner.csv"], 2)


def test_a_new_version_of_the_table_is_matched_alike_and_the_download_is_not_matched_twice(study):
    drop(study, {"own.csv": "case,truth,advice\na,yes,no\n"})
    changes.set_matching(study, Matching(columns={"truth": "advice", "advice": "truth"}), 2)
    drop(study, {"own.csv": "case,truth,advice\nb,yes,no\n"})
    matched = draft_of(study).grid
    assert (matched["columns"], matched["rows"]) == (["case", "advice", "truth"], [["b", "yes", "no"]])
    drop(study, {"cases.csv": "case,advice,truth\nb,yes,no\n"})
    assert draft_of(study).grid == matched


def test_a_new_version_may_bring_the_truth_and_never_brings_back_what_was_left_out(study):
    drop(study, {"own.csv": "id,who\na,Somebody\n"})
    changes.set_matching(study, Matching(columns={"case": "id", "truth": ""}, left_out=["who"]), 2)
    drop(study, {"own.csv": "id,who,truth\na,Somebody,yes\n"})
    assert (draft_of(study).grid["columns"], draft_of(study).grid["rows"]) == (["case", "truth"], [["a", "yes"]])


@pytest.mark.parametrize("between", [{"cases.csv": "case\na\n"}, {"study.yaml": "title: T", "cases.csv": "id\na\n"}])
def test_what_was_left_out_stays_out_after_the_studys_own_table_or_a_whole_folder(study, between):
    drop(study, own := {"own.csv": "id,who\na,Somebody\n"})
    changes.set_matching(study, Matching(columns={"case": "id"}, left_out=["who"]), 2)
    drop(study, between)
    drop(study, own)
    assert draft_of(study).grid["rows"] == [["a"]]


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
        Upload.objects.filter(pk=Upload.objects.latest("pk").pk).update(created_at=timezone.now() - timedelta(days_ago))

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
    assert (len(stored("sources")), len(stored("uploads")), Job.objects.get().state) == (1, 1, "queued")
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


def test_copies_take_a_drafts_new_name_so_that_no_other_study_replaces_them(study):
    drop(study, {"cases.csv": TABLE, **IMAGES}, prepare=True)
    trials.start_pilot(study)
    changes.replace_design(study, draft_of(study).data | {"name": "renamed"}, draft_of(study).revision)
    assert study.copies.get().name == "renamed-pilot"
