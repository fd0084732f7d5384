"""Every way to a study's outcomes. While the study runs, each takes a reason, and is logged and marked as interim."""

import mimetypes
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from studies.audit.published import holds_private_data, published_protocol
from studies.audit.reasons import clean_reason
from studies.audit.recording import record_action
from studies.jobs.report_jobs import request_report
from studies.models import Report, Study, Version
from studies.readers.listing import link_lines
from studies.refusals import Refused
from studies.storage.files import read_range

from .listing import Comparison, grouping_columns, side_by_side

MAX_STRATA = 3
LINES_A_CHUNK = 200


class Download(NamedTuple):
    name: str
    chunks: Iterable[bytes]
    size: int | None = None

    def response(self, attachment: bool = True) -> StreamingHttpResponse:
        kind = mimetypes.guess_type(self.name)[0] or "application/octet-stream"
        headers = {
            "Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
            "Content-Disposition": content_disposition_header(attachment, self.name),
            **({} if self.size is None else {"Content-Length": self.size}),
        }
        return StreamingHttpResponse(self.chunks, headers=headers)


def is_blind(study: Study) -> bool:
    """Whether outcomes are hidden. A copy's never are: nothing is decided on them."""
    return study.state == Study.State.RUNNING and not study.disposable


@transaction.atomic
def ask_for_report(
    study: Study,
    by: User | None,
    *,
    reason: str = "",
    strata: Sequence[str] | None = None,
    with_excluded: bool = False,
    with_unfinished: bool = False,
) -> Report:
    """`strata` are among `queries.results.groupings`. None stands for the protocol's."""
    # An erasure under way ends first, or finds this report and removes it.
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    reason = _reason_for_look(study, reason)
    if unknown := set(strata or ()) - grouping_columns(study).keys():
        raise Refused(f"There is no attribute '{min(unknown)}' to group by.", "invalid")
    if len(strata or ()) > MAX_STRATA:
        raise Refused(f"Attributes are crossed, so choose {MAX_STRATA} at most.", "invalid")
    return request_report(
        study, by, strata=strata, with_excluded=with_excluded, with_unfinished=with_unfinished, reason=reason
    )


def run_again(report: Report, by: User | None) -> Report:
    """A new report with the same choices, on the answers as they are now."""
    return ask_for_report(
        report.study,
        by,
        reason=f"report {report.pk} again",
        strata=report.by,
        with_excluded=report.with_excluded,
        with_unfinished=report.with_unfinished,
    )


def open_file(report: Report, name: str, by: User | None, on_screen: bool = False) -> Download:
    """One of a report's files. Once the study is closed, downloads are logged and reading on screen is not."""
    if name not in report.files:
        raise Refused("The report has no such file.", "unknown")
    if is_blind(report.study):
        record_action(report.study, by, "interim look", report=report.pk, file=name)
    elif not on_screen:
        record_action(report.study, by, "exported", report=report.pk, file=name, interim=report.interim)
    return stored_file(report, name)


def compare_reports(reports: Sequence[Report], by: User | None) -> list[Comparison]:
    """The results for all readers together, from several reports of one study."""
    if any("results.csv" not in report.files for report in reports):
        raise Refused("Only finished reports can be compared.", "unknown")
    if is_blind(study := reports[0].study):
        record_action(study, by, "interim look", compared=", ".join(str(report.pk) for report in reports))
    return side_by_side(*reports)


def stored_file(report: Report, name: str) -> Download:
    size = report.files[name]
    label = download_name(report.study, report.interim, f"{report.pk}-{name.rpartition('/')[2]}")
    if holds_private_data(report):
        label = f"PRIVATE-{label}"
    return Download(label, read_range(report.stored_name(name), 0, size), size)


def open_table(
    study: Study,
    name: str,
    by: User | None,
    *,
    reason: str = "",
    with_excluded: bool = False,
    with_unfinished: bool = False,
) -> Download:
    """One of `queries.tables.TABLES` as it is now, a few rows at a time."""
    from studies.exports.tables import TABLES, stream_table  # It brings pandas, which few web requests need.

    if name not in TABLES:
        raise Refused("There is no such table.", "unknown")
    reason = _reason_for_look(study, reason)
    interim = study.state == Study.State.RUNNING
    record_action(study, by, "interim download" if interim else "exported", file=name, reason=reason)
    return Download(
        download_name(study, interim, name), in_chunks(stream_table(study, name, with_excluded, with_unfinished))
    )


def open_links(study: Study, by: User | None) -> Download:
    """Names, addresses and links. No outcome is in it, but it ties pseudonyms to people, so it is logged too."""
    record_action(study, by, "links downloaded")
    return Download(download_name(study, False, "links.csv"), in_chunks(link_lines(study)))


def open_protocol(version: Version) -> Download:
    return Download(f"{version.study.name}-protocol-{version.number}.json", [published_protocol(version)])


def download_name(study: Study, interim: bool, name: str) -> str:
    parts = [study.name]
    if study.disposable:
        parts.append("SIMULATED")
    if interim:
        parts.append("INTERIM")
    return "-".join([*parts, name])


def in_chunks(lines: Any) -> Iterator[bytes]:
    # A download that is broken off must end its snapshot now, before the connection serves another request.
    with closing(lines):
        while chunk := "".join(islice(lines, LINES_A_CHUNK)):
            yield chunk.encode()


def _reason_for_look(study: Study, reason: str) -> str:
    """Only an interim look needs one."""
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched, so it has no answers.")
    if reason.strip():
        return clean_reason(study, reason)
    if is_blind(study):
        raise Refused("The study is running, so this is an interim look. Give a reason for the audit trail.", "interim")
    return ""
