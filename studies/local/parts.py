"""The application's processes: the web server, a worker for each queue, and the scheduler."""

import gc
import logging
import os
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Each queue has a worker of its own, so that none waits for another.
PARTS = ("web", "worker-reports", "worker-imports", "worker-mail", "worker-simulations", "scheduler")
SWEEP_SECONDS = 2
NETWORK_THREADS = 500
# By this name PostgreSQL tells that a part is running, on whichever machine.
CONNECTION_NAME = "firstread server"

logger = logging.getLogger(__name__)


def command_line(part: str, address: str) -> list[str]:
    return [sys.executable, "-P", "-m", "studies.local", part, address]


def main(part: str, address: str) -> None:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "studies.config.settings", "CELERY_SKIP_CHECKS": "1"}
    os.environ["PGAPPNAME"] = CONNECTION_NAME
    if part == "web":
        web(address)
        return
    # Readers come first.
    os.nice(5)
    with _loading():
        import django

        django.setup()
        from studies import tasks
    if part == "scheduler":
        scheduler(tasks.sweep)
    else:
        gc.set_threshold(50_000)  # A report makes millions of rows that die at once.
        worker(queue=part.removeprefix("worker-"))


@contextmanager
def _loading() -> Iterator[None]:
    """What is imported stays for good, so the collector need not search it: now, after a fork or at the exit."""
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(700)  # Python's own: with `serve --only`, this process began as a command.
    gc.enable()


def web(address: str) -> None:
    with _loading():
        from django.conf import settings
        from gunicorn.app.base import BaseApplication

        from studies.config.wsgi import application

    allow_many_connections()
    options = {
        "bind": address,
        "workers": settings.WEB_PROCESSES,
        "worker_class": "gthread",
        "threads": NETWORK_THREADS,
        "worker_connections": 8000,
        "keepalive": 75,
        "graceful_timeout": 2,
        "control_socket_disable": True,
        "logconfig_dict": {**settings.LOGGING, "loggers": {"gunicorn.error": {"level": "WARNING"}}},
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Server().run()


def allow_many_connections() -> None:
    """Each takes a file descriptor, as does each file of an upload, and many systems start with room for 1,024."""
    wanted = 10_000 if sys.platform == "darwin" else 65_536  # macOS may refuse more, whatever its hard limit.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard)), hard))


def worker(queue: str) -> None:
    from celery.signals import setup_logging

    from studies.config.celery import app

    # With a receiver here, Celery leaves logging to Django's settings.
    setup_logging.connect(lambda **_: None, weak=False)
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={queue}@%h", *alone])


def scheduler(sweep: Callable[[], None]) -> None:
    """Runs the sweep itself, not through a queue: it is what mends the queues."""
    from django.db import close_old_connections

    while True:
        try:
            close_old_connections()
            sweep()
        except Exception:
            logger.exception("The sweep failed, and will run again")
        time.sleep(SWEEP_SECONDS)
