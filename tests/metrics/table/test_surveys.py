"""One study of three readers and twelve cases, in each layout that the survey tools export."""

import csv
import json

import pandas as pd
import pytest
import xlsxwriter

from metrics.options import Options
from metrics.table import TableError, read

CASES = range(1, 13)
READERS = {"1": "junior", "2": "senior", "3": "senior"}


def first(reader, case):
    return "yes" if (int(reader) + case) % 3 else "no"


def last(reader, case):
    return "yes" if (int(reader) * case) % 4 else "no"


STUDY = [[r, str(c), grade, first(r, c), last(r, c)] for r, grade in READERS.items() for c in CASES]


@pytest.fixture
def exported(tmp_path):
    def export(rows, delimiter=",", **options):
        path = tmp_path / "export"
        if delimiter == "xlsx":
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        else:
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, delimiter=delimiter).writerows(rows)
        return read(path, Options(**options), cases_table())

    return export


def cases_table():
    return pd.DataFrame({"case": CASES, "truth": ["yes", "no"] * 6, "advice": "yes"})


def decisions(table):
    rows = table.frame[["reader", "case", "grade", "initial", "final"]].to_numpy().tolist()
    return [[reader.removeprefix("R_"), *rest] for reader, *rest in rows]


def answers(reader):
    return [answer(reader, case) for case in CASES for answer in (first, last)]


def headings(initial, final):
    return [pattern.format(case=case) for case in CASES for pattern in (initial, final)]


LOOP = {"initial": "{case}_Q3*", "final": "{case}_Q4*"}
TIMINGS = [f"{case}_Q3_{what}" for case in CASES for what in ("First Click", "Page Submit")]
NAMES = ["StartDate", "Status", "ResponseId", "grade", *headings("{case}_Q3", "{case}_Q4"), *TIMINGS]
RESPONSES = [["2026-01-05 10:00", "0", f"R_{r}", grade, *answers(r), *["4.2"] * 24] for r, grade in READERS.items()]
PREVIEW = ["2026-01-04 09:00", "1", "R_9", "junior", *answers("9"), *["0"] * 24]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]
WORDINGS = {
    "English": ["Start Date", "Response Type", "Response ID", "Case", *["Initial", "Final"] * 12, *["Timing"] * 24],
    "German": ["Anfangsdatum", "Antworttyp", "Antwort-ID", "Stufe", *["Fraktur?\nGenau ansehen"] * 24, *["Zeit"] * 24],
    "Japanese": ["開始日", "回答タイプ", "回答ID", "職位", *["骨折？"] * 24, *["時間"] * 24],
}


@pytest.mark.parametrize("language", WORDINGS)
@pytest.mark.parametrize(("delimiter", "ids"), [(",", [IMPORT_IDS]), (",", []), ("xlsx", [])], ids=["3", "2", "xlsx"])
def test_qualtrics_header_rows_previews_and_timings_are_no_answers(exported, language, delimiter, ids):
    table = exported([NAMES, WORDINGS[language], *ids, PREVIEW, *RESPONSES], delimiter, wide=LOOP)
    assert decisions(table) == STUDY


def test_qualtrics_timings_can_be_read_as_times(exported):
    table = exported([NAMES, *RESPONSES], wide=LOOP | {"initial_seconds": "{case}_Q3_Page Submit"})
    assert decisions(table) == STUDY
    assert set(table.numbers("initial_seconds")) == {4.2}


def test_a_qualtrics_export_that_pandas_has_read_gives_the_same():
    frame = pd.DataFrame([WORDINGS["German"], IMPORT_IDS, *RESPONSES], columns=NAMES)
    assert decisions(read(frame, Options(wide=LOOP), cases_table())) == STUDY


def test_the_legacy_qualtrics_export_is_read(exported):
    fields = (
        "ResponseID ResponseSet Name ExternalDataReference EmailAddress IPAddress Status StartDate EndDate Finished"
    )
    rows = [
        [*(f"V{number}" for number in range(1, 11)), "grade", *headings("Q3({case})", "Q4({case})"), ""],
        [*fields.split(), "Stufe", *["Fraktur?"] * 24, ""],
    ]
    for reader, grade in {"9": "junior", **READERS}.items():
        status = "1" if reader == "9" else "0"
        rows.append([f"R_{reader}", "Standard", "Anonym", "", "", "", status, "", "", "1", grade, *answers(reader), ""])
    assert decisions(exported(rows, wide={"initial": "Q3({case})", "final": "Q4({case})"})) == STUDY


def test_a_header_row_that_no_tool_explains_is_refused_with_its_place(exported):
    rows = [
        ["id", *headings("a{case}", "b{case}")],
        ["Nummer", *["Fraktur?"] * 24],
        *([r, *answers(r)] for r in READERS),
    ]
    with pytest.raises(TableError, match=r"Row 2, column “a1”.*belongs to the header"):
        exported(rows, wide={"initial": "a{case}", "final": "b{case}"})


