"""Declared burned-in text or a face bars a launch until someone has looked, by folder, console and API alike."""

import re
from importlib import import_module

import pytest
from click.testing import CliRunner
from django.apps import apps

from studies.cli import main
from studies.definition.faults import FaultyStudy
from studies.drafts.review import review_draft
from studies.editing.loading import load_folder
from studies.lifecycle.states import launch_draft
from studies.models import Draft, Medium
from tests.drafting import draft_of, drop
from tests.making import case_rows, write_study
from tests.studies.api.test_management import Api
from tests.studies.media.samples import dicom, save, scene

SETUP = "/studies/short/setup/"


@pytest.fixture
def folder(tmp_path):
    rows = [row | {"image": f"{n}.dcm"} for n, row in enumerate(case_rows(3))]
    headers = [{"BurnedInAnnotation": "YES"}, {"RecognizableVisualFeatures": "YES"}, {"BurnedInAnnotation": "NO"}]
    for n, header in enumerate(headers):
        save(dicom(scene(seed=n), **header), tmp_path / f"study/{n}.dcm")
    return write_study(tmp_path / "study", rows, {"explanations": []})


def barred(study):
    with pytest.raises(FaultyStudy) as faulty:
        launch_draft(study)
    return [fault.message.split("'")[1] for fault in faulty.value.faults]


def test_validate_gives_the_line_that_confirms_the_files_of_a_folder(db, folder):
    refused = CliRunner().invoke(main, ["validate", str(folder)])
    assert refused.exit_code == 1
    assert barred(load_folder(folder)[0]) == ["0.dcm", "1.dcm"]
    with (folder / "study.yaml").open("a") as file:
        file.write(re.search(r"inspected_media: \[.*", refused.stdout)[0])
    study, _ = load_folder(folder)
    launch_draft(study)
    assert study.state == "running"


def test_the_console_takes_each_file_apart_and_a_replaced_one_anew(console, owner, folder, tmp_path):
    study, _ = load_folder(folder, owner)
    assert "tick it under “Check and launch”.<" in console.get(SETUP).text
    first, second = re.findall(r'name="code" value="(\w+)"', console.get(SETUP).text)
    for code, waiting in ((first, ["0.dcm", "1.dcm"]), (second, ["1.dcm"])):
        assert barred(study) == waiting
        console.post(f"{SETUP}inspection/", {"code": code, "revision": draft_of(study).revision})
    assert "Files to look at" not in console.get(SETUP).text
    assert [entry.actor for entry in study.audit.filter(action="media inspected")] == [owner.email] * 2
    launch_draft(study)
    another = save(dicom(scene(seed=9), BurnedInAnnotation="YES"), tmp_path / "0.dcm")
    drop(study, {"0.dcm": another.read_bytes()}, prepare=True)
    (fault,) = review_draft(study).faults
    assert fault.message.startswith("'0.dcm' declares burned-in text")


def test_the_api_lists_the_files_and_confirms_only_those(owner, folder):
    study = load_folder(folder, owner)[0]
    api = Api(owner)
    address = "studies/short/draft/inspection"
    waiting = api("GET", address)
    assert [(one["path"], one["row"]) for one in waiting] == [("0.dcm", 2), ("1.dcm", 3)]
    api("POST", "studies/short/launch", 422)
    api("POST", address, 400, revision=1, codes=["0123456789"])
    assert api("POST", address, revision=1, codes=[one["code"] for one in waiting]) == []
    assert review_draft(study).ready


def test_media_that_an_earlier_release_prepared_are_marked_by_the_upgrade(db, folder):
    study, _ = load_folder(folder)
    draft = Draft.objects.get(study=study)
    for prepared in draft.media.values():
        prepared["manifest"].pop("may_identify", None)
        Medium.objects.filter(digest=prepared["digest"]).update(manifest=prepared["manifest"])
    draft.save()
    import_module("studies.migrations.0007_media_that_may_identify").mark_media(apps, None)
    assert barred(study) == ["0.dcm", "1.dcm"]
    assert barred(load_folder(folder)[0]) == ["0.dcm", "1.dcm"]
