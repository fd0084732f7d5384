"""The sections on hybrid decisions: each kind of table and figure in the supplement of Reverberi et al. (2022)."""

from metrics.analysed import AnalysedTable
from metrics.report import phrases, wording
from metrics.report.blocks import EXCLUSIONS, Paragraph, Section
from metrics.report.sections.hybrid.accuracy import accuracy_blocks
from metrics.report.sections.hybrid.clips import clip_blocks
from metrics.report.sections.hybrid.odds_ratios import odds_ratio_blocks
from metrics.report.sections.hybrid.readers import reader_blocks
from metrics.report.sections.hybrid.scores import score_blocks
from metrics.report.sections.hybrid.task import HybridTask
from metrics.report.sections.hybrid.times import time_blocks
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


def write_sections(findings: Findings, analysis: AnalysedTable) -> list[Section]:
    sections = []
    for group, task_findings in findings.details:
        suffix = phrases.task_suffix(group)
        title = f"Hybrid decisions{suffix}"
        if task_findings.details is None:
            why = wording.as_sentence(phrases.why_undefined(task_findings.results[0]))
            sections.append(Section(title, [Paragraph(why, "warning")]))
            continue
        task = HybridTask(task_findings, analysis.options, suffix)
        blocks = [
            *odds_ratio_blocks(task),
            *reader_blocks(task),
            *accuracy_blocks(task),
            *score_blocks(task),
            *time_blocks(task),
            *clip_blocks(task),
        ]
        sections.append(Section(title, blocks, METHODS))
        if task.details.left_out:
            rows = wording.count(task.details.left_out, "row")
            text = f"The hybrid analysis{suffix} leaves out {rows} without advice, a truth or both reads."
            sections.append(Section(EXCLUSIONS, [Paragraph(text)]))
    return sections
