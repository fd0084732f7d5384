"""A backup is a zip file of rows, stored files and the secret key.

It holds no SQL. A restore builds the tables by the migrations that the backup names, fills them, and migrates on.
So it needs no PostgreSQL client programs, and moves between versions of PostgreSQL and between kinds of storage.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import reduce
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from botocore.exceptions import BotoCoreError, ClientError
from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from psycopg import sql
from pydantic import BaseModel, ValidationError

from studies import folders
from studies.config.storage import DRAFT_PREFIX, sync_folder
from studies.jobs.cleanup import keeping_files
from studies.local.stack import keep_setting
from studies.local.supervision import ServiceError
from studies.local.upgrade import UNFINISHED_RESTORE, require_whole, schema_lock

CHUNK_BYTES = 1 << 20
# Storing a file is mostly waiting, for the disk or for S3.
FILES_AT_ONCE = 8
# A bucket may hold other things, which a restore must leave alone.
OUR_FOLDERS = ("calculations/", "media/", "reports/", "sources/", "uploads/")
STORAGE_ERRORS = (OSError, BotoCoreError, ClientError)


class Manifest(BaseModel):
    format: Literal[1]
    release: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    columns: dict[str, list[str]]
    rows: dict[str, int]
    sequences: dict[str, int]
    files: int


def save(target: Path, *, files: bool = True) -> Manifest:
    """Rows come from one snapshot. Files are stored before the rows that name them, so they are copied afterwards."""
    draft = target.with_name(f"{target.name}.part")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with draft.open("wb") as file, keeping_files():
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _save_rows(archive)
                manifest.files = _save_files(archive) if files else 0
                archive.writestr("secret_key", settings.SECRET_KEY)
                archive.writestr("manifest.json", manifest.model_dump_json(indent=1))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    except (DatabaseError, *STORAGE_ERRORS) as error:
        raise ServiceError(f"Could not write the backup {target} ({_reason(error)}).") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return manifest


def save_aside(occasion: str, *, files: bool) -> Path:
    folder = folders.home() / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    target = folder / f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"
    save(target, files=files)
    return target


def holds_data() -> bool:
    """Whether there is an account or a study to lose."""
    ours = {"auth_user", "studies_study"}.intersection(_tables())
    return any(_execute("SELECT 1 FROM {} LIMIT 1", table) for table in ours)


def our_files() -> Iterator[str]:
    for folder in OUR_FOLDERS:
        yield from stored_files(folder)


@contextmanager
def checked(source: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Opens a backup and reads it through, so that a damaged one is refused before anything changes."""
    try:
        with ZipFile(source) as archive:
            manifest = Manifest.model_validate_json(archive.read("manifest.json"))
            for name in ["secret_key", *(f"tables/{table}" for table in manifest.columns)]:
                archive.getinfo(name)
            names = [PurePosixPath(name) for name in _file_names(archive)]
            if archive.testzip() or len(names) != manifest.files or any(n.root or ".." in n.parts for n in names):
                raise BadZipFile
    except ValidationError as error:
        raise ServiceError(f"{source} is not a backup that this release can read.") from error
    except (BadZipFile, KeyError, OSError, EOFError, ValueError, RuntimeError, zlib.error) as error:
        raise ServiceError(f"{source} is damaged, or is not a firstread backup. Nothing was changed.") from error
    if _targets(manifest) - set(MigrationLoader(None).graph.nodes):
        raise ServiceError(f"{source} was made by firstread {manifest.release}. Install that release or a later one.")
    with ZipFile(source) as archive:
        yield archive, manifest


def restore(archive: ZipFile, manifest: Manifest) -> None:
    """The rows change in one transaction. Files cannot, so other commands are kept off until all are in place."""
    try:
        with transaction.atomic(), connection.wrap_database_errors:
            _build_tables(manifest)
            _fill_tables(archive, manifest)
            _execute("CREATE TABLE IF NOT EXISTS {} ()", UNFINISHED_RESTORE)
    except (DatabaseError, OSError) as error:
        raise ServiceError(f"Could not restore the backup ({_reason(error)}). Nothing was changed.") from error
    try:
        _replace_files(archive)
        keep_setting("secret_key", archive.read("secret_key").decode())
    except STORAGE_ERRORS as error:
        raise ServiceError(f"Could not store the files ({_reason(error)}). Restore again, with --replace.") from error
    call_command("migrate", verbosity=0, skip_checks=True)
    _execute("DROP TABLE {}", UNFINISHED_RESTORE)


