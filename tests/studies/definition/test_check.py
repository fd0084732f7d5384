import json
from pathlib import Path

import jsonschema
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from studies import examples
from studies.definition.checks.check import check_folder
from studies.definition.faults import FaultyStudy
from studies.definition.study_file import reference, yaml_text
from tests.making import case_rows, write_study

SHORT_YAML = """\
name: short
title: A short study
consent: I agree.
tasks:
  - question: Is it broken?
"""


def faults_of(folder):
    return [str(fault) for fault in check_folder(folder).faults]


def test_five_lines_make_a_study(tmp_path):
    (write_study(tmp_path) / "study.yaml").write_text(SHORT_YAML)
    checked = check_folder(tmp_path)
    assert checked.faults == []
    assert [(case.id, case.truth, case.advice) for case in checked.cases][2:] == [
        ("c2", "yes", "yes"),
        ("c3", "no", "yes"),
    ]


def test_it_lists_every_fault_at_once_with_place_and_remedy(tmp_path):
    rows = case_rows()
    rows[1]["truth"], rows[3]["case"] = "maybe", "c0"
    write_study(tmp_path, rows)
    (tmp_path / "image2.png").unlink()
    (tmp_path / "study.yaml").write_text(SHORT_YAML.replace("question", "questoin") + "readers: many\n")
    first, second, *table = faults_of(tmp_path)
    assert first == "study.yaml, line 5: tasks.1.questoin: Unknown key. Did you mean 'question'?"
    assert second.startswith("study.yaml, line 6: readers: Found 'many'. It should be a valid integer")
    assert table == [
        "cases.csv, row 3: truth: 'maybe' is not among the answers. Use one of: yes, no.",
        "cases.csv, row 4: image: 'image2.png' is missing. Add the file, or correct the path.",
        "cases.csv, row 5: case: 'c0' is also in row 2. Rename one.",
    ]


def test_answers_stay_the_text_that_was_typed(tmp_path):
    write_study(tmp_path, [{"case": "007", "truth": "NO", "advice": "1.10", "image": "a.png"}])
    (tmp_path / "study.yaml").write_text(SHORT_YAML + "    answer: {type: choice, options: [no, 007, 1.10, true]}\n")
    checked = check_folder(tmp_path)
    assert checked.definition.tasks[0].answer.classes == ["no", "007", "1.10", "true"]
    assert [(case.id, case.truth, case.advice) for case in checked.cases] == [("007", "no", "1.10")]


