"""Changing a draft's files. After launch, a medium in force is set aside until the change is applied or dropped."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from studies.definition.case_table.namesakes import LOOSE, find_namesakes, path_and_its_folders
from studies.jobs.cleanup import schedule_cleanup
from studies.models import Draft, Source, Study
from studies.versions.protocols import protocol_of

from .contents import ASIDE, paths_of


def replace_files(study: Study, draft: Draft, gone: Collection[str], new: Sequence[Source] = ()) -> None:
    """Remove the files with the paths in `gone`, and add or replace the new ones. The caller saves the draft."""
    paths = {*gone, *(source.path for source in new)}
    touched = {holder for path in paths for holder in path_and_its_folders(path)}
    stale = {path: draft.media.pop(path) for path in touched & draft.media.keys()}
    in_force = protocol_of(study).media if study.version_id else {}
    if aside := {path: one | {"files": []} for path, one in stale.items() if in_force.get(path) == one["digest"]}:
        for file in study.sources.values("path", "digest", "size"):
            for holder in aside.keys() & path_and_its_folders(file["path"]):
                aside[holder]["files"].append(file)
        draft.media |= {ASIDE + path: one for path, one in aside.items()}
    if in_force:
        # A namesake of a medium in force can change what a bare name in the table means, so it goes with the change.
        added = [source.path for source in new if not source.path.startswith(LOOSE)]
        for path in find_namesakes(added, paths_of(study), in_force):
            draft.media.setdefault(ASIDE + path, {"files": []})
    _swap(study, paths, new)


def put_back(study: Study, draft: Draft) -> None:
    """What was set aside takes its place again, and loose files go. The caller saves the draft."""
    aside = _take_aside(draft)
    paths = study.sources.values_list("path", flat=True)
    changed = [path for path in paths if path.startswith(LOOSE) or aside.keys() & path_and_its_folders(path)]
    files = {file["path"]: Source(**file) for one in aside.values() for file in one.pop("files")}
    touched = {holder for path in (*changed, *files) for holder in path_and_its_folders(path)}
    draft.media = {path: one for path, one in draft.media.items() if path not in touched}
    draft.media |= {path: one for path, one in aside.items() if one}
    _swap(study, changed, list(files.values()))


def forget_aside(draft: Draft) -> list[Source]:
    """Once other files are in force. The caller saves the draft, and releases these."""
    return [Source(**file) for one in _take_aside(draft).values() for file in one["files"]]


def _take_aside(draft: Draft) -> dict[str, Any]:
    return {path.removeprefix(ASIDE): draft.media.pop(path) for path in list(draft.media) if path.startswith(ASIDE)}


def _swap(study: Study, paths: Iterable[str], new: Sequence[Source]) -> None:
    old = study.sources.filter(path__in=paths)
    if old:
        schedule_cleanup(old)
        old.delete()
    for source in new:
        source.study = study
    Source.objects.bulk_create(new, batch_size=5000)
