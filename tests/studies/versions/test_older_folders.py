"""Loading a folder into a study that has moved on since."""

import pytest

from studies.definition.faults import FaultyStudy
from studies.drafts.review import review_draft
from studies.editing import changes
from studies.editing.loading import load_folder
from studies.versions.protocols import protocol_of
from tests.drafting import draft_of, drop, picture
from tests.making import case_rows, launch_plain, launch_study, load_plain, load_study, write_study
from tests.studies.test_patients import launch_in_format_1


def test_a_folder_cannot_take_back_wording_that_was_corrected_in_the_console(db):
    study = launch_plain(thanks="Tanks.")
    changes.replace_design(study, draft_of(study).data | {"thanks": "Thanks."}, draft_of(study).revision)
    changes.apply_corrections(study, "A typo")
    with pytest.raises(FaultyStudy, match=r"study\.yaml: thanks: This has since become 'Thanks\.'"):
        load_plain(reason="A new title", thanks="Tanks.", title="Another")
    assert (study.versions.count(), draft_of(study).data["thanks"]) == (2, "Thanks.")
    assert protocol_of(load_plain(reason="Warmer", thanks="Many thanks.")).definition.thanks == "Many thanks."


def test_nor_a_cell_or_a_file(db):
    rows = [row | {"age": "7"} for row in case_rows(2)]
    study = launch_study(rows, {"facts": ["age"]})
    with changes.changing_draft(study) as (_, sheet):
        sheet.grid["rows"][1][-1] = "70"
    drop(study, {"image0.png": picture("sharper")}, prepare=True)
    changes.apply_corrections(study, "Mended")
    with pytest.raises(FaultyStudy) as refused:
        load_study(rows, {"facts": ["age"]}, reason="Again")
    assert [(fault.file, fault.row, fault.key) for fault in refused.value.faults] == [
        ("cases.csv", 3, ("age",)),
        ("image0.png", None, ()),
    ]


def test_a_folder_can_take_back_what_a_folder_corrected(db):
    launch_plain(thanks="Thanks.")
    load_plain(reason="Warmer", thanks="Many thanks.")
    assert protocol_of(load_plain(reason="Too warm", thanks="Thanks.")).definition.thanks == "Thanks."


def test_a_running_study_is_not_told_to_remove_a_key_that_it_must_keep(db, tmp_path, monkeypatch):
    design = {"arms": [{"name": "only", "weight": 2}]}
    with monkeypatch.context() as release_0_2:
        release_0_2.setattr("studies.definition.checks.check.ignored_keys", lambda *given: [])
        study = launch_in_format_1(case_rows(2), **design)
    _, loaded = load_folder(write_study(tmp_path, case_rows(2), **design))
    for checked in (review_draft(study).checked, loaded):
        (note,) = [note.message for note in checked.notes if "weight" in note.key]
        assert note == "The only arm gets all readers. The study was launched with this, and it can stay."
