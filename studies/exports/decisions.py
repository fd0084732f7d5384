"""The decision table: one row for each reader, task and case, whichever sittings its reads were in."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import median
from typing import Any

from studies.audit.withholding import publication_for
from studies.definition.questions import class_of
from studies.models import Truth
from studies.protocol.forms import decision_in
from studies.protocol.frozen import Protocol
from studies.protocol.published import Publication, publication_of
from studies.protocol.steps import Step

from .columns import case_attributes, decision_columns, further_name, invitation_columns
from .snapshot import ReaderRecord, Snapshot, StoredAnswer, parsed

Row = dict[str, Any]
BY_HAND = "the reader was excluded"
CHECKS = "the reader failed attention checks"
TOO_FAST = "the reader answered too fast"
UNFINISHED = "the reader did not finish the task"
INCOMPLETE = "the case has no final decision"
CASE = "the case was excluded"


def cell(value: str | float | list[str]) -> str:
    return " | ".join(value) if isinstance(value, list) else value if isinstance(value, str) else f"{value:.15g}"


@dataclass
class DecisionTable:
    """`counts` has the decisions of each reader and task so far, by the reason for leaving them out, or by nothing."""

    snapshot: Snapshot
    with_excluded: bool = False
    with_unfinished: bool = False
    truth: Truth | None = None

    def __post_init__(self) -> None:
        self.study = self.snapshot.protocol.definition
        self.published = publication_of(self.snapshot.protocol)
        columns = decision_columns(self.snapshot)
        self.invited = invitation_columns(self.snapshot, columns)
        self.columns = [*columns, *self.invited.values()]
        self.header = [column.name for column in self.columns]
        self.attributes = case_attributes(self.snapshot.protocol)
        self.counts: dict[str, dict[tuple[str, str], int]] = {}
        self.rows = lru_cache(maxsize=1)(self._rows)  # The rows kept and the rows left out are asked for in turn.

    @cached_property
    def _for_reasons(self) -> Publication:
        return publication_for(self.snapshot.study, self.snapshot.protocol)

    def published_reason(self, reason: str) -> str:
        return self._for_reasons.without_patients(reason) if reason else ""

    def _rows(self, record: ReaderRecord) -> list[tuple[list[Any], str]]:
        """A reader's rows, each with the reason if it is left out."""
        truth = self.truth or self.snapshot.truths[-1]
        about, excluded = self._about(record), "" if self.with_excluded else self.exclusion(record)
        must_finish = self.study.analysis.exclude.unfinished and not self.with_unfinished
        unfinished = {step.task for step in record.steps[len(record.given) :] if step.is_read and must_finish}
        rows, positions, counts = [], Counter[str](), Counter[tuple[str, str]]()
        for (task, case), (last, given) in self._reads(record).items():
            rules = (
                (excluded, excluded),
                (UNFINISHED, task in unfinished),
                (INCOMPLETE, given[-1].step is not last),
                (CASE, case in truth.excluded.get(task, ())),
            )
            reason = next((reason for reason, applies in rules if applies), "")
            positions[task] += 1
            counts[reason, task] += 1
            row = about | self._case(last, given)
            row["truth"], row["position"] = truth.labels.get(task, {}).get(case, ""), positions[task]
            rows.append((list(map(row.get, self.header)), reason))
        for (reason, task), count in counts.items():
            self.counts.setdefault(reason, {})[record.reader.pseudonym, task] = count
        return rows

    def readers(self, reason: str = "") -> set[str]:
        """Who has a row that is left out for this reason or, without one, analysed."""
        return {reader for reader, _ in self.counts.get(reason, ())}

    def exclusion(self, record: ReaderRecord) -> str:
        """Why the whole reader is left out, if so."""
        rules, reader = self.study.analysis.exclude, record.reader
        if reader.excluded:
            return BY_HAND
        if rules.failed_checks and reader.failed_checks >= rules.failed_checks:
            return CHECKS
        if rules.faster_than_seconds:
            firsts = (given[0].visible_ms for _, given in self._reads(record).values())
            times = [time for time in firsts if time is not None]
            return TOO_FAST if times and median(times) < rules.faster_than_seconds * 1000 else ""
        return ""

    def _reads(self, record: ReaderRecord) -> dict[tuple[str, str], tuple[Step, list[StoredAnswer]]]:
        """For each study case that the reader has begun: its last planned step, and its answers."""
        cases = self.snapshot.protocol.cases
        last = {(step.task, step.case): step for step in record.steps if step.is_read}
        reads: dict[tuple[str, str], list[StoredAnswer]] = {}
        for given in record.given:
            if given.step.is_read:
                reads.setdefault((given.step.task, given.step.case), []).append(given)
        return {key: (last[key], given) for key, given in reads.items() if cases[key].use == "study"}

    def _about(self, record: ReaderRecord) -> Row:
        reader = record.reader
        flow = next((arm.flow for arm in self.study.arms if arm.name == reader.arm), "")
        return {
            **{name: cell(value) for name, value in record.about.items()},
            **{self.invited[name].name: value for name, value in reader.attributes.items()},
            "reader": reader.pseudonym,
            "arm": reader.arm,
            "design": "separate" if flow == "separate" else "sequential",
            "simulated": self.snapshot.study.disposable,
        }

    def _case(self, last: Step, answers: list[StoredAnswer]) -> Row:
        protocol, advice = self.snapshot.protocol, answers[-1].advice
        case = protocol.cases[last.task, last.case]
        published = self.published.cells[last.task, last.case]
        row: Row = {name: published.get(name, "") for name in self.attributes}
        row |= {"task": case.task, "case": published["case"], "advice": advice, "version": answers[-1].version}
        row["support"] = last.reveals.get("support", "none")
        if advice and (column := self.study.task(case.task).advice.confidence):
            row["advice_confidence"] = case[column]
        for given in answers:
            # The one decision of an unaided arm is what the other arms' final decision is compared with.
            stage = "final" if given.step is last else given.step.key
            row |= _decision(protocol, case.task, given.step.key, stage, given.stored)
            row[f"{stage}_seconds"] = None if given.visible_ms is None else round(given.visible_ms / 1000, 4)
        if "change" in last.reveals:
            # An estimate at the answer's bound leaves the advice no room to move.
            row["direction"] = "none" if advice == row.get("initial") else last.reveals["advice"]
        return row


@lru_cache(maxsize=1024)
def _decision(protocol: Protocol, name: str, key: str, stage: str, stored: str) -> Row:
    task, values = protocol.definition.task(name), parsed(stored)
    decision = decision_in(values)
    row: Row = {
        stage: task.answer.classify(decision),
        f"{stage}_answer": cell(decision),
        f"{stage}_confidence": values.get("confidence"),
        f"{stage}_score": task.answer.score(decision) if task.answer.has_score else None,
    }
    for question in getattr(task.questions, key):
        row[further_name(stage, question.name)] = class_of(question.options, cell(values.get(question.name, "")))
    return row