def test_a_workbook_with_a_title_and_other_spellings_gives_the_same_cases(tmp_path):
    clean = check_folder(write_study(tmp_path))
    (tmp_path / "cases.csv").unlink()
    with xlsxwriter.Workbook(tmp_path / "Cases.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["My cases"])
        sheet.write_row(2, 0, ["Case", "TRUTH ", "Advice", "Image", "Map"])
        for at, row in enumerate(case_rows(), 3):
            sheet.write_row(at, 0, [row["case"], row["truth"].title(), row["advice"], f".\\{row['image']}", row["map"]])
    typed = check_folder(tmp_path)
    assert typed.faults == []
    assert [(c.id, c.truth, c.advice) for c in typed.cases] == [(c.id, c.truth, c.advice) for c in clean.cases]
    assert [use.path for use in typed.uses] == [use.path for use in clean.uses]


def test_a_workbook_is_read_as_its_sheet_shows_it(tmp_path):
    task = {"answer": {"type": "number"}, "views": [], "facts": ["share"], "explanations": []}
    (write_study(tmp_path, task=task) / "cases.csv").unlink()
    with xlsxwriter.Workbook(tmp_path / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["case", "share", "truth", "advice"])
        for at, (value, shown) in enumerate([(1, "000"), (0.3770333, "0%"), (1250, "$#,##0"), (1300.5, "#,##0.00")]):
            sheet.write(1, at, value, book.add_format({"num_format": shown}))
    checked = check_folder(tmp_path)
    assert checked.faults == []
    assert [(c.id, c["share"], c.truth, c.advice) for c in checked.cases] == [("001", "38%", "1250", "1300.5")]
    assert [(c.id, c["share"]) for c in check_folder(tmp_path, as_shown=False).cases] == [("1", "0.3770333")]


SIMULATED = {"source": "simulated", "accuracy": 0.5}
QUESTION = {"name": "q", "text": "Q", "options": ["a", "b"]}
IF_YES = {**QUESTION, "show_if": {"question": "answer", "is": ["yes"]}}
GRADES = [{"value": "1", "counts_as": "no"}, {"value": "2", "counts_as": "yes"}]


@pytest.mark.parametrize(
    ("task", "changes", "expected"),
    [
        ({"facts": ["truth"]}, {}, "breaks the blind"),
        ({"views": ["map"]}, {}, "breaks the blind"),
        ({"advice": SIMULATED}, {"debrief": "d"}, "One column cannot fit advice that is drawn"),
        ({"advice": SIMULATED, "explanations": []}, {}, "Add a debrief"),
        ({"advice": {"accuracy": 0.8}}, {}, "only with `source: simulated`"),
        ({"advice": {"source": "relative"}}, {"debrief": "d"}, "type `number`"),
        ({"answer": {"type": "choice", "options": ["a", "A"]}}, {}, "'A' occurs twice"),
        ({"answer": {"positive": "yess"}}, {}, "Did you mean 'yes'?"),
        ({"answer": {"type": "ordinal", "options": ["a", "b"], "cut": 1}}, {}, "need numbers"),
        ({"confidence": {"labels": ["low", "high"]}}, {}, "Set `levels: 2`"),
        ({"cases_per_reader": 9}, {}, "has 4 cases and needs 9"),
        ({"order": "listed", "order_lists": ["truth"]}, {}, "is no number"),
        ({"questions": {"final": [{**QUESTION, "show_if": {"question": "answer", "is": ["ye"]}}]}}, {}, "'yes'?"),
        ({"explanations": [{"kind": "features", "column": "map"}]}, {}, "Write feature weights"),
        ({}, {"profile": [{**QUESTION, "name": "truth"}]}, "a column of the decision table"),
        ({}, {"stratify_by": ["role"]}, "no choice question of the profile"),
        ({}, {"schedule": {"washout_days": 14}}, "flow: separate"),
        ({}, {"schedule": {"opens": "2027-01-01T09:00"}}, "time zone is missing"),
        ({}, {"arms": [{"name": "a", "explanations": ["heat"]}]}, "Did you mean 'heatmap'?"),
        ({}, {"analysis": {"by": ["rol"]}}, "nothing called 'rol'"),
        ({}, {"analysis": {"primary": "acuracy_gain"}}, "Did you mean 'accuracy_gain'?"),
        ({}, {"analysis": {"options": {"resample": "some"}}}, "analysis.options.resample"),
        ({}, {"title": "a\x00b"}, "U+0000"),
        ({}, {"analysis": {"primary": "accuracy_gain", "primary_group": "task=mian"}}, "Did you mean 'main'?"),
        ({}, {"analysis": {"primary": "accuracy_gain", "primary_group": "role=a"}}, "not among the strata"),
        ({}, {"screening": [QUESTION]}, "Give one an `expect`"),
        ({}, {"after": [{"name": "p", "arms": ["al"]}]}, "Did you mean 'all'?"),
        ({}, {"analysis": {"primary": "accuracy_gain", "margin": 5}}, "5 points"),
        ({"answer": {"type": "rating", "cut": 0.5}}, {}, "a cut from 1 to 100"),
        ({"answer": {"type": "choice", "options": [*GRADES, "4"]}}, {}, "'4' has none"),
        ({"answer": {"type": "choice", "options": [*GRADES, {"value": "4", "counts_as": "yess"}]}}, {}, "mean 'yes'?"),
        ({"answer": {"type": "rating"}, "questions": {"final": [IF_YES]}}, {}, "is a number, so it is never 'yes'"),
        ({}, {"rows": [case_rows()[0] | {"usage": "Practice"}]}, "only one called 'use' counts"),
        ({}, {"rows": [case_rows()[0] | {"score": "#DIV/0!"}]}, "row 2: score: A formula failed"),
    ],
)
def test_it_names_the_fault(tmp_path, task, changes, expected):
    assert expected in "\n".join(faults_of(write_study(tmp_path, task=task, **changes)))


@pytest.mark.parametrize("path", ["../secret.jpg", "/etc/secret.jpg", "C:\\secret.jpg", "link.jpg"])
def test_media_cannot_lie_outside_the_folder(tmp_path, path):
    (tmp_path / "secret.jpg").write_bytes(b"x")
    folder = write_study(tmp_path / "study", [{**case_rows()[0], "image": path}])
    (folder / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    checked = check_folder(folder)
    assert [fault.key for fault in checked.faults] == [("image",)]
    assert [use.path for use in checked.uses] == ["map0.png"]


def test_it_says_which_rate_will_be_used(tmp_path):
    task = {"advice": {"source": "simulated", "accuracy": 0.8}, "explanations": []}
    checked = check_folder(write_study(tmp_path, case_rows(12), task, debrief="d"))
    assert checked.faults == []
    assert "no accuracy of exactly 80.0%; 10 of 12, 83.3%, will be used" in str(checked.notes[0])
    assert check_folder(write_study(tmp_path, case_rows(10), task, debrief="d")).notes == []


def test_it_notes_what_may_not_be_meant(tmp_path):
    rows = [row | {"image": "one.png"} for row in case_rows()]
    arms = [{"name": "control", "flow": "unaided"}, {"name": "aided"}]
    checked = check_folder(write_study(tmp_path, rows, {"questions": {"final": [QUESTION]}}, arms=arms))
    assert [note.message.split(".")[0] for note in checked.notes] == [
        "Unaided readers are asked the `initial` questions alone",
        "Rows 2 and 3 show the same, and have different truths",
    ]


@pytest.mark.parametrize(
    ("primary", "flows", "withhold", "lack"),
    [
        ("accuracy_final_difference", ["sequential"], 0, "two arms, or withheld advice"),
        ("accuracy_final_difference", ["ai_first"], 0.25, None),
        ("accuracy_final_difference", ["ai_first", "unaided"], 0, None),
        ("woa_difference", ["sequential"], 0.25, "two arms that decide twice"),
        ("accuracy_gain", ["ai_first", "unaided"], 0, "an arm that decides twice"),
        ("accuracy_or", ["separate"], 0, None),
    ],
)
def test_it_refuses_a_primary_endpoint_that_the_design_cannot_give(tmp_path, primary, flows, withhold, lack):
    arms, task = [{"name": flow, "flow": flow} for flow in flows], {"advice": {"withhold": withhold}}
    checked = check_folder(write_study(tmp_path, task=task, arms=arms, analysis={"primary": primary}))
    assert [fault.message.split(", so")[0] for fault in checked.faults] == [f"'{primary}' needs {lack}"] * bool(lack)


def test_simulated_advice_needs_an_explanation_for_a_wrong_answer(tmp_path):
    rows = [{"case": "a", "truth": "yes", "image": "a.png", "why_yes": "Because.", "why_no": ""}]
    task = {"advice": SIMULATED, "explanations": [{"kind": "text", "column": "why_{advice}"}]}
    assert faults_of(write_study(tmp_path, rows, task, debrief="d")) == [
        "cases.csv, row 2: There is no wrong advice to draw for this case. Fill in why_{advice} for a wrong answer."
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"name: a\nname: b\n", "line 2: 'name' is given twice"),
        (b"name: a\ntitle: b: c\n", "line 2: Not YAML"),
        (b"name: a\ntitle: caf\xe9\n", "line 2: This is not UTF-8"),
        (b"", "should hold keys"),
        (b"name: a  # fine\r\ntitle: Study #2\r\n", "line 2: A # starts a comment"),
        (b"items: [Overall, I trusted it., 'It was quick.']", "a comma would cut an item"),
        (b"a: &a [*a]", "20 levels"),
        (b"a: " + b"[\n" * 5000, "line 21: More than 50,000 values or 20 levels"),
        (
            b"a0: &a0 [x]\n" + b"".join(b"a%d: &a%d [%s]\n" % (n + 1, n + 1, b"*a%d, " % n * 9) for n in range(12)),
            "50,000",
        ),
    ],
    ids=range(9),
)
def test_it_refuses_a_file_that_it_cannot_read(text, expected):
    with pytest.raises(FaultyStudy, match=expected):
        yaml_text.parse(text)


