"""A study's reports, the columns that they can be grouped by, and their results side by side."""

import csv
import io
import re
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from studies.definition.study import Definition
from studies.exports.columns import case_attributes, decision_columns, invitation_columns
from studies.exports.snapshot import Snapshot
from studies.models import Reader, Report, Study
from studies.readers.listing import attribute_names
from studies.versions.protocols import protocol_of

OVERALL_GROUP = re.compile(r"((task|step)=[^;]*(; |$))*")
MISSING_CELL = ("–", "")


class Comparison(NamedTuple):
    """One metric for all readers together. It has a cell for each report: the estimate with its interval, and n."""

    group: str
    metric: str
    cells: list[tuple[str, str]]


def reports_of(study: Study) -> QuerySet[Report]:
    """The study's reports, newest first."""
    return study.reports.select_related("job").order_by("-pk")


def planned_report(study: Study) -> Report | None:
    """The newest final report that follows the protocol in every choice."""
    return reports_of(study).filter(interim=False, by__isnull=True, with_excluded=False, with_unfinished=False).first()


def grouping_columns(study: Study) -> dict[str, str]:
    """The columns that a report can be grouped by, each with a description."""
    protocol = protocol_of(study)
    definition = protocol.definition
    descriptions = _grouping_questions(definition)

    # The export chooses the attributes' column names. To ask it, one reader with every attribute is enough.
    sample_reader = Reader(attributes=dict.fromkeys(attribute_names(study), ""))
    sample = Snapshot(study, protocol, [], [sample_reader])
    for column in invitation_columns(sample, decision_columns(sample)).values():
        descriptions[column.name] = "given with the invitation"

    if len(definition.arms) > 1:
        descriptions["arm"] = "the reader’s arm"
    kinds_of_support = {support for arm in definition.arms for support in arm.support}
    if len(kinds_of_support) > 1:
        descriptions["support"] = "advice alone, or with its explanation"
    for name in case_attributes(protocol):
        descriptions[name] = "from the case table"
    if any(task.answer.classes for task in definition.tasks):
        descriptions["truth"] = "the case’s reference answer"
    descriptions.setdefault("skill", "readers split at the median of initial accuracy")
    if any(task.confidence for task in definition.tasks):
        descriptions.setdefault("confidence_level", "readers split at the median of initial confidence")
    return descriptions


def _grouping_questions(definition: Definition) -> dict[str, str]:
    """The text of each question that can group readers. Free text cannot, and in a questionnaire only a choice can."""
    questionnaire_items = set()
    for questionnaire in definition.questionnaires:
        for question in questionnaire.asked:
            if question.type != "choice":
                questionnaire_items.add(question.name)

    texts = {}
    for question in definition.reader_questions:
        if question.type != "text" and question.name not in questionnaire_items:
            texts[question.name] = question.text
    return texts


def is_overall_group(group: str) -> bool:
    """Whether a result's group holds all readers: `task=knee` and the empty group do, and `site=North` does not."""
    return OVERALL_GROUP.fullmatch(group) is not None


def side_by_side(*reports: Report) -> list[Comparison]:
    """A row for each overall result that any of the reports has."""
    cells_by_report = [_overall_cells(report) for report in reports]
    comparisons = {}
    for report_cells in cells_by_report:
        for key in report_cells:
            group, metric = key
            cells = [cells_of_one.get(key, MISSING_CELL) for cells_of_one in cells_by_report]
            comparisons[key] = Comparison(group, metric, cells)
    return list(comparisons.values())


def _overall_cells(report: Report) -> dict[tuple[str, str], tuple[str, str]]:
    """The report's results for all readers together, as cells of a `Comparison`, by group and metric."""
    with default_storage.open(report.stored_name("results.csv")) as stored:
        text = stored.read().decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    group_index = header.index("group")

    cells = {}
    for values in rows:
        if not is_overall_group(values[group_index]):
            continue
        row = dict(zip(header, values, strict=True))
        if row["estimate"] and not row["metric"].startswith("pattern_"):
            label, estimate = _format_result(row)
            cells[row["group"], label] = (estimate, row["n"])
    return cells


def _format_result(row: dict[str, str]) -> tuple[str, str]:
    """A row of `results.csv` for display: the metric's name, and the estimate with its interval."""
    # Imported here, so that a web process that only serves readers never loads pandas.
    from metrics.influence.catalogue import METRICS
    from metrics.report import wording
    from metrics.results import Result

    result = Result("", float(row["estimate"]), _optional_float(row["low"]), _optional_float(row["high"]))
    if row["analysis"] != "influence" or row["metric"] not in METRICS:
        return f"{row['analysis']}: {row['metric']}", wording.interval(result, wording.number)
    metric = METRICS[row["metric"]]
    if metric.kind == "difference":
        return f"{metric.name}, points", wording.interval(result, wording.points)
    if metric.kind == "proportion":
        return metric.name, wording.interval(result, wording.percent)
    return metric.name, wording.interval(result, wording.number)


def _optional_float(cell: str) -> float | None:
    return float(cell) if cell else None
