"""The forms cover the whole schema, and lose nothing."""

import re

import pytest

from frontend.console.setup.calculations import EXPECTATIONS
from frontend.console.setup.frame import SECTIONS
from frontend.console.setup.wording import glossary
from studies import examples
from studies.definition.study import EARLY_ENDINGS, Definition
from studies.definition.study_file.fields import STUDY
from studies.editing import changes as editing
from tests.colleagues import client_of, new_user
from tests.drafting import TABLE, draft_of, drop, form_in, save

PAGES = [slug for slug, section in SECTIONS.items() if section.keys]
QUESTION = {
    **{"name": "q", "text": "Q?", "type": "multiple", "help": "H", "required": False, "dont_know": "No idea"},
    **{"options": [{"value": "a", "label": "A", "counts_as": "b"}], "expect": ["a"], "only_with": "advice"},
    "show_if": {"question": "p", "is": ["x"], "is_not": ["y", "z"]},
}
ON_OTHER_PAGES = {"keep_columns": ["site"], "inspected_media": ["0123456789"]}
SCALE = {"levels": 3, "labels": ["low", "", "high"], "low": "L", "high": "H"}
# Every key of the schema, away from its default. It has the right form, although its parts contradict each other.
EVERYTHING = {
    **{"name": "mine", "title": "T", "readers": 9, "language": "it", "contact": "C", "synthetic": True},
    **{"seed": 2**53 - 1, "consent": "One\n\n- two", "instructions": "I", "debrief": "D", "thanks": "Th"},
    **{"choose_tasks": True, "stratify_by": ["z", "q"], "screening": [QUESTION]},
    **ON_OTHER_PAGES,
    "profile": [
        {"name": "s", "text": "S?", "type": "scale", **SCALE},
        {"name": "n", "text": "N?", "type": "number", "unit": "kg", "min": -0.5, "max": 1e6},
    ],
    "before": [{"name": "b", "title": "B", "text": "Text", "arms": ["x"], "questions": [QUESTION]}],
    "after": [{"name": "a", "scale": {**SCALE, "items": ["i", "j"], "subscales": {"s": [1, 2]}, "reversed": [2]}}],
    "tasks": [
        {
            **{"name": "t", "title": "T", "instructions": "I", "question": "Q?", "confidence": SCALE},
            **{"intermediate": True, "show_earlier": False, "order": "listed", "order_lists": ["l"]},
            **{"cases_per_reader": 3, "markdown_feedback": True},
            "answer": {"type": "ordinal", "options": [{"value": "1"}], "uncertain": True, "positive": "1", "cut": 1.5},
            "views": [{"column": "v", "label": "V", "max_plays": 2}],
            "facts": [{"column": "f", "label": "F", "markdown": True}],
            "advice": {
                **{"source": "simulated", "confidence": "c", "accuracy": 0.07, "sensitivity": 0.555},
                **{"specificity": 1, "per_reader": True, "withhold": 0.25, "media": "m_{advice}", "in_words": False},
                "text": "t_{advice}",
            },
            "explanations": [
                {"kind": "mask", "column": "e", "name": "n", "label": "E", "view": 2, "any_advice": True},
                {"kind": "text", "column": "w", "markdown": True},
            ],
            "questions": {stage: [QUESTION] for stage in ("initial", "intermediate", "final")},
        },
        {
            **{"question": "N?", "confidence": None, "views": []},
            "answer": {"type": "number", "unit": "mm", "min": 0, "max": 9, "tolerance": 0.1},
            "advice": {"source": "relative", "change": [0.05, 0.3], "decimals": 1},
        },
        {"question": "R?", "answer": {"type": "rating", "low": "L", "high": "H"}},
    ],
    "arms": [{"name": "x", "flow": "separate", "support": ["XAI", "AI"], "explanations": [], "weight": 2}],
    "schedule": {
        **{"opens": "2030-03-01T09:00:00+01:00", "closes": "2031-03-01T09:00:00Z", "batches": 2},
        **{"batches_per_round": 1, "washout_days": 0.5, "minimum_seconds": 2, "break_every": 5},
    },
    "screen": {"width": 1, "height": 2},
    "open_link": {
        **{"parameter": "ID", "quota": 3, "completion_code": "C", "completion_url": "https://example.org/"},
        **{name: {"code": name, "url": f"https://example.org/{name}"} for name in EARLY_ENDINGS},
    },
    "analysis": {
        **{"primary": "accuracy_gain", "primary_group": "task=t", "margin": 0.05, "safety_margin": 0.3, "by": []},
        "exclude": {"failed_checks": 1, "faster_than_seconds": 1.5, "unfinished": False},
        "options": {"use_perceived_advice": "true", "resamples": "500", "scales": {"s": {"items": ["a", "b"]}}},
    },
}


def parts_of(part):
    yield from [part] * bool(part.parts)
    for inner in (*part.parts.values(), *[part.item] * bool(part.item)):
        yield from parts_of(inner)


def keys_in(part, value):
    if part.item:
        for item in value.values() if isinstance(value, dict) else value or ():
            yield from keys_in(part.item, item)
    for key, inner in part.parts.items():
        if value and key in value:
            yield from (inner.id, *keys_in(inner, value[key]))


@pytest.fixture
def draft(owner):
    return editing.create_study(owner, "Mine")


def url(slug, name="mine"):
    return f"/studies/{name}/setup/design/{slug}/"


