"""The console with a study ten times the largest published one: 2,740 readers of 90 cases."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import httpx

from benchmarks.management import measure_api
from benchmarks.setting_up import measure_pages, measure_upload
from benchmarks.targets import Figure
from harness.home import throwaway_home
from harness.mailbox import mailbox
from studies import examples, local

if TYPE_CHECKING:
    from studies.models import Study

READERS, CASES = 2_740, 90
# So many read over HTTP, and the last stops half-way. All others are copies of them, made in the database.
MODELS = 10
NAME = "console-bench"
REPEATS = 7
RUNNING = (
    "",
    "readers/",
    "readers/?page=55",
    "readers/?q=reader1",
    "readers/add/",
    "mail/",
    "monitor/",
    "monitor/?only=finished&page=9",
    "monitor/R001/",
    "results/",
    "colleagues/",
    "audit/",
    "setup/",
    "setup/cases/",
    "setup/files/",
    "setup/versions/",
)
COPY_READERS = """
CREATE TEMPORARY TABLE twin ON COMMIT DROP AS
SELECT id, (%(models)s::bigint[])[1 + mod(id, cardinality(%(models)s::bigint[]))] AS model
FROM studies_reader WHERE id = ANY(%(copies)s);
UPDATE studies_reader r SET ({counters}) = (SELECT {counters} FROM studies_reader WHERE id = twin.model),
    place = r.id + 100
