"""A study's draft, its files and their prepared media."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from studies.definition.checks.check import Checked, check
from studies.definition.study import Definition
from studies.media import Outcome
from studies.media.paths import Prepared, Progress, prepare_paths, quietly
from studies.models import Draft, Medium, Source, Study
from studies.storage.files import map_in_threads, store_file

from .contents import paths_of
from .open_questions import open_questions
from .review import add_draft_faults


def prepare_new_media(
    folder: Path, paths: Collection[str], out: Path, progress: Progress = quietly
) -> dict[str, Prepared]:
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
    map_in_threads(
        store_file, {row.stored_name(part): out / row.digest / part for row in rows for part in row.sizes}.items()
    )
    Medium.objects.bulk_create(rows, ignore_conflicts=True)


def store_sources(files: Mapping[str, Path]) -> list[Source]:
    """Store files by their content. The rows returned still need their study."""
    sources = map_in_threads(_source, files.items())
    stored = set(Source.objects.filter(digest__in=[one.digest for one in sources]).values_list("digest", flat=True))
    map_in_threads(
        store_file, {one.stored_name: files[one.path] for one in sources if one.digest not in stored}.items()
    )
    return sources


def _source(name: str, path: Path) -> Source:
    with path.open("rb") as file:
        return Source(path=name, digest=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell())


def draft_data_from(definition: Definition) -> dict[str, Any]:
    """A definition as a draft holds it: what its author wrote, typed, with shorthands spelt out."""
    return definition.model_dump(mode="json", exclude_unset=True)


def check_draft(study: Study) -> tuple[Checked, Draft]:
    draft = Draft.objects.get(study=study)
    paths = paths_of(study)
    checked = check(draft.data, draft.grid, paths)
    add_draft_faults(study, draft, checked, open_questions(study, paths, (use.path for use in checked.uses)))
    return checked, draft


def save_study_fields(study: Study, definition: Definition) -> None:
    """Save the study, with the fields that repeat its definition."""
    study.title, study.language = definition.title, definition.language
    study.planned_readers, study.closes_at = definition.readers, definition.schedule.closes
    study.save()
