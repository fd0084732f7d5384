"""Groups, caveats and reasons as they read in a sentence or a cell."""

import re
from collections.abc import Iterable, Mapping, Sequence

from metrics.caveats import Caveat
from metrics.report import wording
from metrics.results import Result
from metrics.table import DecisionTable
from metrics.verdicts import NO_INTERVAL

# Levels that say nothing by themselves: these words, a single character, or anything without a letter.
VAGUE_LEVEL = re.compile(r"(?i)low|high|medium|yes|no|none|other|true|false|\(empty\)|.|[\W\d]*")


def group_title(group: Mapping[str, str]) -> str:
    """`Novice, XAI`. A vague level comes with its column, as in `skill: low`."""
    names = []
    for column, level in group.items():
        if column == "design" or VAGUE_LEVEL.fullmatch(level):
            names.append(f"{column.replace('_', ' ')}: {level}")
        else:
            names.append(level)
    return ", ".join(names) or "All readers"


def without_overall_step(group: Mapping[str, str]) -> dict[str, str]:
    """The overall step, from the initial to the final answer, goes without saying."""
    return {column: level for column, level in group.items() if (column, level) != ("step", "overall")}


def task_suffix(group: Mapping[str, str]) -> str:
    """`: polyps`, to set one task's titles apart. Where there is only one task, the group is empty and so is this."""
    if not group:
        return ""
    return f": {group['task']}"


def column_names(columns: Iterable[str]) -> str:
    """`role and confidence level`."""
    return wording.join_with_and(column.replace("_", " ") for column in columns)


def readers_counted(task: DecisionTable) -> str:
    """A sentence on whose answers a change of mind is measured on. Empty if that is everyone, or no one."""
    counted_rows = task.recommended() & task.given("initial")
    readers = task.labels("reader")
    counted = len(set(readers[counted_rows]))
    everyone = len(set(readers))
    if counted in (0, everyone):
        return ""

    text = f"This rests on the {counted:,} of {everyone:,} readers who answered both before and after advice"
    arms = task.labels("arm")
    counted_arms = sorted(set(arms[counted_rows]) - {""})
    if 0 < len(counted_arms) < len(set(arms)):
        noun = "arm" if len(counted_arms) == 1 else "arms"
        text += f" (the {noun} {wording.join_with_and(counted_arms)})"
    return f"{text}."


def why_no_conclusion(result: Result, obstacles: Sequence[Caveat]) -> str:
    """Why a result allows no conclusion, as a sentence."""
    if NO_INTERVAL in obstacles and result.note:
        return wording.as_sentence(why_undefined(result))
    return wording.as_sentence("; ".join(caveat.text for caveat in obstacles))


def why_undefined(result: Result) -> str:
    """Why an estimate or its interval is missing, worded to follow "because"."""
    return result.why_undefined or result.note or result.notes


def caveat_sentence(caveat: Caveat | None) -> str:
    if caveat is None:
        return ""
    return wording.as_sentence(caveat.text)
