"""The web server's entry point.

Its many threads only wait for the network. Django runs in two small pools, one for the reader's API and one for the
rest, whose threads keep their database connections.
So a slow download holds up nobody, and the console never holds up a reader.
"""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import current_thread
from typing import Any

from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.urls import get_resolver

from studies.config.middleware import PUBLIC_BODY_BYTES, READER_API

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "studies.config.settings")

READER_THREAD_PREFIX = "readers"

django_application = get_wsgi_application()
reader_pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix=READER_THREAD_PREFIX)
general_pool = ThreadPoolExecutor(max_workers=8)
# Import the views once, before the server forks, and not during the first reader's request.
get_resolver().check()


@receiver(request_finished)
def _release_connection(**_: object) -> None:
    """A request finishes in its network thread, which must not keep what an upload or a download opened."""
    connections.close_all()


@receiver(connection_created)
def _plan_for_full_tables(connection: BaseDatabaseWrapper, **_: object) -> None:
    """The readers' statements are planned once, perhaps while the tables are so small that a scan looks best."""
    if current_thread().name.startswith(READER_THREAD_PREFIX):
        connection.connection.execute("SET enable_seqscan = off; SET jit = off")


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if environ["PATH_INFO"].startswith("/health/"):
        # When the database hangs, so does every thread of the pools.
        return django_application(environ, start_response)

    length = int(environ.get("CONTENT_LENGTH") or 0)
    if length > PUBLIC_BODY_BYTES:
        # An upload is too large to hold in memory and too slow for a pool, so it stays in its network thread.
        return django_application(environ, start_response)

    # The body is read here, so that a stalled client takes up no thread of a pool.
    body = environ["wsgi.input"].read(length)
    environ["wsgi.input"] = BytesIO(body)
    pool = reader_pool if environ["PATH_INFO"].startswith(READER_API) else general_pool
    return pool.submit(django_application, environ, start_response).result()
