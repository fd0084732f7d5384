"""Metrics and groups as they read in a sentence or a cell."""

import re
from collections.abc import Mapping, Sequence

from metrics.caveats import Caveat
from metrics.influence.catalogue import METRICS
from metrics.influence.details import Comparison, TransitionDetails
from metrics.report import wording
from metrics.results import Result
from metrics.table import DecisionTable
from metrics.verdicts import NO_INTERVAL

FORMATS: dict[str, wording.Format] = {
    "proportion": wording.percent,
    "difference": wording.points,
    "count": wording.whole,
    "ratio": lambda value: "<0.01" if value is not None and 0 < value < 0.005 else wording.number(value),
    "seconds": lambda value: wording.number(value, 1),
}
STEPS = {"advice": "Advice", "explanation": "Explanation", "overall": "Overall"}
UNITS = {"difference": ", points", "seconds": ", seconds"}


def show(metric: str) -> wording.Format:
    return FORMATS.get(METRICS[metric].kind, wording.number)


def name(metric: str) -> str:
    return METRICS[metric].name + UNITS.get(METRICS[metric].kind, "")


def show_contrast(metric: str) -> wording.Format:
    return wording.points if METRICS[metric].kind == "proportion" else show(metric)


def contrast_name(metric: str) -> str:
    return name(metric) + {"proportion": ", points", "ratio": ", ratio"}.get(METRICS[metric].kind, "")


def levels_name(levels: Mapping[str, str]) -> str:
    """`Novice, XAI`. A level that says nothing by itself, such as `low` or `2`, comes with its attribute."""
    vague = re.compile(r"(?i)low|high|medium|yes|no|none|other|true|false|\(empty\)|.|[\W\d]*")
    named = (
        f"{column.replace('_', ' ')}: {level}" if column == "design" or vague.fullmatch(level) else level
        for column, level in levels.items()
    )
    return ", ".join(named) or "All readers"


def by_name(by: tuple[str, ...]) -> str:
    return wording.listed(column.replace("_", " ") for column in by)


def versus(comparison: Comparison) -> str:
    first, second = levels_name({comparison.attribute: comparison.first}), comparison.second
    shared = {column: level for column, level in comparison.shared.items() if column not in ("task", "step")}
    return f"{first} against {second}" + (f" ({levels_name(shared)})" if shared else "")


def who_counts(task: DecisionTable) -> str:
    """Whose answers a change of mind is measured on, where that is not everyone's."""
    rows, readers = task.recommended() & task.given("initial"), task.labels("reader")
    some, everyone = len(set(readers[rows])), len(set(readers))
    if some in (0, everyone):
        return ""
    arms = sorted(set(task.labels("arm")[rows]) - {""})
    where = f" (the arm{'s' * (len(arms) > 1)} {wording.listed(arms)})"
    return (
        f"This rests on the {some:,} of {everyone:,} readers who answered both before and after advice"
        f"{where * (0 < len(arms) < len(set(task.labels('arm'))))}."
    )


def in_points(result: Result) -> str:
    ends = wording.limits(result, wording.points)
    return f"{wording.points(result.estimate)} percentage points" + (f" (95% interval {ends})" if ends else "")


def why_not(result: Result, obstacles: Sequence[Caveat]) -> str:
    """Why a result allows no conclusion, as a sentence."""
    if NO_INTERVAL in obstacles and result.note:
        return wording.sentence(result.note.removeprefix("undefined: "))
    return wording.sentence("; ".join(caveat.text for caveat in obstacles))


def said(caveat: Caveat | None) -> str:
    return wording.sentence(caveat.text) if caveat else ""


def overall_step(parts: list[TransitionDetails]) -> TransitionDetails | None:
    return next((part for part in parts if part.step.name == "overall" and part.overall), None)


class Footnotes:
    """The notes of a table's results, each given once under a raised letter."""

    def __init__(self) -> None:
        self.letters: dict[str, str] = {}

    def cell(self, result: Result | None, form: wording.Format) -> str:
        notes = [caveat.text for caveat in result.caveats if caveat.footnote] if result else []
        if result and result.note:
            notes.append(result.note)
        for note in notes:
            rounds, place = divmod(len(self.letters), len(wording.RAISED))
            self.letters.setdefault(note, wording.RAISED[place] * (rounds + 1))
        return " ".join([wording.interval(result, form), *(self.letters[note] for note in notes)])

    def of(self, results: Mapping[str, Result], metric: str) -> str:
        return self.cell(results.get(metric), show(metric))

    def text(self, before: str = "") -> str:
        return " ".join(
            [before, *(f"{letter} {wording.sentence(note)}" for note, letter in self.letters.items())]
        ).strip()
