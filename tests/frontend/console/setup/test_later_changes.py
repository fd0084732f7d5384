"""A study from its author's own workbook and folders, and what is uploaded, entered and dropped afterwards."""

import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from studies.definition.case_table.matching import Matching
from studies.definition.case_table.reading import read_cases
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import paths_of
from studies.drafts.review import review_draft
from studies.editing import changes as editing
from studies.editing import settling, uploads
from studies.editing.truth import TruthUpdate, set_truth
from studies.lifecycle import states
from studies.models import Sheet
from studies.people import tokens
from studies.refusals import Refused
from studies.rehearsal import trials
from studies.versions.protocols import protocol_of
from tests.drafting import draft_of, drop, picture, words_of, workbook
from tests.making import Visitor, case_rows, load_plain, new_reader
from tests.post import run_pending_jobs

SETUP = "/studies/mine/setup/"
OWN = """ID,File,Map,Histology,Score,Site
A,03.png,03.png,1,0.9,Nroth
B,04.png,04.png,0,0.2,South
C,05.png,05.png,,0.7,East"""
NOTES = "Read by two pathologists\nSee the protocol"
FILES = {f"{folder}/0{n}.png": picture(f"{folder}{n}") for folder in ("X-rays", "Maps") for n in (3, 4, 5)}
MATCHING = Matching(
    columns={"case": "ID", "image": "File", "map": "Map", "truth": "Histology", "advice": "Score"},
    spellings={"main": {"truth": {"1": "yes", "0": "no"}}},
    thresholds={"main": 0.5},
    folders={"image": "X-rays", "map": "Maps"},
)


def edit(study, **changes):
    draft = draft_of(study)
    editing.replace_design(study, draft.data | changes, draft.revision)


def match(study, **changes):
    editing.set_matching(study, MATCHING.model_copy(update=changes), draft_of(study).revision)


def cases_of(study):
    draft = review_draft(study)
    return {case.id: (case.truth, case.exclusion) for case in read_cases(draft.tasks, draft.draft.grid)}


def post(console, study, page, **data):
    return words_of(console.post(SETUP + page, {"revision": draft_of(study).revision, **data}, follow=True))


@pytest.fixture
def draft(owner):
    """Its media are not prepared."""
    study = editing.create_study(owner, "Mine")
    task = {"question": "Broken?", "order": "fixed", "explanations": [{"kind": "heatmap", "column": "map"}]}
    edit(study, tasks=[task])
    drop(study, {"own.xlsx": workbook(Notes=NOTES, Cases=OWN), **FILES})
    match(study)
    return study


@pytest.fixture
def launched(draft):
    run_pending_jobs("prepare")
    editing.launch_revision(draft)
    return draft


def test_a_loose_file_changes_nothing_until_its_place_is_chosen_between_pictures(console, launched):
    study = launched
    before = dict(protocol_of(launched).media)
    drop(study, {"04.png": picture("mended")}, prepare=True)
    assert review_draft(study).changes == []
    with pytest.raises(FaultyStudy, match=r"which file '04\.png' replaces"):
        editing.apply_corrections(study, "Mended")
    folder = zipfile.ZipFile(io.BytesIO(b"".join(uploads.open_folder(study).chunks)))
    assert {name.removeprefix("mine/") for name in folder.namelist()} == {*FILES, "study.yaml", "cases.csv"}

    page = console.get(f"{SETUP}files/")
    assert "Uploaded: 04.png Replaces Maps/04.png Replaces X-rays/04.png" in words_of(page)
    assert len({console.get(src).content for src in re.findall(r'<img src="(/studies[^"]+)"', page.text)}) == 3
    assert "cannot replace" in post(console, study, "files/change/", **{"place:04.png": "Maps/03.png"})
    post(console, study, "files/change/", **{"place:04.png": "Maps/04.png"})
    assert console.get(f"{SETUP}versions/").text.count('<img src="/studies') == 2
    editing.apply_corrections(study, "Mended")
    assert [path for path, digest in protocol_of(study).media.items() if before[path] != digest] == ["Maps/04.png"]
    assert sorted(paths_of(study)) == sorted(FILES)