def test_each_key_has_its_words_and_is_on_exactly_one_page():
    schema = {part.model: set(part.parts) for root in (STUDY, EXPECTATIONS) for part in parts_of(root)}
    assert {model: set(keys) for model, keys in glossary().items()} == schema
    on_pages = [key for section in SECTIONS.values() for key in (*section.keys, *section.own_keys)]
    assert sorted(on_pages) == sorted(Definition.model_fields)


def test_every_key_can_be_typed_into_a_blank_study(console, draft, owner):
    own = [part for part in parts_of(STUDY) if part.model not in ("Options", "Scoring", "ScaleColumns")]
    assert {inner.id for part in own for inner in part.parts.values()} <= set(keys_in(STUDY, EVERYTHING))
    editing.replace_design(draft, EVERYTHING, 1)
    typed = {slug: form_in(console.get(url(slug))) for slug in PAGES}
    editing.replace_design(draft, {"name": "mine", **ON_OTHER_PAGES}, 2)
    for slug in PAGES:
        now = form_in(console.get(url(slug)))
        assert console.post(url(slug), typed[slug] | {"stamp": now["stamp"]}).status_code == 302
    assert Definition(**draft_of(draft).data) == Definition(**EVERYTHING)


@pytest.mark.parametrize("example", [*examples.NAMES, "everything"])
def test_saving_each_page_untouched_changes_nothing(console, draft, example):
    design = EVERYTHING if example == "everything" else editing.example_design(example) | {"name": "mine"}
    editing.replace_design(draft, design, 1)
    for slug in PAGES:
        assert save(console, url(slug)).status_code == 302
    assert Definition(**draft_of(draft).data).model_dump(mode="json") == Definition(**design).model_dump(mode="json")


def test_what_is_wrong_is_saved_as_typed_and_told_beside_its_field(console, draft):
    changes = {"f.tasks.0.advice.source": "simulated", "f.tasks.0.advice.accuracy": "180", "f.tasks.0.question": ""}
    save(console, url("task"), changes | {"f.tasks.0.confidence.levels": "<six>"})
    page = console.get(url("task"))
    assert (form_in(page)["f.tasks.0.confidence.levels"], form_in(page)["f.tasks.0.advice.accuracy"]) == (
        ["<six>"],
        ["180"],
    )
    assert dict(re.findall(r'id="f.tasks.0.([\w.]+):faults"><li>(.*?)</li>', page.text)) == {
        "question": "Fill this in.",
        "confidence.levels": "Found &#x27;&lt;six&gt;&#x27;. It should be a whole number.",
        "advice.accuracy": "Give a percentage from 0 to 100.",
    }


def test_a_fault_names_labels_and_not_keys(console, draft):
    save(console, url("task"), {"f.tasks.0.advice.source": "simulated"})
    assert "Give either “Accuracy”, or both “Sensitivity” and “Specificity”." in console.get(url("task")).text


def test_what_no_longer_applies_goes_with_the_choice_that_needed_it(console, draft):
    save(console, url("questions"), {"f.profile.0.type": "number", "f.profile.0.max": "1,5"})
    assert draft_of(draft).data["profile"] == [
        {"name": "role", "text": "What is your role?", "type": "number", "max": 1.5}
    ]


def test_items_are_added_moved_and_removed_by_their_tags(console, draft):
    tag = re.search(
        r'name="f.profile.0.options" value="(\w+)"', console.get(url("questions") + "?add=f.profile.0.options").text
    )[1]
    save(console, url("questions"), {"f.profile.0.options": [tag, "1"], f"f.profile.0.options.{tag}.value": "Student"})
    assert draft_of(draft).data["profile"][0]["options"] == [{"value": "Student"}, {"value": "Specialist"}]
    assert console.get(url("questions") + "?add=f.title").status_code == 404


def test_two_editors_cannot_silently_overwrite_each_other(console, draft):
    mine = form_in(console.get(url("texts"))) | {"f.debrief": "My words"}
    save(client_of(new_user("editor", draft)), url("texts"), {"f.debrief": "Their words"})
    refused = console.post(url("texts"), mine)
    assert draft_of(draft).data["debrief"] == "Their words"
    assert "<td>Their words</td><td>My words</td>" in refused.text
    console.post(url("texts"), form_in(refused))
    assert draft_of(draft).data["debrief"] == "My words"


def test_a_change_to_another_page_or_an_upload_is_no_conflict(console, draft):
    mine = form_in(console.get(url("texts"))) | {"f.debrief": "My words"}
    save(console, url("schedule"), {"f.readers": "12"})
    drop(draft, {"cases.csv": TABLE})
    assert console.post(url("texts"), mine).status_code == 302
    assert (draft_of(draft).data["debrief"], draft_of(draft).data["readers"]) == ("My words", 12)


@pytest.mark.parametrize(
    ("change", "told"), [({"f.name": "taken"}, "Another study is called"), ({"f.title": "a\0b"}, "U+0000")]
)
def test_a_form_that_cannot_be_stored_comes_back_with_all_that_was_typed(console, draft, owner, change, told):
    editing.create_study(owner, "Taken")
    refused = save(console, url("texts"), change | {"f.debrief": "Long in the making"})
    assert told in refused.text
    assert form_in(refused)["f.debrief"] == ["Long in the making"]
    assert draft_of(draft).revision == 1


def test_a_draft_takes_its_new_name_and_title(console, draft):
    assert save(console, url("texts"), {"f.name": "ours", "f.title": "Ours"}).url == url("texts", "ours")
    draft.refresh_from_db()
    assert draft.title == "Ours"
