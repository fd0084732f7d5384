from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from harness.simulated.power import gain_intervals
from metrics import analyze
from metrics.planning import PlanError, assume, from_pilot, plan
from metrics.planning.interval import gain_limits
from metrics.report.planning import sentences
from metrics.simulation import Population, simulate
from metrics.simulation.study import patients_of


@pytest.mark.parametrize(
    "population",
    [
        Population(),
        Population(cases_per_patient=3.4),
        Population(accuracy=0.97, advice_accuracy=0.95),
        Population(follow_right=0, follow_wrong=0, second_thoughts=0),
    ],
)
@pytest.mark.parametrize(("readers", "cases"), [(5, 20), (12, 45)])
def test_the_planner_has_the_reports_own_interval(population, readers, cases):
    frame = simulate(readers, cases, population, seed=cases)
    right = [
        (frame[name] == frame.truth).to_numpy().reshape(1, readers, cases) for name in ("initial", "advice", "final")
    ]
    (low,), (high,) = gain_limits(*right, patients_of(cases, population))
    own = analyze(frame, "influence", resamples=100).findings["influence"].get("accuracy_gain")
    assert (low, high) == pytest.approx((own.low, own.high))


def test_fresh_studies_through_the_full_analysis_have_the_stated_power_and_width():
    (stated,) = plan(readers=[12], cases=[40], studies=1500).sizes
    low, high = gain_intervals(Population(), 12, 40, 120).T
    assert 0.3 < stated.power < 0.7
    assert (low > 0).mean() == pytest.approx(stated.power, abs=0.05 + 2 * 0.5 / np.sqrt(120))
    assert (high - low).mean() == pytest.approx(stated.width, rel=0.1)


def test_with_no_gain_the_power_is_the_rate_of_false_successes_and_a_margin_restores_it():
    population = assume(aided_accuracy=0.7)
    assert plan(population, [15], [80], studies=1000).sizes[0].power < 0.045
    assert plan(population, [15], [80], studies=200, margin=0.08).sizes[0].power > 0.8


def test_it_gives_hours_progress_and_the_smallest_size_that_is_enough():
    calls = []
    found = plan(
        readers=[20, 5], cases=[120, 20], seconds_per_case=45, studies=200, progress=lambda *at: calls.append(at)
    )
    assert [(size.readers, size.cases, size.hours) for size in found.row(5)] == [(5, 20, 0.25), (5, 120, 1.5)]
    assert (len(calls), calls[-1]) == (100, (200, 200))
    assert (found.smallest().readers, found.smallest().cases, found.smallest(0.999)) == (20, 120, None)
    assert found == plan(readers=[5, 20], cases=[20, 120], seconds_per_case=45, studies=200)


def test_readers_who_never_change_show_nothing():
    (size,) = plan(assume(follow_right=0, follow_wrong=0, second_thoughts=0), [5], [20], margin=0.05, studies=100).sizes
    assert size.power == 0
    assert size.width > 0.5


def test_an_aided_accuracy_is_what_a_large_study_shows():
    frame = simulate(300, 1500, assume(accuracy=0.75, advice_accuracy=0.9, aided_accuracy=0.82))
    assert (frame.final == frame.truth).mean() - (frame.initial == frame.truth).mean() == pytest.approx(0.07, abs=0.012)


def test_a_large_pilot_gives_back_its_population():
    true = Population(0.75, 0.8, 0.6, 0.3, 0.4, 0.7, 0.8, 0.4, 0.5, 0.05)
    frame = simulate(150, 500, true, seed=1).assign(initial_seconds=20.0, final_seconds=5.0)
    pilot = from_pilot(frame)
    assert asdict(pilot.population) == pytest.approx(asdict(true) | {"gain_error": 0}, abs=0.03, rel=0.2)
    assert pilot.population.expected_gain == pytest.approx(pilot.gain.estimate)
    assert (pilot.seconds_per_case, pilot.cautions) == (25, [])


def test_a_pilot_tells_how_alike_a_patients_cases_are():
    true = Population(cases_per_patient=5, case_likeness=0.8, reading_likeness=0.4)
    fitted = from_pilot(simulate(30, 1000, true, seed=1)).population
    assert (fitted.cases_per_patient, fitted.case_likeness, fitted.reading_likeness) == pytest.approx(
        (5, 0.8, 0.4), abs=0.1
    )


def test_several_cases_a_patient_have_less_power_than_as_many_patients():
    alone, together = (plan(assume(cases_per_patient=n), [15], [80], studies=400).sizes[0].power for n in (1, 5))
    assert together < alone - 0.2


def test_a_small_pilot_promises_less_than_the_same_gain_when_it_is_stated():
    population = from_pilot(simulate(5, 20, seed=2)).population
    stated = assume(population, aided_accuracy=population.accuracy + population.expected_gain)
    doubted, trusted = (plan(each, [30], [200], studies=200).sizes[0].power for each in (population, stated))
    assert doubted < 0.85 < 0.95 < trusted


def test_a_pilot_is_described_as_analyze_describes_it_and_more_cases_are_advised_where_they_help():
    frame = simulate(10, 80, assume(advice_accuracy=0.93), seed=1, explained=True)
    pilot = from_pilot(frame)
    own = analyze(frame, "influence", resamples=100).findings["influence"].get("accuracy_gain", {"step": "overall"})
    assert (pilot.gain.low, pilot.gain.high) == pytest.approx((own.low, own.high))
    assert "Try more" in sentences(plan(pilot.population, [5], [10], studies=100), pilot)[-1]
    doubtful = from_pilot(simulate(5, 20, seed=7))
    assert "No size can" in sentences(plan(doubtful.population, [5], [10], studies=100), doubtful)[-1]


def test_a_pilot_with_several_tasks_needs_one_named():
    frame = pd.concat([simulate(6, 40).assign(task="a"), simulate(8, 40).assign(task="b")])
    assert from_pilot(frame, task="b").readers == 8
    with pytest.raises(PlanError, match="tasks: a, b"):
        from_pilot(frame)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: assume(accuracy=70), "Write 70% as 0.7"),
        (lambda: assume(accuracy=float("nan")), "between 0 and 1"),
        (lambda: assume(accuracy=1), "below 1"),
        (lambda: assume(aided_accuracy=0.99), "out of reach"),
        (lambda: assume(aided_accuracy=0.75, follow_right=0.5), "each fixes the other"),
        (lambda: plan(readers=[3, 10]), "5 readers or more"),
        (lambda: plan(assume(cases_per_patient=10)), "fewer than 5 patients"),
        (lambda: plan(cases=[]), "from 1 to 12"),
        (lambda: plan(margin=5), "Write 5 points as 0.05"),
        (lambda: plan(readers=[5000], cases=[5000]), "limit of a table"),
        (lambda: plan(readers=[1000], cases=[1000], studies=5000), "limit is 2,000 studies"),
        (lambda: from_pilot(simulate(6, 40).drop(columns="truth")), "A pilot needs"),
        (lambda: from_pilot(simulate(6, 40).assign(advice=lambda f: f.truth)), "0 decisions .* wrong advice"),
    ],
)
def test_what_cannot_be_planned_says_why(attempt, message):
    with pytest.raises(PlanError, match=message):
        attempt()
