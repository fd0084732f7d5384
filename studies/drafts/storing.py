"""A study's draft, its files and their prepared media."""

import hashlib
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from django.core.files import File
from django.core.files.storage import default_storage

from studies.definition.checks.check import Checked, check
from studies.definition.study import Definition
from studies.media import Outcome
from studies.media.study import Prepared, Progress, prepare_paths, quietly
from studies.models import Draft, Medium, Source, Study

from .contents import paths_of
from .open_questions import open_questions
from .review import add_draft_faults

Done = TypeVar("Done")
AT_ONCE = 8


def prepare(folder: Path, paths: Collection[str], out: Path, progress: Progress = quietly) -> dict[str, Prepared]:
    def known(digests: Collection[str]) -> dict[str, Outcome]:
        found = Medium.objects.filter(digest__in=list(digests))
        return {medium.digest: Outcome(medium.digest, medium.manifest, [], medium.warnings) for medium in found}

    return prepare_paths(folder, paths, out, progress, known)


def store_media(media: Iterable[Prepared], out: Path) -> None:
    """Store what `prepare` left in `out`. Files come first, so a medium's row means that they are all there."""
    rows = []
    for digest, prepared in {prepared["digest"]: prepared for prepared in media}.items():
        if prepared["manifest"] and (out / digest).exists():
            sizes = {part: (out / digest / part).stat().st_size for part in prepared["manifest"]["parts"]}
            rows.append(
                Medium(digest=digest, manifest=prepared["manifest"], warnings=prepared["warnings"], sizes=sizes)
            )
    for_each(store_file, {row.stored_name(part): out / row.digest / part for row in rows for part in row.sizes}.items())
    Medium.objects.bulk_create(rows, ignore_conflicts=True)


def store_sources(files: Mapping[str, Path]) -> list[Source]:
    """Store files by their content. The rows returned still need their study."""
    sources = for_each(_source, files.items())
    stored = set(Source.objects.filter(digest__in=[one.digest for one in sources]).values_list("digest", flat=True))
    for_each(store_file, {one.stored_name: files[one.path] for one in sources if one.digest not in stored}.items())
    return sources


def _source(name: str, path: Path) -> Source:
    with path.open("rb") as file:
        return Source(path=name, digest=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell())


def for_each(function: Callable[[str, Path], Done], files: Iterable[tuple[str, Path]]) -> list[Done]:
    """Several at a time, because most of a file's time is the wait for the disk to sync, or for S3."""
    with ThreadPoolExecutor(AT_ONCE) as threads:
        return list(threads.map(lambda file: function(*file), files))


def store_file(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def fetch_file(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as stored, path.open("wb") as file:
        shutil.copyfileobj(stored, file)


def borrow_file(name: str, path: Path) -> None:
    """As `fetch_file`, but on the same disk it is a link and no copy. So never write to it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.hardlink_to(default_storage.path(name))
    except (NotImplementedError, OSError):
        fetch_file(name, path)


def written(definition: Definition) -> dict[str, Any]:
    """A definition as a draft holds it: what its author wrote, typed, with shorthands spelt out."""
    return definition.model_dump(mode="json", exclude_unset=True)


def check_draft(study: Study) -> tuple[Checked, Draft]:
    draft = Draft.objects.get(study=study)
    paths = paths_of(study)
    checked = check(draft.data, draft.grid, paths)
    add_draft_faults(study, draft, checked, open_questions(study, paths, (use.path for use in checked.uses)))
    return checked, draft


def describe(study: Study, definition: Definition) -> None:
    """Save the study, with the fields that repeat its definition."""
    study.title, study.language = definition.title, definition.language
    study.planned_readers, study.closes_at = definition.readers, definition.schedule.closes
    study.save()
