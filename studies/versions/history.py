"""What each correction of a launched study changed."""

from collections.abc import Iterator, Mapping

from studies.models import Truth, Version
from studies.protocol.pending import Change, differences

from .protocols import frozen_protocol

# By task, and then by case.
CaseValues = Mapping[str, Mapping[str, str]]


def version_changes(version: Version) -> Iterator[Change]:
    earlier = version.study.versions.defer("canonical").filter(number=version.number - 1).first()
    if not earlier:
        return
    old = frozen_protocol(earlier.digest, earlier.created_at)
    new = frozen_protocol(version.digest, version.created_at)
    # Every version holds the truth of the launch.
    launch = version.study.truths.get(number=1)
    yield from differences(old, launch.labels, launch.excluded, new)


def truth_changes(truth: Truth) -> Iterator[Change]:
    earlier = truth.study.truths.filter(number=truth.number - 1).first()
    if not earlier:
        return
    yield from _changes_in_column("truth", earlier.labels, truth.labels)
    yield from _changes_in_column("excluded", earlier.excluded, truth.excluded)


def _changes_in_column(column: str, old: CaseValues, new: CaseValues) -> Iterator[Change]:
    for task in {**old, **new}:
        before = old.get(task, {})
        after = new.get(task, {})
        for case in {**before, **after}:
            if before.get(case) != after.get(case):
                yield Change("case", (case, column), before.get(case), after.get(case))
