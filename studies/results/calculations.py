"""Plans, and reports on uploaded tables. They belong to no study, and only their user can see them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from pydantic import BaseModel

from metrics.options import Options
from studies.definition.base import UNSTORABLE
from studies.drafts.storing import fetch_file, store_file
from studies.jobs.cleanup import remove_stored
from studies.jobs.queue import enqueue
from studies.jobs.report_jobs import warnings_of
from studies.models import Calculation, Job
from studies.refusals import Refused
from studies.storage.files import read_range

from .outcomes import Download

MAX_CALCULATIONS = 200
MAX_TABLE_BYTES = 250_000_000
TABLE = "input/table"


@transaction.atomic
def request_calculation(user: User, kind: str, inputs: BaseModel, table: "File[bytes] | None" = None) -> Calculation:
    """`kind` is `analysis`, whose inputs are `Options`, or `plan`."""
    if user.calculations.count() >= MAX_CALCULATIONS:
        raise Refused(f"An account can keep {MAX_CALCULATIONS} plans and analyses. Delete some first.")
    if table and table.size > MAX_TABLE_BYTES:
        raise Refused(f"The table is larger than {MAX_TABLE_BYTES // 10**6} MB, which is the limit.", "invalid")
    if found := UNSTORABLE.search(_texts(inputs.model_dump())):
        raise Refused(f"A field holds the invisible character U+{ord(found[0]):04X}. Type it again.", "invalid")
    name = UNSTORABLE.sub("", Path(table.name or "").name)[-60:].lstrip(".") or "table" if table else ""
    job = enqueue(kind, inputs=inputs.model_dump(mode="json", exclude_defaults=True))
    calculation = user.calculations.create(
        job=job, title=(getattr(inputs, "title", "") or name or "Plan")[:200], table=name
    )
    if table:
        default_storage.save(calculation.stored_name(TABLE), table)
    return calculation


def _texts(data: Any) -> str:
    if isinstance(data, dict):
        return _texts([*data, *data.values()])
    return "".join(map(_texts, data)) if isinstance(data, list | tuple) else str(data)


def open_uploaded_table(calculation: Calculation) -> "File[bytes]":
    """To run it again with other options."""
    return File(default_storage.open(calculation.stored_name(TABLE)), calculation.table)


def fetch_table(calculation: Calculation, folder: Path) -> Path:
    fetch_file(calculation.stored_name(TABLE), folder / calculation.table)
    return folder / calculation.table


def analyse(job: Job) -> dict[str, list[str]]:
    """The job. It writes what `firstread analyze --out` writes."""
    import metrics

    calculation = Calculation.objects.get(job=job)
    with TemporaryDirectory() as given, TemporaryDirectory() as out:
        try:
            options = Options.model_validate(job.payload["inputs"])
            found = metrics.analyze(fetch_table(calculation, Path(given)), options=options)
        except metrics.TableError as error:
            note_remedy(job, error.option)
            raise Refused(str(error)) from error
        found.save(out)
        keep(calculation, Path(out))
    return {"warnings": warnings_of(found)}


def note_remedy(job: Job, option: str) -> None:
    """Keep which option would mend a job that fails, so that a page can name its own control for it."""
    Job.objects.filter(pk=job.pk).update(payload=job.payload | {"remedy": option})


@transaction.atomic
def keep(calculation: Calculation, folder: Path) -> None:
    """Deleting takes the same lock, so a calculation that was deleted meanwhile leaves nothing behind."""
    if Calculation.objects.select_for_update().filter(pk=calculation.pk).first():
        files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
        for name, path in files.items():
            store_file(calculation.stored_name(name), path)
        Calculation.objects.filter(pk=calculation.pk).update(
            files={name: p.stat().st_size for name, p in files.items()}
        )


def open_file(calculation: Calculation, name: str) -> Download:
    if name not in calculation.files:
        raise Refused("There is no such file.", "unknown")
    size = calculation.files[name]
    return Download(name.rpartition("/")[2], read_range(calculation.stored_name(name), 0, size), size)


@transaction.atomic
def delete_calculation(calculation: Calculation) -> None:
    """With its table and all that was made from it."""
    list(Calculation.objects.select_for_update().filter(pk=calculation.pk))
    remove_stored(calculation.stored_name(""))
    calculation.job.delete()
