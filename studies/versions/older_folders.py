"""A folder that is older than a correction must not take that back along with its own changes."""

from collections.abc import Iterator

from studies.definition.checks.check import Checked
from studies.definition.faults import Fault
from studies.models import Study, Version
from studies.protocol.frozen import Protocol
from studies.protocol.pending import Change, differences

from .history import version_changes
from .protocols import frozen_protocol, protocol_of


def truth_taken_back(study: Study, checked: Checked) -> Iterator[Fault]:
    assert checked.grid
    *earlier, latest = study.truths.order_by("number")
    for case in checked.cases:
        for column, field, value in (("truth", "labels", case.truth), ("excluded", "excluded", case.exclusion)):
            now, *before = (getattr(one, field).get(case.task, {}).get(case.id, "") for one in (latest, *earlier))
            if case.use == "study" and value != now and value in before:
                yield Fault(has_become(now), checked.grid["file"], (column,), row=case.row)


def corrections_taken_back(study: Study, folder: Protocol) -> Iterator[Fault]:
    """Where the folder still has the wording, the cell or the file that a correction in the console replaced."""
    in_force, launch = protocol_of(study), study.truths.get(number=1)
    folder = folder.in_format(in_force.format)
    corrections = _made_in_the_console(study)
    replaced = [(one.part, one.key, one.before) for version in corrections for one in version_changes(version)]
    for change in differences(in_force, launch.labels, launch.excluded, folder):
        if change.part != "file" and (change.part, change.key, change.after) in replaced:
            yield _fault(change, folder)
    for path in sorted({path for version in corrections for path in _replaced_files(version, folder)}):
        if folder.media[path] != in_force.media.get(path):
            yield Fault("This file has since been replaced. Use that one, or put this one back in the console.", path)


def has_become(value: object) -> str:
    return f"This has since become '{value}'. Write that here, or take the change back in the console."


def _made_in_the_console(study: Study) -> list[Version]:
    """Or by the API. What a folder corrected, a folder may take back."""
    loads = study.audit.filter(action="loaded", details__has_key="version")
    loaded = [details["version"] for details in loads.values_list("details", flat=True)]
    return list(study.versions.defer("canonical", "published").exclude(number__in=[1, *loaded]))


def _replaced_files(version: Version, folder: Protocol) -> Iterator[str]:
    """Those of the folder's files that this version replaced."""
    earlier = version.study.versions.defer("canonical", "published").get(number=version.number - 1)
    before, after = (frozen_protocol(one.digest, one.created_at).media for one in (earlier, version))
    return (path for path, digest in folder.media.items() if before.get(path) == digest != after.get(path))


def _fault(change: Change, folder: Protocol) -> Fault:
    if change.part == "design":
        return Fault(has_become(change.before), key=change.key)
    case_id, column = change.key
    row = next(case.row for case in folder.cases.values() if case.id == case_id and case[str(column)] == change.after)
    return Fault(has_become(change.before), folder.grid["file"], (column,), row=row)
