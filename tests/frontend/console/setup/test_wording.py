"""The console speaks of its own controls, and names things as a person would."""

import ast
import hashlib
import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic_core.core_schema import ErrorType

import studies
from frontend.console.setup.frame import fault_lines, faults_by_section
from frontend.console.setup.outline import arm_outlines
from frontend.console.setup.wording import console_message, glossary, label_of
from frontend.console.setup.wording_by_code import MESSAGES, REMEDIES
from studies.definition.answer_kinds import ANSWER_KINDS
from studies.definition.checks.check import check
from studies.definition.faults import Fault
from studies.definition.study_file.applicability import APPLIES
from studies.drafts.review import review_draft
from studies.editing import changes as editing
from studies.media.stored_messages import fault_from_stored
from studies.protocol.changes import impossible_changes
from studies.protocol.frozen import Protocol
from tests.drafting import draft_of, drop, save
from tests.making import SHORT, case_rows
from tests.studies.test_patients import launch_in_format_1

ROOT = Path(studies.__file__).parent
# These word the faults of a study.yaml or a folder, which the console shows only to someone who uploads one.
ABOUT_A_FILE = [
    ROOT / "definition/checks/check.py",
    ROOT / "definition/study_file/parsing.py",
    ROOT / "definition/study_file/reference.py",
    ROOT / "definition/study_file/yaml_text.py",
]
# The console has its own words for these. The tests below show each.
NOT_SHOWN = {
    "Check it with `preview`.",
    "Restore the rows; to drop a case from the analysis, give a reason in a column `excluded`.",
    "See `firstread analyze --help`.",
}


def files_that_word_faults():
    return [*(ROOT / "definition").rglob("*.py"), *(ROOT / "media").rglob("*.py"), ROOT / "protocol/changes.py"]


def texts_in(path):
    tree = ast.parse(path.read_text())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value


def names_what_the_console_lacks(sentence):
    if re.search(r" --\w|firstread \w+ [A-Z-]", sentence):
        return True
    terms = re.findall(r"`(\w[^`]*)`", sentence)
    return not all(label_of(term, list(glossary())) for term in terms)


def test_no_fault_names_a_flag_a_command_or_a_key_that_the_console_lacks():
    paths = files_that_word_faults()
    assert set(ABOUT_A_FILE) <= set(paths)
    sentences = [text for path in paths if path not in ABOUT_A_FILE for text in texts_in(path) if " " in text]
    sentences += [str(needed) for keys in APPLIES.values() for needed in keys.values()]
    sentences += [*REMEDIES.values(), *MESSAGES.values()]
    assert len(sentences) > 300
    assert {sentence for sentence in sentences if names_what_the_console_lacks(sentence)} == NOT_SHOWN


def test_the_console_has_words_only_for_codes_that_exist():
    known = set(get_args(ErrorType))
    known |= {f"list_{error_type}" for error_type in known}
    for path in files_that_word_faults():
        known.update(texts_in(path))
    assert (REMEDIES.keys() | MESSAGES.keys()) - known == set()


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        (
            {"tasks": [{"question": "?", "answer": {"min": 1}}]},
            "This applies only with “A number”. Choose that, or clear this.",
        ),
        (
            {"tasks": [{"question": "?", "explanations": [{"kind": "mask", "column": "map", "markdown": True}]}]},
            "This applies only with “Text” or “Counterfactual text”. Choose that, or clear this.",
        ),
        (
            {"arms": [{"name": "a", "flow": "ai_first"}], "analysis": {"primary": "accuracy_gain"}},
            "“Accuracy gain” needs an arm that decides twice",
        ),
        ({"analysis": {"primary_group": "task=main"}}, "Choose a “Primary endpoint” first."),
        ({"analysis": {"primary": "accuracy_gain", "primary_group": "main"}}, "Write it as task=recall or"),
        ({"analysis": {"options": {"resamples": "many"}}}, "Input should be a whole number."),
        ({"tasks": []}, "It needs at least 1 item, not 0."),
        ({"tasks": [{"question": "?", "advice": {"withhold": "0,25"}}]}, "Did you mean 25%? Then write 25."),
    ],
)
def test_a_fault_is_told_in_the_words_of_the_form(changes, told):
    assert console_message(check(SHORT | changes, None, ()).faults[0]).startswith(told)


def test_a_new_kind_of_answer_is_asked_the_keys_that_all_kinds_have(monkeypatch):
    monkeypatch.setitem(ANSWER_KINDS.by_name, "new", ANSWER_KINDS.by_name["number"])
    words = glossary.__wrapped__()["Answer"]
    for key in ("positive", "tolerance", "cut"):
        assert "new" in words[key].when["type"]
        assert "yes_no" not in words[key].when["type"]


def test_a_medium_is_to_be_looked_at_in_the_console():
    warning = fault_from_stored("It has a shutter. Check it with `preview`.")
    assert warning.message == "It has a shutter. Check it with `preview`."
    assert console_message(warning) == "It has a shutter. Look at it under “Cases”."


def test_an_option_of_the_analysis_is_refused_without_naming_a_command():
    fault = check(SHORT | {"analysis": {"options": {"resamples": "5"}}}, None, ()).faults[0]
    assert fault.message.endswith("See `firstread analyze --help`.")
    assert console_message(fault) == "Input should be greater than or equal to 100."


def test_a_case_is_to_be_excluded_in_the_console():
    def protocol_with(case_id):
        grid = {"file": "cases.csv", "columns": ["case"], "rows": [[case_id]], "numbers": [2]}
        return Protocol(check(SHORT, None, ()).definition, grid, {}, 0)

    (fault,) = impossible_changes(protocol_with("a"), protocol_with("b"), set())
    assert console_message(fault).endswith("to drop a case from the analysis, give a reason under “Cases”.")


