"""A study's reports, what they can be grouped by, and two of them side by side."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from studies.exports.columns import case_attributes, decision_columns, invitation_columns
from studies.exports.snapshot import Snapshot
from studies.models import Reader, Report, Study
from studies.readers.listing import attribute_names
from studies.versions.protocols import protocol_of

EVERYONE = re.compile(r"((task|step)=[^;]*(; |$))*")


class Comparison(NamedTuple):
    """One metric for all readers, as each report has it: the estimate with its interval, and its n."""

    group: str
    metric: str
    cells: list[tuple[str, str]]


def reports_of(study: Study) -> QuerySet[Report]:
    return study.reports.select_related("job").order_by("-pk")


def planned_report(study: Study) -> Report | None:
    """The newest final report that follows the protocol in every choice."""
    return reports_of(study).filter(interim=False, by__isnull=True, with_excluded=False, with_unfinished=False).first()


def grouping_columns(study: Study) -> dict[str, str]:
    """The columns that a report can be grouped by, each with where it comes from."""
    protocol = protocol_of(study)
    definition = protocol.definition
    everyone = Reader(attributes=dict.fromkeys(attribute_names(study), ""))
    outline = Snapshot(study, protocol, [], [everyone])
    invited = invitation_columns(outline, decision_columns(outline))
    items = {asked.name for page in definition.questionnaires for asked in page.asked if asked.type != "choice"}
    asked = [one for one in definition.reader_questions if one.type != "text" and one.name not in items]
    found = {question.name: question.text for question in asked}
    found |= {column.name: "given with the invitation" for column in invited.values()}
    if len(definition.arms) > 1:
        found["arm"] = "the reader’s arm"
    if len({support for arm in definition.arms for support in arm.support}) > 1:
        found["support"] = "advice alone, or with its explanation"
    found |= dict.fromkeys(case_attributes(protocol), "from the case table")
    if any(task.answer.classes for task in definition.tasks):
        found["truth"] = "the case’s reference answer"
    found.setdefault("skill", "readers split at the median of initial accuracy")
    if any(task.confidence for task in definition.tasks):
        found.setdefault("confidence_level", "readers split at the median of initial confidence")
    return found


def side_by_side(*reports: Report) -> list[Comparison]:
    found = [dict(_overall(report)) for report in reports]
    keys = dict.fromkeys(key for results in found for key in results)
    return [Comparison(*key, [results.get(key, ("–", "")) for results in found]) for key in keys]


def _overall(report: Report) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    # Imported here, so that a web process that only serves readers never loads pandas.
    from metrics.influence.catalogue import METRICS
    from metrics.report import wording
    from metrics.results import Result

    shown = {"proportion": wording.percent, "difference": wording.points}
    with default_storage.open(report.stored_name("results.csv")) as stored:
        header, *rows = csv.reader(io.StringIO(stored.read().decode("utf-8-sig"), newline=""))
    group = header.index("group")
    for row in (dict(zip(header, cells, strict=True)) for cells in rows if EVERYONE.fullmatch(cells[group])):
        if row["estimate"] and not row["metric"].startswith("pattern_"):
            estimate, low, high = (float(row[name]) if row[name] else None for name in ("estimate", "low", "high"))
            known = METRICS.get(row["metric"]) if row["analysis"] == "influence" else None
            show = shown.get(known.kind, wording.number) if known else wording.number
            name = (
                f"{known.name}{', points' * (known.kind == 'difference')}"
                if known
                else f"{row['analysis']}: {row['metric']}"
            )
            yield (row["group"], name), (wording.interval(Result("", estimate, low, high), show), row["n"])
