"""What a load balancer or a monitor asks. Workers have no port, so their containers run this module."""

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from kombu.exceptions import OperationalError

from studies.config.celery import app


@never_cache
def live(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"web": True})


@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Readers need the database alone, so the broker is reported but does not decide the status."""
    has_database = database_answers()
    parts = {"web": True, "database": has_database, "broker": broker_answers()}
    status = 200 if has_database else 503
    return JsonResponse(parts, status=status)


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


if __name__ == "__main__":
    is_healthy = database_answers() and broker_answers()
    raise SystemExit(0 if is_healthy else 1)