@pytest.mark.parametrize("unanswered", ["-99", "Keine Antwort", "NASK"])
def test_a_tools_word_for_no_answer_is_refused_until_it_is_declared(exported, unanswered):
    rows = [NAMES, *(list(row) for row in RESPONSES)]
    rows[2][NAMES.index("5_Q4")] = unanswered
    with pytest.raises(TableError, match=f"Row 3, column “5_Q4.*“{unanswered}”"):
        exported(rows, wide=LOOP)
    assert exported(rows, wide=LOOP, codes={"answers": {unanswered: ""}}).given("final").sum() == 35


LIME = {"initial": "first{case}", "final": "final{case}"}
CODES = ["id", "submitdate", "grade", *headings("first{case}", "final{case}")]
CODES += ["interviewtime", *headings("first{case}Time", "final{case}Time")]
SUBMITTED = [[r, "2026-01-05 10:00:00", grade, *answers(r), "300", *["12.5"] * 24] for r, grade in READERS.items()]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "xlsx"])
def test_limesurvey_timings_are_no_answers(exported, delimiter):
    assert decisions(exported([CODES, *SUBMITTED], delimiter, wide=LIME)) == STUDY


@pytest.mark.parametrize("separator", [". ", "---", ": "])
@pytest.mark.parametrize("star", ["", "*"])
def test_limesurvey_headings_of_code_and_text_are_matched_by_code(exported, separator, star):
    header = [f"{code}{separator}{'Antwort ID' if code == 'id' else 'Frage 7. Und nun?'}" for code in CODES]
    patterns = {role: pattern + star for role, pattern in LIME.items()}
    assert decisions(exported([header, *SUBMITTED], wide=patterns, by=["grade"])) == STUDY


def test_the_limesurvey_vv_export_is_read_from_its_row_of_codes(exported):
    rows = [["Response ID", "Date submitted", "Case", *["Initial", "Final"] * 24, "Time"], CODES, *SUBMITTED]
    rows.append(["4", "", "junior", *["{question_not_shown}"] * 49])
    assert decisions(exported(rows, "\t", wide=LIME)) == STUDY


def test_headings_of_text_alone_are_refused_with_the_way_to_export(exported):
    rows = [["Response ID", *["Fracture?", "And now?"] * 12], *([r, *answers(r)] for r in READERS)]
    with pytest.raises(TableError, match=r"Several columns are called “Fracture\?”.*codes"):
        exported(rows, wide=LIME)


def test_stray_columns_and_repeated_names_matter_only_where_they_are_used(exported):
    rows = [[*CODES, "first_order", "Q9", "Q9"], *([*row, "2", "a", "b"] for row in SUBMITTED)]
    table = exported(rows, wide=LIME)
    assert decisions(table) == STUDY
    assert "first_order" in " ".join(table.notes)
    with pytest.raises(TableError, match="both called “Q9”"):
        exported(rows, wide=LIME, by=["Q9"])
    rows[0][-2:] = ["first3", "other"]
    with pytest.raises(TableError, match="both called “first3”"):
        exported(rows, wide=LIME)


def test_a_case_that_the_table_of_cases_lacks_is_never_taken_for_a_stray_column(exported):
    rows = [[*CODES, "first13", "final13"], *([*row, "yes", "no"] for row in SUBMITTED)]
    with pytest.raises(TableError, match="no row for the case in the column first13, final13"):
        exported(rows, wide=LIME)


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_a_header_may_be_longer_than_any_cell(exported, delimiter):
    filler = [f"note{number}. {'x' * 200}" for number in range(800)]
    rows = [[*CODES, *filler], *([*row, *[""] * 800] for row in SUBMITTED)]
    assert decisions(exported(rows, delimiter, wide=LIME)) == STUDY


REPEATING = {
    "raw": ["study_id", "redcap_repeat_instrument", "redcap_repeat_instance"],
    "labels": ["Teilnehmer", "Repeat Instrument", "Repeat Instance"],
}


@pytest.mark.parametrize("fields", REPEATING)
def test_a_repeating_redcap_form_gives_a_row_for_each_instance(exported, fields):
    rows = [[*REPEATING[fields], "grade", "case", "initial", "final"]]
    for reader, grade in READERS.items():
        rows.append([reader, "", "", grade, "", "", ""])
        rows += [[reader, "reading", case, "", case, first(reader, case), last(reader, case)] for case in CASES]
    assert decisions(exported(rows)) == STUDY
    with pytest.raises(TableError, match="reader “3”, case “12” is in rows 40, 41"):
        exported([*rows, rows[-1]])


def test_a_redcap_record_can_be_a_case_with_an_instance_for_each_reader(exported):
    rows = [["record_id", *REPEATING["raw"][1:], "reader", "grade", "initial", "final"]]
    rows += [[case, "", "", "", "", "", ""] for case in CASES]
    rows += [[case, "read", reader, reader, grade, *rest] for reader, case, grade, *rest in STUDY]
    assert decisions(exported(rows, columns={"case": "record_id"})) == STUDY


