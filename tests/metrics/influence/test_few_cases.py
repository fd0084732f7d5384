"""A bootstrap of two cases never reaches beyond those two."""

import pandas as pd

from metrics import analyze


def test_one_more_right_answer_on_two_cases_does_not_lower_the_upper_limit():
    def upper_limit(right_answers):
        rows = [{"reader": f"r{n // 2}", "case": f"c{n % 2}", "truth": "yes", "advice": "yes"} for n in range(8)]
        answers = ["yes"] * right_answers + ["no"] * (8 - right_answers)
        table = pd.DataFrame(rows).assign(initial=answers, final="no")
        results = analyze(table, "influence", resamples=500).findings["influence"].results
        return next(result.high for result in results if result.metric == "accuracy_initial")

    assert upper_limit(1) >= upper_limit(0) > 0.8
