"""Prepared statements, for the SQL that runs on every answer. PostgreSQL takes longer to plan it than to run it."""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from django.db import connection


def first_row(statement: str, parameters: Sequence[Any] | Mapping[str, Any]) -> tuple[Any, ...] | None:
    """Run a statement and return its first row. The statement is planned once for each connection."""
    with connection.cursor() as cursor:
        # Django's own cursor puts the parameters into the text, so each call would be a new statement.
        cursor.cursor = psycopg.Cursor(connection.connection)
        cursor.execute(statement, parameters)
        row: tuple[Any, ...] | None = cursor.fetchone()
        return row
