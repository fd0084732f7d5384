"""One task's findings, arranged for the report."""

from metrics.analyses import Analysis
from metrics.hybrid.analysis import Details
from metrics.hybrid.reads import Reads
from metrics.report import style
from metrics.report.models import Group, Lookup, label
from metrics.results import Findings

READS = ("Unaided", "Aided")
NAMES = {
    "influence_or": "Influence",
    "accuracy_or": "Accuracy",
    "effectiveness_or": "Effectiveness",
    "safety_or": "Safety",
}


class View:
    def __init__(self, findings: Findings, analysis: Analysis, task: str) -> None:
        options = analysis.options
        self.details: Details = findings.details
        self.get, self.options, self.task, self.reads = Lookup(findings.results), options, task, self.details.reads
        self.groups: list[Group] = [group for group, _ in self.details.profiles]
        strata = [
            (group, rows) for group, rows in self.details.profiles if group and list(group) == list(self.groups[1])
        ]
        # A figure tells strata apart by colour, and has only so many.
        shown = strata if 1 < len(strata) <= len(style.PALETTE) else self.details.profiles[:1]
        self.drawn_groups: list[Group] = [group for group, _ in shown]
        self.drawn: dict[str, Reads] = {label(group): self.reads.take(rows) for group, rows in shown}
        self.advice = "the advice as readers reported it" if self.details.perceived else "the advice"
        self.advice_confidence = "Perceived AI confidence" if self.details.confidence_perceived else "AI confidence"
        self.sides = {"positive": f"“{self.details.positive}”", "negative": f"not “{self.details.positive}”"}
        if len(self.details.classes) == 2 and self.details.positive in self.details.classes:
            self.sides["negative"] = f"“{next(c for c in self.details.classes if c != self.details.positive)}”"
