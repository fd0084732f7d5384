"""A reason is published without the patients and the readers that it names, however it spells them."""

import pytest

from studies.audit.trail import audit_csv_lines
from studies.definition.case_table.matching import Matching
from studies.editing import changes
from studies.editing.columns import choose_columns
from studies.editing.truth import TruthUpdate, set_truth
from studies.exports.analysis_options import options_for
from studies.exports.decisions import DecisionTable
from studies.exports.snapshot import take_snapshot
from studies.exports.tables import stream_table
from studies.models import AuditEntry, Reader, Truth
from studies.protocol.published import Publication
from studies.readers import erasure, roster
from studies.results import outcomes
from tests.colleagues import client_of, new_user
from tests.drafting import draft_of, drop, words_of
from tests.making import case_rows, launch_plain, load_plain, new_reader
from tests.studies.test_patients import launch_in_format_1, protocol_with

PATIENTS = [
    {
        "case": "IPP7700336",
        "patient": "DOS-0055121",
        "a": "Obermüller Xaver",
        "b": "16.03.1966",
        "image": "Ørsted/1.png",
    },
    {"case": "IPP7700337", "patient": "DOS-0055122", "a": "Wu Li", "b": "1941-11-02", "image": "Nowak/1.png"},
    {"case": "IPP7700338", "patient": "DOS-0055123", "a": "de Schroeder Ada", "b": "5 May 1950", "image": "Hale/1.png"},
]
SHEET = "case,text,truth,advice,Number,Born\n1,one,yes,yes,88410415,16.03.1966\n2,two,no,yes,88410452,11.03.1941\n"
BLANKED = SHEET.replace("88410415,16.03.1966", ",").replace("88410452,11.03.1941", ",")


@pytest.mark.parametrize(
    "private",
    [
        *("55121", "0055121", "7700336", "7 700 336"),
        *("Obermuller", "OBERMUELLER", "Obermu\u0308ller", "Schröder", "Wu", "Orsted"),
        *("1966-03-16", "16/3/66", "3/16/1966", "16. März 1966", "March 16th, 1966", "19660316", "16031966"),
        *("Obermüllers", "FrauObermüller"),
        *("2 novembre 1941", "05.05.1950"),
    ],
)
def test_another_spelling_is_withheld_too(private):
    assert Publication(protocol_with(PATIENTS)).without_patients(f"See {private}, twice") == "See [withheld], twice"


def test_what_names_no_patient_stays_and_an_id_becomes_its_code():
    publication = Publication(protocol_with(PATIENTS))
    harmless = "In 1966, and on 17.03.1966, 16 of 66 marks li in anon-001"
    assert publication.without_patients(harmless) == harmless
    assert publication.without_patients("ipp 7700336") == "anon-001"


def all_that_is_published(study):
    study.refresh_from_db()
    with take_snapshot(study) as moment:
        remarks = options_for(DecisionTable(moment), None, interim=False).remarks
    protocols = [b"".join(outcomes.open_protocol(version).chunks).decode() for version in study.versions.all()]
    return "\n".join([*remarks, *protocols, *audit_csv_lines(study), *stream_table(study, "readers.csv")])


@pytest.mark.parametrize("blanked", ["never", "before launch", "after launch"])
def test_a_column_that_was_left_unticked_stays_out_of_reasons_even_once_the_sheet_has_lost_it(db, blanked):
    owner = new_user()
    study = changes.create_study(owner, "Mine", question="Broken?")
    design = draft_of(study).data
    design["tasks"][0] |= {"views": [], "facts": ["text"]}
    changes.replace_design(study, design, draft_of(study).revision)
    drop(study, {"own.csv": SHEET})
    choose_columns(study, Matching(left_out=["Number", "Born"]), [], draft_of(study).revision)
    set_truth(study, [TruthUpdate("1", excluded="Number 88410415 twice")])
    if blanked == "before launch":
        drop(study, {"own.csv": BLANKED})
    changes.launch_revision(study)
    if blanked != "before launch":
        set_truth(study, [TruthUpdate("2", excluded="Born 11.03.1941")])
        changes.apply_corrections(study, "She of 16.03.1966 is out")
        assert "Published as: She of [withheld] is out" in words_of(
            client_of(owner).get("/studies/mine/setup/versions/")
        )
    if blanked == "after launch":
        drop(study, {"own.csv": BLANKED})
    published = all_that_is_published(study)
    assert "Number [withheld] twice" in published
    assert [value for value in ("88410415", "11.03.1941", "16.03.1966") if value in published] == []


def test_a_name_stays_out_once_a_later_folder_has_lost_its_column(db):
    rows = [row | {"name": f"Zq{'abcd'[n]}son"} for n, row in enumerate(case_rows())]
    launch_plain(rows)
    load_plain(rows, reason="As Zqbson asked", thanks="Thanks.")
    study = load_plain(case_rows(), reason="Without the names", thanks="Thanks.")
    assert "Zqbson" not in all_that_is_published(study)


@pytest.mark.parametrize("reader_is", ["as before", "erased", "renamed"])
def test_reasons_that_release_0_2_stored_are_withheld_on_their_way_out(db, reader_is):
    rows = [row | {"born": f"195{n}-03-01", "excluded": ""} for n, row in enumerate(case_rows())]
    rows[0]["excluded"] = "Zqlind knows her"
    study = launch_in_format_1(rows)
    new_reader(study, name="Ada Zqlind", email="zqada@example.org").until()
    reason = "Dr Zqlind (zqada@example.org) saw the one born 1.3.1951"
    Reader.objects.update(excluded=reason)
    AuditEntry.objects.create(study=study, action="excluded", details={"reason": reason})
    first = study.truths.get()
    Truth.objects.create(study=study, number=2, labels=first.labels, excluded=first.excluded, reason=reason)
    if reader_is == "renamed":
        roster.change_identity(Reader.objects.get(), "Bo Berg", "bo@example.org")
    if reader_is == "erased":
        erasure.erase_reader(Reader.objects.get(), None, "Asked for it")
    published = all_that_is_published(study)
    assert "Dr [withheld] ([withheld]) saw the one born [withheld]" in published
    assert "zq" not in published.lower()
    assert "1.3.1951" not in published


def test_the_page_for_exclusions_says_that_their_reasons_are_published(db):
    owner = new_user()
    load_plain(by=owner)
    assert "reason is published" in words_of(client_of(owner).get("/studies/short/setup/truth/"))
