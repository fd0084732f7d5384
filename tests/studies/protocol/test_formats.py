"""A study that was launched in an earlier format keeps its bytes and its look, and can still be corrected."""

import hashlib
import json

import pytest
import xlsxwriter

from studies.definition.faults import FaultyStudy
from studies.definition.study import EARLY_ENDINGS, Ending, OpenLink
from studies.drafts.review import review_draft
from studies.drafts.storing import save_study_fields
from studies.editing import changes
from studies.editing.loading import load_folder
from studies.lifecycle.freezing import truth_from
from studies.models import Study, Version
from studies.protocol.formats import FORMAT, LaterFormat
from studies.protocol.frozen import Protocol
from studies.rehearsal import trials
from studies.versions.protocols import protocol_of
from tests.colleagues import client_of, new_user
from tests.drafting import form_in, save
from tests.making import Visitor, case_rows, launch_plain, load_plain, new_reader, write_study

ROWS = [row | {"why": "**Bold**", "history": "**Typed**"} for row in case_rows(2)]
# The unit is a key that this task ignores.
TASK = {"facts": ["history"], "explanations": [{"kind": "text", "column": "why"}], "answer": {"unit": "mm"}}
SINCE_FORMAT_2 = {"markdown", "markdown_feedback", "keep_columns", "inspected_media"}
TASK_PAGE = "/studies/short/setup/design/task/"


def in_format_1(protocol):
    def strip(part):
        return {key: value for key, value in part.items() if key not in SINCE_FORMAT_2}

    content = json.loads(protocol.canonical(), object_hook=strip) | {"format": 1}
    del content["definition"]["tasks"][0]["advice"]["text"]
    return json.dumps(content, sort_keys=True, indent=1).encode()


def launched_in_format_1(rows):
    study = load_plain(rows, TASK)
    protocol = review_draft(study).protocol
    canonical = in_format_1(protocol)
    digest = hashlib.sha256(canonical).hexdigest()
    study.version = Version.objects.create(study=study, number=1, canonical=canonical, digest=digest)
    study.state = Study.State.RUNNING
    save_study_fields(study, protocol.definition)
    truth_from(study, protocol.cases.values()).save()
    return study


@pytest.fixture
def earlier(db):
    return launched_in_format_1(ROWS)


def look(visitor):
    step = visitor.until("final")
    return "<strong>" in step["explanations"][0]["html"], "<strong>" in step["case"]["facts"][0]["html"]


def test_a_new_study_shows_its_cells_as_typed(db):
    study = launch_plain(ROWS, TASK | {"answer": {}})
    assert (protocol_of(study).format, protocol_of(study).whole_blocks) == (FORMAT, False)
    assert look(new_reader(study)) == (False, False)


def test_an_earlier_study_keeps_its_look_and_its_draws_through_a_correction_and_in_a_copy(earlier):
    first = bytes(earlier.version.canonical), earlier.version.digest
    assert look(new_reader(earlier)) == (True, False)
    assert (review_draft(earlier).changes, review_draft(earlier).faults) == ([], [])
    assert load_plain(ROWS, TASK).versions.count() == 1

    corrected = load_plain(ROWS, TASK, consent="I do agree.", reason="A word was missing.")
    preview = trials.start_preview(corrected)
    assert corrected.version.number == 2
    assert look(new_reader(corrected)) == look(Visitor(preview)) == (True, False)
    assert [protocol_of(study).whole_blocks for study in (corrected, preview.study)] == [True, True]
    kept = corrected.versions.get(number=1)
    assert (bytes(kept.canonical), kept.digest) == first


def test_the_forms_show_the_look_that_holds_and_refuse_another(earlier):
    console = client_of(new_user("owner", earlier))
    assert form_in(console.get(TASK_PAGE))["f.tasks.0.explanations.0.markdown"] == ["true"]
    save(console, TASK_PAGE)
    assert review_draft(earlier).changes == []
    save(console, TASK_PAGE, {"f.tasks.0.explanations.0.markdown": ""})
    with pytest.raises(FaultyStudy, match="markdown: This would change"):
        changes.apply_corrections(earlier, "As typed")
    changes.revert_draft(earlier)
    assert review_draft(earlier).changes == []


def test_an_earlier_studys_workbook_gives_the_cells_that_it_was_launched_with(db, tmp_path):
    rows = [row | {"history": "0.377"} for row in ROWS]
    study = launched_in_format_1(rows)
    new_reader(study).until()
    folder = write_study(tmp_path, rows, TASK | {"views": []}, consent="I do agree.")
    (folder / "cases.csv").unlink()
    with xlsxwriter.Workbook(folder / "cases.xlsx", {"strings_to_numbers": True}) as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0%"})
        for at, cells in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(at, 0, cells, percent)
    corrected, _ = load_folder(folder, reason="A word was missing.")
    assert corrected.version.number == 2
    assert [case["history"] for case in protocol_of(corrected).cases.values()] == ["0.377", "0.377"]


def test_a_later_format_is_refused():
    with pytest.raises(LaterFormat, match="Upgrade firstread"):
        Protocol.thaw(json.dumps({"format": FORMAT + 1, "definition": {"unheard_of": 1}}).encode())


def test_the_column_of_the_advice_is_no_wording_to_correct(db):
    launch_plain(ROWS, {"advice": {"text": "why"}})
    with pytest.raises(FaultyStudy, match="text: This would change the meaning"):
        load_plain(ROWS, {"advice": {"text": "history"}}, reason="Other words")


def test_no_early_ending_gets_the_code_or_the_address_that_claims_payment():
    link = OpenLink(completion_code="PAID", completion_url="https://example.org/paid", full={"code": "LATE"})
    assert link.ending("finished") == Ending(code="PAID", url="https://example.org/paid")
    codes = ["SCREENED-OUT", "DECLINED", "LATE", "WITHDRAWN", "CUT-OFF"]
    assert [link.ending(name) for name in EARLY_ENDINGS] == [Ending(code=code) for code in codes]
    assert link.for_trial("PILOT").ending("full") == Ending(code="FULL")
    assert OpenLink().ending("declined") is None
