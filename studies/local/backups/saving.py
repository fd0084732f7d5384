"""Writing a backup, while readers go on answering."""

from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from studies import folders
from studies.jobs.cleanup import keeping_files
from studies.local.backups.archive import Manifest, short_reason
from studies.local.backups.files import STORAGE_ERRORS, save_files
from studies.local.backups.tables import column_names, copy_statement, table_names
from studies.local.errors import ServiceError
from studies.local.schema import refuse_if_half_restored, schema_lock
from studies.storage.durability import sync_file, sync_folder


def save(target: Path, *, files: bool = True) -> Manifest:
    """Write a backup that only its owner can read. It gets its name once it is whole and on the disk."""
    unfinished = target.with_name(f"{target.name}.part")
    try:
        unfinished.unlink(missing_ok=True)
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file, keeping_files():
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _fill_archive(archive, with_files=files)
            file.flush()
            sync_file(file.fileno())
        unfinished.replace(target)
        sync_folder(target.parent)
    except (DatabaseError, *STORAGE_ERRORS) as error:
        raise ServiceError(f"Could not write the backup {target} ({short_reason(error)}).") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
    return manifest


def save_in_data_folder(occasion: str, *, files: bool) -> Path:
    """Write a backup such as `backups/before-upgrade-TIME.zip`, and return its path."""
    folder = folders.home() / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    target = folder / f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"
    save(target, files=files)
    return target


def _fill_archive(archive: ZipFile, with_files: bool) -> Manifest:
    # A file is stored before any row names it. So with the rows saved first, every file that they name is found.
    manifest = _save_rows(archive)
    if with_files:
        manifest.files = save_files(archive)
    archive.writestr("secret_key", settings.SECRET_KEY)
    archive.writestr("manifest.json", manifest.model_dump_json(indent=1))
    return manifest


def _save_rows(archive: ZipFile) -> Manifest:
    """Save all tables from one snapshot. It would see a table that is rebuilt meanwhile as empty, hence the lock."""
    with schema_lock(), transaction.atomic(), connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        refuse_if_half_restored()
        tables = table_names()
        columns = {table: column_names(table) for table in tables}
        row_counts = {}
        for table in tables:
            row_counts[table] = _save_table(archive, table, columns[table])
        return Manifest(
            format=1,
            release=version("firstread"),
            made_at=datetime.now(UTC),
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            columns=columns,
            rows=row_counts,
            sequences=_sequence_values(tables),
            files=0,
        )


def _save_table(archive: ZipFile, table: str, columns: list[str]) -> int:
    """Returns the number of rows."""
    statement = copy_statement(table, columns, "TO STDOUT")
    with connection.cursor() as cursor:
        with archive.open(f"tables/{table}", "w", force_zip64=True) as member, cursor.cursor.copy(statement) as copy:
            for row in copy:
                member.write(row)
        return int(cursor.rowcount)


def _sequence_values(tables: list[str]) -> dict[str, int]:
    """The last value of each sequence that these tables have used. A sequence's name starts with its table's."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value > 0"
        )
        return {name: value for name, value in cursor.fetchall() if name.startswith(tuple(tables))}
