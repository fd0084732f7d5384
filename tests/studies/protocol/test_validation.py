"""Which answers to a study's own questions are accepted, and which pass a check."""

import pytest

from studies.definition.questions import Question
from studies.protocol.steps import Step
from studies.protocol.submissions import Submission
from studies.protocol.validation import errors_in, meets_expectation
from studies.protocol.visible import visible_at
from tests.studies.protocol.designs import protocol_of

CHOICE = {"options": ["a", "b", "c"]}
MULTIPLE = {"type": "multiple", "options": ["a", "b", "c"]}
WAY_OUT = {"dont_know": "No idea"}


def errors_of(questions, **sent):
    profile = [{"name": name, "text": "?", **keys} for name, keys in questions.items()]
    data = {"name": "a", "title": "A", "consent": "c", "seed": 1, "profile": profile, "tasks": [{"question": "?"}]}
    protocol = protocol_of(data, [{"case": "a", "advice": "yes", "image": "a.png"}])
    step = Step(1, "profile")
    on_screen = visible_at(protocol, step, {}).content["questions"]
    return errors_in(protocol.definition, step, on_screen, Submission(index=1, values=sent).values)


@pytest.mark.parametrize(
    ("keys", "accepted", "refused", "error"),
    [
        (CHOICE, ["a", " a "], ["A", "uncertain", ["a"], 1], "not_an_option"),
        (CHOICE | WAY_OUT, ["uncertain"], [["uncertain"]], "not_an_option"),
        (MULTIPLE, [["a"], ["c", "a", "a"]], ["a", ["a", "d"], ["uncertain"]], "not_an_option"),
        (MULTIPLE | WAY_OUT, [["uncertain"]], [["a", "uncertain"]], "not_an_option"),
        ({"type": "scale", "levels": 3}, ["1", "3"], ["0", "4", 2], "not_an_option"),
        ({"type": "number", "min": 0, "max": 5}, [0, 5], [-0.01, 5.01], "out_of_range"),
        ({"type": "number"} | WAY_OUT, [-3, "uncertain"], ["3", [3]], "not_a_number"),
        ({"type": "rating"}, [0, 100], [-1, 101], "out_of_range"),
        ({"type": "text"}, ["x" * 10_000], ["x" * 10_001], "too_long"),
        ({"type": "text"}, ["0"], ["", " \n", []], "required"),
        (CHOICE | {"required": False}, ["", []], ["d"], "not_an_option"),
    ],
)
def test_each_type_of_question_takes_its_own_answers_only(keys, accepted, refused, error):
    for value in accepted:
        assert errors_of({"asked": keys}, asked=value) == {}
    for value in refused:
        assert errors_of({"asked": keys}, asked=value) == {"asked": error}


@pytest.mark.parametrize(
    ("first", "condition", "asked_after", "not_asked_after"),
    [
        (CHOICE, {"is": ["a", "b"]}, "b", "c"),
        (CHOICE, {"is_not": ["a"]}, "b", "a"),
        (CHOICE | {"required": False}, {"is_not": ["a"]}, "b", ""),
        (MULTIPLE, {"is": ["a"]}, ["a", "b"], ["b", "c"]),
        (MULTIPLE, {"is_not": ["a"]}, ["b", "c"], ["a", "b"]),
        ({"type": "number"}, {"is": ["0"]}, 0.0, 10.0),
    ],
)
def test_a_question_with_a_condition_is_required_or_refused(first, condition, asked_after, not_asked_after):
    questions = {"first": first, "second": {"type": "text", "show_if": {"question": "first", **condition}}}
    assert errors_of(questions, first=asked_after) == {"second": "required"}
    assert errors_of(questions, first=not_asked_after) == {}
    assert errors_of(questions, first=not_asked_after, second="typed") == {"second": "not_asked"}


@pytest.mark.parametrize(
    ("keys", "passes", "fails"),
    [
        (MULTIPLE | {"expect": ["a", "b"]}, ["a"], ["a", "b", "c"]),
        ({"type": "text", "expect": ["Blue"]}, "bLUE", "blues"),
        ({"type": "number", "expect": ["7"]}, 7.0, 7.5),
        (CHOICE | WAY_OUT | {"expect": ["a"]}, "a", "uncertain"),
    ],
)
def test_a_check_is_failed_only_by_an_answer_that_it_does_not_expect(keys, passes, fails):
    check = Question(name="check", text="?", **keys)
    assert meets_expectation(check, {"check": passes})
    assert meets_expectation(check, {})
    assert not meets_expectation(check, {"check": fails})


def test_ticked_options_have_one_order_and_other_lists_keep_theirs():
    sent = {"ticked": ["b", " a", "b"], "numbers": [2, 1, 2], "marks": [{"x\x00": " b\x00"}, {"x": "a"}], "none": {}}
    tidied = {"ticked": ["a", "b"], "numbers": [2, 1, 2], "marks": [{"x": "b"}, {"x": "a"}]}
    assert Submission(index=0, values=sent).values == tidied