@pytest.mark.parametrize("name", ["04.png", "04.JPG", "Corrected/04.png", "Maps/04.jpg"])
def test_dropping_the_changes_also_drops_a_namesake_that_was_added(launched, name):
    drop(launched, {name: picture("mended")})
    assert review_draft(launched).questions.loose == {name: ["Maps/04.png", "X-rays/04.png"]}
    settling.settle_open_questions(launched, files={name: name})
    editing.revert_draft(launched)
    assert sorted(paths_of(launched)) == sorted(FILES)
    assert review_draft(launched).changes == []
    assert launched.sheet.matching["thresholds"] == {"main": 0.5}


def test_many_loose_files_are_placed_at_once_also_before_launch(console, draft):
    drop(draft, {"03.png": b"three", "04.png": b"four", "Other/05.png": b"five"})
    draft.jobs.filter(kind="prepare").delete()
    assert "All replace those in Maps/" in words_of(console.get(f"{SETUP}files/"))
    post(console, draft, "files/change/", all="Maps/")
    sizes = dict(draft.sources.values_list("path", "size"))
    assert sizes["Maps/03.png"] == 5
    assert sizes["Maps/04.png"] == 4
    assert sizes.keys() == {*FILES, "Other/05.png"}


def test_a_loose_series_replaces_the_whole_of_its_namesake(owner):
    study = editing.create_study(owner, "Mine")
    drop(study, {"cases.csv": "case,image,advice\na,ct1,yes\n", "Series/ct1/1.png": b"1", "Series/ct1/2.png": b"2"})
    drop(study, {"ct1/9.png": b"9"})
    settling.settle_open_questions(study, files={"ct1": "Series/ct1"})
    assert list(study.sources.values_list("path", flat=True)) == ["Series/ct1/9.png"]


def test_a_correction_that_makes_the_map_its_own_image_is_refused(launched):
    drop(launched, {"X-rays/04.png": FILES["Maps/04.png"]}, prepare=True)
    assert [fault.row for fault in review_draft(launched).faults] == [3]
    with pytest.raises(FaultyStudy):
        editing.apply_corrections(launched, "The wrong film")


def test_what_was_entered_outlasts_the_sheet_with_a_typo_mended(console, draft):
    set_truth(
        draft, [TruthUpdate("A", truth="no"), TruthUpdate("B", excluded="Blurred"), TruthUpdate("C", truth="yes")]
    )
    header, *rows = OWN.replace("Nroth", "North").splitlines()
    drop(draft, {"own.xlsx": workbook(Cases="\n".join([header, *reversed(rows)]))})
    assert cases_of(draft) == {"A": ("no", ""), "B": ("no", "Blurred"), "C": ("yes", "")}
    assert not review_draft(draft).faults
    assert "are kept, although the table says otherwise" in words_of(console.get(f"{SETUP}files/"))


@pytest.mark.parametrize(("side", "truth"), [("entered", "yes"), ("table", "no")])
def test_a_sheet_that_says_something_new_of_an_entered_case_is_asked_about(console, draft, side, truth):
    set_truth(draft, [TruthUpdate("C", truth="yes")])
    drop(draft, {"own.csv": OWN.replace(",,0.7", ",0,0.7")})
    draft.jobs.filter(kind="prepare").delete()
    assert "disagrees" in review_draft(draft).faults[0].message
    assert "Case C › truth yes no" in words_of(console.get(f"{SETUP}files/"))
    post(console, draft, "files/change/", truth=side)
    assert cases_of(draft)["C"] == (truth, "")
    assert review_draft(draft).faults == []


def test_what_was_entered_follows_its_case_where_ids_are_row_numbers(draft):
    match(draft, columns=MATCHING.columns | {"case": "#"})
    set_truth(draft, [TruthUpdate("2", excluded="Blurred"), TruthUpdate("3", truth="no")])
    header, _, second, third = OWN.splitlines()
    drop(draft, {"own.csv": "\n".join([header, second, third])})
    assert cases_of(draft) == {"1": ("no", "Blurred"), "2": ("no", "")}
    match(draft)
    assert cases_of(draft) == {"B": ("no", "Blurred"), "C": ("no", "")}
    drop(draft, {"own.csv": "\n".join([header, third])})
    assert [entry.case for entry in review_draft(draft).questions.disputed] == ["B"]


def test_what_was_entered_waits_for_a_table_whose_columns_are_not_matched_yet(draft):
    set_truth(draft, [TruthUpdate("B", excluded="Blurred")])
    drop(draft, {"own.csv": OWN.replace("ID,", "Code,")})
    settling.settle_open_questions(draft, truth="entered")
    match(draft, columns=MATCHING.columns | {"case": "Code"})
    assert cases_of(draft)["B"] == ("no", "Blurred")
    assert review_draft(draft).faults == []