def test_what_is_added_in_the_forms_is_named_after_its_wording(console, owner):
    draft = editing.create_study(owner, "Mine")
    assert 'value="scale_' not in console.get("/studies/mine/setup/design/questions/?add=f.after").text
    typed = {
        "f.after": ["n1", "n2", "n3"],
        "f.after.n1.title": "Trust in the AI",
        "f.after.n2.title": "Trust in the AI",
        "f.after.n2.questions": ["n4", "n5", "n6"],
        "f.after.n2.questions.n4.text": "1. Quanto è stata utile l'IA nella lettura di questi casi?",
        "f.after.n2.questions.n5.text": "Role?",
        "f.after.n2.questions.n6.text": "Truth",
    }
    save(console, "/studies/mine/setup/design/questions/", typed)
    first, second, untitled = draft_of(draft).data["after"]
    assert (first["name"], second["name"], untitled.get("name")) == ("trust_in_the_ai", "trust_in_the_ai_2", None)
    assert [one["name"] for one in second["questions"]] == ["quanto_e_stata_utile_lia_nella", "role_2", "truth_2"]
    save(console, "/studies/mine/setup/design/flow/", {"f.arms": ["0", "n1"], "f.arms.n1.flow": "unaided"})
    assert [arm["name"] for arm in draft_of(draft).data["arms"]] == ["all", "unaided"]


def other_words(text):
    if not text or text.startswith("§"):
        return text
    return "§" + hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture(params=["as worded", "reworded"])
def any_wording(request, monkeypatch):
    """No code reads a fault's words. So a test with this runs twice: with today's words, and with quite other ones."""
    make_fault = Fault.__init__

    def make_reworded(self, problem, *place, remedy="", **rest):
        make_fault(self, other_words(problem), *place, remedy=other_words(remedy), **rest)

    if request.param == "reworded":
        monkeypatch.setattr(Fault, "__init__", make_reworded)
        assert "missing" not in Fault("It is missing.", code="example").message


def table_of(rows):
    cells = [list(row.values()) for row in rows]
    return {"file": "cases.csv", "columns": list(rows[0]), "rows": cells, "numbers": list(range(2, len(rows) + 2))}


def test_a_draft_without_its_files_is_told_once_to_upload_them_and_has_an_outline(any_wording, owner):
    study = editing.create_study(owner, "Mine")
    drop(study, {"cases.csv": b"case,image,truth,advice\na,a.png,yes,yes\nb,b.png,no,yes\n"})
    editing.replace_design(
        study, SHORT | {"name": study.name, "tasks": [{"question": "?", "views": ["image"]}]}, draft_of(study).revision
    )
    found = review_draft(study)
    assert [fault.code for fault in found.faults] == ["missing_file", "missing_file"]
    sections = faults_by_section(found)
    assert list(sections) == ["files"]
    assert [fault.code for fault in sections["files"]] == ["no_files"]
    assert len(arm_outlines(found)) == 1


def test_rows_are_summed_up_only_if_they_have_the_same_fault_and_the_same_remedy(any_wording):
    truths = ["maybe", "perhaps", "unsure", "unclear", "yess", "yess", "yess"]
    rows = [row | {"truth": truth} for row, truth in zip(case_rows(len(truths)), truths, strict=True)]
    checked = check(SHORT, table_of(rows), [row["image"] for row in rows])
    lines = fault_lines(checked.faults)
    assert [line.partition(",")[0] for line in lines] == ["Row 2", "Row 3", "Row 6", "Row 7"]
    assert lines[1].endswith(" Likewise in 2 more rows.")
    assert lines[3].endswith(" Likewise in 1 more row.")


@pytest.mark.parametrize(
    ("task", "ending"),
    [
        ({}, "Fill this in."),
        ({"question": "?", "answer": {"min": 1}}, "Choose that, or clear this."),
        ({"question": "?", "cases_per_reader": "six"}, "It should be a whole number."),
        ({"question": "?", "advice": {"withhold": 2}}, "Give a percentage from 0 to 100."),
    ],
)
def test_the_console_gives_its_own_remedy(any_wording, task, ending):
    fault = check(SHORT | {"tasks": [task]}, None, ()).faults[0]
    assert console_message(fault).endswith(ending)


def test_a_running_study_is_excused_the_faults_that_it_was_launched_with(any_wording, db, monkeypatch):
    with monkeypatch.context() as release_0_2:
        release_0_2.setattr("studies.definition.checks.check.ignored_keys", lambda *given: [])
        study = launch_in_format_1(case_rows(2), arms=[{"name": "only", "weight": 2}])
    checked = review_draft(study).checked
    assert checked.faults == []
    assert [note.code for note in checked.notes if "weight" in note.key] == ["launched_with_ignored_key"]


def test_it_is_not_excused_a_like_fault_about_something_else(any_wording, db, monkeypatch):
    rows = [row | {"scan1": row["image"], "scan2": row["image"]} for row in case_rows(2)]
    with monkeypatch.context() as release_0_2:
        release_0_2.setattr("studies.definition.checks.check.kept_column_faults", lambda *given: [])
        study = launch_in_format_1(rows, keep_columns=["scan1"])
    draft = draft_of(study)
    editing.replace_design(study, draft.data | {"keep_columns": ["scan1", "scan2"]}, draft.revision)
    faults = review_draft(study).checked.faults
    assert [(fault.code, fault.values) for fault in faults] == [("kept_file_names", {"column": "scan2"})]
