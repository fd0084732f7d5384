"""Each example has the particulars of the published design."""

from collections import Counter

from metrics.options import Options
from studies.definition.cases import rate_groups, wrong_advice


def design(whole, name):
    checked = whole(name)[1]
    return checked.definition, checked.definition.tasks[0], [case for case in checked.cases if case.use == "study"]


def values(question):
    return [option.value for option in question.choices]


def test_xray_has_three_roles_six_confidence_levels_and_a_saliency_map(whole):
    study, task, cases = design(whole, "xray")
    assert (study.readers, len(cases), task.confidence.levels) == (7, 12, 6)
    assert values(study.profile[0]) == ["resident", "specialist", "sub-specialist"]
    assert [explanation.kind for explanation in task.explanations] == ["heatmap"]
    assert [(arm.flow, arm.support) for arm in study.arms] == [("sequential", ["XAI"])]
    assert sum(case.advice == case.truth for case in cases) == 9


def test_mri_has_three_series_exact_advice_and_counterbalanced_heat_maps(whole):
    study, task, cases = design(whole, "mri")
    assert (study.readers, len(cases), task.order) == (12, 120, "random")
    folder = whole("mri")[0]
    assert [len(list((folder / cases[-1][view.column]).glob("*.dcm"))) for view in task.views] == [7, 7, 7]
    assert [(name, right) for name, _, _, right in rate_groups(task, cases)] == [("accuracy", 96)]
    assert [arm.support for arm in study.arms] == [["AI", "XAI"]]
    assert [explanation.kind for explanation in task.explanations] == ["heatmap"]
    assert all(case["heatmap_yes"] != case["heatmap_no"] for case in cases)


def test_ecg_has_three_decisions_and_explanations_of_which_two_in_five_mislead(whole):
    study, task, cases = design(whole, "ecg")
    assert (study.readers, len(cases), task.intermediate) == (21, 20, True)
    assert Counter(case.truth for case in cases) == dict.fromkeys(task.answer.classes, 2)
    assert sum(case.advice == case.truth for case in cases) == 14
    assert sum(case["misleading"] == "yes" for case in cases) == 8
    assert all(case["misleading"] == "yes" for case in cases if case.advice != case.truth)
    assert [explanation.kind for explanation in task.explanations] == ["text"]
    assert [question.type for question in task.questions.final] == ["scale"] * 3


def test_endoscopy_has_three_optional_tasks_with_set_sensitivity_and_specificity(whole):
    study, _, cases = design(whole, "endoscopy")
    assert (study.readers, study.choose_tasks) == (274, True)
    assert [task.answer.type for task in study.tasks] == ["yes_no", "yes_no", "ordinal"]
    for task in study.tasks:
        own = [case for case in cases if case.task == task.name]
        rates = [(rate, right, len(group)) for _, rate, group, right in rate_groups(task, own)]
        assert rates == [(0.86, 12, 14), (0.75, 12, 16)]
        assert (task.confidence.levels, task.questions.final[0].dont_know) == (4, "I don't know")
        assert task.advice.media == "overlay_{advice}"
        for case in own:
            (wrong,) = wrong_advice(task, case)
            assert len({case["clip"], case[f"overlay_{case.truth}"], case[f"overlay_{wrong}"]}) == 3


def test_polyps_has_separate_sittings_in_six_batches_with_stored_orders(whole):
    study, task, cases = design(whole, "polyps")
    schedule = study.schedule
    assert (study.readers, [arm.flow for arm in study.arms]) == (21, ["separate"])
    assert (schedule.batches, schedule.batches_per_round, schedule.washout_days) == (6, 3, 14)
    assert Counter(case["batch"] for case in cases) == dict.fromkeys("123456", 84)
    assert len({tuple(case[column] for case in cases) for column in task.order_lists}) == 21


def test_polyps_maps_five_answers_and_asks_what_the_ai_said(whole):
    study, task, _ = design(whole, "polyps")
    assert (len(task.answer.options), task.answer.uncertain) == (4, True)
    assert task.answer.classes == ["adenoma", "non-adenoma"]
    said, sure = task.questions.final
    assert (said.name, sure.name) == ("perceived_advice", "perceived_advice_confidence")
    assert sure.show_if.is_not == values(said)[-1:]
    assert Options(**study.analysis.options).use_perceived_advice


def test_the_polyp_device_is_right_wrong_or_abstains_and_its_frames_agree(whole):
    _, task, cases = design(whole, "polyps")
    outcomes = Counter("abstains" if case.advice == "uncertain" else case.advice == case.truth for case in cases)
    assert outcomes[True] > 0.75 * len(cases)
    assert min(outcomes[False], outcomes["abstains"]) > 20
    for case in cases:
        assert task.answer.label_of(case["histology"]) == case.truth
        assert Counter(case["advice_frames"].split("|")).most_common(1)[0][0] == case.advice
    # Cases share a clip only where all that it shows agrees.
    shown = {(case["aided_clip"], case["clip"], case.truth, case["advice_frames"]) for case in cases}
    assert len(shown) == len({case["aided_clip"] for case in cases})


def test_prices_has_relative_advice_three_arms_and_all_that_a_crowd_study_needs(whole):
    study, task, cases = design(whole, "prices")
    assert (study.readers, len(cases), {case.truth for case in cases}) == (380, 6, {""})
    assert (task.answer.type, task.advice.source, task.advice.change) == ("number", "relative", [0.1, 0.2])
    assert (len(task.views), len(task.facts)) == (1, 7)
    arms = [(arm.support, arm.explanations) for arm in study.arms]
    assert arms == [(["AI"], None), (["XAI"], ["features"]), (["XAI"], ["counterfactual"])]
    asked = {question.name: question for question in study.reader_questions}
    assert {"certainty_before", "certainty_after", "age", "gender", "education"} < set(asked)
    assert [asked[f"tpa_{item}"].levels for item in range(1, 13)] == [7] * 12
    assert sum(bool(question.expect) for question in asked.values()) == 3
    assert "There was no AI" in study.debrief
    assert study.open_link.completion_code
    assert not any(": -" in case["features_up"] for case in cases)
    assert all(": -" in item for case in cases for item in case["features_down"].split("|"))


def test_the_starter_stays_short(whole):
    folder, checked = whole("blank")
    assert len((folder / "study.yaml").read_text().splitlines()) <= 15
    assert checked.definition.tasks[0].answer.type == "yes_no"