def test_redcap_events_with_their_own_fields_are_joined(exported):
    rows = [["record_id", "redcap_event_name", "grade", *headings("a{case}", "b{case}")]]
    for reader, grade in READERS.items():
        rows.append([reader, "alone_arm_1", grade, *(x for case in CASES for x in (first(reader, case), ""))])
        rows.append([reader, "aided_arm_1", "", *(x for case in CASES for x in ("", last(reader, case)))])
    assert decisions(exported(rows, wide={"initial": "a{case}", "final": "b{case}"})) == STUDY


def test_redcap_events_that_share_their_fields_are_told_apart_by_name(exported):
    rows = [["Record ID", "Event Name", "grade", *(f"dx{case}" for case in CASES)]]
    for reader, grade in READERS.items():
        rows.append([reader, f"Alone (Arm {reader}: Site)", grade, *(first(reader, case) for case in CASES)])
        rows.append([reader, f"Aided (Arm {reader}: Site)", "", *(last(reader, case) for case in CASES)])
    assert decisions(exported(rows, wide={"initial": "dx{case}@alone", "final": "dx{case}@aided"})) == STUDY


@pytest.mark.parametrize(
    ("first_heading", "last_heading"),
    [("ID de la réponse", "Durée"), ("ID odpowiedzi", "Czas"), ("study_id", "reading_complete")],
)
def test_the_respondent_is_found_under_a_translated_or_chosen_name(exported, first_heading, last_heading):
    header = [first_heading, "grade", *headings("first{case}", "final{case}"), last_heading]
    rows = [[reader, grade, *answers(reader), "2"] for reader, grade in READERS.items()]
    assert decisions(exported([header, *rows], wide=LIME)) == STUDY


def test_a_case_without_columns_never_vanishes_in_silence(exported):
    header = ["id", *headings("first{case}", "final{case}")]
    rows = [header, *([reader, *answers(reader)] for reader in READERS)]
    assert "not analysed: 12" in exported([row[:-2] for row in rows], wide=LIME).warnings[0]
    rows[0] = ["id", *headings("{case}_Q1", "{case}_Q2")[:-2], "12_Q1.1", "12_Q2.1"]
    with pytest.raises(TableError, match=r"for case 12, though “12_Q1\.1” nearly does"):
        exported(rows, wide={"initial": "{case}_Q1", "final": "{case}_Q2"})


def test_a_second_entry_a_restart_or_spam_is_never_another_reader(exported):
    header = ["record_id", "grade", *headings("first{case}", "final{case}")]
    rows = [[reader, grade, *answers(reader)] for reader, grade in READERS.items()]
    entries = [[f"{row[0]}--{entry}", *row[1:]] for row in rows for entry in (1, 2)]
    assert decisions(exported([header, *rows, *entries], wide=LIME)) == STUDY
    with pytest.raises(TableError, match="Row 2, column “record_id”: “1--1” is one of two entries"):
        exported([header, *entries], wide=LIME)
    tokens = [[*row, token] for row, token in zip(SUBMITTED, "aba", strict=True)]
    with pytest.raises(TableError, match=r"Row 2, column “token”.*more than one response.*row 4"):
        exported([[*CODES, "token"], *tokens], wide=LIME)
    with pytest.raises(TableError, match=r"Row 5, column “Status”.*spam"):
        exported([NAMES, *RESPONSES, ["", "8", *PREVIEW[2:]]], wide=LOOP)


@pytest.mark.parametrize("respell", [str.upper, str.lower])
def test_previews_and_restarts_are_found_under_headings_in_another_letter_case(exported, respell):
    names = [name if name == "grade" else respell(name) for name in NAMES]
    assert decisions(exported([names, PREVIEW, *RESPONSES], wide=LOOP)) == STUDY

    tokens = [[*row, token] for row, token in zip(SUBMITTED, "aba", strict=True)]
    with pytest.raises(TableError, match="more than one response"):
        exported([[*CODES, respell("token")], *tokens], wide=LIME)


@pytest.mark.parametrize("heading", ["DistributionChannel", "Distribution Channel", "distribution_channel"])
def test_a_preview_is_known_by_its_channel_alone(exported, heading):
    preview = ["", "0", *PREVIEW[2:], "preview"]
    responses = [[*row, "anonymous"] for row in RESPONSES]
    assert decisions(exported([[*NAMES, heading], preview, *responses], wide=LOOP)) == STUDY


def test_a_row_without_a_case_is_named_before_the_cases_are_joined(exported):
    with pytest.raises(TableError, match="Row 3, column “case”: the cell is empty"):
        exported([["reader", "case", "initial", "final"], ["A", "1", "yes", "no"], ["A", "", "no", "no"]])


def test_a_message_names_each_row_of_a_wide_table_once(exported):
    rows = [["reader", *headings("first{case}", "final{case}")], ["", *answers("1")], ["", *answers("2")]]
    with pytest.raises(TableError, match=r"^Row 2, .* The same goes for row 3\.$"):
        exported(rows, wide=LIME)