def test_an_older_sheet_takes_back_no_truth_that_a_later_sheet_brought(launched):
    drop(launched, {"own.csv": OWN.replace(",,0.7", ",1,0.7")})
    editing.apply_corrections(launched, "Histology")
    drop(launched, {"own.csv": OWN})
    assert cases_of(launched)["C"] == ("yes", "")
    assert review_draft(launched).changes == []


def test_a_folder_takes_back_nothing_that_was_entered(owner):
    study = load_plain(by=owner)
    set_truth(study, [TruthUpdate("c1", excluded="Blurred")])
    with pytest.raises(FaultyStudy, match="row 3: excluded: This has since become 'Blurred'"):
        load_plain()
    load_plain([row | {"excluded": "Blurred" if row["case"] == "c1" else ""} for row in case_rows()])


def test_dropping_an_edit_leaves_the_workbook_and_its_matching(console, launched):
    set_truth(launched, [TruthUpdate("C", truth="yes")])
    editing.apply_corrections(launched, "Histology")
    before = Sheet.objects.values("grid", "matching").get()
    edit(launched, title="Other")
    match(launched, thresholds={"main": 0.8})
    post(console, launched, "versions/correct/", revert="")
    assert Sheet.objects.values("grid", "matching").get() == before
    assert review_draft(launched).changes == []
    assert cases_of(launched)["C"] == ("yes", "")


def test_one_kind_of_change_can_be_dropped_by_itself(console, launched):
    set_truth(launched, [TruthUpdate("C", truth="yes")])
    edit(launched, seed=5)
    assert "Or drop only the design’s changes the entered truth" in words_of(console.get(f"{SETUP}versions/"))
    post(console, launched, "versions/correct/", revert="design")
    assert [change.key for change in review_draft(launched).changes] == [("C", "truth")]


def test_a_matching_that_changes_no_cell_is_not_offered_for_dropping(launched):
    set_truth(launched, [TruthUpdate("C", truth="yes")])
    match(launched, thresholds={"main": 0.55})
    assert review_draft(launched).changed_parts == ["truth"]
    match(launched, thresholds={"main": 0.8})
    assert review_draft(launched).changed_parts == ["table", "truth"]


def test_files_says_when_the_uploaded_table_was_dropped(console, launched):
    drop(launched, {"own.csv": OWN.replace("Nroth", "North").encode()})
    assert "No new table is waiting" not in words_of(console.get(f"{SETUP}files/"))
    editing.revert_draft(launched)
    assert "No new table is waiting" in words_of(console.get(f"{SETUP}files/"))


def test_changes_that_the_last_release_wrote_into_the_sheet_can_be_dropped(launched):
    sheet = Sheet.objects.get()
    draft = draft_of(launched)
    sheet.grid["rows"][0][3] = draft.grid["rows"][0][3] = "no"
    sheet.save()
    draft.save()
    editing.revert_draft(launched)
    assert review_draft(launched).changes == []
    assert cases_of(launched)["A"] == ("yes", "")


def test_a_workbook_of_several_tables_keeps_its_media_and_asks_for_the_sheet(console, owner):
    study = editing.create_study(owner, "Mine")
    book = workbook(Key="Column,Meaning\nID,The case", Notes=NOTES, Cases=OWN)
    assert drop(study, {"own.xlsx": book, "a.png": b"1"}).state == "done"
    page = words_of(console.get(f"{SETUP}files/"))
    assert "Which sheet has the cases?" in page
    assert "own.xlsx, sheet “Cases” 3 rows: ID, File" in page
    assert "Notes" not in page
    post(console, study, "files/change/", sheet=1)
    assert len(draft_of(study).grid["rows"]) == 3
    assert Sheet.objects.get().offered == []
    assert paths_of(study) == ["a.png"]
    assert drop(study, {"own.xlsx": book}).result["table"] == "own.xlsx"


def test_a_sheet_that_cannot_be_read_is_named_and_no_other_is_taken_for_it(owner):
    study = editing.create_study(owner, "Mine")
    job = drop(study, {"own.xlsx": workbook(Key="Column,Meaning\nID,The case", Cases="ID,File,File\nA,a,b")})
    assert "sheet “Cases” was left out" in job.result["unread"][0]
    assert draft_of(study).grid is None


