"""A plan in sentences and as a plot, for the command and the console alike."""

from matplotlib import colormaps
from scipy.special import ndtr

from metrics.planning import Pilot, Plan
from metrics.planning.uncertainty import plausible_gain
from metrics.report import style, wording
from metrics.report.blocks import Figure
from metrics.report.models import plots, stated


def sentences(plan: Plan, pilot: Pilot | None = None, power: float = 0.8) -> list[str]:
    """What was assumed, what power means here, and the smallest size that has enough of it."""
    people, gain = plan.population, plan.population.expected_gain
    said = [
        f"Readers are right in {wording.percent(people.accuracy)} of cases unaided, and the AI in "
        f"{wording.percent(people.advice_accuracy)}. Where the two disagree, readers follow "
        f"{wording.percent(people.follow_right)} of right advice and {wording.percent(people.follow_wrong)} of wrong "
        f"advice. Their aided accuracy is then {wording.percent(people.accuracy + gain)}, a gain of "
        f"{wording.points(gain)} points. The spreads are {people.skill_spread:.2f} for readers' skill, "
        f"{people.readiness_spread:.2f} for their readiness to follow, {people.difficulty_spread:.2f} for cases' "
        f"difficulty and {people.persuasion_spread:.2f} for how convincing the advice is."
    ]
    if people.cases_per_patient > 1:
        said.append(
            f"A patient gives {people.cases_per_patient:.3g} cases. Their difficulty and advice have a correlation of "
            f"{people.case_likeness:.2f}, and one reader's own slips on them of {people.reading_likeness:.2f}."
        )
    if pilot:
        said.append(
            f"The pilot had {wording.count(pilot.readers, 'reader')}, {wording.count(pilot.cases, 'case')} and a "
            f"gain of {stated(pilot.gain, wording.points, ' points')}. The AI's accuracy, the rates of following "
            "and the spreads are drawn from the pilot's towards the defaults, the more so the smaller the pilot is."
        )
        said += pilot.cautions
    likely, doubt = plausible_gain(people)
    if doubt:
        said.append(
            f"A pilot's gain is uncertain, so power is averaged over the gains that it leaves plausible: "
            f"{wording.points(likely)} points, with a standard deviation of {100 * doubt:.1f}."
        )
    goal = f"above −{100 * plan.margin:g} points (non-inferiority)" if plan.margin else "above zero"
    said.append(
        f"Power is how often the gain's 95% interval, over readers and cases, lay {goal} in {plan.studies:,} simulated "
        f"studies. Simulation alone may put it off by {100 * plan.error:.1f} points."
    )
    if gain <= -plan.margin:
        said.append(f"The expected gain is not {goal}, so no size gives power: what is shown are false successes.")
    elif size := plan.smallest(power):
        said.append(
            f"The smallest of these studies with {power:.0%} power has {size.readers:,} readers and {size.cases:,} "
            f"cases, and asks {size.hours:.1f} hours of each reader at {plan.seconds_per_case:.3g} seconds a case."
        )
    elif doubt and ndtr((likely + plan.margin) / doubt) < power:
        said.append(
            f"None of these sizes reaches {power:.0%} power. No size can make up for a pilot that leaves the gain in "
            "doubt: enlarge the pilot, or give the smallest aided accuracy that would matter."
        )
    else:
        said.append(f"None of these sizes reaches {power:.0%} power. Try more readers and more cases.")
    return said


def plot(plan: Plan, power: float = 0.8) -> Figure:
    """Power and interval width against cases, with a line for each number of readers."""
    hours = plan.seconds_per_case / 3600
    with style.canvas(3.3) as figure:
        powers, widths = figure.subplots(1, 2)
        for place, readers in enumerate(plan.readers):
            colour = colormaps["viridis"](0.85 * (1 - (place + 1) / len(plan.readers)))
            line = {"color": colour, "marker": style.MARKERS[place % len(style.MARKERS)], "clip_on": False}
            powers.plot(plan.cases, [100 * size.power for size in plan.row(readers)], label=f"{readers:,}", **line)
            widths.plot(plan.cases, [100 * size.width for size in plan.row(readers)], **line)
        plots.reference(powers, y=100 * power)
        powers.set(ylim=(0, 100), ylabel="Power, %")
        widths.set(ylim=(0, None), ylabel="Width of the gain's 95% interval, points")
        for axes in (powers, widths):
            axes.set(xlim=(0, None), xlabel="Cases")
            axes.grid()
            above = axes.secondary_xaxis(1.03, functions=(lambda cases: cases * hours, lambda time: time / hours))
            above.set_xlabel("Hours for each reader")
        figure.legend(title="Readers", loc="outside right center")
        alt = f"Power and interval width against cases, for {plan.readers[0]} to {plan.readers[-1]} readers."
        return Figure(
            "plan", f"Power and expected interval width. The dashed line is {power:.0%}.", style.svg(figure), alt
        )
