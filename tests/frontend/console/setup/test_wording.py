"""The console speaks of its own controls, and names things as a person would."""

import ast
import re
from pathlib import Path

import pytest

import studies
from frontend.console.setup.wording import PLAINER, console_message, glossary, label_of
from studies.definition.checks.check import check
from studies.definition.faults import Fault
from studies.definition.study_file.applicability import APPLIES
from studies.editing import changes as editing
from tests.drafting import draft_of, save
from tests.making import SHORT

# These word the faults of a study.yaml or a folder, which the console shows only to someone who uploads one.
ABOUT_A_FILE = ("source.py", "schema.py", "check.py", "reference.py")


def sentences_in(path):
    tree = ast.parse(path.read_text())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value


def test_no_fault_names_a_flag_a_command_or_a_key_that_the_console_lacks():
    root = Path(studies.__file__).parent
    paths = [path for folder in ("definition", "media") for path in (root / folder).rglob("*.py")]
    paths = [path for path in (*paths, root / "protocol/changes.py") if path.name not in ABOUT_A_FILE]
    sentences = [text for path in paths for text in sentences_in(path) if " " in text]
    sentences += [str(needed) for keys in APPLIES.values() for needed in keys.values()]
    assert len(sentences) > 300
    strangers = []
    for sentence in sentences:
        for technical, plain in PLAINER.items():
            sentence = sentence.replace(technical, plain)
        terms = re.findall(r"`(\w[^`]*)`", sentence)
        if re.search(r" --\w|firstread \w+ [A-Z-]", sentence) or not all(label_of(t, list(glossary())) for t in terms):
            strangers.append(sentence)
    assert strangers == []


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
    ],
)
def test_a_fault_is_told_in_the_words_of_the_form(changes, told):
    assert console_message(check(SHORT | changes, None, ()).faults[0]).startswith(told)


def test_a_medium_is_to_be_looked_at_in_the_console():
    assert (
        console_message(Fault("It has a shutter. Check it with `preview`."))
        == "It has a shutter. Look at it under “Cases”."
    )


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