@pytest.mark.parametrize("case_column", ["ID", "#"])
def test_later_truth_is_read_under_the_studys_own_names_and_codes(console, draft, case_column):
    def send(text):
        table = SimpleUploadedFile("later.xlsx", workbook(Notes=NOTES, Later=text))
        return post(console, draft, "truth/", upload="", table=table)

    match(draft, columns=MATCHING.columns | {"case": case_column})
    send("ID,File,Histology\nC,05.png,0\nB,04.png,1")
    assert [truth for truth, _ in cases_of(draft).values()] == ["yes", "yes", "no"]
    assert "'2' is not among the answers. Use one of: yes, no," in send("ID,File,Histology\nC,05.png,2")


def test_an_exclusion_that_names_a_reader_is_refused_as_it_is_entered(study):
    new_reader(study, name="Anna Rossi")
    with pytest.raises(Refused, match="without a name"):
        set_truth(study, [TruthUpdate("c1", excluded="Rossi knew the patient")])


def test_versions_refuses_an_answered_image_and_a_closed_study_before_a_reason_is_typed(console, launched):
    new_reader(launched).until("final")
    drop(launched, {"X-rays/03.png": picture("mended")}, prepare=True)
    page = console.get(f"{SETUP}versions/")
    assert "Readers have answered on what this showed" in words_of(page)
    assert 'name="reason"' not in page.text
    editing.revert_draft(launched)
    states.close_study(launched)
    edit(launched, title="Other")
    assert "The study is closed" in words_of(console.get(f"{SETUP}versions/"))


def test_versions_shows_what_each_correction_changed(console, study):
    for title, truth in (("Second", "no"), ("Third", "yes")):
        edit(study, title=title)
        set_truth(study, [TruthUpdate("c0", truth=truth)])
        editing.apply_corrections(study, "Mended")
    latest, earlier = (words_of(console.get(f"/studies/short/setup/versions/{q}")) for q in ("", "?version=2&truth=2"))
    assert "What version 3 changed Where Before After Title Second Third" in latest
    assert "What revision 3 changed Where Before After Case c0 › truth no yes" in latest
    assert "What version 2 changed Where Before After Title A short study Second" in earlier
    assert "Case c0 › truth yes no" in earlier


def test_a_preview_of_one_arm_goes_on_while_another_is_previewed(owner):
    study = load_plain(by=owner, arms=[{"name": "aided"}, {"name": "alone", "flow": "unaided"}])
    visitors = [Visitor(trials.start_preview(study, arm)) for arm in ("aided", "alone", "alone")]
    assert [visitor.get().status_code for visitor in visitors] == [200, 404, 200]


def test_the_case_page_shows_a_vignette_as_readers_get_it(console, owner):
    load_plain([row | {"image": f"WBC 9.1*10^9/L, <b>{row['case']}*\n\nNo fever."} for row in case_rows()], by=owner)
    page = console.get("/studies/short/setup/cases/2/").text
    assert '<p class="typed">WBC 9.1*10^9/L, &lt;b&gt;c0*\n\nNo fever.</p>' in page


def test_a_threshold_outside_the_scores_bars_the_launch(draft):
    match(draft, thresholds={"main": 50})
    with pytest.raises(FaultyStudy, match="every case the same advice"):
        editing.launch_revision(draft)


def test_the_api_lists_what_an_upload_left_open_and_settles_it(owner, draft):
    api = Client(headers={"Authorization": f"Bearer {tokens.issue_token(owner, 'Script')}"})
    set_truth(draft, [TruthUpdate("C", truth="yes")])
    drop(draft, {"own.csv": OWN.replace(",,0.7", ",0,0.7"), "04.png": b"mended"})
    state = api.get("/api/studies/mine/draft").json()
    assert state["loose_files"] == {"04.png": ["Maps/04.png", "X-rays/04.png"]}
    assert state["disagreements"] == [{"task": "main", "case": "C", "column": "truth", "entered": "yes", "table": "no"}]
    answers = {"revision": state["revision"], "files": {"04.png": ""}, "truth": "table"}
    state = api.post("/api/studies/mine/draft/settle", answers, content_type="application/json").json()
    assert state["faults"] == []
    assert cases_of(draft)["C"] == ("no", "")
    assert draft.sources.count() == len(FILES)
