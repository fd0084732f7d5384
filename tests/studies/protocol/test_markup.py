"""What the researcher typed is what the reader gets."""

import pytest

from studies.languages import written_number
from studies.protocol.plan import draw_plan
from tests.studies.protocol.designs import protocol_of, walk

CELL = "*a* <b>"
AS_TYPED = '<p class="typed">*a* &lt;b&gt;</p>'
AS_MARKDOWN = "<p><em>a</em> &lt;b&gt;</p>\n"


def study(cell=CELL, **task):
    row = {"truth": "yes", "advice": "yes", "note": cell, "why": cell, "feedback": cell, "says": "Likely broken."}
    rows = [row | {"case": "a", "use": "practice"}, row | {"case": "b", "use": "study"}]
    task = {"question": "?", "views": [], "facts": ["note"], "explanations": [{"kind": "text", "column": "why"}]} | task
    return protocol_of({"name": "a", "title": "A", "consent": "c", "seed": 1, "tasks": [task]}, rows)


def screens(protocol):
    return {step.key: shown.content for step, shown, _ in walk(protocol, draw_plan(protocol, "", 0).steps)}


def cells(protocol):
    shown = screens(protocol)
    final = shown["final"]
    return final["case"]["facts"][0]["html"], final["explanations"][0]["html"], shown["feedback"]["feedback"]["html"]


def test_cells_show_as_typed_unless_their_column_is_markdown():
    assert cells(study()) == (AS_TYPED,) * 3
    chosen = study(
        facts=[{"column": "note", "markdown": True}],
        explanations=[{"kind": "text", "column": "why", "markdown": True}],
        markdown_feedback=True,
    )
    assert cells(chosen) == (AS_MARKDOWN,) * 3


def test_a_study_launched_in_the_first_format_keeps_its_look():
    assert cells(study().in_format(1)) == (AS_TYPED, AS_MARKDOWN, AS_MARKDOWN)


def test_the_advice_stays_as_typed_inside_markdown():
    answer = {"type": "choice", "options": [{"value": "yes", "label": "> 2*3*4 cm"}, "no"]}
    protocol = study("{advice}", answer=answer, explanations=[{"kind": "text", "column": "why", "markdown": True}])
    assert cells(protocol)[1] == "<p>&gt; 2*3*4 cm</p>\n"


def test_the_advices_sentence_comes_with_the_advice_and_no_sooner():
    shown = screens(study(advice={"text": "says"}))
    assert shown["final"]["advice"]["text"] == "Likely broken."
    assert "Likely" not in str(shown["initial"])


@pytest.mark.parametrize(
    ("number", "english", "italian"),
    [
        (1.375, "1.375", "1,375"),
        (1250.0, "1250", "1250"),
        (-0.00001, "-0.00001", "-0,00001"),
        (0.1 + 0.2, "0.3", "0,3"),
    ],
)
def test_a_number_is_written_in_the_studys_language(number, english, italian):
    assert (written_number(number, "en"), written_number(number, "it")) == (english, italian)
