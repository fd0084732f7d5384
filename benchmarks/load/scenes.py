import asyncio
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from benchmarks import otree
from benchmarks.targets import Figure
from benchmarks.three_steps import STEPS_A_CASE, launched
from studies.jobs import queue
from studies.jobs.report_jobs import request_report
from studies.models import Job, Study

from .crowd import Reader, flat_out, paced

SECONDS = 10
CASES, OTREE_ROUNDS = 400, 20
HALL_READERS, HALL_CASES, HALL_STEPS, HALL_PACE_SECONDS = 1000, 20, 4, 10
POLL_SECONDS = 3


def beside_otree(url: str) -> Iterator[Figure]:
    """Each has enough cases to last. oTree's fewer rounds only help it."""
    _require_durable_commits()
    for count in (20, 100):
        _, readers = launched(f"flat-out-{count}", CASES, count)
        takers = [Reader(url, str(reader.token)) for reader in readers]
        ours = asyncio.run(flat_out(takers, CASES * STEPS_A_CASE - 1, SECONDS))
        with otree.running(OTREE_ROUNDS) as its_url:
            theirs = asyncio.run(flat_out(otree.participants(its_url, count), OTREE_ROUNDS * STEPS_A_CASE - 1, SECONDS))
        scene = f"{count} readers who never pause"
        yield Figure(f"{scene}: firstread", ours.steps_a_second, "steps/s")
        yield Figure(f"{scene}: oTree {otree.RELEASE}", theirs.steps_a_second, "steps/s")
        yield Figure(f"{scene}: firstread / oTree", ours.steps_a_second / theirs.steps_a_second, "x", at_least=5)
        yield Figure(f"{scene}: firstread's p95", ours.p95_ms, "ms", at_most=500 if count == 100 else None)
        yield Figure(f"{scene}: oTree's p95", theirs.p95_ms, "ms")


def lecture_hall(url: str) -> Iterator[Figure]:
    """Readers also fetch their images. Two console pages refresh, and the worker makes report after report."""
    study, readers = launched("lecture-hall", HALL_CASES, HALL_READERS)
    finished, over = _finished_study(url), Event()
    with ThreadPoolExecutor() as threads:
        polls, reports = threads.submit(_watch, url, study, over), threads.submit(_keep_reporting, finished, over)
        try:
            takers = [Reader(url, str(reader.token)) for reader in readers]
            timing = asyncio.run(paced(takers, HALL_PACE_SECONDS, HALL_STEPS))
        finally:
            over.set()
    scene = f"{HALL_READERS:,} readers, a step every {HALL_PACE_SECONDS} s"
    yield Figure(f"{scene}: p95", timing.p95_ms, "ms", at_most=100)
    yield Figure(f"{scene}: console pages meanwhile", polls.result(), at_least=10)
    yield Figure(f"{scene}: reports meanwhile", reports.result(), at_least=1)


def _finished_study(url: str) -> Study:
    study, readers = launched("finished", cases=90, readers=30)
    asyncio.run(_finish([Reader(url, str(reader.token)) for reader in readers]))
    study.refresh_from_db()
    return study


async def _finish(readers: list[Reader]) -> None:
    async def finish(reader: Reader) -> None:
        await reader.begin()
        while reader.current["kind"] != "end":
            await reader.step()
        reader.connection.close()

    await asyncio.gather(*map(finish, readers))


def _watch(url: str, study: Study, over: Event) -> int:
    signed_in = Client()
    signed_in.force_login(User.objects.create(username="load", is_superuser=True))
    connection.close()
    pages = 0
    with httpx.Client(base_url=url, cookies={"sessionid": signed_in.cookies["sessionid"].value}, timeout=60) as browser:
        while not over.is_set():
            started = time.monotonic()
            for page in ("console:study", "console:monitor"):
                browser.get(reverse(page, args=[study.name])).raise_for_status()
                pages += 1
            over.wait(started + POLL_SECONDS - time.monotonic())
    return pages


def _keep_reporting(study: Study, over: Event) -> int:
    while not over.is_set():
        queue.wait_for_job(request_report(study).job)
    made = study.reports.filter(job__state=Job.State.DONE).count() - 1  # The first was made at the close.
    connection.close()
    return made


def _require_durable_commits() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('fsync'), current_setting('synchronous_commit')")
        assert cursor.fetchone() == ("on", "on")
