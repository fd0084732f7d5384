"""The benchmark of verdicts: that its truths are true, and that it leaves no endpoint out."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.verdicts.cells import CELLS
from benchmarks.verdicts.trials import measure_cell
from harness.simulated.worlds import Answers, Ratings
from metrics.endpoints import endpoints
from metrics.statistics import roc


def test_every_endpoint_that_can_be_judged_has_a_cell():
    figures = []
    for name, cell in CELLS.items():
        if not cell.earlier_power:
            figures += measure_cell(name, cell, studies=1)
    counted = " ".join(figure.name for figure in figures)
    judged = [endpoint.metric for endpoint in endpoints().values() if endpoint.better or endpoint.between_arms]
    assert [metric for metric in judged if f": {metric} " not in counted] == []


def test_a_cell_whose_claims_are_true_misses_its_target():
    cell = CELLS["auc-three-readers"]
    found = measure_cell("helpful", replace(cell, world=Ratings(8, 60, 60, advice_accuracy=0.95)), studies=10)
    assert {figure.name: figure.missed for figure in found} == {
        "helpful: auc_difference superior": True,
        "helpful: auc_difference worse": False,
    }


def test_the_gain_in_a_very_large_study_is_the_stated_one():
    world = Answers(150, 1000, 1000, accuracy=0.85, follow_right=0.3, readiness_spread=1, hopeless=0.2).with_gain(-0.05)
    study = world.study(np.random.default_rng(0))
    gain = (study.final == study.truth).mean() - (study.initial == study.truth).mean()
    assert gain == pytest.approx(-0.05, abs=0.01)


def test_so_is_the_change_in_the_area():
    study = Ratings(30, 3000, 3000, area=0.92, pull=1.5).with_gain(-0.05).study(np.random.default_rng(0))
    positive = (study.truth == "yes").to_numpy()
    reader = study.reader.to_numpy()
    before = roc.areas(study.initial_score.to_numpy(), positive, reader)
    after = roc.areas(study.final_score.to_numpy(), positive, reader)
    assert (after - before).mean() == pytest.approx(-0.05, abs=0.01)
