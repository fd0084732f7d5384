"""Every table that a study exports. None names a reader or a patient, and each is made a reader at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from metrics.table.writing import csv_lines, csv_rows
from studies.definition.export_columns import ARM, READER, SIMULATED, ExportColumn
from studies.definition.values import value_as_text
from studies.models import Study

from .columns import question_column
from .decisions import DecisionTable
from .snapshot import ReaderRecord, take_snapshot

Rows = Iterable[Iterable[Any]]
INDEX = ExportColumn("index", "The step's number in the reader's plan, from 0")


class Table(NamedTuple):
    """`rows` gives those of one reader, and `fixed` has those of none."""

    columns: list[ExportColumn]
    rows: Callable[[ReaderRecord], Rows] = lambda _: ()
    fixed: Rows = ()

    def head(self) -> Iterator[str]:
        return csv_lines([column.name for column in self.columns], self.fixed)


def decisions(table: DecisionTable) -> Table:
    return Table(table.columns, lambda record: (row for row, reason in table.rows(record) if not reason))


def left_out(table: DecisionTable) -> Table:
    why = ExportColumn("left_out", "Why the analysis leaves the row out. The other columns are the decision table's")
    return Table([why, *table.columns], lambda record: ([reason, *row] for row, reason in table.rows(record) if reason))


def readers(table: DecisionTable) -> Table:
    """Everyone who was invited."""
    columns = [
        READER,
        ExportColumn("state", "How far the reader came"),
        ARM,
        ExportColumn("stratum", "The profile answers that allocation was stratified by"),
        ExportColumn("place", "The reader's place in the stratum, from 0. With the seed, it gives the plan"),
        ExportColumn("cases_done", "Cases read"),
        ExportColumn("cases_total", "Cases planned"),
        ExportColumn("failed_checks", "Attention checks failed"),
        ExportColumn("left_out", "Why the analysis leaves the reader out"),
        ExportColumn("consented_at", "When consent was given, in UTC"),
        ExportColumn("consent_version", "The protocol's version whose consent text was shown"),
        SIMULATED,
    ]

    def rows(record: ReaderRecord) -> Rows:
        r = record.reader
        reason = ": ".join(filter(None, (table.exclusion(record), table.published_reason(r.excluded))))
        progress = [r.outcome, r.arm, r.stratum, r.place, r.cases_done, r.cases_total, r.failed_checks, reason]
        consent = record.consent or (None, None)
        yield [r.pseudonym, *progress, *consent, table.snapshot.study.disposable]

    return Table(columns, rows)


def questionnaires(table: DecisionTable) -> Table:
    """Screening, profile and questionnaires: one row for each reader who answered any."""
    asked = table.study.reader_questions

    def rows(record: ReaderRecord) -> Rows:
        if record.about:
            answers = (value_as_text(record.about.get(question.name, "")) for question in asked)
            yield [record.reader.pseudonym, record.reader.arm, table.snapshot.study.disposable, *answers]

    return Table([READER, ARM, SIMULATED, *map(question_column, asked)], rows)


def steps(table: DecisionTable) -> Table:
    """Every stored answer as it is, practice and attention checks included."""
    columns = [
        READER,
        INDEX,
        ExportColumn("step", "The kind of step"),
        ExportColumn("task", "The task"),
        ExportColumn("case", "The case, as the decision table names it"),
        ExportColumn("use", "What the case is for", "study; practice; check"),
        ExportColumn("sitting", "The sitting's number"),
        ExportColumn("advice", "The advice on screen"),
        ExportColumn("explanations", "The explanations allocated with it. A cell of `none` showed nothing"),
        ExportColumn("values", "The answers, as JSON"),
        ExportColumn(
            "visible_ms", "The browser's time from media on screen to confirmation, while the page was visible"
        ),
        ExportColumn("hidden_ms", "The rest of that time"),
        ExportColumn("reached_at", "The server's time of the answer before, in UTC"),
        ExportColumn("answered_at", "The server's time of this answer, in UTC"),
        ExportColumn("version", "The protocol's version"),
        SIMULATED,
    ]
    cases, simulated = table.snapshot.protocol.cases, table.snapshot.study.disposable

    def rows(record: ReaderRecord) -> Rows:
        reader, reached = record.reader.pseudonym, None
        for step, stored, version, advice, visible_ms, hidden_ms, answered in record.answers:
            use = cases[step.task, step.case].use if step.case else ""
            case = table.published.case_ids.get((step.task, step.case), "")
            where = reader, step.index, step.key, step.task, case, use, step.sitting
            shown = advice, value_as_text(step.reveals.get("explanations", ""))
            yield *where, *shown, stored, visible_ms, hidden_ms, reached, answered, version, simulated
            reached = answered

    return Table(columns, rows)


def events(table: DecisionTable) -> Table:
    columns = [
        READER,
        INDEX,
        ExportColumn("type", "What happened, such as a reload, a play, a failure to display or a slip"),
        ExportColumn("at_ms", "The browser's time since the step began"),
        ExportColumn("received_at", "When the server got it, in UTC"),
        ExportColumn("details", "The rest, as JSON"),
        SIMULATED,
    ]

    def rows(record: ReaderRecord) -> Rows:
        for index, received, event in record.events():
            what = [event.pop("type", ""), event.pop("at_ms", None), received]
            details = json.dumps(event, ensure_ascii=False)
            yield [record.reader.pseudonym, index, *what, details, table.snapshot.study.disposable]

    return Table(columns, rows)


def codebook(table: DecisionTable) -> Table:
    header = [ExportColumn(name, "") for name in ("table", "column", "meaning", "values")]
    described = {name: make(table).columns for name, make in TABLES.items() if make is not codebook}
    described["left_out.csv"] = described["left_out.csv"][:1]
    return Table(header, fixed=[[name, *column] for name, columns in described.items() for column in columns])


TABLES: dict[str, Callable[[DecisionTable], Table]] = {
    "decisions.csv": decisions,
    "left_out.csv": left_out,
    "readers.csv": readers,
    "questionnaires.csv": questionnaires,
    "steps.csv": steps,
    "events.csv": events,
    "codebook.csv": codebook,
}


def stream_table(study: Study, name: str, with_excluded: bool = False, with_unfinished: bool = False) -> Iterator[str]:
    """One of `TABLES` as lines of CSV, from a snapshot of its own."""
    with take_snapshot(study) as moment:
        table = TABLES[name](DecisionTable(moment, with_excluded, with_unfinished))
        yield from table.head()
        for record in moment.records():
            yield from csv_rows(table.rows(record))


def write_tables(tables: Mapping[Path, Table], records: Iterable[ReaderRecord]) -> None:
    """Side by side, so that each reader's answers are read once."""
    with ExitStack() as stack:
        files = [
            (stack.enter_context(path.open("w", encoding="utf-8", newline="")), one) for path, one in tables.items()
        ]
        for file, table in files:
            file.writelines(table.head())
        for record in records:
            for file, table in files:
                file.writelines(csv_rows(table.rows(record)))