def _replace_files(archive: ZipFile) -> None:
    """The replaced data's files go, as no erasure could reach them. A backup of rows alone needs the present ones."""
    names, present = _file_names(archive), set(our_files())

    def store(name: str) -> None:
        member = archive.getinfo(f"files/{name}")
        if name not in present or _checksum(name) != member.CRC:
            with archive.open(member) as content:
                default_storage.save(name, File(content))

    if names:
        with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
            list(threads.map(default_storage.delete, present.difference(names)))
            list(threads.map(store, names))


def _checksum(name: str) -> int:
    with default_storage.open(name) as file:
        return reduce(lambda so_far, chunk: zlib.crc32(chunk, so_far), file.chunks(), 0)


def _build_tables(manifest: Manifest) -> None:
    for table in [*_tables(), "django_migrations"]:
        _execute("DROP TABLE IF EXISTS {} CASCADE", table)
    graph = MigrationLoader(None).graph
    order = dict.fromkeys(key for target in sorted(_targets(manifest)) for key in graph.forwards_plan(target))
    MigrationExecutor(connection).migrate(list(order), plan=[(graph.nodes[key], False) for key in order])


def _fill_tables(archive: ZipFile, manifest: Manifest) -> None:
    tables = [table for table in _tables() if table in manifest.columns]
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table in tables:
            _execute("ALTER TABLE {} DISABLE TRIGGER USER", table)
        for table in tables:
            _execute("DELETE FROM {}", table)
            statement = _copy(table, manifest.columns[table], "FROM STDIN")
            with archive.open(f"tables/{table}") as rows, cursor.cursor.copy(statement) as copy:
                while chunk := rows.read(CHUNK_BYTES):
                    copy.write(chunk)
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        for table in tables:
            _execute("ALTER TABLE {} ENABLE TRIGGER USER", table)
            _execute("ANALYZE {}", table)
        for sequence, value in manifest.sequences.items():
            cursor.execute("SELECT setval(to_regclass(%s), %s)", [sequence, value])


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        subfolders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}{name}" for name in sorted(names) if not name.startswith(DRAFT_PREFIX))
    for name in sorted(subfolders):
        yield from stored_files(f"{folder}{name}/")


def _save_rows(archive: ZipFile) -> Manifest:
    """A snapshot would see a table that is rebuilt meanwhile as empty, hence the lock."""
    with schema_lock(), transaction.atomic(), connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        require_whole()
        columns = {table: _columns(table) for table in _tables()}
        rows = {}
        for table in columns:
            with (
                archive.open(f"tables/{table}", "w", force_zip64=True) as file,
                cursor.cursor.copy(_copy(table, columns[table], "TO STDOUT")) as copy,
            ):
                for row in copy:
                    file.write(row)
            rows[table] = cursor.rowcount
        cursor.execute(
            "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value > 0"
        )
        sequences = {name: value for name, value in cursor.fetchall() if name.startswith(tuple(columns))}
        return Manifest(
            format=1,
            release=version("firstread"),
            made_at=datetime.now(UTC),
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            columns=columns,
            rows=rows,
            sequences=sequences,
            files=0,
        )


def _save_files(archive: ZipFile) -> int:
    count = 0
    for name in stored_files():
        try:
            content = default_storage.open(name)
        except FileNotFoundError:  # erased since it was listed
            continue
        # A ZipInfo is stored as it is: media are compressed already.
        with content, archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as file:
            shutil.copyfileobj(content, file, CHUNK_BYTES)
        count += 1
    return count


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).partition("\n")[0]


def _file_names(archive: ZipFile) -> list[str]:
    return [name.removeprefix("files/") for name in archive.namelist() if name.startswith("files/")]


def _targets(manifest: Manifest) -> set[tuple[str, str]]:
    installed = {app.label for app in apps.get_app_configs()}
    return {(app, name) for app, name in manifest.migrations if app in installed}


def _tables() -> list[str]:
    """By name and not by model: before an upgrade, the tables are an older release's."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    names = connection.introspection.table_names()
    return [name for name in names if name.startswith(prefixes) and name != "django_migrations"]


def _columns(table: str) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass"
            " AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
            [table],
        )
        return [name for (name,) in cursor.fetchall()]


def _copy(table: str, columns: list[str], direction: Literal["TO STDOUT", "FROM STDIN"]) -> sql.Composed:
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    return sql.SQL("COPY {} ({}) {}").format(sql.Identifier(table), names, sql.SQL(direction))


def _execute(statement: str, table: str) -> bool:
    """Whether the statement touched or found a row."""
    with connection.cursor() as cursor:
        cursor.execute(statement.format(connection.ops.quote_name(table)))
        return bool(cursor.rowcount > 0)
