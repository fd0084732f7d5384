import hashlib

import pytest
from PIL import Image

from studies.definition.faults import FaultyStudy
from studies.drafts.storing import check_draft
from studies.editing.loading import load_folder
from studies.lifecycle.states import launch_draft
from studies.models import Answer, Medium, Source, Study
from studies.readers.erasure import delete_study
from studies.refusals import Refused
from studies.rehearsal.copies import make_disposable_copy
from studies.versions.protocols import protocol_of
from tests.making import case_rows, launch_study, load_study, new_reader, write_study

pytestmark = pytest.mark.django_db


def test_a_study_with_faults_loads_nothing(tmp_path):
    write_study(tmp_path, readers=0)
    (tmp_path / "image1.png").write_bytes(b"not a picture")
    with pytest.raises(FaultyStudy) as faulty:
        load_folder(tmp_path)
    assert [(fault.line is None, fault.row) for fault in faulty.value.faults] == [(False, None), (True, 3)]
    assert not any(model.objects.exists() for model in (Study, Medium, Source))


def test_it_keeps_only_the_files_that_the_table_names(tmp_path):
    (write_study(tmp_path, case_rows(1)) / "patients.txt").write_text("private")
    study, _ = load_folder(tmp_path)
    assert sorted(study.sources.values_list("path", flat=True)) == ["image0.png", "map0.png"]


def test_a_similar_case_may_not_be_a_study_case_under_another_name(tmp_path):
    rows = [row | {"like": "copy.png: An earlier patient"} for row in case_rows(2)]
    write_study(tmp_path, rows, {"explanations": [{"kind": "similar", "column": "like"}]})
    (tmp_path / "copy.png").write_bytes((tmp_path / "image1.png").read_bytes())
    with pytest.raises(FaultyStudy, match=r"'copy\.png' is a case of this study"):
        load_folder(tmp_path)


def test_an_overlay_must_fit_its_view(tmp_path):
    write_study(tmp_path, case_rows(1))
    Image.new("L", (16, 8), 9).save(tmp_path / "map0.png")
    assert "will be stretched" in str(load_folder(tmp_path)[1].notes[0])
    Image.new("L", (16, 16)).save(
        tmp_path / "map0.png", "TIFF", save_all=True, append_images=[Image.new("L", (16, 16), 9)]
    )
    with pytest.raises(FaultyStudy, match="has 2 slices and its view 1"):
        load_folder(tmp_path)


def test_loading_again_replaces_a_draft():
    load_study()
    study = load_study(case_rows(2), title="Renamed")
    assert (Study.objects.get().title, study.draft.revision, study.sources.count()) == ("Renamed", 2, 4)


def test_launch_freezes_the_protocol_under_the_digest_of_its_bytes():
    study = launch_study()
    assert study.version.digest == hashlib.sha256(study.version.published).hexdigest()
    with pytest.raises(Refused, match="already launched"):
        launch_draft(study)
    with pytest.raises(Refused, match="cannot be deleted"):
        delete_study(study)


def test_a_study_without_a_seed_gets_its_own():
    assert len({protocol_of(launch_study(name=name, seed=None)).seed for name in "ab"}) == 2


def test_a_copy_is_marked_has_no_waits_and_replaces_the_last_copy():
    schedule = {"washout_days": 14, "minimum_seconds": 60, "opens": "2100-01-01T00:00Z"}
    link = {"completion_code": "PAID", "completion_url": "https://example.org/paid"}
    study = load_study(arms=[{"name": "a", "flow": "separate"}], schedule=schedule, open_link=link)
    for _ in range(2):
        checked, draft = check_draft(study)
        pilot = make_disposable_copy(checked, draft.media, "pilot", original=study)
        end = new_reader(pilot).until()
        assert end["key"] == "finished"
        assert end["study"]["rehearsal"] is True
        assert end["completion"] == {"code": "PILOT", "url": ""}
        assert Answer.objects.count() == 11


def test_a_copy_never_replaces_a_real_study():
    checked, draft = check_draft(load_study())
    load_study(name="short-rehearsal")
    with pytest.raises(Refused, match="A real study"):
        make_disposable_copy(checked, draft.media, "rehearsal")
