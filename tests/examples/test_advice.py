"""The advice that the examples record is what their readers are shown, at the rates that they state."""

from collections import Counter


def tasks_and_cases(whole, name):
    """Each task of an example, with its cases that are not for practice."""
    _, checked = whole(name)
    for task in checked.definition.tasks:
        yield task, [case for case in checked.cases if case.task == task.name and case.use == "study"]


def test_mri_advice_is_right_on_96_cases_and_each_advice_has_its_own_heat_map(whole):
    [(task, cases)] = tasks_and_cases(whole, "mri")
    [group] = task.advice.rate_groups(task.answer, cases)
    assert (group.name, group.right_count) == ("accuracy", 96)
    assert all(case["heatmap_yes"] != case["heatmap_no"] for case in cases)


def test_ecg_explanations_of_wrong_advice_are_marked_as_misleading(whole):
    [(_, cases)] = tasks_and_cases(whole, "ecg")
    wrong = [case for case in cases if case.advice != case.truth]
    assert [case["misleading"] for case in wrong] == ["yes"] * 6


def test_endoscopy_meets_its_sensitivity_and_specificity_and_each_advice_has_its_own_clip(whole):
    for task, cases in tasks_and_cases(whole, "endoscopy"):
        groups = task.advice.rate_groups(task.answer, cases)
        rates = [(group.rate, group.right_count, len(group.cases)) for group in groups]
        assert rates == [(0.86, 12, 14), (0.75, 12, 16)]
        for case in cases:
            right, wrong = task.advice.variants_for(task, case)
            assert len({case["clip"], case[f"overlay_{right}"], case[f"overlay_{wrong}"]}) == 3


def test_the_polyp_device_is_right_wrong_or_abstains(whole):
    [(_, cases)] = tasks_and_cases(whole, "polyps")
    right = sum(case.advice == case.truth for case in cases)
    abstentions = sum(case.advice == "uncertain" for case in cases)
    wrong = len(cases) - right - abstentions
    assert right > 0.75 * len(cases)
    assert wrong > 20
    assert abstentions > 20


def test_a_polyp_clip_shows_the_advice_that_its_cases_record(whole):
    [(task, cases)] = tasks_and_cases(whole, "polyps")
    for case in cases:
        [(commonest_label, _)] = Counter(case["advice_frames"].split("|")).most_common(1)
        assert commonest_label == case.advice
        assert task.answer.label_of(case["histology"]) == case.truth
    # Cases share a clip only where all that it shows agrees.
    shown = {(case["aided_clip"], case["clip"], case.truth, case["advice_frames"]) for case in cases}
    assert len(shown) == len({case["aided_clip"] for case in cases})


def test_the_features_of_a_flat_point_the_way_of_the_advice(whole):
    [(_, cases)] = tasks_and_cases(whole, "prices")
    for case in cases:
        assert ": -" not in case["features_up"]
        assert all(": -" in feature for feature in case["features_down"].split("|"))
