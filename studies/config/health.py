"""What a load balancer or a monitor asks. Workers have no port, so their containers run this module."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.db import Error, close_old_connections, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from kombu.exceptions import OperationalError

from studies.config.celery import app
from studies.storage.files import holds_anything

READY_SECONDS = 0.8
# A process that has only just started must also import its libraries, and connect.
COMMAND_SECONDS = 20


class Probe:
    """Asks one service in a thread of its own, so that a service that hangs holds up only that thread."""

    def __init__(self, ask: Callable[[], bool]) -> None:
        self.ask = ask
        self.thread = ThreadPoolExecutor(max_workers=1)
        self.lock = threading.Lock()
        self.question: Future[bool] | None = None

    def start(self) -> Future[bool]:
        """Ask now, or join the question that is still open."""
        with self.lock:
            if self.question is None or self.question.done():
                self.question = self.thread.submit(self._ask_afresh)
            return self.question

    def _ask_afresh(self) -> bool:
        close_old_connections()  # A connection from before a restart of the database says nothing about it now.
        return self.ask()


@never_cache
def live(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"web": True})


@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Readers need the database and the storage. The broker is reported, but does not decide the status."""
    parts = working_parts(READY_SECONDS)
    status = 200 if parts["database"] and parts["storage"] else 503
    return JsonResponse({"web": True, **parts}, status=status)


def working_parts(seconds: float) -> dict[str, bool]:
    """Ask all services at once. One that has not answered after so many seconds does not work."""
    questions = {name: probe.start() for name, probe in PROBES.items()}
    answered, _ = wait(questions.values(), timeout=seconds)
    parts = {}
    for name, question in questions.items():
        parts[name] = question in answered and question.exception() is None and question.result()
    return parts


def database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        connection.close()
        return False
    return True


def broker_answers() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def database_takes_writes() -> bool:
    """A standby answers too, but stores nothing."""
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        return bool(cursor.fetchone()[0] == "off")


def storage_has_media() -> bool:
    """A disk that is not mounted, like a wrong bucket, looks empty. That is right only until there are media."""
    if holds_anything("media/"):
        return True
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM studies_medium LIMIT 1")
            return cursor.fetchone() is None
    except Error:
        return True  # The fault is the database's, whose own probe reports it.


PROBES = {
    "database": Probe(database_takes_writes),
    "broker": Probe(broker_answers),
    "storage": Probe(storage_has_media),
}

if __name__ == "__main__":
    is_healthy = all(working_parts(COMMAND_SECONDS).values())
    os._exit(0 if is_healthy else 1)  # An ordinary exit would wait for a probe that hangs.
