"""Writing a backup, while readers go on answering."""

from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from studies import folders
from studies.jobs.cleanup import keeping_files
from studies.local.backups.archive import Manifest, short_reason
from studies.local.backups.files import ERASABLE_FOLDERS, LASTING_FOLDERS, STORAGE_ERRORS, save_files
from studies.local.backups.tables import column_names, copy_statement, table_names
from studies.local.errors import ServiceError
from studies.local.schema import refuse_if_half_restored, schema_lock
from studies.storage.durability import sync_file, sync_folder

# The tables whose rows have their files in `ERASABLE_FOLDERS`.
ERASABLE_TABLES = ("studies_calculation", "studies_report")
MAX_TRIES = 10

# A row's table and id.
RowKey = tuple[str, int]


class ErasedMeanwhile(Exception):
    """A report or a calculation was erased after its row was saved, so the backup may lack its files."""


def save(target: Path, *, files: bool = True) -> Manifest:
    """Write a backup that only its owner can read. It gets its name once it is whole and on the disk."""
    unfinished = target.with_name(f"{target.name}.part")
    try:
        unfinished.unlink(missing_ok=True)
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file, keeping_files():
            manifest = _write_archive(file, with_files=files)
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


def _write_archive(file: IO[bytes], with_files: bool) -> Manifest:
    """An erasure never waits for a backup, which can take hours. It is the backup that starts again."""
    for _ in range(MAX_TRIES):
        file.seek(0)
        file.truncate()
        with suppress(ErasedMeanwhile), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            return _fill_archive(archive, with_files)
    raise ServiceError("Reports kept being erased while the backup was made. Try again.")


def _fill_archive(archive: ZipFile, with_files: bool) -> Manifest:
    # A file is stored before any row names it. So with the rows saved first, every file that they name is found.
    manifest, erasable_rows = _save_rows(archive)
    if with_files:
        # These go first, so that to start again costs little.
        manifest.files = save_files(archive, ERASABLE_FOLDERS)
        if not all(_row_exists(table, row_id) for table, row_id in erasable_rows):
            raise ErasedMeanwhile
        manifest.files += save_files(archive, LASTING_FOLDERS)
    archive.writestr("secret_key", settings.SECRET_KEY)
    archive.writestr("manifest.json", manifest.model_dump_json(indent=1))
    return manifest


def _save_rows(archive: ZipFile) -> tuple[Manifest, list[RowKey]]:
    """Save all tables from one snapshot. It would see a table that is rebuilt meanwhile as empty, hence the lock.

    Returns the manifest, and the saved rows whose files may be erased at any time.
    """
    with schema_lock(), transaction.atomic(), connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        refuse_if_half_restored()
        tables = table_names()
        columns = {table: column_names(table) for table in tables}
        row_counts = {}
        for table in tables:
            row_counts[table] = _save_table(archive, table, columns[table])
        manifest = Manifest(
            format=1,
            release=version("firstread"),
            made_at=datetime.now(UTC),
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            columns=columns,
            rows=row_counts,
            sequences=_sequence_values(tables),
            files=0,
        )
        return manifest, _erasable_rows(tables)


def _erasable_rows(tables: list[str]) -> list[RowKey]:
    rows: list[RowKey] = []
    with connection.cursor() as cursor:
        for table in set(ERASABLE_TABLES).intersection(tables):
            cursor.execute(f"SELECT id FROM {table}")
            rows.extend((table, row_id) for (row_id,) in cursor.fetchall())
    return rows


def _row_exists(table: str, row_id: int) -> bool:
    """This waits for an erasure that is under way, which locks the row before it deletes the files.

    It locks one row at a time, so that the two cannot deadlock.
    """
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {table} WHERE id = %s FOR KEY SHARE", [row_id])
        return cursor.fetchone() is not None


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
