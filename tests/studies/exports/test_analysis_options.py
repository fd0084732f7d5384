import pytest

from studies.exports.analysis_options import options_for
from studies.exports.decisions import DecisionTable
from studies.exports.snapshot import take_snapshot
from tests.making import case_rows, launch_study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("include", "plan_leaves_out_unfinished", "departs"),
    [
        ({}, True, False),
        ({"with_excluded": True}, True, True),
        ({"with_unfinished": True}, True, True),
        ({"with_unfinished": True}, False, False),
    ],
)
def test_a_report_with_answers_that_the_plan_leaves_out_is_not_the_plans(include, plan_leaves_out_unfinished, departs):
    plan = {"primary": "accuracy_gain", "margin": 0.05, "exclude": {"unfinished": plan_leaves_out_unfinished}}
    with take_snapshot(launch_study(case_rows(1), analysis=plan)) as moment:
        options = options_for(DecisionTable(moment, **include), None, interim=False)
    expected = (True, False, None) if departs else (False, True, 0.05)
    assert (options.departs_from_plan, options.stated, options.margin) == expected
