"""The two studies of `firstread demo`. A second start finds them, and completes what a crash cut short."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db.models import Q

from studies import examples
from studies.editing.loading import load_folder, store_folder_media
from studies.jobs import queue
from studies.lifecycle.states import launch_draft
from studies.media.paths import Progress
from studies.models import Reader, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee

EXAMPLE_TO_READ = "xray"
FINISHED_EXAMPLE = "ecg"


def reader_to_try() -> Reader:
    """A reader who has not finished. Once the study is complete or closed, another takes its place."""
    name = _name_of_study_to_read()
    study = Study.objects.filter(name=name).first()
    if study is None:
        with _example_folder(EXAMPLE_TO_READ, name) as folder:
            study, _ = load_folder(folder)
    if study.state == Study.State.DRAFT:
        launch_draft(study)
    waiting = study.readers.filter(state__in=Reader.ACTIVE, token__isnull=False, invitation__email="")
    return waiting.order_by("pk").first() or invite_readers(study, [Invitee()])[0]


def _name_of_study_to_read() -> str:
    over = Study.objects.filter(Q(state=Study.State.CLOSED) | Q(completed_at__isnull=False))
    used_up = set(over.values_list("name", flat=True))
    number = 1
    while f"{EXAMPLE_TO_READ}-demo-{number}" in used_up:
        number += 1
    return f"{EXAMPLE_TO_READ}-demo-{number}"


def finished_study(url: str, progress: Progress) -> Study:
    name = f"{FINISHED_EXAMPLE}-demo"
    study = Study.objects.filter(name=f"{name}-rehearsal", state=Study.State.CLOSED).first()
    if study:
        return study

    from .running import rehearse  # It is slow to import, and only the first start needs it.

    with _example_folder(FINISHED_EXAMPLE, name) as folder:
        checked, media = store_folder_media(folder)
        study = rehearse(checked, media, url, progress=progress)
    queue.wait_for_job(study.reports.latest("pk").job)
    return study


@contextmanager
def _example_folder(example: str, name: str) -> Iterator[Path]:
    """Under a name of its own, because users load the examples too."""
    with TemporaryDirectory() as scratch:
        examples.write(example, Path(scratch))
        file = Path(scratch, "study.yaml")
        file.write_text(file.read_text("utf-8").replace(f"\nname: {example}\n", f"\nname: {name}\n"), "utf-8")
        yield Path(scratch)
