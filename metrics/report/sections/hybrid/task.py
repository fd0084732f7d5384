"""One task's hybrid findings, arranged for the report."""

from typing import NamedTuple

from metrics.hybrid.analysis import Details
from metrics.hybrid.reads import Reads
from metrics.options import Options
from metrics.report import style
from metrics.report.lookup import Group, ResultLookup
from metrics.report.phrases import group_title
from metrics.results import Findings

# The two answers, in the order of the rows of `Reads`: as metrics name them, and as the report does.
READS = ("initial", "final")
READ_NAMES = ("Unaided", "Aided")
ODDS_RATIO_NAMES = {
    "influence_or": "Influence",
    "accuracy_or": "Accuracy",
    "effectiveness_or": "Effectiveness",
    "safety_or": "Safety",
}


class Stratum(NamedTuple):
    group: Group
    reads: Reads


class HybridTask:
    def __init__(self, findings: Findings, options: Options, suffix: str) -> None:
        self.details: Details = findings.details
        self.reads = self.details.reads
        self.results = ResultLookup(findings.results)
        self.options = options
        self.suffix = suffix
        """The task's name for a title, as `phrases.task_suffix` gives it."""
        self.groups: list[Group] = [group for group, _ in self.details.profiles]
        """All readers together, and then each stratum."""
        self.drawn_strata = self._strata_to_draw()
        """By their titles."""

    def _strata_to_draw(self) -> dict[str, Stratum]:
        """The strata of the first grouping. All readers together, if there are none or more than there are colours."""
        everyone, *strata = self.details.profiles
        if strata:
            first_columns = list(self.groups[1])
            strata = [(group, rows) for group, rows in strata if list(group) == first_columns]
        if not 1 < len(strata) <= len(style.PALETTE):
            strata = [everyone]
        return {group_title(group): Stratum(group, self.reads.take(rows)) for group, rows in strata}

    @property
    def advice_name(self) -> str:
        if self.details.perceived:
            return "the advice as readers reported it"
        return "the advice"

    @property
    def advice_confidence_name(self) -> str:
        if self.details.confidence_perceived:
            return "perceived AI confidence"
        return "AI confidence"

    @property
    def advice_confidence_title(self) -> str:
        name = self.advice_confidence_name
        return name[0].upper() + name[1:]

    @property
    def class_names(self) -> dict[str, str]:
        """The `positive` and the `negative` class in quotes, such as “adenoma” and not “adenoma”."""
        positive = self.details.positive
        classes = self.details.classes
        names = {"positive": f"“{positive}”", "negative": f"not “{positive}”"}
        if len(classes) == 2 and positive in classes:
            [negative] = [name for name in classes if name != positive]
            names["negative"] = f"“{negative}”"
        return names
