"""The report on hybrid decisions: each kind of table and figure in the supplement of Reverberi et al. (2022)."""

from metrics.analyses import Analysis
from metrics.report import wording
from metrics.report.blocks import EXCLUSIONS, Paragraph, Section
from metrics.report.hybrid import beliefs, odds, readers, times
from metrics.report.hybrid.view import View
from metrics.report.models import reason, tasks
from metrics.results import Findings

METHODS = (
    "Following Reverberi et al. (2022), odds ratios for the aided against the unaided read came from logistic models "
    "with a random intercept for each case and a fixed effect for each reader (Laplace likelihood, Wald intervals). "
    "Influence, accuracy, effectiveness and safety were tested in that order, one-sided at 0.05, stopping at the first "
    "that failed. Because the model assumes one effect for all readers and cases, each odds ratio also has an interval "
    "from one-step jackknives over readers and over cases, and a conclusion needed both. Each reader's odds ratio is "
    "the ratio of discordant pairs, with an exact McNemar test and Hommel's correction. Shifts in the score came from "
    "the same model in linear form (REML)."
)


def sections(findings: Findings, analysis: Analysis) -> list[Section]:
    found: list[Section] = []
    for task, own in tasks(findings):
        title = f"Hybrid decisions{task}"
        if own.details is None:
            found.append(Section(title, [Paragraph(wording.sentence(reason(own.results[0])), "warning")]))
            continue
        view = View(own, analysis, task)
        blocks = [*odds.blocks(view), *readers.blocks(view), *beliefs.blocks(view), *times.blocks(view)]
        found.append(Section(title, blocks, "" if any(section.methods for section in found) else METHODS))
        if view.details.left_out:
            rows = wording.count(view.details.left_out, "row")
            text = f"The hybrid analysis{task} leaves out {rows} without advice, a truth or both reads."
            found.append(Section(EXCLUSIONS, [Paragraph(text)]))
    return found