FROM twin WHERE twin.id = r.id;
INSERT INTO studies_plannedstep (reader_id, {step}) SELECT twin.id, {step}
FROM twin JOIN studies_plannedstep ON reader_id = model ORDER BY twin.id, index;
INSERT INTO studies_answer (reader_id, {answer}) SELECT twin.id, {answer}
FROM twin JOIN studies_answer ON reader_id = model ORDER BY twin.id, index;
ANALYZE
""".format(
    counters="state, profile, stratum, holds_place, arm, steps_total, cases_total, position, cases_done, varied, "
    "started_at, last_answer_at",
    step='index, key, task, "case", sitting, turn, done, waits_for, reveals',
    answer='index, key, version_id, "values", advice, visible_ms, hidden_ms, events',
)


def measure() -> Iterator[Figure]:
    throwaway_home()
    # With a mail server, the pages also count who is due a reminder.
    with mailbox() as (email_url, _), patch.dict(os.environ, EMAIL_URL=email_url), local.services() as url:
        yield from _measure(url)


def _measure(url: str) -> Iterator[Figure]:
    from django.contrib.auth.models import User
    from django.test import Client

    from studies.editing import changes
    from studies.jobs import queue
    from studies.lifecycle import states

    user = User.objects.create_user(NAME, f"{NAME}@example.org")
    study = _launch(user, url)
    inside = Client(headers={"Host": "127.0.0.1"})
    inside.force_login(user)
    base = f"/studies/{NAME}/"
    pages = ["/", *(base + page for page in RUNNING)]
    few = [_queries(inside, page) for page in pages]
    _grow(study)
    many = [_queries(inside, page) for page in pages]
    yield Figure(
        f"most queries that a page gains from {MODELS} to {READERS:,} readers",
        max(map(int.__sub__, many, few)),
        at_most=0,
    )
    yield Figure("most queries of a page", max(many))
    with httpx.Client(
        base_url=url, cookies={"sessionid": inside.cookies["sessionid"].value}, trust_env=False, timeout=600
    ) as web:
        yield from (_page(web, page) for page in pages)
        yield from measure_pages(user, lambda page, remark: _page(web, page, remark))
        yield from _export(web, base, url)
        started = time.perf_counter()
        states.close(study)
        report = study.reports.get()
        queue.wait_for_job(report.job)
        assert study.reports.get().job.state == "done"
        yield Figure("from closing to the bundle", time.perf_counter() - started, "s")
        closed = (
            "",
            "results/",
            f"results/{report.pk}/view/report.html",
            f"results/{report.pk}/compare/?with={report.pk}",
        )
        yield from (_page(web, base + page, ", closed") for page in closed)
        yield from measure_upload(web, uploaded := changes.create(user, "Uploaded"))
    yield from measure_api(user, url, study, uploaded)


def _launch(user: Any, url: str) -> "Study":
    from studies.editing.loading import load
    from studies.lifecycle.states import launch
    from studies.rehearsal.running import Visit, bots_for
    from studies.versions.protocols import protocol_of

    with TemporaryDirectory() as folder:
        examples.write("xray", Path(folder))
        table = Path(folder, "cases.csv")
        header, *rows = table.read_text("utf-8").splitlines()
        table.write_text("\n".join([header, *(f"{n}-{rows[n % len(rows)]}" for n in range(CASES))]), "utf-8")
        file = Path(folder, "study.yaml")
        text = file.read_text("utf-8").replace("\nname: xray\n", f"\nname: {NAME}\n")
        file.write_text(text.replace("\nreaders: 7\n", f"\nreaders: {READERS}\n"), "utf-8")
        study, _ = load(Path(folder), user)
    launch(study, user)
    with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
        for reader, bot in zip(_invite(study, 0, MODELS), bots_for(protocol_of(study), MODELS, 0), strict=True):
            visit = Visit(client, reader, bot)
            visit.enrol()
            while not visit.ended and (bot.number + 1 < MODELS or visit.screen["index"] < CASES):
                visit.step()
    return study


def _invite(study: "Study", first: int, last: int) -> list[Any]:
    """Each with a name, an attribute, a mail on record and an entry in the audit trail."""
    from django.utils import timezone

    from studies.models import AuditEntry, Job, Letter
    from studies.readers.enrolment import invite_readers
    from studies.readers.invitees import Invitee

    invitees = [
        Invitee(f"Reader {n}", f"reader{n}@example.org", attributes={"site": f"site {n % 8}"})
        for n in range(first, last)
    ]
    readers = invite_readers(study, invitees)
    done = Job.objects.bulk_create(Job(kind="letter", study=study, state=Job.State.DONE) for _ in readers)
    Letter.objects.bulk_create(
        Letter(reader=reader, job=job, kind=Letter.Kind.INVITATION, sent_at=timezone.now())
        for reader, job in zip(readers, done, strict=True)
    )
    AuditEntry.objects.bulk_create(
        AuditEntry(study=study, action="invitations queued", details={"reader": reader.pseudonym}) for reader in readers
    )
    return readers


def _grow(study: "Study") -> None:
    from django.db import connection, transaction

    models = list(study.readers.values_list("pk", flat=True))
    with transaction.atomic(), connection.cursor() as cursor:
        copies = [reader.pk for reader in _invite(study, MODELS, READERS)]
        for statement in COPY_READERS.split(";"):
            cursor.execute(statement, {"models": models, "copies": copies})


def _queries(client: Any, page: str) -> int:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    client.get(page)  # A process reads a protocol only once.
    with CaptureQueriesContext(connection) as queries:
        assert client.get(page).status_code == 200, page
    return len(queries)


def _page(web: httpx.Client, page: str, state: str = "") -> Figure:
    times = [web.get(page).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
    return Figure(f"{page.replace(NAME, 'NAME')}{state}, median of {REPEATS}", 1000 * median(times), "ms", at_most=300)


def _export(web: httpx.Client, base: str, url: str) -> Iterator[Figure]:
    from harness.server import Server

    server = Server(url).process("web")
    assert server
    processes = server.children() or [server]

    def download(name: str) -> Any:
        data = {"table-name": name, "table-reason": "A benchmark", "csrfmiddlewaretoken": web.cookies["csrftoken"]}
        return web.stream("POST", f"{base}results/table/", data=data, headers={"Connection": "close"})

    for _ in range(6 * len(processes)):  # Until each process has imported what an export needs.
        with download("codebook.csv") as response:
            response.read()
    before = [process.memory_info().rss for process in processes]
    started, arrivals, lines, growth = time.perf_counter(), [], 0, 0
    with download("decisions.csv") as response:
        for chunk in response.iter_bytes():
            arrivals.append(time.perf_counter() - started)
            lines += chunk.count(b"\n")
            growth = max(growth, *(one.memory_info().rss - rss for one, rss in zip(processes, before, strict=True)))
    rows = (READERS - READERS // MODELS) * CASES
    yield Figure("decisions.csv: rows", lines - 1, at_least=rows, at_most=rows)
    yield Figure("decisions.csv: to its first rows", 1000 * arrivals[0], "ms", at_most=300)
    yield Figure("decisions.csv: to its last row", arrivals[-1], "s")
    yield Figure("decisions.csv: most growth of a web process", growth / 1e6, "MB", at_most=25)
