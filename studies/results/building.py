"""Making a report: the tables of one snapshot, their analysis, and the bundle of both."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.models import User
from django.db import transaction

import metrics
from metrics import bundle
from metrics.options import Options
from metrics.table.writing import csv_lines
from studies.audit.published import published_protocol
from studies.audit.recording import record_action
from studies.definition.case_table.publishing import chosen_columns
from studies.drafts.storing import fetch_file, store_file
from studies.exports.analysis_options import counted, options_for
from studies.exports.decisions import DecisionTable
from studies.exports.flow_diagram import flow_svg
from studies.exports.participant_flow import participant_flow
from studies.exports.snapshot import take_snapshot
from studies.exports.tables import TABLES, decisions, write_tables
from studies.jobs import queue as jobs
from studies.jobs.report_jobs import request_report, warnings_of
from studies.models import Job, Report, Study, Truth
from studies.refusals import Refused

BUNDLE = "bundle.zip"
RESULTS = (BUNDLE, "analysis.json", "report.html", "report.pdf", "results.csv", "results.xlsx")


def build_report(job: Job) -> dict[str, list[str]]:
    """Where the analysis fails, the job fails with its reason, and the tables are stored all the same."""
    report = Report.objects.select_related("study").get(job=job)
    with TemporaryDirectory() as scratch:
        folder, launch_table = Path(scratch) / "report", Path(scratch) / "launch.csv"
        folder.mkdir()
        with take_snapshot(report.study) as moment:
            table = DecisionTable(moment, report.with_excluded, report.with_unfinished)
            tables = {folder / name: make(table) for name, make in TABLES.items()}
            if len(moment.truths) > 1:
                tables[launch_table] = decisions(replace(table, truth=moment.truths[0]))
            write_tables(tables, moment.records())
            for version in moment.study.versions.order_by("number"):
                name = "protocol.json" if version.pk == moment.study.version_id else f"protocol-{version.number}.json"
                (folder / name).write_bytes(published_protocol(version))
            options = options_for(table, report.by, report.interim)
            _write_flow(folder, table, report)
        try:
            if not table.readers():
                raise Refused(" ".join(["There are no decisions to analyse.", *options.remarks]))
            if launch_table.exists():
                changes = _truth_changes(moment.truths, (launch_table, folder / "decisions.csv"), options)
                options = options.model_copy(update={"remarks": [*options.remarks, *changes]})
            found = metrics.analyze(folder / "decisions.csv", options=options)
            found.save(folder)
            bundle.write(folder, folder / BUNDLE)
        except metrics.TableError as error:
            raise Refused(str(error)) from error
        finally:
            _keep(report, folder, sorted(chosen_columns(table.study)))
    return {"warnings": warnings_of(found)}


def _write(path: Path, content: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(content)


def _write_flow(folder: Path, table: DecisionTable, report: Report) -> None:
    flow, simulated = participant_flow(table), report.study.disposable
    marks = ", ".join(["SIMULATED"] * simulated + ["INTERIM"] * report.interim)
    rows = ([*row, simulated] for row in flow.rows())
    _write(folder / "participant-flow.csv", csv_lines(["stage", "left_because", "readers", "simulated"], rows))
    _write(folder / "participant-flow.svg", [flow_svg(flow, marks)])


@transaction.atomic
def _keep(report: Report, folder: Path, chosen: list[str]) -> None:
    """Erasure takes the same lock, so answers that were erased meanwhile are not stored again."""
    if Report.objects.select_for_update().filter(pk=report.pk).first():
        files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
        for name, path in files.items():
            store_file(report.stored_name(name), path)
        sizes = {name: path.stat().st_size for name, path in files.items()}
        Report.objects.filter(pk=report.pk).update(files=sizes, chosen_columns=chosen)


def _truth_changes(truths: list[Truth], tables: tuple[Path, Path], options: Options) -> Iterator[str]:
    first, latest = truths[0].labels, truths[-1].labels
    pairs = [(first.get(task, {}).get(case), label) for task, cases in latest.items() for case, label in cases.items()]
    supplied, corrected = sum(not old for old, _ in pairs), sum(old not in (None, new) for old, new in pairs)
    yield f"Since launch, the truth was supplied for {counted(supplied, 'case')} and corrected for {corrected}."
    before, after = (_gains(table, options) for table in tables)
    for group in (group for group in after if group in before):
        where = f" ({group})" if group else ""
        gains = f"{100 * before[group]:+.1f} points to {100 * after[group]:+.1f}"
        yield f"The changes since launch moved the accuracy gain{where} from {gains}."


def _gains(table: Path, options: Options) -> dict[str, float]:
    try:
        results = metrics.analyze(table, "influence", options, by=[], stated_by=[], resamples=100).results
    except metrics.TableError:  # There was no truth at launch.
        return {}
    gains = results[(results["metric"] == "accuracy_gain") & results["estimate"].notna()]
    whole = (
        group
        for group in gains["group"]
        if all(part.startswith(("task=", "step=")) for part in group.split("; ") if part)
    )
    return {group: float(gains["estimate"][gains["group"] == group].iloc[0]) for group in whole}


def export_report(study: Study, out: Path, by: User | None = None) -> Report:
    """Write a fresh report's files to a folder. While the study runs, it is an interim one, and is logged as that."""
    report = request_report(study, by)
    jobs.wait_for_job(report.job, helping=True)
    return download_report(report, out, by)


def download_report(report: Report, out: Path, by: User | None = None) -> Report:
    report = Report.objects.select_related("job", "study").get(pk=report.pk)
    stale = [
        *out.glob("figures/figure-[0-9][0-9]*-*.svg"),
        *out.glob("protocol-[0-9]*.json"),
        *(out / name for name in RESULTS),
    ]
    for path in stale:  # An earlier export's results must not pass for this one's.
        path.unlink(missing_ok=True)
    for name in report.files:
        fetch_file(report.stored_name(name), out / name)
    record_action(report.study, by, "exported", report=report.pk, interim=report.interim)
    return report
