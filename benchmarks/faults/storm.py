"""Rounds of `kill -9`, each aimed at a part while it works."""

import random
import subprocess
from collections import Counter
from collections.abc import Iterator

from django.db import connection

from benchmarks.measuring import Stopwatch
from benchmarks.targets import Figure
from benchmarks.three_steps import launch_with_readers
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
    """Three studies take the faults: one is being read, one sends mail, and one has its report made again and again."""

    def __init__(self, server: Server, readers: int, rounds: int) -> None:
        self.server = server
        self.rng = random.Random(0)
        self.faults = (self.kill_web, self.kill_workers, self.kill_redis, self.kill_postgres, self.empty_redis)
        # The one further step is taken while Redis is down.
        steps_a_round = len(self.faults) * STEPS_A_FAULT + 1
        self.cohort = Cohort(server.url, "storm", readers, steps=rounds * steps_a_round)
        self.mailing_study, _ = launch_with_readers("mailed", cases=2, readers=1)
        self.reported_study = _finished_study(server.url)
        self.mailed_addresses: list[str] = []
        self.answered_without_redis = 0
        # For each fault so far, how long the readers took to get through it.
        self.recovery_seconds: list[float] = []

    def run_round(self) -> None:
        for fault in self.faults:
            self.cohort.allow_steps(STEPS_A_FAULT)
            # The fault meets the readers at a random point of their burst, with answers under way.
            steps_left = self.rng.randint(1, STEPS_A_FAULT - 1)
            self.cohort.wait_for_answers(short_by=steps_left * len(self.cohort.readers))
            stopwatch = Stopwatch()
            fault()
            self.cohort.wait_for_answers()
            self.recovery_seconds.append(stopwatch.seconds)

    def kill_web(self) -> None:
        self.server.restart("web")

    def kill_workers(self) -> None:
        self.queue_mail()
        running_reports = Job.objects.filter(kind="report", state=Job.State.RUNNING)
        while True:  # A report may end just before the kill, which then proves nothing.
            request_report(Study.objects.get(pk=self.reported_study.pk))
            self.cohort.wait_until(running_reports.exists)
            self.server.kill("worker-reports")
            if running_reports.exists():
                break
        self.server.kill("worker-mail")
        self.server.kill("scheduler")

    def kill_redis(self) -> None:
        with self.server.down("redis"):
            answers_before = len(self.cohort.acknowledged)
            self.queue_mail()
            self.cohort.allow_steps(1)
            self.cohort.wait_for_answers()
            self.answered_without_redis += len(self.cohort.acknowledged) - answers_before

    def kill_postgres(self) -> None:
        self.queue_mail()
        connection.close()
        self.server.restart("postgres")

    def empty_redis(self) -> None:
        self.queue_mail()
        command = [program_path("redis-cli"), "-e", "-s", "socket", "flushall"]
        subprocess.run(command, cwd=folders.home() / "redis", check=True, capture_output=True)

    def queue_mail(self) -> None:
        first = len(self.mailed_addresses)
        addresses = [f"reader{first + number}@example.org" for number in range(LETTERS_A_FAULT)]
        self.mailed_addresses += addresses
        invite_readers(self.mailing_study, [Invitee(email=address) for address in addresses])
        send_invitations(self.mailing_study)


def _finished_study(url: str) -> Study:
    cohort = Cohort(url, "reported", readers=5, steps=30)
    with cohort.answering():
        return cohort.study


def measure(server: Server, readers: int, rounds: int) -> Iterator[Figure]:
    storm = Storm(server, readers, rounds)
    cohort = storm.cohort
    with cohort.answering():
        for _ in range(rounds):
            storm.run_round()
    pending_jobs = Job.objects.filter(state__in=Job.PENDING)
    cohort.wait_until(lambda: cohort.study.reports.exists() and not pending_jobs.exists(), every=0.5, seconds=900)

    yield from cohort.audit_answers(f"{readers} readers, {rounds} x each kill")
    sent_again = cohort.replies["none"] + cohort.replies[503]
    yield Figure("requests cut off or refused, and sent again", sent_again, at_least=1)
    yield Figure("replies dropped after the commit", cohort.replies["dropped"], at_least=1)
    yield Figure("answers stored while Redis was down", storm.answered_without_redis, at_least=readers * rounds)
    yield from _audit_reports(rounds)
    yield from _audit_mail(server, storm.mailed_addresses)
    yield Figure("longest time for all readers to get past a fault", max(storm.recovery_seconds), "s")


def _audit_reports(rounds: int) -> Iterator[Figure]:
    """Each round asks for at least one report, and two studies get one as they close."""
    produced = Report.objects.filter(job__state=Job.State.DONE, files__has_key=BUNDLE)
    expected = max(Report.objects.count(), rounds + 2)
    yield Figure("reports produced", produced.count(), at_least=expected)
    yield Figure("reports that were cut short and run again", produced.filter(job__attempts__gt=1).count(), at_least=1)


def _audit_mail(server: Server, addresses: list[str]) -> Iterator[Figure]:
    received = Counter(str(message["To"]) for message in server.mail)
    yield Figure("mails delivered", sum(address in received for address in addresses), at_least=len(addresses))
    yield Figure("mails delivered twice", sum(count > 1 for count in received.values()))