def test_it_reads_up_to_the_limits_and_stops_there(monkeypatch):
    monkeypatch.setattr(yaml_text, "MAX_VALUES", 30)
    assert len(yaml_text.parse(b"a: " + b"[" * 20 + b"]" * 20)[1]) == 21
    assert len(yaml_text.parse(b"".join(b"a%d: x\n" % n for n in range(29)))[1]) == 30
    with pytest.raises(FaultyStudy, match="line 31: More than"):
        yaml_text.parse(b"a:\n" + b"- x\n" * 100 + b"not: yaml: here")


TEXT = st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn", "Zl", "Zp")) | st.sampled_from("\n:#- '\""))


@settings(max_examples=150)
@given(TEXT | st.sampled_from(["no", "null", "~", "007", "1e3"]))
def test_any_text_survives_being_written_and_read(text):
    assert yaml_text.parse(yaml_text.dump({"key": text}).encode())[0] == {"key": text}


def test_the_published_schema_and_reference_are_current():
    docs = Path(__file__).parents[3] / "docs"
    assert {name: (docs / name).read_text() for name in reference.files()} == reference.files()


@pytest.mark.parametrize("name", examples.NAMES)
def test_editors_accept_each_example(name):
    data = YAML(typ="safe").load(Path(examples.__file__).parent / name / "study.yaml")
    validator = jsonschema.Draft202012Validator(json.loads(reference.files()["study.schema.json"]))
    assert [error.message for error in validator.iter_errors(data)] == []
    assert not validator.is_valid({**data, "titel": "x"})
