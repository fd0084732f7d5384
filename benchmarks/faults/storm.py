"""Rounds of `kill -9`, each aimed at a part while it works."""

import random
import subprocess
import time
from collections import Counter
from collections.abc import Iterator

from django.db import connection

from benchmarks.targets import Figure
from benchmarks.three_steps import launched
from harness.server import Server
from studies import folders
from studies.jobs.report_jobs import request_report
from studies.local.stores import program_path
from studies.mail.letters import send_invitations
from studies.models import Job, Report, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.results.building import BUNDLE

from .cohort import Cohort

STEPS_A_FAULT = 3
LETTERS_A_FAULT = 2


class Storm:
    def __init__(self, server: Server, readers: int, rounds: int) -> None:
        self.server, self.rng = server, random.Random(0)
        self.faults = (self.kill_web, self.kill_workers, self.kill_redis, self.kill_postgres, self.empty_redis)
        self.cohort = Cohort(server.url, "storm", readers, steps=rounds * (len(self.faults) * STEPS_A_FAULT + 1))
        self.mailed, _ = launched("mailed", cases=2, readers=1)
        self.addresses: list[str] = []
        self.answered_without_redis = 0

        small = Cohort(server.url, "reported", readers=5, steps=30)
        with small.answering():
            self.reported = small.study

    def strike(self) -> Iterator[float]:
        """One round. Yields how long the readers took to get through each fault."""
        for fault in self.faults:
            self.cohort.allow(STEPS_A_FAULT)
            # The fault meets the readers at a random point of their burst, with answers under way.
            self.cohort.catch_up(short_by=self.rng.randint(1, STEPS_A_FAULT - 1) * len(self.cohort.readers))
            started = time.perf_counter()
            fault()
            self.cohort.catch_up()
            yield time.perf_counter() - started

    def kill_web(self) -> None:
        self.server.restart("web")

    def kill_workers(self) -> None:
        self.queue_mail()
        reports = Job.objects.filter(kind="report", state=Job.State.RUNNING)
        while True:  # A report may end just before the kill, which then proves nothing.
            request_report(Study.objects.get(pk=self.reported.pk))
            self.cohort.until(reports.exists)
            self.server.kill("worker-reports")
            if reports.exists():
                break
        for part in ("worker-mail", "scheduler"):
            self.server.kill(part)

    def kill_redis(self) -> None:
        with self.server.down("redis"):
            before = len(self.cohort.acknowledged)
            self.queue_mail()
            self.cohort.allow(1)
            self.cohort.catch_up()
            self.answered_without_redis += len(self.cohort.acknowledged) - before

    def kill_postgres(self) -> None:
        self.queue_mail()
        connection.close()
        self.server.restart("postgres")

    def empty_redis(self) -> None:
        self.queue_mail()
        command = [program_path("redis-cli"), "-e", "-s", "socket", "flushall"]
        subprocess.run(command, cwd=folders.home() / "redis", check=True, capture_output=True)

    def queue_mail(self) -> None:
        new = [f"reader{len(self.addresses) + number}@example.org" for number in range(LETTERS_A_FAULT)]
        self.addresses += new
        invite_readers(self.mailed, [Invitee(email=address) for address in new])
        send_invitations(self.mailed)


def run(server: Server, readers: int, rounds: int) -> Iterator[Figure]:
    storm = Storm(server, readers, rounds)
    cohort = storm.cohort
    with cohort.answering():
        delays = [delay for _ in range(rounds) for delay in storm.strike()]
    pending = Job.objects.filter(state__in=Job.PENDING)
    cohort.until(lambda: cohort.study.reports.exists() and not pending.exists(), every=0.5, seconds=900)

    scene = f"{readers} readers, {rounds} x each kill"
    yield from cohort.audit(scene)
    yield Figure(
        "requests cut off or refused, and sent again", cohort.replies["none"] + cohort.replies[503], at_least=1
    )
    yield Figure("replies dropped after the commit", cohort.replies["dropped"], at_least=1)
    yield Figure("answers stored while Redis was down", storm.answered_without_redis, at_least=readers * rounds)
    made = Report.objects.filter(job__state=Job.State.DONE, files__has_key=BUNDLE)
    yield Figure("reports produced", made.count(), at_least=max(Report.objects.count(), rounds + 2))
    yield Figure("reports that were cut short and run again", made.filter(job__attempts__gt=1).count(), at_least=1)
    received = Counter(str(message["To"]) for message in server.mail)
    yield Figure("mails delivered", sum(map(received.__contains__, storm.addresses)), at_least=len(storm.addresses))
    yield Figure("mails delivered twice", sum(count > 1 for count in received.values()))
    yield Figure("longest time for all readers to get past a fault", max(delays), "s")
