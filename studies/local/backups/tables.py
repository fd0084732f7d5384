"""The database's tables, by name and not by model: before an upgrade, they are those of an older release."""

from typing import Literal

from django.apps import apps
from django.db import connection
from psycopg import sql


def table_names() -> list[str]:
    """The tables of Django and of the installed apps, without the record of migrations."""
    prefixes = ["django_"]
    prefixes += [f"{app.label}_" for app in apps.get_app_configs()]
    names = connection.introspection.table_names()
    return [name for name in names if name.startswith(tuple(prefixes)) and name != "django_migrations"]


def column_names(table: str) -> list[str]:
    """The columns that can be written, so none that PostgreSQL generates."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass"
            " AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
            [table],
        )
        return [name for (name,) in cursor.fetchall()]


def holds_data() -> bool:
    """Whether there is an account or a study to lose."""
    tables = {"auth_user", "studies_study"}.intersection(table_names())
    return any(_has_rows(table) for table in tables)


def _has_rows(table: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def execute_on_table(statement: str, table: str) -> None:
    """Run a statement in which `{}` stands for the table."""
    with connection.cursor() as cursor:
        cursor.execute(statement.format(connection.ops.quote_name(table)))


def copy_statement(table: str, columns: list[str], direction: Literal["TO STDOUT", "FROM STDIN"]) -> sql.Composed:
    column_list = sql.SQL(", ").join(sql.Identifier(column) for column in columns)
    return sql.SQL("COPY {} ({}) {}").format(sql.Identifier(table), column_list, sql.SQL(direction))
