"""Storing the files that a job has made: a study's report, the analysis of an uploaded table, or a sample-size plan."""

from pathlib import Path

from django.db import transaction

from studies.models import Calculation, Report
from studies.storage.files import map_in_threads, store_file


@transaction.atomic
def store_outputs(owner: Report | Calculation, folder: Path, **other_fields: object) -> None:
    """Store every file under `folder`, and list them with their sizes in the owner's `files`.

    `other_fields` are saved in the same update. Nothing is stored if the owner was deleted while the job ran. Whatever
    deletes an owner locks its row first, as this does. So answers that were erased meanwhile are not stored again, and
    no file is left without a row.
    """
    row = type(owner).objects.filter(pk=owner.pk)
    if row.select_for_update().first() is None:
        return

    paths_by_stored_name = {}
    sizes = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            name = path.relative_to(folder).as_posix()
            paths_by_stored_name[owner.stored_name(name)] = path
            sizes[name] = path.stat().st_size
    map_in_threads(store_file, paths_by_stored_name.items())
    row.update(files=sizes, **other_fields)
