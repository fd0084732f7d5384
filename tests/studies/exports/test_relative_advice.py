import csv

import pytest

from studies.exports.tables import stream_table
from tests.making import launch_plain, new_reader

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("estimate", "directions"), [(100, {"down", "none"}), (0, {"up", "none"}), (50, {"up", "down"})]
)
def test_the_row_says_where_a_bound_made_the_advice_equal_the_estimate(estimate, directions):
    task = {"answer": {"type": "number", "min": 0, "max": 100}, "advice": {"source": "relative"}}
    study = launch_plain([{"case": case, "image": "text"} for case in "ab"], task, debrief="It followed your number.")
    new_reader(study).until(decide=lambda step: {"answer": estimate} if step["case"] else {})
    rows = list(csv.DictReader(stream_table(study, "decisions.csv")))
    assert {row["direction"] for row in rows} == directions
    assert all((row["advice"] == row["initial"]) == (row["direction"] == "none") for row in rows)
